#ifndef FM_HEATMAP_PEAKS_H
#define FM_HEATMAP_PEAKS_H

#include <fruitmetrics/heatmap.h>

/* fm_peaks_find() on no more than `threads` threads, for a caller that has started its own. */
fm_status fm_peaks_find_within(const fm_context *context, unsigned threads,
                               const fm_heatmap *heatmap, const fm_heatmap_options *options,
                               fm_peaks *peaks, fm_error *err);

#endif
