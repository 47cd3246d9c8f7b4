"""Filling an fm_dataset from arrays."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import Array, ArrayLike, address, as_array, numbers, packed, shaped, view
from ._keywords import options_of, whole
from ._native import Handle, c, encode, member, texts
from ._session import Session
from .errors import ArgumentError


@functools.lru_cache(maxsize=32)
def layout_of(box_format: str, name: str = "box_format") -> tuple[int, int]:
    """The fm_box_layout, and how many numbers a row of it has."""
    return member("fm_box_layout", box_format, name), 2 if box_format.lower() == "xy" else 4


def new_dataset() -> Handle:
    """An empty one."""
    return Handle.new(c.fm_dataset_new, c.fm_dataset_free)


def holds_text(array: Array) -> bool:
    """Whether the array has names, and not numbers."""
    return array.size > 0 and isinstance(array.flat[0], str)


def number_names(names: Array, listed: Sequence[str] = ()) -> tuple[list[str], Array]:
    """Gives `listed` followed by the other names as they first come, and each name's position."""
    positions = {str(name): index for index, name in enumerate(listed)}
    if len(positions) < len(listed):
        raise ArgumentError("a name is listed twice; list it once")
    found = [positions.setdefault(name, len(positions)) for name in names.tolist()]
    return list(positions), np.array(found, np.int64)


def holds_shapes(masks: ArrayLike) -> bool:
    """Whether it lists COCO segmentations, which are dicts, and not pixels."""
    return isinstance(masks, (list, tuple)) and any(isinstance(mask, Mapping) for mask in masks)


class Arrays:
    """An fm_arrays, which keeps alive what it points to."""

    def __init__(self, count: int, image_count: int = 0) -> None:
        self.struct = options_of("fm_arrays")
        self.struct.count, self.struct.image_count = count, image_count
        self._kept: list[Array] = []

    def point(self, field: str, array: Array) -> None:
        """Sets a view, whose shape the caller has checked."""
        self._kept.append(array)
        setattr(self.struct, field, view(array))

    def column(self, field: str, values: ArrayLike, width: int = 0) -> None:
        """Sets a view with a row for each object, unless `values` is None."""
        if values is not None:
            self.point(field, shaped(values, field, self.struct.count, width))

    def image_column(self, field: str, values: ArrayLike, width: int = 0) -> None:
        """Likewise, with a row for each listed image."""
        if values is not None:
            self.point(field, shaped(values, field, self.struct.image_count, width))

    def image_texts(self, field: str, values: Sequence[object] | None) -> None:
        """Sets text for each listed image."""
        if values is not None:
            if len(values) != self.struct.image_count:
                raise ArgumentError(
                    f"`{field}` has {len(values)} entries, for {self.struct.image_count} images"
                )
            setattr(self.struct, field, texts(values))

    def boxes(self, values: ArrayLike, box_format: str) -> None:
        """Sets the boxes or points."""
        self.struct.layout, width = layout_of(box_format)
        self.column("boxes", values, width)

    def masks(self, values: ArrayLike) -> None:
        """Sets masks from (N, H, W) or (N, 1, H, W) pixels, or from a list of COCO RLEs."""
        if holds_shapes(values):
            self.segmentations(values)
            return
        pixels = numbers(values, "masks")
        if pixels.ndim == 4 and pixels.shape[1] == 1:
            pixels = pixels[:, 0]
        if self.struct.count == 0 and pixels.size == 0:
            return
        if pixels.ndim != 3 or len(pixels) != self.struct.count:
            raise ArgumentError(
                f"`masks` has the shape {pixels.shape}, and should have "
                f"({self.struct.count}, height, width)"
            )
        self.struct.mask_height, self.struct.mask_width = pixels.shape[1:]
        self.point("masks", pixels)

    def segmentations(self, values: Sequence[Any]) -> None:
        """Sets shapes as COCO has them: for each object an RLE, a list of polygons, or None."""
        if len(values) != self.struct.count:
            raise ArgumentError(f"{len(values)} segmentations, for {self.struct.count} objects")
        shapes = [shape for row, one in enumerate(values) for shape in self._shapes(row, one)]
        self.struct.shapes = (c.fm_shape_data * len(shapes))(*shapes)
        self.struct.shape_count = len(shapes)

    def _shapes(self, row: int, segmentation: Any) -> Iterator[Any]:
        if not isinstance(segmentation, Mapping):
            for polygon in () if segmentation is None else segmentation:
                if np.ndim(polygon) == 0:
                    raise ArgumentError(f"segmentation {row} must be a list of polygons")
                points = self._keep(np.ravel(polygon), np.float64)
                yield c.fm_shape_data(row, polygon=address(points), count=len(points))
            return
        height, width = (whole(side, "size", "uint32_t") for side in segmentation["size"])
        shape = c.fm_shape_data(row, width=width, height=height)
        counts = segmentation["counts"]
        if isinstance(counts, (str, bytes)):
            shape.rle = encode(counts)
        else:
            shape.runs = address(self._keep(counts, np.uint32))
        shape.count = len(counts)
        yield shape

    def _keep(self, values: ArrayLike, dtype: Any) -> Array:
        self._kept.append(packed(values, "segmentation", dtype))
        return self._kept[-1]

    def attributes(self, columns: Mapping[str, ArrayLike]) -> None:
        """Sets attributes from columns, in which None is no value."""
        lists = {encode(key): as_array(values).tolist() for key, values in columns.items()}
        if any(len(values) != self.struct.count for values in lists.values()):
            raise ArgumentError(f"each of `attributes` needs {self.struct.count} values")
        rows = [
            (row, key, encode(str(values[row])))
            for row in range(self.struct.count)
            for key, values in lists.items()
            if values[row] is not None
        ]
        self.struct.attributes = (c.fm_attribute_data * len(rows))(*rows)
        self.struct.attribute_count = len(rows)

    def add_to(self, session: Session, dataset: Handle) -> None:
        """Copies it all into the dataset."""
        session.run(c.fm_dataset_add, dataset, self.struct)
