"""The Python package beside its peers, from inputs in memory to COCO's 12 statistics.

    bench_python.py [PART...]     of: arrays, stream, tensors, files, iou

Each peer gets its inputs ready-made in the form that it reads fastest, and every core.
WORKLOADS=coco in the environment picks one workload.
"""

import contextlib
import io
import os
import sys

import harness
import numpy as np
import workloads

import fruitmetrics as fm  # isort: skip

THREADS = len(os.sched_getaffinity(0))
BATCH = 16
SLOW = 1.0  # Seconds. Who takes longer is timed once.
COCO = {"protocol": "coco", "quiet": True}


class Inputs:
    def __init__(self, workload):
        self.truth, self.found = workload.truth, workload.detections
        self.ids = workload.image_ids
        self.size = workload.size
        width, height = workload.size
        self.images = [{"id": i, "width": width, "height": height} for i in self.ids.tolist()]
        self.categories = [{"id": i, "name": str(i)} for i in workload.class_ids.tolist()]
        self.numbers = np.arange(1, len(self.truth["area"]) + 1)
        self.rows = np.column_stack(
            [self.found[key] for key in ("image_id", "bbox", "score", "category_id")]
        )

    def cuts(self, columns, step):
        starts = np.searchsorted(columns["image_id"], self.ids[::step]).tolist()
        return [slice(*ends) for ends in zip(starts, [*starts[1:], None])]

    def batches(self, convert=np.asarray):
        """As torchvision has them."""
        keys = {"bbox": "boxes", "category_id": "labels", "score": "scores"}
        sides = [
            [
                {keys.get(k, k): convert(v[cut]) for k, v in columns.items()} | {"image_id": i}
                for i, cut in zip(self.ids.tolist(), self.cuts(columns, 1))
            ]
            for columns in (self.found, self.truth)
        ]
        return [[side[i : i + BATCH] for side in sides] for i in range(0, len(self.ids), BATCH)]

    def vernier_truth(self):
        from vernier.instance import CocoDataset

        sides = [np.full(len(self.ids), side) for side in self.size]
        images = {"id": self.ids, "width": sides[0], "height": sides[1]}
        return CocoDataset.from_arrays(images, {**self.truth, "id": self.numbers}, self.categories)


def summarized(evaluation, matched=False):
    with contextlib.redirect_stdout(io.StringIO()):
        if not matched:
            evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation.stats


def from_arrays(it):
    import hotcoco
    import ultrafast_pycocotools as ultrafast
    from vernier.instance import Bbox, Evaluator

    truth, found = it.truth, it.found
    annotations = workloads.records({**truth, "id": it.numbers})

    def ours():
        sides = [
            fm.Dataset.from_arrays(
                side["image_id"], side["bbox"], side["category_id"], box_format="xywh", **more
            )
            for side, more in (
                (truth, {"areas": truth["area"], "crowd": truth["iscrowd"], "image_ids": it.ids}),
                (found, {"scores": found["score"]}),
            )
        ]
        return fm.evaluate(*sides, **COCO).coco

    def with_vernier():
        return (
            Evaluator(iou=Bbox()).evaluate(it.vernier_truth(), it.rows, num_threads=THREADS).stats
        )

    def with_hotcoco():
        columns = {"image_ids": truth["image_id"], "category_ids": truth["category_id"]}
        columns |= {"boxes": truth["bbox"], "area": truth["area"], "iscrowd": truth["iscrowd"]}
        labels = hotcoco.COCO.from_arrays(it.images, it.categories, **columns)
        return summarized(hotcoco.COCOeval(labels, labels.load_res(it.rows), "bbox"))

    def with_ultrafast():
        with contextlib.redirect_stdout(io.StringIO()):
            labels = ultrafast.COCO()
            labels.dataset = {
                "images": it.images,
                "categories": it.categories,
                "annotations": annotations,
            }
            labels.createIndex()
            return summarized(ultrafast.COCOeval(labels, labels.loadRes(it.rows), "bbox"))

    return {
        "fruitmetrics": ours,
        "vernier": with_vernier,
        "hotcoco": with_hotcoco,
        "ultrafast-pycocotools": with_ultrafast,
    }


def streamed(batches):
    evaluator = fm.Evaluator("xywh", **COCO)
    for preds, targets in batches:
        evaluator.update(preds, targets)
    return evaluator.compute().coco


