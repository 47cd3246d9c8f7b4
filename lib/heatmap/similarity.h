/* Gaussian similarity: S = H B / sqrt(H^2 + B^2 + 1e-8), where B is H blurred by sigma. */
#ifndef FM_HEATMAP_SIMILARITY_H
#define FM_HEATMAP_SIMILARITY_H

#include "heatmap/gaussian.h"

/* S at one pixel. False if memory is short. */
bool fm_similarity_at(const fm_plane *plane, const fm_taps *wide, size_t x, size_t y,
                      fm_blur_space *space, double *similarity);

/* S at every pixel, with one space for each of `workers` threads. Refuses unsound samples. */
fm_status fm_similarity_map(const fm_context *context, const fm_plane *plane, const fm_taps *wide,
                            fm_blur_space *spaces, unsigned workers, float *map, fm_error *err);

double fm_similarity_mean(const float *map, size_t count);

/* The level that the options' rule asks S to be above. */
double fm_similarity_level(const float *map, size_t count, const fm_heatmap_options *options);

#endif
