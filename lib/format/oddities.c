#include "format/oddities.h"

const fm_oddity fm_oddity_lines = {"lines", "lines and other shapes that enclose nothing",
                                   "they are no fruit, and were left out"};
const fm_oddity fm_oddity_turned = {"rotated-boxes", "rotated boxes",
                                    "IoU uses the upright box around each"};
const fm_oddity fm_oddity_thin_polygon = {"degenerate-polygon", "polygons of fewer than 3 points",
                                          "each keeps its box, and has no mask"};
