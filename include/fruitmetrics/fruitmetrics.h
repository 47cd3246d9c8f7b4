/* libfruitmetrics: scores fruit detectors, and turns detections into counts and harvests. */
#ifndef FRUITMETRICS_H
#define FRUITMETRICS_H

#include <fruitmetrics/analysis.h>
#include <fruitmetrics/boxes.h>
#include <fruitmetrics/channels.h>
#include <fruitmetrics/check.h>
#include <fruitmetrics/compare.h>
#include <fruitmetrics/context.h>
#include <fruitmetrics/convert.h>
#include <fruitmetrics/core.h>
#include <fruitmetrics/count.h>
#include <fruitmetrics/cuda.h>
#include <fruitmetrics/curve.h>
#include <fruitmetrics/dataset.h>
#include <fruitmetrics/draw.h>
#include <fruitmetrics/eval.h>
#include <fruitmetrics/harvest.h>
#include <fruitmetrics/heatmap.h>
#include <fruitmetrics/heatmap_files.h>
#include <fruitmetrics/load.h>
#include <fruitmetrics/mask.h>
#include <fruitmetrics/match.h>
#include <fruitmetrics/matrix.h>
#include <fruitmetrics/picture.h>
#include <fruitmetrics/report.h>
#include <fruitmetrics/result.h>
#include <fruitmetrics/settings.h>
#include <fruitmetrics/split.h>
#include <fruitmetrics/stats.h>
#include <fruitmetrics/tiles.h>
#include <fruitmetrics/trees.h>
#include <fruitmetrics/tune.h>
#include <fruitmetrics/view.h>

#endif
