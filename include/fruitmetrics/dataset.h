/* A dataset holds labels or predictions. It is filled, then sealed; from then on it never changes,
 * and threads may share it. */
#ifndef FRUITMETRICS_DATASET_H
#define FRUITMETRICS_DATASET_H

#include <fruitmetrics/boxes.h>
#include <fruitmetrics/context.h>
#include <fruitmetrics/view.h>

typedef struct fm_dataset fm_dataset;

typedef enum fm_object_flag {
    FM_OBJECT_CROWD = 1,     /* A region of many fruit: absorbs any number of detections. */
    FM_OBJECT_IGNORE = 2,    /* Neither a hit nor a miss, except under the `coco` protocol. */
    FM_OBJECT_DIFFICULT = 4, /* Neither a hit nor a miss, unless such objects are kept. */
    FM_OBJECT_POINT = 8      /* Has a place but no extent. */
} fm_object_flag;

/* A piece of an object's mask, which is the union of its pieces. One of the four pointers is set.
 */
typedef struct fm_shape_data {
    size_t object;
    const double *polygon; /* x, y, x, y, ... */
    const double *ellipse; /* Centre x and y, the two radii, the angle in radians. */
    const uint32_t *runs;  /* Down the columns of the window, background first, as in COCO. */
    const char *rle;       /* The same as COCO's compressed string, which need not end in NUL. */
    size_t count;          /* Of numbers, runs or bytes. */
    /* The window that `runs` or `rle` cover: for COCO, the whole image. */
    int32_t left, top;
    uint32_t width, height;
} fm_shape_data;

/* Something known about an object, such as "occluded" = "1", by which results can be sliced. */
typedef struct fm_attribute_data {
    size_t object;
    const char *key, *value;
} fm_attribute_data;

/* ---- Filling */

/* An empty dataset, or NULL if memory is short. */
FM_API fm_dataset *fm_dataset_new(void);
FM_API void fm_dataset_free(fm_dataset *dataset);

/* Any number of images and their objects. Whatever is not given stays zero. */
typedef struct fm_arrays {
    size_t size; /* Set by fm_arrays_init(). */

    /* ---- A list of images, with those that have no objects. Each array has `image_count` rows.
     *
     * An image is known by its id, or else by its name; one that an earlier call added gains the
     * new objects. An image with neither is new, and pairs with the other side's by position. */
    size_t image_count;
    fm_view image_ids;
    const char *const *image_names;
    const char *const *image_groups; /* The clusters of an interval: a tree, a tiled photo. */
    fm_view image_sizes;             /* Width and height; 0 if unknown. */
    fm_view counts;                  /* Fruit that were counted but not marked; NaN for none. */

    /* ---- The objects. Each array has `count` rows. */
    size_t count;

    /* Their images, by one of these; by none if the list has one image. */
    fm_view offsets; /* Listed image i has the objects from offsets[i] up to offsets[i + 1]. */
    fm_view image_indices; /* Positions in the list. */
    fm_view images;        /* Ids, which need not be in the list. */

    fm_view boxes; /* Rows of 4, or of 2 for FM_LAYOUT_XY. If absent, those of the masks. */
    fm_box_layout layout;
    bool normalized; /* Boxes and polygons are in fractions of the image's width and height. */

    fm_view classes; /* Ids, or positions in `class_names`. If absent, there is one class. */
    const char *const *class_names;
    size_t class_name_count;

    fm_view scores;
    fm_view areas;                    /* For the size ranges; NaN or 0 stands for the box's. */
    fm_view tracks;                   /* -1 for none. */
    fm_view crowd, ignore, difficult; /* Not zero sets that fm_object_flag. */

    /* Masks, in one of two ways. Without `boxes`, an object has its mask's box and area. */
    fm_view masks; /* count x mask_height x mask_width; a pixel of 0.5 or more is set. */
    uint32_t mask_width, mask_height;
    const fm_shape_data *shapes; /* In the order of their objects, which count within this call. */
    size_t shape_count;

    const fm_attribute_data *attributes; /* Likewise. */
    size_t attribute_count;
} fm_arrays;

