"""Seeded synthetic truth and detections, as arrays and as COCO files.

coco      5,000 images, 80 classes, about 38,000 truths with polygons, 100 detections an image
orchard   4,248 images, 1 class, about 247,000 clustered truths, 300 detections an image
mosaic    one image with as many truths and detections as its variant says, at one density

Run it as `workloads.py NAME [VARIANT...]` to print the paths of the truth and the detections.
"""

import json
import sys
from typing import NamedTuple

import numpy as np
from harness import DATA

VARIANTS = ("full-grouped", "rounded-grouped", "full-shuffled", "rounded-shuffled")


class Workload(NamedTuple):
    image_ids: np.ndarray
    size: tuple
    class_ids: np.ndarray
    truth: dict  # Columns: image_id, category_id, bbox, area, iscrowd.
    detections: dict  # Columns: image_id, category_id, bbox, score.


def inside(centres, sizes, size):
    low = np.clip(centres - sizes / 2, 0, np.array(size) - 2)
    high = np.clip(centres + sizes / 2, low + 1, size)
    return np.hstack([low, high - low])


def detect(random, truth, image_ids, per_image, clutter):
    """Finds most truths, some several times, fills up with clutter, and keeps the best."""
    found = np.repeat(np.arange(len(truth["bbox"])), random.poisson(1.8, len(truth["bbox"])))
    boxes = truth["bbox"][found]
    sloppiness = random.gamma(2.0, 0.05, len(found))
    error = random.normal(size=(len(found), 4)) * sloppiness[:, None]
    centres = boxes[:, :2] + boxes[:, 2:] * (0.5 + error[:, :2])
    sizes = boxes[:, 2:] * np.exp(error[:, 2:])
    scores = 1 / (1 + np.exp(14 * sloppiness - 1.8 + random.normal(size=len(found))))

    extra = len(image_ids) * per_image
    extra_centres, extra_sizes, extra_classes = clutter(extra)
    images = np.r_[truth["image_id"][found], np.repeat(image_ids, per_image)]
    classes = np.r_[truth["category_id"][found], extra_classes]
    scores = np.maximum(np.r_[scores, 0.001 + 0.5 * random.beta(0.6, 9, extra)], 0.001)

    order = np.lexsort((-scores, images))
    rank = np.arange(len(order)) - np.searchsorted(images[order], images[order])
    kept = order[rank < per_image]
    centres, sizes = np.r_[centres, extra_centres][kept], np.r_[sizes, extra_sizes][kept]
    return images[kept], classes[kept], centres, sizes, scores[kept]


def assemble(random, image_ids, size, class_ids, truth, per_image, clutter):
    images, classes, centres, sizes, scores = detect(random, truth, image_ids, per_image, clutter)
    detections = {
        "image_id": images,
        "category_id": classes,
        "bbox": inside(centres, sizes, size).astype(np.float32).astype(np.float64),
        "score": scores.astype(np.float32).astype(np.float64),
    }
    return Workload(image_ids, size, class_ids, truth, detections)


def coco(scale=1.0, classes=80):
    random = np.random.default_rng(1)
    size = (640, 480)
    image_ids = np.sort(random.choice(6_000_000, int(5000 * scale), replace=False)) + 1
    class_ids = np.arange(1, classes + 1)
    share = 1 / class_ids**1.05

    def objects(count):
        sizes = np.exp(random.normal(4.0, 0.95, (count, 1)) + random.normal(0, 0.3, (count, 2)))
        chosen = random.choice(class_ids, count, p=share / share.sum())
        return random.uniform(0, size, (count, 2)), sizes, chosen

    images = np.repeat(image_ids, random.negative_binomial(1.3, 0.146, len(image_ids)))
    centres, sizes, chosen = objects(len(images))
    boxes = inside(centres, sizes, size).round(2)
    truth = {
        "image_id": images,
        "category_id": chosen,
        "bbox": boxes,
        "area": boxes[:, 2] * boxes[:, 3] * random.uniform(0.5, 0.8, len(images)),
        "iscrowd": (random.random(len(images)) < 0.01).astype(np.int64),
    }
    return assemble(random, image_ids, size, class_ids, truth, 100, objects)


