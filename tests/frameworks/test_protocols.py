"""The two Ultralytics protocols against that package's own metric functions."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import fruitmetrics as fm
import numpy as np
import pytest

SETS = 300


def corners(centers, sides):
    return np.hstack([centers - sides / 2, centers + sides / 2]).astype(np.float32)


def seeded_set(seed):
    """Bunches of overlapping fruit, each found from none to several times, in falling score."""
    chance = np.random.default_rng(seed)
    classes, spread = chance.integers(1, 4), chance.choice([15, 60, 300])
    looseness, repeats = chance.choice([0.5, 2, 5]), chance.choice([0.3, 1, 4])
    preds, targets = [], []
    for image in range(chance.integers(1, 12)):
        count = chance.integers(image == 0, 25)
        centers, sides = (
            chance.uniform(50, 50 + spread, (count, 2)),
            chance.uniform(25, 45, (count, 2)),
        )
        labels = chance.integers(classes, size=count)
        of = chance.permutation(np.repeat(np.arange(count), chance.poisson(repeats, count)))
        errors = chance.normal(0, looseness, (2, len(of), 2))
        guesses = np.where(
            chance.random(len(of)) < 0.1, chance.integers(4, size=len(of)), labels[of]
        )
        targets.append({"boxes": corners(centers, sides), "labels": labels})
        preds.append(
            {
                "boxes": corners(centers[of] + errors[0], np.abs(sides[of] + errors[1])),
                "labels": guesses,
                "scores": np.sort(chance.random(len(of)))[::-1].copy(),
            }
        )
    return preds, targets


def in_whole_pixels(preds, targets):
    """Now IoUs tie with each other and with the thresholds."""
    return [
        [{**one, "boxes": np.round(one["boxes"] / 2)} for one in side] for side in (preds, targets)
    ]


def ours(preds, targets, protocol):
    evaluator = fm.Evaluator(protocol=protocol, quiet=True)
    evaluator.update(preds, targets)
    return evaluator.compute()


@pytest.mark.parametrize(
    ("protocol", "version", "other"),
    [("ultralytics", "8.4.190", "ultralytics-8.3"), ("ultralytics-8.3", "8.3.253", "ultralytics")],
)
def test_protocol_equals_the_package(protocol, version, other, tmp_path, record_property):
    sets = [seeded_set(seed) for seed in range(SETS)]
    if protocol == "ultralytics":  # 8.3 leaves tied IoUs to an unstable sort.
        sets += [in_whole_pixels(*one) for one in sets]
    (tmp_path / "sets").write_bytes(pickle.dumps(sets))
    old = {"PYTHONPATH": os.environ["FM_OLD_ULTRALYTICS"]} if version.startswith("8.3") else {}
    command = [sys.executable, Path(__file__).with_name("ultralytics_oracle.py"), tmp_path / "sets"]
    printed = subprocess.check_output(command, env={**os.environ, **old}, text=True)
    oracle = json.loads(printed.splitlines()[-1])
    assert oracle["version"] == version

    errors, told_apart = [], 0
    for one, theirs in zip(sets, map(np.array, oracle["aps"])):
        result = ours(*one, protocol)
        by_class = [kind.ap for kind in result.classes if kind.objects]
        by_threshold = [level.ap for level in result.thresholds]
        figures = np.array([result.ap, *by_class, *by_threshold])
        errors.append(np.abs(figures - [theirs.mean(), *theirs.mean(1), *theirs.mean(0)]).max())
        told_apart += abs(ours(*one, other).ap - theirs.mean()) > 1e-3
    record_property("largest_error", max(errors))
    assert [(seed, error) for seed, error in enumerate(errors) if not error < 1e-5] == []
    assert told_apart > len(sets) / 2
