/* libfruitmetrics: scores fruit detectors, and turns detections into counts and harvests. */
#ifndef FRUITMETRICS_H
#define FRUITMETRICS_H

#include <fruitmetrics/context.h>
#include <fruitmetrics/core.h>
#include <fruitmetrics/dataset.h>

#endif
