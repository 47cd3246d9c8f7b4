/* The parts of a harvest estimate's outputs, for the plain ones and for its report. */
#ifndef FM_REPORT_YIELD_H
#define FM_REPORT_YIELD_H

#include "count/yield.h"
#include "report/orchard.h"

/* The estimate, and what it rests on, in a few sentences. */
void fm_yield_describe_answer(fm_document *document, const fm_yield *yield);

/* Both methods' lines and totals, and the leave-one-out error. */
void fm_yield_describe_calibration(fm_document *document, const fm_yield *yield);

/* Adds nothing for a level that the orchard lacks. */
void fm_yield_add_table(fm_document *document, const fm_yield *yield, fm_unit unit);

#endif
