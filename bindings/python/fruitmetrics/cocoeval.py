"""COCOeval as pycocotools has it. The library matches and accumulates; this lays out its arrays."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

import numpy as np

from . import mask
from ._arrays import Array
from .dataset import Dataset
from .errors import ArgumentError
from .evaluator import Evaluator
from .result import Result

if TYPE_CHECKING:
    from .coco import COCO

_ABSENT = -1.0  # What COCO has for an undefined figure.
_USUAL_CAP = 100
_INTERNALS = ("evalImgs", "ious", "computeIoU", "computeOks", "evaluateImg", "_gts", "_dts")


class Lacking(NotImplementedError, AttributeError):
    """A part of pycocotools that is not here."""


def lacking(what: str, remedy: str) -> Lacking:
    """The error that names it."""
    return Lacking(f"fruitmetrics.coco lacks {what}; {remedy}")


def _match_of(iou_type: str) -> str:
    if iou_type not in ("bbox", "segm"):
        raise lacking(f"iouType {iou_type!r}", "it has 'bbox' and 'segm'")
    return "box" if iou_type == "bbox" else "mask"


class Params:
    """What is evaluated. Change it before evaluate()."""

    def __init__(self, iouType: str = "segm") -> None:
        _match_of(iouType)
        self.iouType = iouType
        self.imgIds: Any = []
        self.catIds: Any = []
        self.iouThrs: Any = np.linspace(0.5, 0.95, 10)
        self.recThrs: Any = np.linspace(0, 1, 101)
        self.maxDets: Any = [1, 10, _USUAL_CAP]
        self.areaRng: Any = [[0, 1e10], [0, 32**2], [32**2, 96**2], [96**2, 1e10]]
        self.areaRngLbl: Any = ["all", "small", "medium", "large"]
        self.useCats: Any = 1
        self.useSegm: Any = None


def _numbered(ids: list[Any]) -> dict[Any, int]:
    """Whole ids stand for themselves, and others for their rank."""
    whole = all(isinstance(one, int) for one in ids)
    return {one: one if whole else rank for rank, one in enumerate(ids)}


class _Selection:
    """The images and categories of one evaluation, and each side's part of them."""

    def __init__(self, params: Params, truth: COCO) -> None:
        self._truth = truth
        self._masks = params.iouType == "segm"
        self._by_category = bool(params.useCats)
        self._images = _numbered(params.imgIds)
        self._ranks = {one: rank for rank, one in enumerate(params.catIds)}
        self.categories = _numbered(params.catIds) if params.useCats else {-1: -1}
        renamed = any(a != b for ids in (self._images, self.categories) for a, b in ids.items())
        self._as_they_are = self._by_category and not renamed

    def truth(self) -> Dataset:
        """The library's reading of a file serves if all its images are wanted."""
        native = self._truth._native(self._masks) if self._as_they_are else None
        if native is not None and self._images.keys() >= set(self._truth._image_ids()):
            return native
        return self._from_dicts(self._truth._annotations(), results=False, measured=True)

    def results(self, found: COCO) -> Dataset:
        """Those of other images and categories may stay in, since they change nothing."""
        if self._as_they_are and found._truth is not None:
            native = found._native(self._masks)
            if native is not None and (native._info.shapes >= len(native) or not self._masks):
                return native
            if (rows := found._rows()) is not None and not self._masks:
                columns = (rows[:, 0], rows[:, 1:5], rows[:, 6], rows[:, 5])
                return Dataset.from_arrays(*columns, box_format="xywh", quiet=True)
        annotations = found._annotations()
        return self._from_dicts(annotations, results=True, measured=found._pending is None)

    def _chosen(self, annotations: list[dict[str, Any]]) -> list[dict[str, Any]]:
        images, ranks = self._images, self._ranks
        kept = [a for a in annotations if a["image_id"] in images and a["category_id"] in ranks]
        # Pooled categories follow each other, which decides among equal scores and overlaps.
        return kept if self._by_category else sorted(kept, key=lambda a: ranks[a["category_id"]])

    def _from_dicts(self, annotations: list[Any], results: bool, measured: bool) -> Dataset:
        rows = self._chosen(annotations)
        boxed = all(len(row.get("bbox", ())) for row in rows)
        columns: dict[str, Any] = {
            "image_ids": list(self._images.values()),
            "images": [self._images[row["image_id"]] for row in rows],
            "classes": [self.categories.get(row["category_id"], -1) for row in rows],
            "boxes": [row["bbox"] for row in rows] if boxed else None,
            "areas": [row.get("area", 0) for row in rows] if measured else None,
            "scores": [row["score"] for row in rows] if results else None,
            "crowd": None if results else [row.get("iscrowd", 0) for row in rows],
        }
        if self._masks or not boxed:
            listed = [self._truth.imgs.get(one, {}) for one in self._images]
            columns["image_sizes"] = [(it.get("width", 0), it.get("height", 0)) for it in listed]
            columns["segmentations"] = [
                row["segmentation"] if "segmentation" in row else [mask.outline(row["bbox"])]
                for row in rows
            ]
        return Dataset.from_arrays(**columns, box_format="xywh", quiet=True)


