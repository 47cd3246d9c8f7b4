"""pycocotools' figures, from files read without the library."""

import contextlib
import io
import shutil
from pathlib import Path

import numpy as np
import yaml
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


class Labels:
    """The validation split of a YOLO dataset. A row is a stem, a class from 0, and x, y, w, h."""

    def __init__(self, data):
        self.data = data
        self.names = list(yaml.safe_load(data.read_text())["names"].values())
        self.pictures = sorted((data.parent / "images" / "val").iterdir())
        self.stems = [picture.stem for picture in self.pictures]
        self.rows = self.read_text(data.parent / "labels" / "val")

    def read_text(self, folder):
        """The rows of a folder of YOLO text, each followed by its score if it has one."""
        rows = []
        for picture in self.pictures:
            file, size = folder / f"{picture.stem}.txt", Image.open(picture).size
            for line in file.read_text().splitlines() if file.exists() else []:
                kind, *numbers = map(float, line.split())
                x, y, w, h = np.multiply(numbers[:4], size * 2)
                rows.append((picture.stem, int(kind), [x - w / 2, y - h / 2, w, h], *numbers[4:]))
        return rows

    def targets(self):
        """As torchvision has them, but with classes from 0. The ids order tied scores."""
        by_image = [[row for row in self.rows if row[0] == stem] for stem in self.stems]
        return [
            {
                "boxes": np.reshape([corners(row[2]) for row in rows], (-1, 4)),
                "labels": np.array([row[1] for row in rows], int),
                "image_id": index,
            }
            for index, rows in enumerate(by_image)
        ]

    def coco_statistics(self, detections):
        """A detection is a row followed by its score."""

        def annotation(stem, kind, box):
            return {"image_id": self.stems.index(stem), "category_id": kind, "bbox": list(box)}

        truth = COCO()
        truth.dataset = {
            "images": [{"id": index} for index in range(len(self.stems))],
            "categories": [{"id": index} for index in range(len(self.names))],
            "annotations": [
                {**annotation(*row), "id": index, "area": row[2][2] * row[2][3], "iscrowd": 0}
                for index, row in enumerate(self.rows, 1)
            ],
        }
        with contextlib.redirect_stdout(io.StringIO()):
            truth.createIndex()
            found = truth.loadRes([{**annotation(*row[:3]), "score": row[3]} for row in detections])
            evaluation = COCOeval(truth, found, "bbox")
            evaluation.evaluate()
            evaluation.accumulate()
            evaluation.summarize()
        return np.where(evaluation.stats < 0, np.nan, evaluation.stats)

    def echo(self, detections, folder):
        """The same pictures, labelled with some of the detections, slightly moved.

        A model that has learnt nothing scores 0 on the real labels however its output is read. On
        these, a misread box, class or image changes the figures.
        """
        chance = np.random.default_rng(0)
        shutil.copytree(self.data.parent / "images" / "val", folder / "images" / "val")
        (folder / "labels" / "val").mkdir(parents=True)
        for picture in self.pictures:
            size = np.array(Image.open(picture).size * 2)
            usable = [row for row in detections if row[0] == picture.stem and min(row[2][2:]) > 1]
            lines = []
            for _, kind, (x, y, w, h), _ in sorted(usable, key=lambda row: -row[3])[:24:2]:
                moved = [x, y, x + w, y + h] + chance.uniform(-0.08, 0.08, 4) * [w, h, w, h]
                start, end = np.clip(moved / size, 0, 1).reshape(2, 2)
                lines.append(" ".join(map(str, [kind, *(start + end) / 2, *end - start])))
            text = "\n".join(dict.fromkeys(lines))  # Identical truths would be read as one.
            (folder / "labels" / "val" / f"{picture.stem}.txt").write_text(text)
        return Labels(describe(folder, self.names))


def describe(folder, names):
    """Writes the data.yaml of a dataset that has only a validation split."""
    data = folder / "data.yaml"
    splits = {"train": "images/val", "val": "images/val"}
    data.write_text(yaml.safe_dump({**splits, "names": dict(enumerate(names))}))
    return data


def corners(box):
    x, y, w, h = box
    return [x, y, x + w, y + h]


def sized(box):
    left, top, right, bottom = box
    return [left, top, right - left, bottom - top]


def of_tensors(stems, outputs):
    """Detections from dicts of boxes as corners, scores, and labels from 0."""
    return [
        (stem, int(kind), sized(box), score)
        for stem, out in zip(stems, outputs)
        for box, kind, score in zip(*(out[key].tolist() for key in ("boxes", "labels", "scores")))
    ]


def of_ultralytics(dump):
    return [(one["image_id"], one["category_id"] - 1, one["bbox"], one["score"]) for one in dump]


def of_torchvision(dump, names):
    return [
        (Path(path).stem, names.index(name), sized(box), score)
        for path, frame in dump.items()
        for box, name, score in zip(frame["boxes"], frame["labels"], frame["scores"])
    ]


def of_huggingface(dump, names):
    return [
        (Path(path).stem, names.index(one["label"]), sized(one["box"].values()), one["score"])
        for path, frame in dump.items()
        for one in frame
        if one["label"] in names
    ]


def assert_same(ours, theirs):
    np.testing.assert_allclose(np.array(ours, float), theirs, rtol=0, atol=1e-12)
