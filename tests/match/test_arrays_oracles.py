"""Matching plain arrays, against SciPy's assignment and a brute-force matcher."""

import numpy as np
import pytest
from pycocotools import mask
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from support.primitives import XY, XYWH, Primitives, offsets_of


@pytest.fixture(scope="module")
def fm(build):
    return Primitives(build)


def scenes(seed, count=150):
    """From scattered to so crowded that all compete. Every third is on a grid, and full of ties."""
    random = np.random.default_rng(seed)
    for index in range(count):
        most = 600 if index % 25 == 0 else 40
        side = random.uniform(2, 14) * np.sqrt(most)
        a, b = (
            np.hstack([random.uniform(0, side, (n, 2)), random.uniform(8, 20, (n, 2))])
            for n in random.integers(1, most, 2)
        )
        scores = random.random(len(a))
        if index % 3 == 0:
            a, b, scores = a // 4 * 4, b // 4 * 4, scores.round(1)
        yield a, b, scores


def centres(boxes):
    return boxes[:, :2] + boxes[:, 2:] / 2


def by_radius(a, b):
    distance = cdist(centres(a), centres(b))
    return "centers", {"radius": 10}, distance, distance < 10


def by_relative_radius(a, b):
    distance = cdist(centres(a), centres(b))
    return "centers", {}, distance, distance < 0.5 * np.sqrt(b[:, 2] * b[:, 3])


def by_iou(a, b):
    iou = mask.iou(a, b, [0] * len(b))
    return "boxes", {"iou": 0.25}, -iou, iou >= 0.25


RULES = pytest.mark.parametrize("rule", [by_radius, by_relative_radius, by_iou])


@RULES
def test_optimal_matching_equals_scipys_in_count_and_cost(fm, rule):
    for a, b, _ in scenes(1):
        kind, options, cost, allowed = rule(a, b)
        rows, columns = linear_sum_assignment(np.where(allowed, cost, 1e5))
        want = cost[rows, columns][allowed[rows, columns]]

        taken = fm.match(kind, a, b, XYWH, **options)
        rows = np.flatnonzero(taken >= 0)
        assert allowed[rows, taken[rows]].all()
        assert len(rows) == len(set(taken[rows])) == len(want)
        assert cost[rows, taken[rows]].sum() == pytest.approx(want.sum(), abs=1e-7)


def brute_force(cost, allowed, scores, later_wins):
    taken = np.full(len(scores), -1)
    free = np.ones(cost.shape[1], bool)
    for row in np.argsort(-scores, kind="stable"):
        choices = np.flatnonzero(allowed[row] & free)[:: -1 if later_wins else 1]
        if len(choices):
            taken[row] = choices[np.argmin(cost[row, choices])]
            free[taken[row]] = False
    return taken


@RULES
def test_matching_by_score_equals_brute_force(fm, rule):
    for a, b, scores in scenes(2):
        kind, options, cost, allowed = rule(a, b)
        want = brute_force(cost, allowed, scores, later_wins=kind == "boxes")
        assert np.array_equal(fm.match(kind, a, b, XYWH, scores, **options), want)


@pytest.mark.parametrize("scored", [False, True])
def test_a_batch_equals_its_images_on_any_number_of_threads(build, fm, scored):
    random = np.random.default_rng(3)
    offsets = [offsets_of(random.integers(0, 60, 600)) for _ in range(2)]
    a, b = (random.uniform(0, 100, (ends[-1], 2)).astype(np.float32) for ends in offsets)
    scores = random.random(len(a), np.float32)

    want = []
    for image in range(600):
        rows, columns = (slice(*ends[image : image + 2]) for ends in offsets)
        own_scores = scores[rows] if scored else None
        taken = fm.match("centers", a[rows], b[columns], XY, own_scores, radius=9)
        want.extend(np.where(taken < 0, -1, taken + columns.start))
    for threads in (1, 3):
        threaded = Primitives(build, threads)
        got = threaded.match("centers", a, b, XY, scores if scored else None, offsets, radius=9)
        assert np.array_equal(got, want)


@RULES
@pytest.mark.parametrize("scored", [False, True])
def test_a_large_image_equals_its_distant_parts(fm, rule, scored):
    """The library splits the image by a grid of its own, which cuts through these parts."""
    random = np.random.default_rng(4)
    offsets = [offsets_of(random.integers(50, 150, 100)) for _ in range(2)]
    corners = 400.0 * np.argwhere(np.ones((10, 10)))
    a, b = (
        np.hstack([random.uniform(0, 300, (ends[-1], 2)), random.uniform(8, 40, (ends[-1], 2))])
        + np.pad(np.repeat(corners, np.diff(ends), axis=0), [(0, 0), (0, 2)])
        for ends in offsets
    )
    scores = random.random(len(a)).round(2) if scored else None
    kind, options, _, _ = rule(a[:1], b[:1])
    want = fm.match(kind, a, b, XYWH, scores, offsets, **options)
    assert np.count_nonzero(want >= 0) > 1000
    assert np.array_equal(fm.match(kind, a, b, XYWH, scores, **options), want)
