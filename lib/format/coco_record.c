/* One annotation or result of a COCO file. Most of an evaluation's time is spent here. */
#include "codec/number.h"
#include "format/coco.h"
#include "format/json_records.h"

static const fm_oddity BAD_AREA = {"bad-area", "annotations whose area is zero or negative",
                                   "that of the box is used"};
static const fm_oddity IGNORED = {"ignored-objects", "annotations marked ignore",
                                  "they are neither hits nor misses, but under --protocol coco "
                                  "they count, as in pycocotools"};

enum {
    IMAGE_ID,
    CATEGORY_ID,
    BBOX,
    SCORE,
    ID,
    AREA,
    ISCROWD,
    SEGMENTATION,
    FILE_NAME,
    CATEGORY_NAME,
    IGNORE,
    TRACK_ID,
    ATTRIBUTES,
    POLY,
    CONFIDENCE
};

static const char *const KEYS[] = {"image_id",   "category_id",   "bbox",       "score",
                                   "id",         "area",          "iscrowd",    "segmentation",
                                   "file_name",  "category_name", "ignore",     "track_id",
                                   "attributes", "poly",          "confidence", NULL};

enum { CLASS_CACHE_SLOTS = 2048, CACHE_LINE_BYTES = 64 };

/* A thread's memory. */
typedef struct reader {
    bool skip_shapes;
    bool is_truth; /* Keeps areas and unknown members. */
    fm_coco_numbers *all_ids, ids;

    fm_coco_id image, category, id;
    fm_buffer file_name, category_name;
    fm_coco_shape_room room;

    /* Guesses, which are checked against the dataset before use. */
    uint32_t last_image;
    uint32_t class_cache[CLASS_CACHE_SLOTS];
    char apart[CACHE_LINE_BYTES]; /* From the next thread's. */
} reader;

typedef struct record {
    fm_object object;
    bool has_box;
    double rotation;          /* CVAT's, in degrees about the centre. */
    uint64_t skipped_outline; /* The offset of a segmentation that was left unread, or 0. */
} record;

static bool is_canonical_integer(fm_span text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!fm_is_digit(text.at[i]))
            return false;
    }
    return text.length == 1 || (text.length > 1 && text.at[0] != '0');
}

void fm_coco_read_any_id(fm_json *json, fm_coco_id *id)
{
    const bool quoted = fm_json_peek(json) == '"';
    id->kind = FM_COCO_NO_ID;
    if (!quoted && fm_json_null(json))
        return;
    const fm_span text = fm_json_scalar(json);
    if ((!quoted || is_canonical_integer(text)) && fm_integer_parse(text, &id->number)) {
        id->kind = FM_COCO_NUMBER;
    } else if (text.length > 0) {
        id->kind = FM_COCO_TEXT;
        fm_buffer_truncate(&id->text, 0);
        fm_buffer_put_span(&id->text, text);
        fm_json_allocated(json, !id->text.failed);
    }
}

/* ---- Its image and class */

static uint32_t image_with_key(const reader *self, fm_dataset *dataset, fm_span key)
{
    const uint32_t last = self->last_image;
    if (last < dataset->images.count &&
        fm_span_equal(fm_strings_span(&dataset->strings, dataset->images.at[last].key), key))
        return last;
    return fm_dataset_image_with_key(dataset, key);
}

FM_INLINE uint32_t image_with_id(const reader *self, fm_dataset *dataset)
{
    if (self->image.kind == FM_COCO_TEXT)
        return image_with_key(self, dataset, fm_buffer_span(&self->image.text));
    const uint32_t last = self->last_image;
    if (last < dataset->images.count && dataset->images.at[last].id == self->image.number &&
        (dataset->images.at[last].flags & FM_IMAGE_HAS_ID))
        return last;
    return fm_dataset_image_with_id(dataset, self->image.number);
}

static bool is_stem_of(const fm_coco_id *id, fm_span file_name)
{
    const fm_span stem = fm_path_stem(file_name);
    int64_t number;
    if (id->kind == FM_COCO_NUMBER)
        return fm_integer_parse(stem, &number) && number == id->number;
    return id->kind == FM_COCO_TEXT && fm_span_equal(stem, fm_buffer_span(&id->text));
}

/* An id that is only the file's stem says less than the name: 7 is both 07.jpg and 007.jpg. */
static uint32_t image_with_file_name(const reader *self, fm_dataset *dataset)
{
    const fm_span name = fm_buffer_span(&self->file_name);
    const bool stem = is_stem_of(&self->image, name);
    dataset->traits |= stem ? FM_TRAIT_IDS_ARE_STEMS : 0;
    const uint32_t index = stem || self->image.kind == FM_COCO_NO_ID
                               ? image_with_key(self, dataset, name)
                               : image_with_id(self, dataset);
    if (index == FM_NONE || dataset->images.at[index].name != FM_NO_TEXT)
        return index;
    return fm_dataset_set_text(dataset, &dataset->images.at[index].name, name) ? index : FM_NONE;
}

