/* Showing results to people. */
#ifndef FRUITMETRICS_REPORT_H
#define FRUITMETRICS_REPORT_H

#include <fruitmetrics/context.h>

/* Makes a name or a message safe to put in an output: in a terminal, a CSV field, Markdown, LaTeX
 * or HTML it stays text, and for JSON it becomes a string. fm_free() the result. */
FM_API fm_status fm_escape(const char *text, fm_output output, char **escaped, fm_error *err);

#endif
