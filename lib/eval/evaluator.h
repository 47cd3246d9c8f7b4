#ifndef FM_EVAL_EVALUATOR_H
#define FM_EVAL_EVALUATOR_H

#include "eval/setup.h"
#include "match/table.h"

struct fm_evaluator {
    fm_setup setup;
    fm_match_table *table;
};

#endif
