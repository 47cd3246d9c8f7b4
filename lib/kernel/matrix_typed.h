/* Included by kernel/matrix.c once for each FM_REAL. */
#define BOX FM_TYPED(fm_box)
#define COLUMNS FM_TYPED(box_columns)
#define LANES (CACHE_LINE / sizeof(FM_REAL))

/* The crowd flags are as wide as the numbers, so that one vector covers as many of each. */
typedef struct COLUMNS {
    _Alignas(CACHE_LINE) FM_REAL x[STRIP], y[STRIP], w[STRIP], h[STRIP], crowd[STRIP];
    size_t count;
} COLUMNS;

static size_t FM_TYPED(first_unsound)(fm_boxes boxes)
{
    for (size_t i = 0; i < boxes.count; i++) {
        const BOX box = FM_TYPED(fm_boxes_at)(boxes, i);
        if (!(box.w >= 0 && box.h >= 0 && isfinite(box.x + box.w) && isfinite(box.y + box.h)))
            return i;
    }
    return boxes.count;
}

static void FM_TYPED(gather)(fm_boxes b, const uint8_t *crowd, size_t first, COLUMNS *strip)
{
    strip->count = fm_min(b.count - first, STRIP);
    for (size_t i = 0; i < strip->count; i++) {
        const BOX box = FM_TYPED(fm_boxes_at)(b, first + i);
        strip->x[i] = box.x;
        strip->y[i] = box.y;
        strip->w[i] = box.w;
        strip->h[i] = box.h;
        strip->crowd[i] = crowd && crowd[first + i] ? 1 : 0;
    }
}

static inline void FM_TYPED(fill_span)(fm_measure measure, bool crowds, BOX a,
                                       const COLUMNS *restrict strip, size_t first, size_t count,
                                       FM_REAL *restrict row)
{
    for (size_t i = first; i < first + count; i++) {
        const BOX b = {strip->x[i], strip->y[i], strip->w[i], strip->h[i]};
        row[i] = FM_TYPED(fm_pair_measure)(measure, a, b, crowds && strip->crowd[i] != 0);
    }
}

/* A ragged end is covered by one more whole vector, which repeats a few columns. */
static inline void FM_TYPED(fill_row)(fm_measure measure, bool crowds, BOX a, const COLUMNS *strip,
                                      FM_REAL *row)
{
    if (strip->count < LANES) {
        FM_TYPED(fill_span)(measure, crowds, a, strip, 0, strip->count, row);
        return;
    }
    FM_TYPED(fill_span)(measure, crowds, a, strip, 0, strip->count / LANES * LANES, row);
    if (strip->count % LANES != 0)
        FM_TYPED(fill_span)(measure, crowds, a, strip, strip->count - LANES, LANES, row);
}

static void FM_TYPED(fill)(fm_measure measure, fm_boxes a, fm_boxes b, const uint8_t *crowd,
                           void *out)
{
    COLUMNS strip;
    for (size_t first = 0; first < b.count; first += STRIP) {
        FM_TYPED(gather)(b, crowd, first, &strip);
        for (size_t i = 0; i < a.count; i++) {
            FM_REAL *row = (FM_REAL *)out + i * b.count + first;
            const BOX box = FM_TYPED(fm_boxes_at)(a, i);

            /* Constant arguments give each case a loop of its own. */
            if (measure == FM_MEASURE_DISTANCE)
                FM_TYPED(fill_row)(FM_MEASURE_DISTANCE, false, box, &strip, row);
            else if (crowd)
                FM_TYPED(fill_row)(FM_MEASURE_IOU, true, box, &strip, row);
            else
                FM_TYPED(fill_row)(FM_MEASURE_IOU, false, box, &strip, row);
        }
    }
}

#undef BOX
#undef COLUMNS
#undef LANES