FM_INLINE uint32_t find_image(fm_json *json, reader *self, fm_dataset *dataset)
{
    if (self->file_name.length > 0 && !self->all_ids)
        self->last_image = image_with_file_name(self, dataset);
    else if (self->image.kind != FM_COCO_NO_ID)
        self->last_image = image_with_id(self, dataset);
    else
        fm_json_refuse(json, "it has no image_id; give each record the image_id or the file_name "
                             "of its image (SAHI does when given dataset_json_path)");
    return self->last_image;
}

FM_INLINE uint32_t class_with_id(reader *self, fm_dataset *dataset, int64_t id)
{
    uint32_t *guess = &self->class_cache[(uint64_t)id % CLASS_CACHE_SLOTS];
    if (*guess >= dataset->classes.count || dataset->classes.at[*guess].id != id ||
        !(dataset->classes.at[*guess].flags & FM_CLASS_HAS_ID))
        *guess = fm_dataset_class_with_id(dataset, id);
    return *guess;
}

FM_INLINE uint32_t find_class(fm_json *json, reader *self, fm_dataset *dataset)
{
    const fm_span name = fm_buffer_span(&self->category_name);
    if (self->category.kind == FM_COCO_NUMBER) {
        const uint32_t index = class_with_id(self, dataset, self->category.number);
        if (name.length == 0 || index == FM_NONE || dataset->classes.at[index].name != FM_NO_TEXT)
            return index;
        return fm_dataset_name_class(dataset, index, name) ? index : FM_NONE;
    }
    if (self->category.kind == FM_COCO_TEXT)
        return fm_dataset_class_with_name(dataset, fm_buffer_span(&self->category.text));
    if (name.length == 0)
        fm_json_refuse(json, "it has no category_id; give one to each record");
    return fm_dataset_class_with_name(dataset, name);
}

/* ---- Its members */

/* False for null and for an empty list. */
FM_INLINE bool read_box(fm_json *json, fm_box *box)
{
    if (*json->at == 'n' && fm_json_null(json))
        return false;
    double values[4];
    size_t count = 0;
    fm_json_enter_array(json);
    /* Unrolled, each number has branches of its own to be predicted by. */
#pragma GCC unroll 4
    for (; count < FM_LENGTH(values); count++) {
        if (!fm_json_next_item(json))
            break;
        values[count] = fm_json_finite(json);
    }
    if (count == FM_LENGTH(values) && !fm_json_next_item(json)) {
        *box = (fm_box){values[0], values[1], values[2], values[3]};
        return true;
    }
    if (count > 0)
        fm_json_refuse(json, "bbox must hold 4 numbers: left, top, width and height");
    return false;
}

static void read_attributes(fm_json *json, fm_dataset *dataset, record *row)
{
    enum { ROTATION, TRACK };
    static const char *const keys[] = {"rotation", "track_id", NULL};
    if (fm_json_peek(json) != '{') {
        fm_json_skip(json);
        return;
    }
    for (fm_json_member it = fm_json_members(keys); fm_json_next_member(json, &it);) {
        if (it.key == ROTATION)
            row->rotation = fm_json_null(json) ? 0 : fm_json_finite(json);
        else if (it.key == TRACK)
            fm_integer_parse(fm_json_keep_attribute(json, dataset, it.name), &row->object.track);
        else
            fm_json_keep_attribute(json, dataset, it.name);
    }
}

static void read_outline(fm_json *json, reader *self, fm_dataset *dataset, record *row)
{
    if (!self->skip_shapes) {
        fm_coco_read_segmentation(json, dataset, &self->room);
        return;
    }
    row->skipped_outline = fm_json_tell(json);
    dataset->traits |= FM_TRAIT_SHAPES_SKIPPED;
    fm_json_skip(json);
}

static void read_annotation_id(fm_json *json, reader *self)
{
    fm_coco_read_id(json, &self->id);
    if (self->all_ids && self->id.kind == FM_COCO_NUMBER)
        fm_json_allocated(json, FM_PUSH(self->ids, self->id.number));
}

/* Those that a plain result does not have. */
static void read_other_member(fm_json *json, reader *self, fm_dataset *dataset, record *row,
                              fm_json_member member)
{
    fm_object *object = &row->object;
    switch (member.key) {
    case ID:
        read_annotation_id(json, self);
        break;
    case AREA:
        if (self->is_truth)
            object->area = fm_json_finite_or_nan(json);
        else
            fm_json_skip(json);
        break;
    case ISCROWD:
        object->flags |= fm_json_flag(json) && self->is_truth ? FM_OBJECT_CROWD : 0;
        break;
    case IGNORE:
        object->flags |= fm_json_flag(json) && self->is_truth ? FM_OBJECT_IGNORE : 0;
        break;
    case SEGMENTATION:
    case POLY:
        read_outline(json, self, dataset, row);
        break;
    case FILE_NAME:
        fm_json_copy_text(json, &self->file_name);
        break;
    case CATEGORY_NAME:
        fm_json_copy_text(json, &self->category_name);
        break;
    case CONFIDENCE:
        if (self->is_truth || !isnan(object->score))
            fm_json_keep_attribute(json, dataset, member.name);
        else
            object->score = fm_json_finite_or_nan(json);
        break;
    case TRACK_ID:
        fm_integer_parse(fm_json_scalar(json), &object->track);
        break;
    case ATTRIBUTES:
        read_attributes(json, dataset, row);
        break;
    default:
        if (self->is_truth)
            fm_json_keep_attribute(json, dataset, member.name);
        else
            fm_json_skip(json);
    }
}

