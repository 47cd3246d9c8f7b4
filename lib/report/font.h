/* A font of five by seven dots for captions. It has capitals alone, and a box for what it lacks. */
#ifndef FM_REPORT_FONT_H
#define FM_REPORT_FONT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A cell has a blank column on the left, and a blank row above and below. */
enum { FM_FONT_CELL_WIDTH = 6, FM_FONT_CELL_HEIGHT = 9 };

bool fm_font_has_dot(uint32_t code, unsigned column, unsigned row);

/* In dots, with a blank column at the end. */
size_t fm_font_width(const char *text);

#endif
