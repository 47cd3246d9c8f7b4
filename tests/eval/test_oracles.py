"""The protocols against pycocotools, in every bit, and against their definitions."""

import contextlib
import io
import json
import os
import subprocess
import sys

import fruitmetrics as fm
import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

pytestmark = pytest.mark.filterwarnings("ignore::fruitmetrics.NoteWarning")


def random_set(seed, images=None, fewest=0, fruit=8, crowds=True):
    """Boxes on a grid and coarse scores make ties, and sizes fall on the ends of the ranges."""
    random = np.random.default_rng(seed)
    ids = random.choice(10_000, images or random.integers(1, 6), replace=False).tolist()
    classes = random.choice(50, random.integers(1, 4), replace=False).tolist()
    step = random.choice([0, 4, 16])
    truths, detections = [], []

    def snapped(values):
        return (np.round(values / step) * step if step else values).tolist()

    for image in ids:
        for _ in range(random.integers(fewest, fruit + 1) * (random.random() < 0.85)):
            side = random.choice([16, 32, 32, 64, 96, 120])
            box = np.r_[random.uniform(8, 40 + 4 * fruit, 2), side, side]
            common = {"image_id": image, "category_id": classes[random.integers(len(classes))]}
            if random.random() < 0.85:
                area = float(side**2 * random.choice([1, 1, 0.7]))
                crowd = int(crowds and random.random() < 0.1)
                truths.append(common | {"bbox": snapped(box), "area": area, "iscrowd": crowd})
            for _ in range(random.integers(4)):
                moved = np.abs(box + random.normal(0, side / 10, 4))
                score = round(random.random(), 1 if step else 9)
                detections.append(common | {"bbox": snapped(moved), "score": score})
    first = {"image_id": ids[0], "category_id": classes[0], "bbox": [0, 0, 9, 9], "score": 0.05}
    random.shuffle(truths)
    random.shuffle(detections)
    truth = {
        "images": [{"id": i, "width": 2000, "height": 2000} for i in ids],
        "categories": [{"id": i, "name": f"class {i}"} for i in classes],
        "annotations": [one | {"id": number} for number, one in enumerate(truths, 1)],
    }
    return truth, [*detections, first]


def saved(folder, truth, detections):
    paths = folder / "truth.json", folder / "detections.json"
    for path, content in zip(paths, (truth, detections)):
        path.write_text(json.dumps(content))
    return paths


def their_evaluation(paths, **params):
    with contextlib.redirect_stdout(io.StringIO()):
        labels = COCO(paths[0])
        evaluation = COCOeval(labels, labels.loadRes(str(paths[1])), "bbox")
        vars(evaluation.params).update(params)
        evaluation.evaluate()
        evaluation.accumulate()
        if not params:
            evaluation.summarize()
    return evaluation


def assert_same_arrays(result, theirs):
    thresholds, _, _, sizes, caps = theirs.eval["counts"]
    for size, cap in np.ndindex(sizes, caps):
        ours = result.samples(size, cap)
        for name in ("precision", "recall", "scores"):
            got = np.moveaxis(np.nan_to_num(getattr(ours, name), nan=-1), 0, -1)[:thresholds]
            assert np.array_equal(got, theirs.eval[name][..., size, cap]), (name, size, cap)


def assert_same(paths, threads=(0,)):
    theirs = their_evaluation(paths)
    for count in threads:
        result = fm.evaluate(*paths, protocol="coco", curves=True, threads=count)
        assert_same_arrays(result, theirs)
        assert np.nan_to_num(result.coco, nan=-1).tolist() == theirs.stats.tolist()
    return result


def test_cocos_own_sample(corpus):
    folder = corpus / "coco-val2014-100"
    paths = (
        folder / "instances_val2014_100.json",
        folder / "instances_val2014_fakebbox100_results.json",
    )
    assert assert_same(paths, threads=(1, 4)).ap == 0.5045806987249628


@pytest.mark.parametrize("seed", range(200))
def test_random_sets(tmp_path, seed):
    assert_same(saved(tmp_path, *random_set(seed)))


def test_images_past_the_cap_and_the_scan(tmp_path):
    truth, detections = random_set(3, images=1, fewest=500, fruit=500)
    assert len(truth["annotations"]) > 400
    assert_same(saved(tmp_path, truth, detections))


