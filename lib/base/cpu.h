/* What the processor offers. */
#ifndef FM_BASE_CPU_H
#define FM_BASE_CPU_H

#include <fruitmetrics/context.h>

/* The processors that this process may run on. */
unsigned fm_cpu_count(void);

fm_cpu_level fm_cpu_best_level(void);

/* The best level, unless FM_CPU names a lower one. */
fm_cpu_level fm_cpu_default_level(void);

#endif
