"""The matrices against pycocotools and SciPy."""

import numpy as np
import pytest
from pycocotools import mask
from scipy.spatial.distance import cdist
from support.primitives import XY, XYWH, XYXY, Primitives, offsets_of


@pytest.fixture(scope="module")
def fm(build):
    return Primitives(build)


def boxes(random, count):
    exact = random.uniform(0, 60, (count, 4))
    return np.where(random.random((count, 1)) < 0.3, exact // 10 * 10, exact)


def test_iou_has_the_bits_of_pycocotools(fm):
    random = np.random.default_rng(0)
    for _ in range(100):
        a, b = (boxes(random, random.integers(1, 80)) for _ in range(2))
        crowd = (random.random(len(b)) < 0.2).astype(np.uint8)
        assert fm.iou(a, b, XYWH, crowd).tobytes() == mask.iou(a, b, crowd).tobytes()


def test_float32_corners_agree_to_single_precision(fm):
    sizes = np.round(boxes(np.random.default_rng(1), 200) * 16) / 16
    corners = np.hstack([sizes[:, :2], sizes[:, :2] + sizes[:, 2:]]).astype(np.float32)
    want = mask.iou(sizes, sizes, [0] * len(sizes))
    np.testing.assert_allclose(fm.iou(corners, corners, XYXY), want, rtol=2e-7)


def test_a_batch_of_distances_equals_scipys(fm):
    random = np.random.default_rng(2)
    offsets = [offsets_of(random.integers(0, 30, 40)) for _ in range(2)]
    a, b = (random.uniform(0, 1000, (ends[-1], 2)) for ends in offsets)
    images = zip(np.split(a, offsets[0][1:-1]), np.split(b, offsets[1][1:-1]))
    want = np.concatenate([cdist(*image).ravel() for image in images])
    np.testing.assert_allclose(fm.matrices("distance", a, b, XY, offsets), want, rtol=3e-16)
