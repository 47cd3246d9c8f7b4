"""The figures of one model."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np

from ._arrays import Array, ArrayLike, address, borrow, packed
from ._native import NONE, Handle, c, call, decode, encode
from ._records import Record, record, records
from ._session import Rendered, Session
from .errors import ArgumentError
from .stats import CountErrors, Interval


class Tallies(Record):
    """The counts at an operating point. They are NaN if a side had only counts."""

    tp: float
    fp: float
    fn: float
    duplicates: float
    precision: float
    recall: float
    f1: float


class ClassResult(Tallies):
    """The figures of one class."""

    name: str
    id: int | None
    objects: int
    detections: int
    conf: float
    ap: float
    ap50: float
    ap75: float
    pr_auc: float


class ImageResult(Tallies):
    """The figures of one image. `objects` is its true count, and `counted` the predicted one."""

    name: str
    cluster: int
    objects: float
    counted: float


class ThresholdResult(Tallies):
    """The figures at one IoU or radius."""

    threshold: float
    ap: float


class SizeResult(Tallies):
    """The figures in one range of area."""

    name: str
    low: float
    high: float
    objects: int
    ap: float
    ar: float


class ImageMeans(Record):
    """Means over images, and how many images each skipped because its figure was 0/0."""

    precision: float
    recall: float
    f1: float
    precision_skipped: int
    recall_skipped: int
    f1_skipped: int


class Method(Record):
    """The rules that were applied. The first `listed` thresholds are those of the protocol."""

    interpolation: str
    assignment: str
    ranked: bool
    located: bool
    thresholds: Array
    listed: int
    operating: int
    averaged: bool
    caps: list[int | None]
    recall_steps: Array


class Samples(Record):
    """COCO's arrays for one size range and cap, by class, threshold and recall step."""

    recall: Array
    precision: Array
    scores: Array | None


class Curve(Record):
    """A raw precision-recall curve, with a point for each distinct score, from the highest."""

    score: Array
    precision: Array
    recall: Array


def _position(values: list[Any], wanted: Any, what: str) -> int:
    if wanted not in values:
        raise ArgumentError(f"the result has no {what} {wanted!r}; it has {values}")
    return values.index(wanted)


class Result(Rendered):
    """One model's figures, named as in the command's JSON. An undefined figure is NaN.

    `coco` is the list of COCO's 12 statistics, and an interval is (low, high). `classes`,
    `thresholds`, `sizes` and `by_image` are lists of dicts, which pandas.DataFrame() takes.
    """

    _renderer = "fm_result_render"

    images: int
    objects: float
    detections: int
    ap: float
    ap50: float
    ap75: float
    coco: list[float]
    pr_auc: float
    tp: float
    fp: float
    fn: float
    duplicates: float
    precision: float
    recall: float
    f1: float
    precision_ci: Interval
    recall_ci: Interval
    clusters: int
    per_image: ImageMeans
    counted: float
    count: CountErrors
    lowest_score: float
    most_per_image: int

    def __init__(self, session: Session, handle: Handle, path: str | None = None) -> None:
        super().__init__(session, handle)
        self._path = path
        self._summary = record(Record, c.fm_result_summary(handle).contents)
        self.__dict__.update(self._summary)
        self._method = c.fm_result_method(handle).contents
        self.protocol = str(decode(self._method.options.contents.protocol))
        self.conf = float(self._method.options.contents.conf)

    @cached_property
    def name(self) -> str:
        """What reports call the model: by default, a part of its path. It may be set."""
        model = c.fm_model(path=self._path and encode(self._path), result=self._handle.address)
        report = self._session.make(c.fm_report_new, c.fm_report_free, None, model, 1, None)
        return str(decode(c.fm_report_model_name(report, 0)))

    @property
    def assignment(self) -> str:
        """How detections were paired with truths: "score" or "optimal"."""
        return self.method.assignment

    @cached_property
    def classes(self) -> list[ClassResult]:
        """In rising id, and those without one by name."""
        return records(ClassResult, c.fm_result_classes, self._handle)

    @cached_property
    def by_image(self) -> list[ImageResult]:
        """In rising id, and those without one by name."""
        return records(ImageResult, c.fm_result_images, self._handle)

    @cached_property
    def thresholds(self) -> list[ThresholdResult]:
        """At each IoU or radius."""
        return records(ThresholdResult, c.fm_result_thresholds, self._handle)

    @cached_property
    def sizes(self) -> list[SizeResult]:
        """In each range of area, of which the first holds every size."""
        return records(SizeResult, c.fm_result_sizes, self._handle)

    @cached_property
    def method(self) -> Method:
        """The rules that were applied."""
        it = self._method
        caps = self._array(it.caps, np.uint32, it.cap_count).tolist()
        return record(
            Method,
            it,
            thresholds=self._array(it.thresholds, np.float64, it.threshold_count),
            recall_steps=self._array(it.recall_steps, np.float64, it.recall_step_count),
            caps=[None if cap == NONE else cap for cap in caps],
        )

    def samples(self, size: int | str = 0, cap: int = -1) -> Samples:
        """COCO's arrays for a size range, by position or name, and for a position in the caps.

        `scores`, and pairs of another range and another cap, need `curves=True`.
        """
        if isinstance(size, str):
            size = _position([one.name for one in self.sizes], size, "size range")
        size, cap = range(len(self.sizes))[size], range(self._method.cap_count)[cap]
        found = c.fm_result_samples(self._handle, size, cap)
        if not found.precision:
            raise ArgumentError("there are no such samples; they need scores, and `curves=True`")
        shape = (len(self.classes), self._method.threshold_count, self._method.recall_step_count)
        return Samples(
            recall=self._array(found.recall, np.float64, *shape[:2]),
            precision=self._array(found.precision, np.float64, *shape),
            scores=self._array(found.scores, np.float64, *shape) if found.scores else None,
        )

    def curve(self, name: str | int | None = None, threshold: float | None = None) -> Curve:
        """The curve of a class, by name or id, at an IoU or radius: by default the operating one.

        The class may be left out if there is only one.
        """
        known = [one.name if isinstance(name, str) else one.id for one in self.classes]
        index = 0 if name is None and len(known) == 1 else _position(known, name, "class")
        level = self._method.operating
        if threshold is not None:
            levels = self.method.thresholds.tolist()
            close = next((one for one in levels if math.isclose(one, threshold)), threshold)
            level = _position(levels, close, "threshold")
        curve = c.fm_curve()
        try:
            call(c.fm_result_curve, self._handle, index, level, curve)
            columns = {key: getattr(curve, key) for key in ("score", "precision", "recall")}
            return Curve(
                {
                    key: self._array(at, np.float64, curve.count).copy()
                    for key, at in columns.items()
                }
            )
        finally:
            c.fm_curve_release(curve)

    def sweep(self, confs: ArrayLike) -> list[Tallies]:
        """The pooled tallies at each of some rising confidences, with that `conf` beside them."""
        levels = packed(confs, "confs", np.float64)
        rows = (c.fm_tallies * len(levels))()
        call(c.fm_result_sweep, self._handle, address(levels), len(levels), rows)
        return [record(Tallies, row, conf=conf) for row, conf in zip(rows, levels.tolist())]

    def to_dict(self) -> dict[str, Any]:
        """One entry of the JSON's `models`, with NaN for what is undefined."""
        keys = ["name", "protocol", "conf", "assignment", *self._summary]
        return {key: getattr(self, key) for key in [*keys, "classes", "thresholds", "sizes"]}

    def _array(self, pointer: int, dtype: Any, *shape: int) -> Array:
        return borrow(pointer, dtype, shape, self._handle)
