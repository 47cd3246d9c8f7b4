/* One image's truths and detections, gathered side by side in one unit for matching. */
#ifndef FM_MATCH_SCENE_H
#define FM_MATCH_SCENE_H

#include "base/sort.h"
#include "dataset/join.h"

typedef struct fm_scene_object {
    fm_box box;
    double area;
    double score;         /* Infinite if it has none. */
    uint32_t object;      /* Its index in its dataset. */
    uint32_t class_index; /* Among the join's classes. */
    uint32_t flags;       /* fm_object_flag */
} fm_scene_object;

typedef struct fm_scene_side {
    const fm_dataset *dataset;
    fm_scale scale; /* Already applied to boxes and areas, but not to the dataset's shapes. */
    uint32_t flags; /* Of all its objects together. */
    FM_VECTOR(fm_scene_object) objects;
} fm_scene_side;

/* Empty when zeroed, and reused from image to image. */
typedef struct fm_scene {
    fm_scene_side truths;     /* In the order of the input. */
    fm_scene_side detections; /* In falling score. */
    size_t image;             /* In the truth's dataset. */
    fm_joined_image joined;
    bool across_classes; /* Pairs of different classes will be measured too. */
    fm_sort_items order, sort_scratch;
} fm_scene;

/* False if memory is short. */
bool fm_scene_gather(fm_scene *scene, const fm_dataset *truth, const fm_dataset *predicted,
                     const fm_join *join, size_t image);
void fm_scene_release(fm_scene *scene);

/* Refuses the scene: "<source>: image <name> <problem>". */
fm_status fm_scene_refuse(const fm_scene *scene, const fm_scene_side *side, const char *problem,
                          fm_error *err);

#endif
