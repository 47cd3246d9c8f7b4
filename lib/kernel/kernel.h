/* Every source of this folder is compiled once for each fm_cpu_level, and defines one table of
 * functions. Its header declares the table, and callers pick one:
 *
 *     overlap.h   FM_KERNEL_DECLARE(overlap);                  declares fm_overlap_kernels tables
 *     overlap.c   const fm_overlap_kernels FM_KERNEL(overlap) = {search};
 *     a caller    FM_KERNEL_PICK(overlap, fm_context_cpu_level(context))->search(...);
 *
 * Every level must give the bits of the scalar one, which is built with FM_KERNEL_SCALAR defined.
 */
#ifndef FM_KERNEL_KERNEL_H
#define FM_KERNEL_KERNEL_H

#include <fruitmetrics/context.h>

#define FM_KERNEL_NAME(name, level) fm_##name##_kernels_##level
#define FM_KERNEL_EXPAND(name, level) FM_KERNEL_NAME(name, level)
#define FM_KERNEL(name) FM_KERNEL_EXPAND(name, FM_KERNEL_LEVEL)

#define FM_KERNEL_DECLARE(name)                                                                    \
    extern const fm_##name##_kernels FM_KERNEL_NAME(name, scalar), FM_KERNEL_NAME(name, baseline), \
        FM_KERNEL_NAME(name, avx2), FM_KERNEL_NAME(name, avx512)

#define FM_KERNEL_PICK_PORTABLE(name, level) \
    ((level) == FM_CPU_SCALAR ? &FM_KERNEL_NAME(name, scalar) : &FM_KERNEL_NAME(name, baseline))

#ifdef __x86_64__
#define FM_KERNEL_PICK(name, level)                           \
    ((level) == FM_CPU_AVX512 ? &FM_KERNEL_NAME(name, avx512) \
     : (level) == FM_CPU_AVX2 ? &FM_KERNEL_NAME(name, avx2)   \
                              : FM_KERNEL_PICK_PORTABLE(name, level))
#else
#define FM_KERNEL_PICK(name, level) FM_KERNEL_PICK_PORTABLE(name, level)
#endif

#endif
