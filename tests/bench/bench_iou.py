"""IoU matrices on the CPU, beside pycocotools and powerboxes. Each call allocates its result."""

import sys

import numpy as np
import powerboxes
from harness import BUILD, ROOT, alternate, print_table, versions
from pycocotools import mask

sys.path.insert(0, str(ROOT / "tests"))
from support.primitives import XYWH, XYXY, Primitives, offsets_of  # noqa: E402

ONE_THREAD, ALL_THREADS = Primitives(BUILD, threads=1), Primitives(BUILD)
HEADER = ["ours, 1 thread", "ours", "pycocotools", "powerboxes", "its parallel call"]


def scatter(random, count, side):
    return np.hstack([random.uniform(0, side, (count, 2)), random.uniform(20, 80, (count, 2))])


def corners(boxes, dtype):
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]).astype(dtype)


def row_of(name, seconds):
    ours = seconds["ours"]
    best_of_powerboxes = min(seconds["powerboxes"], seconds["its parallel call"])
    times = [f"{seconds[column] * 1e3:.4g}" for column in HEADER]
    ratios = [f"{peer / ours:.1f}x" for peer in (seconds["pycocotools"], best_of_powerboxes)]
    return [name, *times, *ratios]


def one_matrix(count, side, dtype):
    random = np.random.default_rng(count)
    a, b = scatter(random, count, side), scatter(random, count, side)
    a_corners, b_corners = corners(a, dtype), corners(b, dtype)
    no_crowds = np.zeros(count, np.uint8)
    calls = [
        lambda: ONE_THREAD.iou(a_corners, b_corners, XYXY),
        lambda: ALL_THREADS.iou(a_corners, b_corners, XYXY),
        lambda: mask.iou(a, b, no_crowds),
        lambda: powerboxes.iou_distance(a_corners, b_corners),
        lambda: powerboxes.parallel_iou_distance(a_corners, b_corners),
    ]
    seconds, answers = alternate(dict(zip(HEADER, calls)), 7, min(300, 1 + 10**7 // count**2))
    assert np.array_equal(ALL_THREADS.iou(a, b, XYWH), answers["pycocotools"])
    assert np.allclose(answers["ours"], 1 - answers["powerboxes"], atol=1e-4)
    overlapping = np.mean(answers["ours"] > 0)
    return row_of(f"{count} x {count}, {dtype.__name__}, {overlapping:.1%} overlap", seconds)


def ragged_batch(images=4248):
    random = np.random.default_rng(0)
    offsets = [offsets_of(1 + random.negative_binomial(4, 4 / 61, images)) for _ in range(2)]
    a, b = (scatter(random, ends[-1], 1000) for ends in offsets)
    a_corners, b_corners = corners(a, np.float64), corners(b, np.float64)

    def by_image(first, second):
        return list(zip(np.split(first, offsets[0][1:-1]), np.split(second, offsets[1][1:-1])))

    sized = [(*image, np.zeros(len(image[1]), np.uint8)) for image in by_image(a, b)]
    cornered = by_image(a_corners, b_corners)
    calls = [
        lambda: ONE_THREAD.matrices("iou", a, b, XYWH, offsets),
        lambda: ALL_THREADS.matrices("iou", a, b, XYWH, offsets),
        lambda: [mask.iou(*image) for image in sized],
        lambda: [powerboxes.iou_distance(*image) for image in cornered],
        lambda: [powerboxes.parallel_iou_distance(*image) for image in cornered],
    ]
    seconds, answers = alternate(dict(zip(HEADER, calls)))
    want = np.concatenate([matrix.ravel() for matrix in answers["pycocotools"]])
    assert np.array_equal(answers["ours"], want)
    return row_of(f"{images} images of about 58 x 58, float64", seconds)


def main():
    rows = [
        one_matrix(1000, 1000, np.float64),
        one_matrix(1000, 1000, np.float32),
        one_matrix(1000, 100, np.float64),
        one_matrix(10, 1000, np.float64),
        one_matrix(100, 1000, np.float64),
        one_matrix(4000, 4000, np.float64),
        ragged_batch(),
    ]
    title = f"IoU matrices of synthetic boxes, ms ({versions('pycocotools', 'powerboxes')})"
    print_table(title, ["", *HEADER, "over pycocotools", "over powerboxes"], rows)


if __name__ == "__main__":
    main()
