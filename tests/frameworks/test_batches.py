"""A trained YOLO's batches, in torchmetrics and across processes."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import fruitmetrics as fm
import numpy as np
import pytest
import torch
from frameworks.reference import Labels
from torchmetrics.detection import MeanAveragePrecision

STATISTICS = (
    "map map_50 map_75 map_small map_medium map_large "
    "mar_1 mar_10 mar_100 mar_small mar_medium mar_large"
)
IMAGES = 47  # Odd, so that a distributed sampler repeats one.


@pytest.fixture(scope="module")
def images(study):
    """Pairs of predictions and targets."""
    from ultralytics import YOLO

    labels = Labels(study.data("yolov8n"))
    model = YOLO(study.run("yolov8n") / "weights" / "best.pt")
    pairs = []
    for result, true in zip(model.predict(labels.pictures[:IMAGES], conf=0.001), labels.targets()):
        found = result.boxes
        targets = {key: torch.tensor(values) for key, values in true.items()}
        targets["boxes"] = targets["boxes"].float()
        pairs.append(
            ({"boxes": found.xyxy, "scores": found.conf, "labels": found.cls.long()}, targets)
        )
    return pairs


def in_batches(metric, images):
    for start in range(0, len(images), 8):
        metric.update(*zip(*images[start : start + 8]))
    return metric.compute()


@pytest.fixture(scope="module")
def ours(images):
    result = in_batches(fm.Evaluator(protocol="coco", quiet=True), images)
    assert result.ap50 > 0.1
    return result.coco


def test_torchmetrics_agrees_to_float32(images, ours, record_property):
    metric = MeanAveragePrecision(backend="pycocotools")
    metric.warn_on_many_detections = False
    figures = in_batches(metric, images)
    theirs = np.array([figures[key].item() for key in STATISTICS.split()])
    theirs[theirs < 0] = np.nan
    record_property("largest_error", np.nanmax(np.abs(theirs - ours)))
    np.testing.assert_allclose(ours, theirs, rtol=np.finfo(np.float32).eps)


def test_two_processes_give_the_same_bits(images, ours, tmp_path):
    torch.save(images, tmp_path / "images.pt")
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    command = [sys.executable, Path(__file__).with_name("two_ranks.py"), tmp_path]
    subprocess.run(command, check=True, env={**os.environ, "GLOO_SOCKET_IFNAME": loopback})
    for rank in (0, 1):
        theirs = json.loads((tmp_path / f"{rank}.json").read_text())
        assert theirs["images"] == [(IMAGES + 1) // 2, IMAGES]
        np.testing.assert_array_equal(theirs["coco"], ours)
