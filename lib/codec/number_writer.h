/* Numbers as text that reads back to the same bits, whatever the locale. */
#ifndef FM_CODEC_NUMBER_WRITER_H
#define FM_CODEC_NUMBER_WRITER_H

#include "base/buffer.h"

/* Holds any number, and its NUL. */
#define FM_NUMBER_SIZE 32

/* Writes the fewest digits that give `value` back: "0.1", "640", "1e-07", "nan", "-inf". Returns
 * the length. */
size_t fm_spell_double(double value, char text[FM_NUMBER_SIZE]);
size_t fm_spell_integer(int64_t value, char text[FM_NUMBER_SIZE]);

void fm_buffer_put_double(fm_buffer *buffer, double value);
void fm_buffer_put_integer(fm_buffer *buffer, int64_t value);

/* As printf's "%.*f", and several times as fast. */
void fm_buffer_put_fixed(fm_buffer *buffer, double value, int decimals);

#endif
