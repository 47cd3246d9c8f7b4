/* Writes text so that it stays text: no markup, formula or terminal command can come of it. */
#ifndef FM_REPORT_ESCAPE_H
#define FM_REPORT_ESCAPE_H

#include "base/buffer.h"

/* For any output but JSON. HTML's escapes suit SVG and quoted attributes too; for CSV the text is a
 * whole field. Elsewhere line breaks become spaces, and other control characters U+FFFD. */
void fm_put_escaped(fm_buffer *out, fm_output output, fm_span text);

#endif
