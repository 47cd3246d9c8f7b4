/* Base64 (RFC 4648). */
#ifndef FM_CODEC_BASE64_H
#define FM_CODEC_BASE64_H

#include "base/buffer.h"

/* Replaces the buffer's contents. Padding and line breaks are optional; other text is refused,
 * without a place. */
fm_status fm_base64_decode(fm_span text, fm_buffer *bytes, fm_error *err);

/* Appends one padded line. */
void fm_base64_encode(fm_span bytes, fm_buffer *out);

#endif