FM_API void fm_arrays_init(fm_arrays *arrays, size_t size);

/* Copies the arrays into a dataset that is not sealed:
 *
 *     fm_arrays arrays;
 *     fm_arrays_init(&arrays, sizeof arrays);
 *     arrays.count = n;
 *     arrays.images = (fm_view){.values = ids, .type = FM_INT64};
 *     arrays.boxes = (fm_view){.values = boxes, .type = FM_FLOAT32};
 *     arrays.layout = FM_LAYOUT_XYXY;
 *     fm_dataset_add(context, dataset, &arrays, &err);
 *
 * Refuses ids that are not whole numbers, scores that are not finite, an image that is listed twice
 * or contradicts an earlier call, and shapes that are malformed. Runs are checked when first used.
 */
FM_API fm_status fm_dataset_add(fm_context *context, fm_dataset *dataset, const fm_arrays *arrays,
                                fm_error *err);

/* Declares a class, which need have no objects, or names one. `name` may be NULL. */
FM_API fm_status fm_dataset_add_class(fm_dataset *dataset, int64_t id, const char *name,
                                      fm_error *err);

/* What messages call the dataset. Loading sets it to the path. */
FM_API fm_status fm_dataset_set_source(fm_dataset *dataset, const char *source, fm_error *err);

/* Ends the filling. Refuses boxes that are not finite or have a negative size, and infinite
 * scores. Sealing twice does nothing. */
FM_API fm_status fm_dataset_seal(fm_context *context, fm_dataset *dataset, fm_error *err);

/* ---- Reading
 *
 * Text and arrays are the dataset's own, and last until it next changes or is freed. Text that is
 * not known is NULL. An index out of range gives zeros. */

typedef struct fm_dataset_info {
    const char *source;
    const char *format; /* As fm_format_at() names it; NULL for arrays. */
    size_t images, classes, objects, shapes, attributes, counts;
} fm_dataset_info;

typedef struct fm_image_info {
    bool has_id;
    int64_t id;
    const char *key;  /* What identifies an image without an id: a name, or a label file's stem. */
    const char *name; /* Its file name, as the data give it. */
    const char *path; /* Where its picture was found. */
    const char *group;
    uint32_t width, height; /* Upright; 0 if unknown. */
    bool normalized;        /* Its objects are in fractions of its width and height. */
} fm_image_info;

typedef struct fm_class_info {
    bool has_id;
    int64_t id;
    const char *name;
} fm_class_info;

/* A row for each object. The columns after `box` are NULL if no object has one. */
typedef struct fm_object_columns {
    size_t count;
    const uint32_t *image, *class_index; /* For fm_dataset_image_at() and fm_dataset_class_at(). */
    const fm_box *box;                   /* A point has no width or height. */
    const double *score;                 /* NaN for none. */
    const double *area;                  /* NaN stands for the box's. */
    const int64_t *track;                /* -1 for none. */
    const uint8_t *flags;                /* fm_object_flag */
} fm_object_columns;

/* Fruit that were counted but not marked. */
typedef struct fm_count_info {
    uint32_t image, class_index;
    double count;
} fm_count_info;

FM_API fm_dataset_info fm_dataset_describe(const fm_dataset *dataset);
FM_API fm_object_columns fm_dataset_columns(const fm_dataset *dataset);
FM_API fm_image_info fm_dataset_image_at(const fm_dataset *dataset, size_t index);
FM_API fm_class_info fm_dataset_class_at(const fm_dataset *dataset, size_t index);
FM_API fm_count_info fm_dataset_count_at(const fm_dataset *dataset, size_t index);

/* These are in the order of their objects. */
FM_API fm_shape_data fm_dataset_shape_at(const fm_dataset *dataset, size_t index);
FM_API fm_attribute_data fm_dataset_attribute_at(const fm_dataset *dataset, size_t index);

#endif
