/* The size of each joined image, and the scales that bring both sides to its pixels. */
#include "dataset/joining.h"

static const fm_oddity OTHER_SIZE = {
    "image-size", "images to which the predictions give another size than the truth does",
    "coordinates were taken as they stand"};
static const fm_oddity MAP_SIZE = {"map-scaled", "maps of another size than their images",
                                   "their coordinates were stretched to the images' pixels"};
static const fm_oddity SIZED_BY_MAP = {"map-sized",
                                       "images that were taken to be as large as their maps",
                                       "if they are larger, give --images or --image-size"};

static const double BEYOND_MAP = 1.1; /* Of its side: further than a fruit at the edge lies. */

/* One dataset's view of an image. */
typedef struct side {
    uint32_t width, height;
    bool normalized, is_map, has_objects;
} side;

static side side_of(const fm_dataset *dataset, uint32_t index)
{
    if (index == FM_NONE)
        return (side){0};
    const fm_image *image = &dataset->images.at[index];
    return (side){image->height ? image->width : 0, image->height,
                  image->flags & FM_IMAGE_NORMALIZED, dataset->traits & FM_TRAIT_MAPS,
                  fm_objects_in_image(dataset, index) > 0};
}

/* A size that pixels were measured in outranks one that only scales fractions, or a map's. */
static int authority(side it)
{
    if (it.width == 0)
        return 0;
    return it.is_map ? 1 : it.normalized ? 2 : 3;
}

static fm_scale scale_to(side it, side size)
{
    if (it.normalized && size.width > 0)
        return (fm_scale){size.width, size.height};
    if (it.is_map && it.width > 0)
        return (fm_scale){(double)size.width / it.width, (double)size.height / it.height};
    return (fm_scale){1, 1};
}

/* What to do about two sizes of one image; NULL if they can be reconciled. */
static const char *size_remedy(const fm_joining *joining, side truth, side predicted)
{
    if (truth.width == predicted.height && truth.height == predicted.width)
        return "one side ignored its EXIF orientation: save the pictures upright, and label or "
               "predict on those";
    if (truth.normalized || predicted.normalized || truth.is_map || predicted.is_map)
        return NULL;
    if (fm_dataset_has_format(joining->truth, "mask") ||
        fm_dataset_has_format(joining->predicted, "mask"))
        return "resize masks to the original image before saving them";
    if (joining->predicted->traits & FM_TRAIT_LAYOUT_NAMED)
        return NULL;
    return "scale the predictions to the truth's pixels, or name --pred-format to take them as "
           "they stand";
}

static fm_status compare_sizes(const fm_joining *joining, size_t image, side truth, side predicted,
                               fm_tally *oddities)
{
    if (truth.width == 0 || predicted.width == 0 ||
        (truth.width == predicted.width && truth.height == predicted.height))
        return FM_OK;

    fm_label room;
    const char *label = fm_dataset_image_label(joining->truth, image, &room);
    const char *remedy = size_remedy(joining, truth, predicted);
    if (remedy)
        return fm_refuse(joining->err, joining->place,
                         "image %s is %ux%u here but %ux%u in the truth; %s", label,
                         predicted.width, predicted.height, truth.width, truth.height, remedy);
    if (truth.is_map || predicted.is_map)
        fm_tally_add(oddities, &MAP_SIZE, (fm_place){label, 0}, 1);
    else if (!truth.normalized && !predicted.normalized)
        fm_tally_add(oddities, &OTHER_SIZE, (fm_place){label, 0}, 1);
    return FM_OK;
}

static fm_status refuse_mixed_units(const fm_joining *joining, size_t image, bool truth_normalized)
{
    fm_label room;
    return fm_refuse(
        joining->err, joining->place,
        "the truth of image %s is in %s and its predictions are in %s, and its size is "
        "unknown; give --images or --image-size",
        fm_dataset_image_label(joining->truth, image, &room),
        truth_normalized ? "fractions of the image" : "pixels",
        truth_normalized ? "pixels" : "fractions of the image");
}

/* A map is often smaller than its image, so a truth in pixels has to fit on it. */
static fm_status check_size_from_map(const fm_joining *joining, uint32_t image, side map,
                                     fm_tally *oddities)
{
    const fm_dataset *truth = joining->truth;
    fm_label room;
    const char *label = fm_dataset_image_label(truth, image, &room);
    for (size_t at = truth->by_image.start[image]; at < truth->by_image.start[image + 1]; at++) {
        const fm_box box = truth->objects.box[fm_grouping_at(&truth->by_image, at)];
        const double x = box.x + box.w / 2, y = box.y + box.h / 2;
        if (x > BEYOND_MAP * map.width || y > BEYOND_MAP * map.height)
            return fm_refuse(joining->err, joining->place,
                             "image %s has a fruit at %g, %g, beyond its map of %ux%u, and its own "
                             "size is unknown; give --images or --image-size",
                             label, x, y, map.width, map.height);
    }
    fm_tally_add(oddities, &SIZED_BY_MAP, (fm_place){label, 0}, 1);
    return FM_OK;
}

static fm_status join_image(const fm_joining *joining, uint32_t image, fm_tally *oddities)
{
    fm_joined_image *joined = &joining->join->images[image];
    const side truth = side_of(joining->truth, image);
    const side predicted = side_of(joining->predicted, joined->predicted);
    FM_TRY(compare_sizes(joining, image, truth, predicted, oddities));

    const side size = authority(predicted) > authority(truth) ? predicted : truth;
    if (size.width == 0 && truth.has_objects && predicted.has_objects &&
        truth.normalized != predicted.normalized)
        return refuse_mixed_units(joining, image, truth.normalized);
    if (predicted.is_map && predicted.width > 0 && truth.width == 0 && truth.has_objects &&
        !truth.normalized)
        FM_TRY(check_size_from_map(joining, image, predicted, oddities));

    joined->width = size.width;
    joined->height = size.width ? size.height : 0;
    joined->truth_scale = scale_to(truth, size);
    joined->predicted_scale = scale_to(predicted, size);
    joined->in_pixels = size.width > 0 || !((truth.normalized && truth.has_objects) ||
                                            (predicted.normalized && predicted.has_objects));
    return FM_OK;
}

fm_status fm_join_units(const fm_joining *joining)
{
    fm_tally oddities = {0};
    fm_status status = FM_OK;
    for (uint32_t i = 0; status == FM_OK && i < joining->truth->images.count; i++)
        status = join_image(joining, i, &oddities);
    if (status == FM_OK)
        status = fm_tally_report(&oddities, joining->context, joining->place.file, joining->err);
    fm_tally_release(&oddities);
    return status;
}
