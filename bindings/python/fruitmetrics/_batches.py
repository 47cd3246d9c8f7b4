"""The lists of dicts that torchvision and torchmetrics use, as datasets."""

from __future__ import annotations

import itertools
import operator
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import Array, as_array, is_tensor, numbers, shaped
from ._filling import Arrays, holds_shapes, layout_of, new_dataset
from ._native import Handle, c, texts
from ._session import Session
from .boxes import convert_boxes
from .errors import ArgumentError

Entry = Mapping[str, Any]

# The field of fm_arrays for each key. If only some images have a key, the others take its filler.
_FIELDS = {
    "labels": "classes",
    "scores": "scores",
    "area": "areas",
    "iscrowd": "crowd",
    "ignore": "ignore",
    "difficult": "difficult",
}
_FILLERS = {"area": np.nan, "iscrowd": 0, "ignore": 0, "difficult": 0}


def as_entry(image: Any, box_format: str) -> Entry:
    """A dict as it is, or one for the Results of Ultralytics."""
    if isinstance(image, (dict, Mapping)):  # The first is much quicker to test.
        return image
    found: Any = getattr(image, "boxes", None)
    if not hasattr(found, "xyxy"):
        raise ArgumentError(f"each image of a batch must be a dict, not {type(image).__name__}")
    corners = found.xyxy
    boxes = corners if box_format == "xyxy" else convert_boxes(corners, "xyxy", box_format)
    return {"boxes": boxes, "scores": found.conf, "labels": found.cls}


def _id_of(entry: Entry) -> int | str | None:
    value = entry.get("image_id")
    if value is None or isinstance(value, (int, str)):
        return value
    value = value.item() if hasattr(value, "item") else as_array(value).item()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str) else operator.index(value)


def image_ids(preds: Sequence[Entry], targets: Sequence[Entry]) -> list[int | str] | None:
    """Each image's `image_id`, from either side, or None if the batch has none."""
    ids = []
    for position, (predicted, true) in enumerate(zip(map(_id_of, preds), map(_id_of, targets))):
        if None not in (predicted, true) and predicted != true:
            raise ArgumentError(
                f"preds[{position}] is of image {predicted!r}, and targets[{position}] of {true!r}"
            )
        ids.append(predicted if true is None else true)
    known = [one for one in ids if one is not None]
    if known and len(known) < len(ids):
        raise ArgumentError("only some images have an `image_id`; give it for all, or for none")
    return known or None


def _join_alike(parts: list[Any]) -> Any:
    """Joins arrays or tensors in one step, or gives None.

    Tensors are joined where they lie, so a GPU is waited for once and not once an image.
    """
    try:
        join = sys.modules["torch"].cat if is_tensor(parts[0]) else np.concatenate
        return join(parts)
    except (TypeError, ValueError, RuntimeError):  # A mixture of kinds or shapes.
        return None


def _shapes_of(parts: list[Any]) -> list[Any]:
    """Empty unless all are arrays or tensors."""
    try:
        return [part.shape for part in parts]
    except AttributeError:
        return []


class Side:
    """The predictions or the targets of one batch. `name` is for messages."""

    def __init__(self, name: str, entries: Sequence[Entry], box_format: str, masks: bool) -> None:
        self._name = name
        self._entries = entries
        self._keys = set().union(*entries)
        self._box_format = box_format
        self._geometry = "masks" if masks else "boxes"
        if not masks and "boxes" not in self._keys and "points" in self._keys:
            self._geometry, self._box_format = "points", "xy"

    def dataset(self, session: Session, ids: Sequence[int | str]) -> Handle:
        """A sealed dataset. Masks are added image by image, since each has its own size."""
        dataset, size = new_dataset(), len(ids)
        step = 1 if self._geometry == "masks" else size
        for start in range(0, size, step):
            self._arrays(start, ids[start : start + step]).add_to(session, dataset)
        session.run(c.fm_dataset_seal, dataset)
        return dataset

    def _arrays(self, start: int, ids: Sequence[int | str]) -> Arrays:
        geometry = self._parts(self._geometry, start, len(ids))
        shapes = _shapes_of(geometry)
        sizes = shapes or [self._size(start + i, part) for i, part in enumerate(geometry)]
        counts = [size[0] if size[-1] else 0 for size in sizes]
        arrays = Arrays(sum(counts), len(ids))
        arrays.point("offsets", np.array([0, *itertools.accumulate(counts)]))
        if isinstance(ids[0], str):
            arrays.struct.image_names = texts(ids)
        else:
            arrays.point("image_ids", numbers(ids, "image_id"))

        if self._geometry == "masks":
            _set_masks(arrays, geometry[0])
        else:
            arrays.struct.layout, width = layout_of(self._box_format)
            regular = shapes == [(count, width) for count in counts]
            arrays.point(
                "boxes", self._join(self._geometry, start, geometry, regular, counts, width)
            )
        columns = [(count,) for count in counts]
        for key, field in _FIELDS.items() if any(counts) else ():
            if key in self._keys:
                parts = self._parts(key, start, len(ids))
                regular = _shapes_of(parts) == columns
                arrays.point(field, self._join(key, start, parts, regular, counts))
        return arrays

    def _parts(self, key: str, start: int, count: int) -> list[Any]:
        return [entry.get(key) for entry in self._entries[start : start + count]]

    def _size(self, position: int, geometry: Any) -> Any:
        if geometry is None:
            raise ArgumentError(f"{self._name}[{position}] has no `{self._geometry}`")
        return getattr(geometry, "shape", None) or (len(geometry),)

    def _join(
        self,
        key: str,
        start: int,
        parts: list[Any],
        regular: bool,
        counts: list[int],
        width: int = 0,
    ) -> Array:
        """Parts that are not `regular`, as arrays of the right shape are, go one by one."""
        if regular and (joined := _join_alike(parts)) is not None:
            return numbers(joined, key)
        checked = []
        for position, (part, count) in enumerate(zip(parts, counts), start):
            if part is None:
                if count > 0 and key not in _FILLERS:
                    raise ArgumentError(f"{self._name}[{position}] has no `{key}`, as others do")
                part = np.full(count, _FILLERS.get(key))
            checked.append(shaped(part, f"{self._name}[{position}][{key!r}]", count, width))
        return np.concatenate([part for part in checked if len(part)] or checked)


def _set_masks(arrays: Arrays, masks: Any) -> None:
    """The masks also give their image its size."""
    arrays.masks(masks)
    size = (arrays.struct.mask_width, arrays.struct.mask_height)
    arrays.image_column("image_sizes", [masks[0]["size"][::-1] if holds_shapes(masks) else size], 2)
