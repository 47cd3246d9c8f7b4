/* The inside of a choice of trees to count by hand. */
#ifndef FM_COUNT_SAMPLE_H
#define FM_COUNT_SAMPLE_H

#include "count/calibration.h"

struct fm_sample {
    fm_sample_options options;
    fm_sample_summary summary;
    fm_trees sheet;
};

#endif
