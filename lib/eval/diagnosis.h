#ifndef FM_EVAL_DIAGNOSIS_H
#define FM_EVAL_DIAGNOSIS_H

#include <fruitmetrics/analysis.h>

#include "base/memory.h"

struct fm_diagnosis {
    const fm_result *result;
    FM_VECTOR(fm_judgement) judgements;
    size_t (*counts)[FM_JUDGEMENT_KINDS]; /* For each class, and last for all. */
    size_t classes;
    FM_VECTOR(fm_confusion) confusion;
};

#endif
