/* Reading base64 (RFC 4648), with or without its padding and line breaks. */
#ifndef FM_CODEC_BASE64_H
#define FM_CODEC_BASE64_H

#include "base/buffer.h"

/* Replaces the buffer's contents. Other text is refused, without a place. */
fm_status fm_base64_decode(fm_span text, fm_buffer *bytes, fm_error *err);

#endif