def orchard(scale=1.0):
    random = np.random.default_rng(2)
    size = (1280, 720)
    image_ids = np.arange(1, int(4248 * scale) + 1)

    def fruit_sizes(count):
        return np.exp(random.normal(3.5, 0.4, (count, 1)) + random.normal(0, 0.1, (count, 2)))

    def clutter(count):
        return random.uniform(0, size, (count, 2)), fruit_sizes(count), np.ones(count, np.int64)

    bunches = np.repeat(image_ids, random.negative_binomial(5, 0.256, len(image_ids)))
    bunch = np.repeat(np.arange(len(bunches)), 1 + random.poisson(3.0, len(bunches)))
    centres = random.uniform(0, size, (len(bunches), 2))[bunch]
    centres += random.normal(0, 28, centres.shape)
    boxes = inside(centres, fruit_sizes(len(bunch)), size).round(2)
    truth = {
        "image_id": bunches[bunch],
        "category_id": np.ones(len(bunch), np.int64),
        "bbox": boxes,
        "area": (boxes[:, 2] * boxes[:, 3]).round(4),
        "iscrowd": np.zeros(len(bunch), np.int64),
    }
    return assemble(random, image_ids, size, np.array([1]), truth, 300, clutter)


def mosaic(count):
    random = np.random.default_rng(5)
    size = (int(100 * count**0.5),) * 2
    ones = np.ones(count, np.int64)
    centres = random.uniform(0, size, (count, 2))
    sizes = np.exp(random.normal(3.5, 0.4, (count, 1)) + random.normal(0, 0.1, (count, 2)))
    boxes = inside(centres, sizes, size).round(2)
    found = inside(centres + sizes * random.normal(0, 0.1, sizes.shape), sizes, size).round(2)
    common = {"image_id": ones, "category_id": ones}
    truth = {**common, "bbox": boxes, "area": boxes[:, 2] * boxes[:, 3], "iscrowd": 0 * ones}
    detections = {**common, "bbox": found, "score": random.random(count).round(5)}
    return Workload(ones[:1], size, ones[:1], truth, detections)


def records(columns):
    return [dict(zip(columns, row)) for row in zip(*(c.tolist() for c in columns.values()))]


def outline(random, box):
    angles = np.sort(random.uniform(0, 2 * np.pi, random.integers(8, 42)))
    unit = np.stack([np.cos(angles), np.sin(angles)], 1)
    return [(box[:2] + box[2:] * (unit + 1) / 2).round(2).ravel().tolist()]


def truth_document(workload, polygons):
    random = np.random.default_rng(3)
    annotations = []
    for number, record in enumerate(records(workload.truth), 1):
        shape = {"segmentation": outline(random, np.array(record["bbox"]))} if polygons else {}
        annotations.append({**shape, **record, "id": number})
    width, height = workload.size
    return {
        "info": {},
        "images": [
            {"file_name": f"{i:012}.jpg", "height": height, "width": width, "id": i}
            for i in workload.image_ids.tolist()
        ],
        "annotations": annotations,
        "categories": [{"id": i, "name": f"class {i}"} for i in workload.class_ids.tolist()],
    }


def detection_columns(workload, variant):
    columns = dict(workload.detections)
    if "rounded" in variant:
        columns.update(bbox=columns["bbox"].round(2), score=columns["score"].round(3))
    if "shuffled" in variant:
        order = np.random.default_rng(4).permutation(len(columns["score"]))
        columns = {name: column[order] for name, column in columns.items()}
    return columns


def files(name, variant=VARIANTS[0]):
    """The paths of a workload's truth and detections, which are written on first use."""
    truth = DATA / f"{name}-{variant if name == 'mosaic' else ''}truth.json"
    detections = DATA / f"{name}-{variant}.json"
    if not detections.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        workload = {"coco": coco, "orchard": orchard, "mosaic": lambda: mosaic(int(variant))}[
            name
        ]()
        if not truth.exists():
            truth.write_text(json.dumps(truth_document(workload, polygons=name == "coco")))
        detections.write_text(json.dumps(records(detection_columns(workload, variant))))
    return truth, detections


if __name__ == "__main__":
    for wanted in sys.argv[2:] or VARIANTS[:1]:
        print(*files(sys.argv[1], wanted))