def stream(it):
    import hotcoco

    batches = it.batches()
    rows = [it.rows[cut] for cut in it.cuts(it.found, BATCH)]
    annotations = workloads.records({**it.truth, "id": it.numbers})
    labels = [annotations[cut] for cut in it.cuts(it.truth, BATCH)]

    def with_hotcoco():
        evaluator = hotcoco.StreamingEval(it.categories, iou_type="bbox")
        for i, batch in enumerate(rows):
            evaluator.update(it.images[i * BATCH : (i + 1) * BATCH], labels[i], batch)
        return summarized(evaluator.finalize(), matched=True)

    return {"fruitmetrics": lambda: streamed(batches), "hotcoco": with_hotcoco}


def slow_streams(it):
    import torch
    from torchmetrics.detection import MeanAveragePrecision
    from vernier.instance import Bbox, Evaluator

    batches, arrays = it.batches(torch.as_tensor), it.batches()

    def with_vernier():  # It takes the whole truth at the start; more threads slow it.
        evaluator = Evaluator(iou=Bbox()).background(it.vernier_truth())
        for preds, _ in arrays:
            evaluator.submit(preds)
        return evaluator.finalize().stats

    def with_torchmetrics():
        # Its own thresholds are float32, which moves AP by up to 0.001 from pycocotools'.
        ious, steps = np.linspace(0.5, 0.95, 10).tolist(), np.linspace(0, 1, 101).tolist()
        metric = MeanAveragePrecision("xywh", "bbox", ious, steps, backend="faster_coco_eval")
        metric.warn_on_many_detections = False
        for preds, targets in batches:
            metric.update(preds, targets)
        return [value.item() for value in list(metric.compute().values())[:12]]

    return {
        "fruitmetrics": lambda: streamed(batches),
        "vernier": with_vernier,
        "torchmetrics": with_torchmetrics,
    }


def race(title, contenders_of, scale=1.0, tolerance=1e-9):
    rows = []
    for name in os.environ.get("WORKLOADS", "coco orchard").split():
        contenders = contenders_of(Inputs(getattr(workloads, name)(scale)))
        seconds, stats = harness.alternate(contenders, 1)
        quick = {who: contenders[who] for who, taken in seconds.items() if taken < SLOW}
        seconds |= harness.alternate(quick, 3)[0]
        ours = np.nan_to_num(stats["fruitmetrics"], nan=-1)
        for who, taken in seconds.items():
            np.testing.assert_allclose(np.nan_to_num(stats[who][:12], nan=-1), ours, atol=tolerance)
            rows.append([name, who, f"{taken * 1e3:.0f}", f"{taken / seconds['fruitmetrics']:.1f}"])
    harness.print_table(title, ["Workload", "Library", "ms", "Times ours"], rows)


def files():
    rows = []
    for name in ("coco", "orchard"):
        paths = workloads.files(name)
        command = (harness.COMMAND, "eval", *paths, "--protocol", "coco", "--json")
        contenders = {
            "Python": lambda paths=paths: fm.evaluate(*paths, **COCO).coco,
            "command": lambda command=command: harness.run(*command),
        }
        seconds, _ = harness.alternate(contenders, 7)
        rows.append([name, *(f"{taken * 1e3:.0f}" for taken in seconds.values())])
    harness.print_table("From files, in ms", ["Workload", *contenders], rows)


def iou():
    random = np.random.default_rng(0)
    a, b = (np.hstack([corner, corner + 20]) for corner in random.uniform(0, 50, (2, 10, 2)))

    def broadcast():
        sides = np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])
        np.maximum(sides, 0, out=sides)
        shared = sides[..., 0] * sides[..., 1]
        areas = [(x[:, 2] - x[:, 0]) * (x[:, 3] - x[:, 1]) for x in (a, b)]
        return shared / (areas[0][:, None] + areas[1] - shared)

    seconds, answers = harness.alternate(
        {"fm.iou": lambda: fm.iou(a, b), "NumPy": broadcast}, 9, 2000
    )
    np.testing.assert_allclose(*answers.values())
    rows = [[who, f"{taken * 1e6:.1f}"] for who, taken in seconds.items()]
    harness.print_table("IoU of 10 x 10 boxes", ["Call", "µs"], rows)


PARTS = {
    "arrays": lambda: race("From arrays", from_arrays),
    "stream": lambda: race(f"In batches of {BATCH} images", stream),
    # These two take too long on the whole workloads, and torchmetrics rounds to float32.
    "tensors": lambda: race("In batches of tensors, on a fifth", slow_streams, 0.2, 1e-5),
    "files": files,
    "iou": iou,
}

if __name__ == "__main__":
    print(
        f"{THREADS} cores;",
        harness.versions("numpy", "vernier", "hotcoco", "ultrafast-pycocotools", "torchmetrics"),
    )
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
