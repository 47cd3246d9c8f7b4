/* The search for the peaks of one plane. Each step looks at far fewer pixels than the last:
 *
 *     screen.c    reads the map once, and estimates D in 16 bits where H nears the least height
 *     summit.c    computes D exactly around the pixels that the estimate cannot rule out
 *     plateau.c   joins the flat ones among them
 *     spacing.c   drops candidates that stand too near a higher one
 *
 * The estimate's error is bounded, so the peaks are those of the definition. */
#ifndef FM_HEATMAP_SEARCH_H
#define FM_HEATMAP_SEARCH_H

#include "base/sort.h"
#include "heatmap/gaussian.h"

/* What all threads know, and none changes. */
typedef struct fm_search {
    fm_plane plane;
    const fm_taps *narrow, *wide; /* For D and for B. */
    double min_height, min_similarity;
    const float *similarity; /* S at every pixel, or NULL if it is found where it is needed. */
} fm_search;

/* A regional maximum of D that is high and similar enough. */
typedef struct fm_candidate {
    double x, y;             /* Its centroid. */
    double shift_x, shift_y; /* From there to the vertices of its parabolas. */
    double similarity;
    float height;
    uint32_t pixel; /* The one that represents it, as y * width + x. */
} fm_candidate;

/* Pixels side by side in a row, each with an equal neighbour and no higher one. */
typedef struct fm_flat {
    uint32_t x, y, length;
    float height;
    uint32_t equals; /* Their equal neighbours, counted for each pixel and summed. */
} fm_flat;

/* What one thread works in, and what it has found. Empty when zeroed. */
typedef struct fm_scout {
    fm_blur_space *space;
    fm_scratch tops, levels, spare_levels, marks;
    FM_VECTOR(fm_candidate) candidates;
    FM_VECTOR(fm_flat) flats;
    char apart[64]; /* Keeps the next thread's scout off this one's cache lines. */
} fm_scout;

/* For the steps that follow the threads' work. Empty when zeroed. */
typedef struct fm_settling {
    fm_sort_items order, spare_order;
    fm_scratch nodes, cells;
} fm_settling;

typedef FM_VECTOR(fm_peak) fm_peak_list;

/* Strips of rows may be screened in any order, and at the same time by different scouts. */
size_t fm_screen_strip_count(const fm_search *search);
fm_status fm_screen_strip(const fm_search *search, size_t strip, fm_scout *scout, fm_error *err);

/* The calls below are false if memory is short. */

/* Examines the marked pixels of a rectangle, and clears their marks. */
bool fm_summits_examine(const fm_search *search, fm_rect rect, uint8_t *marks, size_t pitch,
                        fm_scout *scout);

/* Finds a candidate's similarity, and gives it to the scout if that is enough. */
bool fm_summits_offer(const fm_search *search, fm_candidate candidate, fm_scout *scout);

/* Offers the regional maxima among the flats. The scout must hold those of the whole plane. */
bool fm_plateaus_offer(const fm_search *search, fm_scout *scout, fm_settling *settling);

/* Appends the candidates that keep their distance, highest first. */
bool fm_space_out(const fm_search *search, const fm_scout *scout, double min_distance,
                  fm_settling *settling, fm_peak_list *peaks);

#endif
