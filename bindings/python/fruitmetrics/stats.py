"""Statistics on plain numbers and arrays. An argument out of range gives NaN."""

from __future__ import annotations

import ctypes

import numpy as np

from ._arrays import ArrayLike, address, packed
from ._keywords import whole
from ._native import c, call, member
from ._records import Record, record

Interval = tuple[float, float]


class Estimate(Record):
    """A figure with its interval."""

    value: float
    interval: Interval


class ClusterInterval(Record):
    """An interval, and how many trials were worth one independent trial."""

    interval: Interval
    design_effect: float
    clusters: int


class CountErrors(Record):
    """Errors of predicted counts. A positive bias is an overcount; shares are fractions."""

    mae: float
    rmse: float
    bias: float
    relative_bias: float
    wape: float
    mape: float
    r2: float
    pearson_r2: float
    slope: float


def normal_quantile(p: float) -> float:
    """The value below which a standard normal variable falls with probability `p`."""
    return float(c.fm_normal_quantile(p))


def student_quantile(p: float, degrees: float) -> float:
    """The same for Student's t."""
    return float(c.fm_student_quantile(p, degrees))


def wilson(k: float, n: float, z: float | None = None, *, level: float = 0.95) -> Interval:
    """Wilson's interval for `k` successes in `n` trials, at a `level` or at a quantile `z`."""
    interval = c.fm_wilson(k, n, normal_quantile((1 + level) / 2) if z is None else z)
    return interval.low, interval.high


def cluster_wilson(successes: ArrayLike, trials: ArrayLike, level: float = 0.95) -> ClusterInterval:
    """Wilson's interval for trials that fail together, from the sums of each image or group."""
    k = packed(successes, "successes", np.float64)
    n = packed(trials, "trials", np.float64, len(k))
    return record(ClusterInterval, c.fm_cluster_wilson(address(k), address(n), len(k), level))


def count_errors(truth: ArrayLike, predicted: ArrayLike) -> CountErrors:
    """Compares the true and the predicted count of each image or tree."""
    true = packed(truth, "truth", np.float64)
    found = packed(predicted, "predicted", np.float64, len(true))
    return record(CountErrors, c.fm_count_errors_of(address(true), address(found), len(true)))


def calibrated_total(
    machine: ArrayLike,
    hand: ArrayLike,
    trees: int,
    machine_total: float,
    method: str = "regression",
    level: float = 0.95,
) -> Estimate:
    """The fruit on all `trees`, from those counted both ways, by "regression" or one "factor"."""
    seen = packed(machine, "machine", np.float64)
    true = packed(hand, "hand", np.float64, len(seen))
    kind, size = member("fm_yield_method", method, "method"), whole(trees, "trees", "size_t")
    sample = (address(seen), address(true), len(seen))
    return record(Estimate, c.fm_calibrated_total(kind, *sample, size, machine_total, level))


def average_precision(
    recall: ArrayLike, precision: ArrayLike, interpolation: str = "101-point"
) -> float:
    """The AP of a curve whose points come in falling score.

    `interpolation` is "101-point" (COCO), "11-point", "all-point", "ultralytics",
    "ultralytics-8.3" or "trapezoid".
    """
    x = packed(recall, "recall", np.float64)
    y = packed(precision, "precision", np.float64, len(x))
    kind, ap = member("fm_interpolation", interpolation, "interpolation"), ctypes.c_double()
    call(c.fm_average_precision, address(x), address(y), len(x), kind, ctypes.byref(ap))
    return ap.value
