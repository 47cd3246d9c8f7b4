"""The boxes of workloads.py, filled with seeded synthetic shapes, as COCO files.

Truths are polygons. Detections are run-length strings, with a box as Detectron2 and Ultralytics
write them or, in the `bare` variant, without one. Shapes are lobed ellipses, often concave.
"""

import json
import sys

import numpy as np
import workloads
from harness import DATA
from pycocotools import mask as rle

VARIANTS = ("boxed", "bare")
VERTICES = 24
LOBES = {"coco": 0.3, "orchard": 0.12}


def outlines(random, boxes, lobes):
    angles = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    waves = sum(
        np.sin(order * angles + random.uniform(0, 2 * np.pi, (len(boxes), 1))) / order
        for order in (2, 3, 5, 7)
    )
    unit = np.stack([np.cos(angles), np.sin(angles)], 1) * (1 + lobes * waves)[..., None]
    unit -= unit.min(1, keepdims=True)
    unit /= unit.max(1, keepdims=True)
    return (boxes[:, None, :2] + boxes[:, None, 2:] * unit).reshape(len(boxes), -1).round(2)


def write(name, scale, truth_path, detection_paths):
    random = np.random.default_rng(5)
    workload = getattr(workloads, name)(scale)
    width, height = workload.size

    truth = workloads.truth_document(workload, polygons=False)
    shapes = outlines(random, workload.truth["bbox"], LOBES[name])
    for annotation, polygon in zip(truth["annotations"], shapes.tolist()):
        annotation["segmentation"] = [polygon]
    truth_path.write_text(json.dumps(truth))

    records = workloads.records(workload.detections)
    shapes = outlines(random, workload.detections["bbox"], LOBES[name])
    for record, polygon in zip(records, shapes):
        counts = rle.frPyObjects([polygon.tolist()], height, width)[0]["counts"].decode()
        record["segmentation"] = {"size": [height, width], "counts": counts}
    detection_paths["boxed"].write_text(json.dumps(records))
    for record in records:
        del record["bbox"]
    detection_paths["bare"].write_text(json.dumps(records))


def files(name, scale):
    """For each variant, the paths of the truth and the detections; written on first use."""
    truth = DATA / f"masks-{name}-{scale}-truth.json"
    detections = {each: DATA / f"masks-{name}-{scale}-{each}.json" for each in VARIANTS}
    if not all(path.exists() for path in (truth, *detections.values())):
        DATA.mkdir(parents=True, exist_ok=True)
        write(name, scale, truth, detections)
    return {variant: [str(truth), str(path)] for variant, path in detections.items()}


if __name__ == "__main__":
    print(json.dumps(files(sys.argv[1], float(sys.argv[2]))))
