/* Giving shapes to the object about to be pushed, and finding its box from them. Failures go to the
 * reader. */
#ifndef FM_FORMAT_JSON_SHAPES_H
#define FM_FORMAT_JSON_SHAPES_H

#include "codec/json.h"
#include "dataset/dataset.h"
#include "format/oddities.h"
#include "geometry/mask.h"

void fm_json_push_polygon(fm_json *json, fm_dataset *dataset, const double *xy, size_t points);

/* The same from a list of x and one of y. `xs` is overwritten. */
void fm_json_push_polygon_of_lists(fm_json *json, fm_dataset *dataset, fm_json_numbers *xs,
                                   const fm_json_numbers *ys);

/* A box that is turned clockwise, on the screen, about a pivot. */
void fm_json_push_turned_box(fm_json *json, fm_dataset *dataset, fm_box box, double pivot_x,
                             double pivot_y, double degrees);

/* Centre x and y, two radii, and the angle in radians. */
void fm_json_push_ellipse(fm_json *json, fm_dataset *dataset, const double ellipse[5]);

/* Gives the object the box around its shapes and, if it has no area and is one mask, that mask's
 * area. False if it has no shapes. `room` is reused memory, which only masks need. */
bool fm_json_enclose(fm_json *json, const fm_dataset *dataset, fm_mask *room, fm_object *object);

/* Takes back the shapes. */
void fm_json_drop_shapes(fm_dataset *dataset);

/* Pushes the object, unless reading has failed. Refuses a negative size. */
void fm_json_push_object(fm_json *json, fm_dataset *dataset, const fm_object *object);

#endif
