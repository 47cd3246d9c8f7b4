/* A dump's frames, and the images that they stand for. */
#include "format/dump.h"

#include "codec/text.h"
#include "format/conventions.h"

typedef struct frame {
    fm_coco_id image;
    uint32_t width, height;
    fm_dump_lists lists;
    bool has_detections;
} frame;

static bool is_bare(const fm_dump *dump)
{
    return dump->dialect->frame[0].name == NULL;
}

static void read_windows_path(fm_dump *dump, frame *read)
{
    fm_json *json = &dump->json;
    fm_coco_set_id(&read->image, fm_json_hold_text(json, &dump->image, fm_json_raw_string(json)));
    if (json->status == FM_OK)
        fm_json_adopt(json, fm_text_check(read->image.text, FM_NOWHERE, json->err));
}

/* A name says more than an id. */
static void read_image(fm_dump *dump, frame *read)
{
    if (read->image.kind == FM_COCO_TEXT)
        fm_json_skip(&dump->json);
    else
        read->image = fm_coco_read_id(&dump->json, &dump->image);
}

static uint64_t *offset_of_list(fm_dump_lists *lists, fm_dump_role role)
{
    if (role == FM_ROLE_ALL_BOXES || role == FM_ROLE_ALL_SCORES)
        return role == FM_ROLE_ALL_BOXES ? &lists->boxes : &lists->scores;
    return role == FM_ROLE_ALL_CLASSES ? &lists->classes : &lists->masks;
}

static void read_frame_value(fm_dump *dump, frame *read, fm_dump_role role)
{
    fm_json *json = &dump->json;
    const char first = fm_json_peek(json);
    if (role == FM_ROLE_IMAGE && first != '[' && first != '{') {
        read_image(dump, read);
    } else if (role == FM_ROLE_WINDOWS_PATH) {
        read_windows_path(dump, read);
    } else if (role == FM_ROLE_WIDTH || role == FM_ROLE_HEIGHT) {
        *(role == FM_ROLE_WIDTH ? &read->width : &read->height) = fm_json_side(json);
    } else if (role == FM_ROLE_DETECTIONS) {
        read->has_detections = true;
        fm_dump_read_detections(dump);
    } else {
        if (role >= FM_ROLE_ALL_BOXES && role <= FM_ROLE_ALL_MASKS && first == '[')
            *offset_of_list(&read->lists, role) = fm_json_tell(json);
        fm_json_skip(json);
    }
}

static void read_frame_members(fm_dump *dump, frame *read)
{
    fm_json *json = &dump->json;
    const fm_dump_key *keys = dump->dialect->frame;
    for (fm_json_member it = fm_json_members(dump->frame_names); fm_json_next_member(json, &it);) {
        if (fm_role_of(keys, it) != FM_ROLE_IMAGE || fm_json_peek(json) != '{') {
            read_frame_value(dump, read, fm_role_of(keys, it));
            continue;
        }
        for (fm_json_member in = fm_json_members(dump->frame_names);
             fm_json_next_member(json, &in);)
            read_frame_value(dump, read, fm_role_of(keys, in));
    }
    if (read->lists.boxes)
        fm_dump_read_lists(dump, read->lists);
    else if (!read->has_detections)
        fm_json_refuse(json, "there is no list of detections; check the format, or move this file "
                             "out of the folder");
}

static uint32_t add_image(fm_dump *dump, fm_coco_id image, bool in_batch)
{
    fm_dataset *dataset = dump->dataset;
    if (image.kind == FM_COCO_NO_ID && in_batch)
        fm_json_refuse(&dump->json,
                       "a batch does not say which image is which; save a file for each "
                       "image, or an object from the images' names to their results");
    if (image.kind == FM_COCO_NO_ID)
        return fm_input_image(dump->input, dataset);

    dataset->traits |= FM_TRAIT_IMAGES_PARTIAL;
    if (image.kind == FM_COCO_NUMBER)
        return fm_dataset_image_with_id(dataset, image.number);
    const uint32_t index = fm_dataset_image_with_key(dataset, image.text);
    if (index != FM_NONE && fm_is_picture_name(image.text))
        dataset->images.at[index].name = dataset->images.at[index].key;
    return index;
}

