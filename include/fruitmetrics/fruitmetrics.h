/* libfruitmetrics: scores fruit detectors, and turns detections into counts and harvests. */
#ifndef FRUITMETRICS_H
#define FRUITMETRICS_H

#include <fruitmetrics/boxes.h>
#include <fruitmetrics/context.h>
#include <fruitmetrics/core.h>
#include <fruitmetrics/cuda.h>
#include <fruitmetrics/curve.h>
#include <fruitmetrics/dataset.h>
#include <fruitmetrics/eval.h>
#include <fruitmetrics/heatmap.h>
#include <fruitmetrics/load.h>
#include <fruitmetrics/mask.h>
#include <fruitmetrics/matrix.h>
#include <fruitmetrics/picture.h>
#include <fruitmetrics/report.h>
#include <fruitmetrics/result.h>
#include <fruitmetrics/settings.h>
#include <fruitmetrics/stats.h>
#include <fruitmetrics/view.h>

#endif