def test_a_set_large_enough_for_threads_at_every_instruction_set(tmp_path):
    truth, detections = random_set(4, images=40, fruit=10)
    crowded = [one | {"score": one["score"] * k / 400} for one in detections for k in range(400)]
    assert len(crowded) > 70_000
    paths = saved(tmp_path, truth, crowded)
    want = assert_same(paths, threads=(1, 2, 7)).samples().precision.tobytes()
    program = (
        "import sys, fruitmetrics as fm; result = fm.evaluate(*sys.argv[1:], protocol='coco');"
        "sys.stdout.buffer.write(result.samples().precision.tobytes())"
    )
    for level in ("scalar", "baseline", "avx2"):
        env = os.environ | {"FM_CPU": level, "PYTHONPATH": os.pathsep.join(sys.path)}
        done = subprocess.run([sys.executable, "-c", program, *paths], env=env, capture_output=True)
        assert done.stdout == want, level


@pytest.mark.parametrize("seed", range(6))
def test_custom_thresholds_sizes_caps_and_steps(tmp_path, seed):
    """There are 120 lanes, which take two words."""
    paths = saved(tmp_path, *random_set(seed, images=4))
    thresholds = np.random.default_rng(seed).permutation(np.linspace(0, 1, 21)[seed % 2 :][:20])
    sizes = {"all": (0, 1e10), "b": (0, 256), "c": (256, 1024), "d": (500, 5e3), "e": (1024, 1024)}
    sizes["f"] = (9216, 1e10)
    steps, caps = np.linspace(0, 1, 14), [2, 3, 5, 40]
    theirs = their_evaluation(
        paths, iouThrs=thresholds, areaRng=list(sizes.values()), maxDets=caps, recThrs=steps
    )
    ours = fm.evaluate(
        *paths,
        protocol="coco",
        curves=True,
        thresholds=thresholds,
        size_ranges=sizes,
        caps=caps,
        recall_steps=steps,
    )
    assert_same_arrays(ours, theirs)


def iou(a, b, extra):
    sides = [min(a[k] + a[k + 2], b[k] + b[k + 2]) - max(a[k], b[k]) + extra for k in (0, 1)]
    shared = max(sides[0], 0) * max(sides[1], 0)
    areas = [(box[2] + extra) * (box[3] + extra) for box in (a, b)]
    return shared / (sum(areas) - shared)


def ranked_hits(truth, detections, category, voc):
    """Scores and hits at an IoU of 0.4, and the number of truths."""
    truths = [one for one in truth["annotations"] if one["category_id"] == category]
    ranked = [one for one in detections if one["category_id"] == category]
    ranked.sort(key=lambda one: (-one["score"], one["image_id"]))
    taken, hits = set(), []
    for one in ranked:
        choices = [
            (iou(one["bbox"], other["bbox"], voc), -i if voc else i, i)
            for i, other in enumerate(truths)
            if other["image_id"] == one["image_id"] and (voc or i not in taken)
        ]
        overlap, _, best = max(choices, default=(0, 0, 0))
        hits.append(overlap >= 0.4 and best not in taken)
        taken |= {best} if hits[-1] else set()
    return np.array([one["score"] for one in ranked]), np.array(hits, bool), len(truths)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("protocol", ["default", "voc", "voc07"])
def test_voc_the_operating_point_and_raw_curves(tmp_path, protocol, seed):
    truth, detections = random_set(seed, images=5, crowds=False)
    result = fm.evaluate(*saved(tmp_path, truth, detections), protocol=protocol, iou=0.4, conf=0.3)
    for ours in result.classes:
        scores, hits, truths = ranked_hits(truth, detections, ours.id, protocol != "default")
        kept = hits[scores >= 0.3]
        assert (ours.tp, ours.fp, ours.fn) == (kept.sum(), (~kept).sum(), truths - kept.sum())
        if truths == 0:
            assert np.isnan(ours.ap)
            continue

        recall, precision = hits.cumsum() / truths, hits.cumsum() / np.arange(1, len(hits) + 1)
        ends = np.diff(scores, append=-1) != 0
        curve = result.curve(ours.id)
        assert np.array_equal(curve.score, scores[ends])
        assert np.array_equal(curve.precision, precision[ends])
        area = np.trapezoid(np.r_[1, precision[ends]], np.r_[0, recall[ends]])
        assert ours.pr_auc == pytest.approx(area, abs=1e-12)

        steps = recall[hits] if protocol == "voc" else np.arange(11) * 0.1
        heights = sum(precision[recall >= step].max(initial=0) for step in steps)
        if protocol != "default":
            want = heights / (truths if protocol == "voc" else 11)
            assert ours.ap == pytest.approx(want, abs=1e-12)
