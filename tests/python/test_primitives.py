"""The calls on plain arrays. Their arithmetic has its tests in C; these test the way in and out."""

import ctypes
import io

import fruitmetrics as fm
import numpy as np
import pytest
from fruitmetrics import _native
from PIL import Image
from pycocotools import mask as coco_mask
from scipy import stats
from scipy.spatial.distance import cdist
from statsmodels.stats.proportion import proportion_confint

RANDOM = np.random.default_rng(0)
A, B = RANDOM.uniform(1, 30, (7, 4)), RANDOM.uniform(1, 30, (5, 4))
CROWD = [0, 1, 0, 0, 1]


def test_matrices_alone_and_in_batches():
    expected = coco_mask.iou(A, B, CROWD)
    wide = np.hstack([A, A])[:, :4]
    np.testing.assert_array_equal(fm.iou(wide, B.tolist(), "xywh", crowd=CROWD), expected)
    assert fm.iou(A.astype("f4"), B.astype("f4"), "xywh", threads=1).dtype == np.float32
    assert fm.iou([], B, "xywh").shape == (0, 5)
    first, empty = fm.iou_batch([A, A], [B, []], "xywh", crowd=[CROWD, []])
    np.testing.assert_array_equal(first, expected)
    assert empty.shape == (7, 0)
    apart = cdist(A[:, :2], B[:, :2])
    np.testing.assert_allclose(fm.distances(A[:, :2], B[:, :2], "xy"), apart)
    np.testing.assert_allclose(fm.distances_batch([A], [B], "cxcywh")[0], apart)


def test_matching_and_conversions():
    found, true = [[0, 0, 4, 4], [0, 0, 4, 5], [9, 9, 12, 12]], [[0, 0, 4, 4]]
    assert fm.match_boxes(found, true, [0.1, 0.9, 0.5]).tolist() == [-1, 0, -1]
    assert fm.match_boxes(found, true, crowd=[1]).tolist() == [0, 0, -1]
    assert fm.match_centers([[0, 0], [5, 5]], [[4, 4]], box_format="xy", radius=2).tolist() == [
        -1,
        0,
    ]
    assert fm.convert_boxes([[2, 2, 6, 4]], "xyxy", "cxcywh").tolist() == [[4, 3, 4, 2]]
    fractions = fm.normalize_boxes([[2, 2, 6, 4]], (8, 4))
    assert fractions.tolist() == [[0.25, 0.5, 0.75, 1]]
    assert fm.denormalize_boxes(fractions, (8, 4), to="xy").tolist() == [[4, 3]]
    assert fm.undo_letterbox([[0, 25, 50, 75]], (200, 100), (100, 100)).tolist() == [
        [0, 0, 100, 100]
    ]


class OnDevice:
    """Host memory that claims to be on a GPU."""

    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = {**array.__array_interface__, "stream": 5}

    def __array_function__(self, function, types, arguments, options):
        return OnDevice(function(self.array, **options))


def test_device_arrays_reach_the_kernel_where_they_lie(monkeypatch):
    def enqueue(batch, output, error):
        assert (output.device, output.stream, batch.a.stride) == (0, 5, 8)
        return _native.c.fm_iou_batch(None, batch, ctypes.c_void_p(output.values), error)

    sides = OnDevice(np.hstack([A, A])[:, :4]), OnDevice(B)
    if not fm.cuda_available():
        with pytest.raises(fm.UnavailableError, match="CUDA"):
            fm.iou(*sides)
    monkeypatch.setattr(_native.c, "fm_cuda_enqueue_iou", enqueue)
    result = fm.iou(*sides, "xywh", crowd=OnDevice(np.array(CROWD, bool)))
    np.testing.assert_array_equal(result.array, coco_mask.iou(A, B, CROWD))
    for other in (B, OnDevice(B.astype("f4")), OnDevice(B[::-1]), OnDevice(B[0])):
        with pytest.raises(fm.ArgumentError, match="`b`"):
            fm.iou(sides[0], other)


def test_statistics():
    assert fm.wilson(1465, 2385, z=1.96) == pytest.approx((0.594551, 0.633593), abs=1e-6)
    assert fm.wilson(3, 9, level=0.9) == pytest.approx(proportion_confint(3, 9, 0.1, "wilson"))
    assert fm.student_quantile(0.9, 4) == pytest.approx(stats.t.ppf(0.9, 4))
    assert fm.cluster_wilson([3], [9]).interval == pytest.approx(fm.wilson(3, 9))
    assert fm.count_errors([1, 5], [2, 2])["bias"] == -1
    assert fm.calibrated_total([1, 2], [2, 4], 10, 30, "factor").value == 60
    assert fm.average_precision([0.5], [1], "all-point") == 0.5


def test_heatmaps_in_any_layout():
    target = fm.heatmap([[30, 20], [8, 40]], (50, 64), 3)
    assert target[20, 30] == 1
    assert sorted(fm.peaks(target, 3)[:, :2].round().tolist()) == [[8, 40], [30, 20]]
    batch = np.zeros((2, 50, 64, 3), np.float16)
    batch[1, :, :, 2] = target
    assert fm.peaks(batch, 3, layout="nhwc")[:, 4:].tolist() == [[1, 2]] * 2
    with pytest.raises(fm.Error, match="layout"):
        fm.peaks(batch, 3)
    assert fm.peaks(0 * target, 3).shape == (0, 4)
    assert fm.smoothness(target, 3) == pytest.approx(fm.similarity(target, 3).mean(), 1e-5)
    density = fm.heatmap([[30, 20], [8, 40]], (50, 64), 3, density=True)
    assert fm.density_count(density) == pytest.approx(2)


def test_pictures_and_channels(tmp_path):
    pixels, path = RANDOM.integers(0, 256, (5, 6, 3), np.uint8), tmp_path / "a.png"
    fm.save_picture(path, pixels)
    assert fm.picture_size(path) == (6, 5)
    np.testing.assert_array_equal(fm.load_picture(path), pixels)
    np.testing.assert_array_equal(Image.open(io.BytesIO(fm.encode_picture(pixels))), pixels)
    planes = fm.channels(pixels[:, :, ::-1], "rgbhs", bgr=True, mean=(0.5, 0.5, 0.5))
    np.testing.assert_allclose(planes[:3], pixels.transpose(2, 0, 1) / 255 - 0.5, atol=1e-6)
    fm.save_channels([path], tmp_path / "out", "rgbh")
    np.testing.assert_array_equal(np.load(tmp_path / "out" / "a.npy"), fm.channels(path, "rgbh"))
