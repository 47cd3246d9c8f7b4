/* Which column holds what, and what geometry those columns make. */
#include "format/rows.h"

static const char *const FIELD_NAMES[] = {
    [FM_FIELD_X] = "x",         [FM_FIELD_Y] = "y",         [FM_FIELD_W] = "w",
    [FM_FIELD_H] = "h",         [FM_FIELD_CX] = "cx",       [FM_FIELD_CY] = "cy",
    [FM_FIELD_X1] = "x1",       [FM_FIELD_Y1] = "y1",       [FM_FIELD_X2] = "x2",
    [FM_FIELD_Y2] = "y2",       [FM_FIELD_R] = "r",         [FM_FIELD_IMAGE] = "image",
    [FM_FIELD_CLASS] = "class", [FM_FIELD_SCORE] = "score", [FM_FIELD_TRACK] = "track",
    [FM_FIELD_COUNT] = "count",
};

typedef struct geometry_form {
    fm_geometry geometry;
    fm_field fields[4]; /* The last is repeated if there are fewer. */
} geometry_form;

/* The first whose fields are all there is the table's. */
static const geometry_form FORMS[] = {
    {FM_CORNERS, {FM_FIELD_X1, FM_FIELD_Y1, FM_FIELD_X2, FM_FIELD_Y2}},
    {FM_CORNERS, {FM_FIELD_X, FM_FIELD_Y, FM_FIELD_X2, FM_FIELD_Y2}},
    {FM_CORNER_AND_SIZE, {FM_FIELD_X1, FM_FIELD_Y1, FM_FIELD_W, FM_FIELD_H}},
    {FM_CENTER_AND_SIZE, {FM_FIELD_CX, FM_FIELD_CY, FM_FIELD_W, FM_FIELD_H}},
    {FM_CIRCLE, {FM_FIELD_CX, FM_FIELD_CY, FM_FIELD_R, FM_FIELD_R}},
    {FM_CORNER_AND_SIZE, {FM_FIELD_X, FM_FIELD_Y, FM_FIELD_W, FM_FIELD_H}},
    {FM_CIRCLE, {FM_FIELD_X, FM_FIELD_Y, FM_FIELD_R, FM_FIELD_R}},
    {FM_CORNER_CELL, {FM_FIELD_BOX, FM_FIELD_BOX, FM_FIELD_BOX, FM_FIELD_BOX}},
    {FM_POINT, {FM_FIELD_CX, FM_FIELD_CY, FM_FIELD_CY, FM_FIELD_CY}},
    {FM_POINT, {FM_FIELD_X, FM_FIELD_Y, FM_FIELD_Y, FM_FIELD_Y}},
};

static bool has_any(const fm_row_layout *layout, fm_field first, fm_field last)
{
    for (fm_field field = first; field <= last; field++) {
        if (fm_row_layout_has(layout, field))
            return true;
    }
    return false;
}

bool fm_row_layout_settle(fm_row_layout *layout)
{
    /* A box that lacks a column must not pass for a point. */
    const bool has_extent =
        has_any(layout, FM_FIELD_W, FM_FIELD_H) || has_any(layout, FM_FIELD_X1, FM_FIELD_Y2);
    for (size_t i = 0; i < FM_LENGTH(FORMS); i++) {
        bool complete = FORMS[i].geometry != FM_POINT || !has_extent;
        for (size_t j = 0; j < FM_LENGTH(FORMS[i].fields); j++)
            complete &= fm_row_layout_has(layout, FORMS[i].fields[j]);
        if (complete) {
            layout->geometry = FORMS[i].geometry;
            memcpy(layout->coordinates, FORMS[i].fields, sizeof layout->coordinates);
            return true;
        }
    }
    layout->geometry = FM_NO_GEOMETRY;
    return !has_any(layout, FM_FIELD_X, FM_FIELD_Y) && !has_any(layout, FM_FIELD_CX, FM_FIELD_BOX);
}

static fm_status add_field(fm_span name, fm_row_layout *layout, fm_error *err)
{
    const size_t column = layout->width++;
    if (fm_span_is(fm_span_trim(name), "-"))
        return FM_OK;
    for (size_t field = 0; field < FM_LENGTH(FIELD_NAMES); field++) {
        if (!FIELD_NAMES[field] || !fm_span_alike(name, fm_span_of(FIELD_NAMES[field])))
            continue;
        if (layout->column[field] != FM_CSV_ABSENT)
            return fm_fail(err, FM_ERROR_ARGUMENT,
                           "the columns name %s twice; use - for a field to pass over",
                           FIELD_NAMES[field]);
        layout->column[field] = column;
        return FM_OK;
    }
    return fm_fail(err, FM_ERROR_ARGUMENT,
                   "\"%.*s\" is not a column; choose from image, class, score, track, count, x, y, "
                   "w, h, cx, cy, x1, y1, x2, y2, r and -",
                   FM_QUOTE(name));
}

fm_status fm_row_layout_parse(const char *list, fm_row_layout *layout, fm_error *err)
{
    *layout = (fm_row_layout){.class_name = fm_span_of("")};
    for (size_t field = 0; field < FM_FIELDS; field++)
        layout->column[field] = FM_CSV_ABSENT;
    fm_span rest = fm_span_of(list);
    for (fm_span name; fm_span_split(&rest, ',', &name);)
        FM_TRY(add_field(name, layout, err));

    const bool counts =
        fm_row_layout_has(layout, FM_FIELD_COUNT) || fm_row_layout_has(layout, FM_FIELD_IMAGE);
    if (fm_row_layout_settle(layout) && (layout->geometry != FM_NO_GEOMETRY ||
                                         (counts && !has_any(layout, FM_FIELD_W, FM_FIELD_H))))
        return FM_OK;
    return fm_fail(err, FM_ERROR_ARGUMENT,
                   "the columns %s make no box (x,y,w,h or cx,cy,w,h or x1,y1,x2,y2), circle "
                   "(cx,cy,r), point (x,y) or count; add what is missing",
                   list);
}