/* `image` is what the dump around the frame calls it. */
static void read_frame(fm_dump *dump, fm_coco_id image, bool in_batch)
{
    fm_dataset *dataset = dump->dataset;
    const size_t first = dataset->objects.count;
    frame read = {.image = image};
    if (is_bare(dump))
        fm_dump_read_detections(dump);
    else
        read_frame_members(dump, &read);

    const uint32_t index = add_image(dump, read.image, in_batch);
    fm_json_give_image(&dump->json, dataset, first, index);
    if (index == FM_NONE)
        return;
    dataset->images.at[index].flags |= dump->dialect->normalized ? FM_IMAGE_NORMALIZED : 0;
    if (read.width > 0 && read.height > 0) {
        dataset->images.at[index].width = read.width;
        dataset->images.at[index].height = read.height;
    }
}

static void read_named_frames(fm_dump *dump)
{
    fm_json *json = &dump->json;
    for (fm_json_member it = fm_json_members(fm_json_no_names); fm_json_next_member(json, &it);) {
        fm_coco_id image;
        fm_coco_set_id(&image, fm_json_hold_text(json, &dump->image, it.name));
        read_frame(dump, image, true);
    }
}

/* A list of one frame needs no name. */
static void read_listed_frames(fm_dump *dump)
{
    fm_json *json = &dump->json;
    fm_json_enter_array(json);
    if (!fm_json_next_item(json))
        return;
    const uint64_t start = fm_json_tell(json);
    fm_json_skip(json);
    const bool in_batch = fm_json_peek(json) == ',';
    fm_json_seek(json, start);
    do
        read_frame(dump, (fm_coco_id){0}, in_batch);
    while (fm_json_next_item(json));
}

/* Looks into the outermost bracket, and comes back. */
static bool holds_frames(fm_dump *dump)
{
    fm_json *json = &dump->json;
    bool frames = true;
    if (fm_json_peek(json) == '[' && is_bare(dump)) {
        fm_json_enter_array(json);
        frames = fm_json_peek(json) == '[';
    } else if (fm_json_peek(json) == '{' && !is_bare(dump)) {
        /* An object is a frame itself if it has a frame's keys. */
        for (fm_json_member it = fm_json_members(dump->frame_names);
             frames && fm_json_next_member(json, &it); fm_json_skip(json))
            frames = it.key == FM_JSON_OTHER;
    }
    json->depth = 0;
    fm_json_seek(json, 0);
    return frames;
}

static void copy_names(const fm_dump_key *keys, const char **names)
{
    for (size_t i = 0; i < FM_DIALECT_KEYS; i++)
        names[i] = keys[i].name;
}

fm_status fm_dump_read(const fm_dialect *dialect, fm_input *input, fm_dataset *dataset,
                       fm_error *err)
{
    fm_dump *dump = input->scratch;
    dump->dialect = dialect;
    dump->input = input;
    dump->dataset = dataset;
    copy_names(dialect->frame, dump->frame_names);
    copy_names(dialect->detection, dump->detection_names);
    dataset->traits |= dialect->traits;

    fm_json *json = &dump->json;
    fm_json_start(json, input->context, input->source, err);
    if (!holds_frames(dump))
        read_frame(dump, (fm_coco_id){0}, false);
    else if (fm_json_peek(json) == '{')
        read_named_frames(dump);
    else
        read_listed_frames(dump);
    return fm_json_finish(json);
}

void fm_dump_release(void *scratch)
{
    fm_dump *dump = scratch;
    fm_json_release(&dump->json);
    fm_buffer_release(&dump->image);
    fm_buffer_release(&dump->label);
    fm_buffer_release(&dump->text);
    fm_free(dump->xs.at);
    fm_free(dump->ys.at);
    fm_coco_shape_room_release(&dump->room);
}
