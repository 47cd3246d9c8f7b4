/* COCO datasets and results, and the predictions.json of Ultralytics, which differs from results
 * only in what its ids mean. */
#include "format/coco.h"

static bool is_empty_list(const fm_file_sample *sample)
{
    const fm_span text = fm_span_trim(sample->bytes);
    return sample->whole && text.length >= 2 && text.at[text.length - 1] == ']' &&
           fm_span_trim((fm_span){text.at + 1, text.length - 2}).length == 0;
}

static fm_confidence recognize_coco(const fm_file_sample *sample)
{
    const bool list = fm_sample_opens_with(sample, '[');
    if (!list && !fm_sample_opens_with(sample, '{'))
        return FM_FOREIGN;
    const int keys = !!fm_sample_member(sample, "image_id") +
                     !!fm_sample_member(sample, "category_id") + !!fm_sample_member(sample, "bbox");
    if (keys >= 2)
        return FM_CERTAIN;
    if (list && fm_sample_member(sample, "bbox") == '[')
        return FM_LIKELY;
    if (list) {
        const bool long_record = fm_sample_member(sample, "segmentation");
        return is_empty_list(sample) || long_record ? FM_POSSIBLE : FM_FOREIGN;
    }
    if (fm_sample_member(sample, "images") == '[' || fm_sample_member(sample, "categories") == '[')
        return FM_LIKELY;
    const bool begun = fm_sample_member(sample, "info") || fm_sample_member(sample, "licenses") ||
                       fm_sample_member(sample, "annotations");
    return begun && !sample->whole ? FM_POSSIBLE : FM_FOREIGN;
}

static fm_status read_coco(fm_input *input, fm_dataset *dataset, fm_error *err)
{
    fm_json json = {0};
    fm_json_start(&json, input->context, input->source, err);
    if (fm_json_peek(&json) == '{') {
        fm_coco_read_dataset(input, &json, dataset);
    } else {
        dataset->traits |= FM_TRAIT_IMAGES_PARTIAL;
        fm_coco_read_records(input, &json, dataset, NULL);
        if (json.status == FM_OK)
            fm_json_adopt(&json, fm_coco_check_unclassed(input, dataset, err));
    }
    const fm_status status = fm_json_finish(&json);
    fm_json_release(&json);
    return status;
}

const fm_format fm_format_coco = {
    .name = "coco",
    .summary = "COCO dataset or results, as Detectron2, MMDetection and SAHI also write",
    .extensions = "json",
    .files = FM_FILE_FOR_DATASET,
    .streams = true,
    .recognize = recognize_coco,
    .read = read_coco,
};

/* Its files are read as COCO results, and the truth shows what their ids mean; naming this format
 * settles it where the truth does not. */
static fm_confidence recognize_ultralytics(const fm_file_sample *sample)
{
    (void)sample;
    return FM_FOREIGN;
}

static fm_status read_ultralytics(fm_input *input, fm_dataset *dataset, fm_error *err)
{
    dataset->traits |= FM_TRAIT_IDS_ARE_STEMS;
    return read_coco(input, dataset, err);
}

const fm_format fm_format_ultralytics = {
    .name = "ultralytics",
    .summary = "predictions.json of Ultralytics and YOLOv5: COCO results with file stems as ids",
    .extensions = "json",
    .files = FM_FILE_FOR_DATASET,
    .streams = true,
    .recognize = recognize_ultralytics,
    .read = read_ultralytics,
};
