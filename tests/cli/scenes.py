"""Small synthetic COCO files for the tests of eval, draw and the report."""

import json
import random

A = [10, 10, 20, 20]
B = [50, 50, 20, 20]
F = [80, 10, 10, 10]


def write_truth(path, boxes, names=("apple",), files=("a.png",), size=(100, 100)):
    """`boxes` holds (image, class, box) with indices from 0, and perhaps a dict of other fields."""
    images = [
        {"id": i + 1, "file_name": name, "width": size[0], "height": size[1]}
        for i, name in enumerate(files)
    ]
    annotations = [
        {"id": n + 1, "image_id": image + 1, "category_id": kind + 1, "bbox": box, **dict(*more)}
        for n, (image, kind, box, *more) in enumerate(boxes)
    ]
    categories = [{"id": i + 1, "name": name} for i, name in enumerate(names)]
    path.write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )
    return path


def write_predictions(path, boxes):
    """`boxes` holds (image, class, box, score), and perhaps a dict of other fields."""
    rows = [
        {"image_id": image + 1, "category_id": kind + 1, "bbox": box, "score": score, **dict(*more)}
        for image, kind, box, score, *more in boxes
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(rows))
    return path


def hit_alarm_and_miss(folder):
    """A is found, B is missed, and F is a false alarm."""
    return (
        write_truth(folder / "truth.json", [(0, 0, A), (0, 0, B)]),
        write_predictions(folder / "model.json", [(0, 0, A, 0.9), (0, 0, F, 0.6)]),
    )


def orchard(folder, models, names, files, fruit=12):
    """Seeded fruit in 640x480 images, and models that grow worse one after another."""
    rng = random.Random(1)

    def anywhere():
        return [rng.uniform(0, 590), rng.uniform(0, 430), rng.uniform(20, 50), rng.uniform(20, 50)]

    truths = [
        (image, rng.randrange(len(names)), anywhere())
        for image in range(len(files))
        for _ in range(rng.randint(1, 2 * fruit))
    ]
    paths = [write_truth(folder / "truth.json", truths, names, files, (640, 480))]
    for model in range(models):
        rows = []
        for image, kind, box in truths:
            if rng.random() > 0.05 * (model + 1):
                moved = [value + rng.gauss(0, 1 + model / 3) for value in box]
                rows.append((image, kind, moved, rng.uniform(0.2, 1)))
            if rng.random() < 0.3:
                rows.append((image, rng.randrange(len(names)), anywhere(), rng.uniform(0, 0.7)))
        paths.append(write_predictions(folder / f"m{model}.json", rows))
    return paths
