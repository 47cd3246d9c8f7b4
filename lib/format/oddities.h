/* The oddities that several formats meet, so that each has one code and one wording. */
#ifndef FM_FORMAT_ODDITIES_H
#define FM_FORMAT_ODDITIES_H

#include "base/tally.h"

extern const fm_oddity fm_oddity_lines, fm_oddity_turned, fm_oddity_thin_polygon;

#endif