class COCOeval:
    """Call evaluate(), accumulate() and summarize(); then read `stats` and `eval`.

    `result` then holds the library's own Result.
    """

    def __init__(
        self, cocoGt: COCO | None = None, cocoDt: COCO | None = None, iouType: str = "segm"
    ) -> None:
        self.cocoGt, self.cocoDt = cocoGt, cocoDt
        self.params = Params(iouType or "segm")
        self.eval: dict[str, Any] = {}
        self.stats: Any = []
        self.result: Result | None = None
        self._matched: tuple[Evaluator, list[int], str] | None = None
        if cocoGt is not None:
            cocoGt._native(self.params.iouType == "segm")
            self.params.imgIds = sorted(cocoGt.getImgIds())
            self.params.catIds = sorted(cocoGt.getCatIds())

    def __getattr__(self, name: str) -> Any:
        if name in _INTERNALS:
            raise lacking(
                f"COCOeval.{name}",
                "fruitmetrics.Evaluator gathers batches, and Result.diagnose() lists the matches",
            )
        raise AttributeError(f"COCOeval has no {name!r}")

    def evaluate(self) -> None:
        """Matches the detections of each image."""
        if self.cocoGt is None or self.cocoDt is None:
            raise ArgumentError("evaluate() needs both cocoGt and cocoDt")
        params = self.params
        if params.useSegm is not None:
            params.iouType = "segm" if params.useSegm == 1 else "bbox"
        params.imgIds = np.unique(params.imgIds).tolist()
        if params.useCats:
            params.catIds = np.unique(params.catIds).tolist()
        params.maxDets = sorted(params.maxDets)

        evaluator = Evaluator(
            protocol="coco",
            match=_match_of(params.iouType),
            thresholds=params.iouThrs,
            recall_steps=params.recThrs,
            caps=params.maxDets,
            size_ranges={("all" if i == 0 else i): ends for i, ends in enumerate(params.areaRng)},
            curves=True,
            skip_unknown_images=True,
            quiet=True,
        )
        selection = _Selection(params, self.cocoGt)
        evaluator.add(selection.truth(), selection.results(self.cocoDt), same_ids=True)
        self._matched = (evaluator, list(selection.categories.values()), _outline_of(params))
        self.eval = {}

    def accumulate(self, p: Params | None = None) -> None:
        """Fills `eval`: precision and scores by threshold, recall step, category, area and cap."""
        if self._matched is None:
            raise ArgumentError("run evaluate() first")
        evaluator, categories, evaluated = self._matched
        params = p or self.params
        if _outline_of(params) != evaluated:
            raise lacking("accumulate() with other params", "run evaluate() again with them")
        self.result = evaluator.compute()
        axes = (params.iouThrs, params.recThrs, categories, params.areaRng, params.maxDets)
        counts = [len(axis) for axis in axes]
        date = time.strftime("%Y-%m-%d %H:%M:%S")
        self.eval = {"params": params, "counts": counts, "date": date}
        self.eval.update(_arrays_of(self.result, categories, counts))

    def summarize(self) -> None:
        """Prints COCO's 12 statistics, and keeps them in `stats`."""
        if not self.eval:
            raise ArgumentError("run accumulate() first")
        caps = [*self.params.maxDets, *self.params.maxDets[-1:] * 2][:3]
        cap, sizes = caps[2], ("small", "medium", "large")
        lines = [
            ("precision", None, "all", _USUAL_CAP if _USUAL_CAP in self.params.maxDets else cap),
            *(("precision", iou, "all", cap) for iou in (0.5, 0.75)),
            *(("precision", None, size, cap) for size in sizes),
            *(("recall", None, "all", most) for most in caps),
            *(("recall", None, size, cap) for size in sizes),
        ]
        self.stats = np.array([self._print_mean(*line) for line in lines])

    def _print_mean(self, kind: str, iou: float | None, size: str, cap: int) -> float:
        params, values = self.params, self.eval[kind]
        if iou is not None:
            values = values[np.asarray(params.iouThrs) == iou]
        sizes = [index for index, label in enumerate(params.areaRngLbl) if label == size]
        caps = [index for index, most in enumerate(params.maxDets) if most == cap]
        values = values[..., sizes, caps]
        defined = values[values > _ABSENT]
        mean = float(defined.mean()) if defined.size else _ABSENT

        ends = (params.iouThrs[0], params.iouThrs[-1]) if iou is None else (iou,)
        ious = ":".join(f"{end:.2f}" for end in ends)
        title = f"Average {kind.title():<10} (A{kind[0].upper()})"
        print(f" {title} @[ IoU={ious:<9} | area={size:>6} | maxDets={cap:>3} ] = {mean:.3f}")
        return mean


def _outline_of(params: Params) -> str:
    """For telling whether they have changed."""
    axes = (params.imgIds, params.catIds, params.iouThrs, params.recThrs, params.maxDets)
    return repr([np.asarray(axis).tolist() for axis in (*axes, params.areaRng, params.useCats)])


def _arrays_of(result: Result, categories: list[int], counts: list[int]) -> dict[str, Array]:
    """Gathers the library's samples, and gives them the order of COCO's axes."""
    thresholds, steps, _, sizes, caps = counts
    known = {one.id: index for index, one in enumerate(result.classes)}
    places = [place for place, category in enumerate(categories) if category in known]
    rows = [known[categories[place]] for place in places]

    shape = (sizes, caps, len(categories), thresholds)
    arrays = {key: np.full((*shape, steps), _ABSENT) for key in ("precision", "scores")}
    arrays["recall"] = np.full(shape, _ABSENT)
    for size, cap in np.ndindex(sizes, caps) if places else ():
        for key, found in result.samples(size, cap).items():
            chosen = found[rows, :thresholds]
            np.copyto(chosen, _ABSENT, where=np.isnan(chosen))
            arrays[key][size, cap, places] = chosen
    return {key: np.moveaxis(array, (2, 0, 1), (-3, -2, -1)) for key, array in arrays.items()}