/* ---- The whole of it */

/* The box and, unless one is given, the area of a record that has only an outline. */
static void measure_outline(fm_json *json, reader *self, fm_dataset *dataset, record *row)
{
    if (row->skipped_outline) {
        const uint64_t end = fm_json_tell(json);
        fm_json_seek(json, row->skipped_outline);
        fm_coco_read_segmentation(json, dataset, &self->room);
        fm_json_seek(json, end);
    }
    if (!fm_json_enclose(json, dataset, &self->room.mask, &row->object))
        fm_json_refuse(json, "it has neither a bbox nor a segmentation; give it one, or drop it");
    if (self->skip_shapes)
        fm_json_drop_shapes(dataset);
}

/* The turned box takes the place of any other outline. */
static void turn(fm_json *json, reader *self, fm_dataset *dataset, record *row)
{
    const fm_box box = row->object.box;
    fm_json_tally(json, &dataset->oddities, &fm_oddity_turned);
    fm_json_drop_shapes(dataset);
    fm_json_push_turned_box(json, dataset, box, box.x + box.w / 2, box.y + box.h / 2,
                            row->rotation);
    fm_json_enclose(json, dataset, &self->room.mask, &row->object);
}

/* For a record that is not just a plain box. */
static void mend(fm_json *json, reader *self, fm_dataset *dataset, record *row)
{
    fm_object *object = &row->object;
    if (object->area <= 0) {
        if (object->area < 0 || !row->has_box || object->box.w * object->box.h > 0)
            fm_json_tally(json, &dataset->oddities, &BAD_AREA);
        object->area = NAN;
    }
    if (object->flags & FM_OBJECT_IGNORE)
        fm_json_tally(json, &dataset->oddities, &IGNORED);
    if (!row->has_box)
        measure_outline(json, self, dataset, row);
    else if (row->rotation != 0)
        turn(json, self, dataset, row);
}

static void read_record(fm_json *json, fm_dataset *dataset, void *state)
{
    reader *self = state;
    record row = {.object = fm_object_of(0, 0, (fm_box){0})};
    fm_object *object = &row.object;
    self->image.kind = self->category.kind = FM_COCO_NO_ID;
    self->file_name.length = self->category_name.length = 0;

    for (fm_json_member it = fm_json_members(KEYS); fm_json_next_member(json, &it);) {
        if (it.key == IMAGE_ID)
            fm_coco_read_id(json, &self->image);
        else if (it.key == CATEGORY_ID)
            fm_coco_read_id(json, &self->category);
        else if (it.key == BBOX)
            row.has_box = read_box(json, &object->box);
        else if (it.key == SCORE)
            object->score = fm_json_finite_or_nan(json);
        else
            read_other_member(json, self, dataset, &row, it);
    }

    object->image = find_image(json, self, dataset);
    object->class_index = find_class(json, self, dataset);
    if (!row.has_box || object->area <= 0 || object->flags || row.rotation != 0)
        mend(json, self, dataset, &row);
    fm_json_push_object(json, dataset, object);
}

static bool settle(void *state, bool kept)
{
    reader *self = state;
    const size_t count = kept ? self->ids.count : 0;
    self->ids.count = 0;
    return FM_EXTEND(*self->all_ids, self->ids.at, count);
}

static void release(reader *self)
{
    fm_free(self->ids.at);
    fm_buffer_release(&self->image.text);
    fm_buffer_release(&self->category.text);
    fm_buffer_release(&self->id.text);
    fm_buffer_release(&self->file_name);
    fm_buffer_release(&self->category_name);
    fm_coco_shape_room_release(&self->room);
}

void fm_coco_read_records(const fm_input *input, fm_json *json, fm_dataset *dataset,
                          fm_coco_numbers *ids)
{
    const unsigned workers = fm_json_record_workers(input);
    reader *readers = fm_alloc_zeroed(workers, sizeof *readers);
    fm_json_allocated(json, readers != NULL);
    if (!readers)
        return;
    for (unsigned i = 0; i < workers; i++) {
        readers[i].skip_shapes = input->options->skip_shapes;
        readers[i].is_truth = !input->options->predictions;
        readers[i].all_ids = ids;
    }

    const fm_json_records records = {ids ? "annotation" : "record", read_record, settle, readers,
                                     sizeof *readers};
    fm_json_read_records(input, json, dataset, &records);
    for (unsigned i = 0; i < workers; i++)
        release(&readers[i]);
    fm_free(readers);
}
