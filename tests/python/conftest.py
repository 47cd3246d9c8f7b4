"""Seeded synthetic scenes, in each form that the package takes."""

import json
import subprocess

import numpy as np
import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "python":
            item.add_marker(pytest.mark.filterwarnings("ignore::fruitmetrics.NoteWarning"))


class Scene:
    """Boxes as x, y, w, h, with tied scores, crowds, and images that are empty on either side."""

    def __init__(self, folder, images=23):
        random = np.random.default_rng(7)
        self.targets, self.preds = [], []
        for image_id in random.permutation(images) * 3:
            count = random.integers(0, 9)
            boxes = np.hstack(
                [random.integers(0, 200, (count, 2)), random.integers(8, 120, (count, 2))]
            )
            labels = random.integers(1, 4, count)
            self.targets.append(
                {
                    "image_id": int(image_id),
                    "boxes": boxes.astype(float),
                    "labels": labels,
                    "area": boxes[:, 2] * boxes[:, 3] * 0.75,
                    "iscrowd": (random.random(count) < 0.1).astype(int),
                }
            )
            found = random.integers(0, max(count, 1), 2 * count * (image_id % 5 > 0))
            self.preds.append(
                {
                    "boxes": boxes[found] + random.integers(-12, 13, (len(found), 4)) / 4,
                    "labels": np.where(random.random(len(found)) < 0.1, 1, labels[found]),
                    "scores": random.integers(0, 16, len(found)) / 16,
                }
            )
        self.truth_file, self.results_file = folder / "truth.json", folder / "results.json"
        self.truth_file.write_text(json.dumps(self.document()))
        self.results_file.write_text(json.dumps(self.rows(self.preds)))

    def rows(self, side):
        names = {"boxes": "bbox", "labels": "category_id", "scores": "score"}
        return [
            {"image_id": target["image_id"]}
            | {names.get(k, k): v[i].tolist() for k, v in entry.items() if k != "image_id"}
            for entry, target in zip(side, self.targets)
            for i in range(len(entry["boxes"]))
        ]

    def document(self):
        ids = [target["image_id"] for target in self.targets]
        return {
            "info": {},
            "images": [
                {"id": i, "file_name": f"p{i}.jpg", "width": 330, "height": 330} for i in ids
            ],
            "categories": [{"id": i, "name": name} for i, name in enumerate("abc", 1)],
            "annotations": [{**row, "id": i} for i, row in enumerate(self.rows(self.targets), 1)],
        }


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("scene"))


@pytest.fixture(scope="session")
def bits():
    """A result's figures, without names, in a form whose equality is that of their bits."""

    def of(result):
        figures = result.to_dict()
        figures["name"] = None
        figures["classes"] = [{**one, "name": None} for one in figures["classes"]]
        return json.dumps(figures), result.samples().precision.tobytes()

    return of


@pytest.fixture(scope="session")
def grown(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "orchard"
    subprocess.run([build / "examples" / "orchard", "--images", "48", folder], check=True)
    return folder


@pytest.fixture
def orchard(grown, monkeypatch):
    """Works in a small demo orchard."""
    monkeypatch.chdir(grown)
    return grown
