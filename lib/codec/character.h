/* The characters of UTF-8 text, so that nothing broken or harmful is taken in or passed on. */
#ifndef FM_CODEC_CHARACTER_H
#define FM_CODEC_CHARACTER_H

#include <stdint.h>

#include "base/span.h"

#define FM_REPLACEMENT_CODE 0xFFFD
#define FM_REPLACEMENT_TEXT "\xEF\xBF\xBD"

typedef struct fm_character {
    uint32_t code;
    fm_span bytes; /* Always valid UTF-8. */
} fm_character;

/* Takes a character off the front of `rest`, which is not empty. A byte that starts none gives the
 * replacement character. */
fm_character fm_character_take(fm_span *rest);

/* Well formed, and without a NUL. */
bool fm_is_utf8(fm_span text);

/* True of what steers a terminal or reorders the text around it, and of what XML forbids. */
bool fm_character_is_control(uint32_t code);

/* The columns that text takes in a terminal: two for an ideograph, none for an accent. */
size_t fm_text_width(fm_span text);

#endif
