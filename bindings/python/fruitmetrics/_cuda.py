"""Matrices of arrays that lie on a GPU, through `__cuda_array_interface__`."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from ._arrays import TYPES, is_tensor
from ._filling import layout_of
from ._native import c, call
from .errors import ArgumentError, UnavailableError

_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


def holds(values: Any) -> bool:
    """Whether an array is on a GPU."""
    if isinstance(values, np.ndarray):
        return False
    return (
        bool(values.is_cuda) if is_tensor(values) else hasattr(values, "__cuda_array_interface__")
    )


def cuda_available(device: int = 0) -> bool:
    """Whether the library was built with `make CUDA=1`, and can use this device."""
    try:
        call(c.fm_cuda_prepare, device)
    except UnavailableError:
        return False
    return True


class _DeviceArray:
    """What the interface says of an array."""

    def __init__(self, array: Any, name: str) -> None:
        if not holds(array):
            raise ArgumentError(f"`{name}` is not on the GPU; move it there, or the others off it")
        interface = array.__cuda_array_interface__
        self.name = name
        self.pointer, self.stream = interface["data"][0], interface.get("stream")
        self.shape, self.dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
        self.strides = interface.get("strides")

    def require(self, dtypes: tuple[Any, ...], shape: tuple[int, ...], packed: bool) -> int:
        """Checks its type, shape and strides. Gives the numbers from one row to the next."""
        size = self.dtype.itemsize
        tight = (shape[1] * size, size) if len(shape) == 2 else (size,)
        strides = tuple(self.strides or tight) if 0 not in shape else tight
        fits = strides == tight or (
            not packed
            and self.shape == shape
            and strides[1] == size
            and strides[0] >= tight[0]
            and strides[0] % size == 0
        )
        if self.dtype not in dtypes or self.shape != shape or not fits:
            raise ArgumentError(
                f"`{self.name}` is {self.dtype} of shape {self.shape}; on a GPU it must be a "
                f"contiguous array of {' or '.join(map(str, dtypes))}, of shape {shape}"
            )
        return int(strides[0] // size)


def _prepare_tensors(a: Any, b: Any, crowd: Any) -> tuple[Any, Any, Any]:
    """Gives PyTorch's tensors the types that the same call on the CPU would use."""
    torch = sys.modules["torch"]
    if a.device != b.device:
        raise ArgumentError(f"`a` is on {a.device} and `b` on {b.device}; move them together")
    dtype = torch.float32 if a.dtype == b.dtype == torch.float32 else torch.float64
    a, b = (side.detach().to(dtype).contiguous() for side in (a, b))
    if crowd is not None:
        crowd = torch.as_tensor(crowd, device=a.device).bool().contiguous()
    return a, b, crowd


def _new_like(array: Any, shape: tuple[int, int]) -> Any:
    if is_tensor(array):
        return array.new_empty(shape)
    if hasattr(array, "__array_function__"):  # CuPy's arrays make their own kind.
        return np.empty_like(array, shape=shape, order="C")
    raise ArgumentError("give `out=`, an array on the GPU for the result")


def _place(array: Any, described: _DeviceArray) -> tuple[int, int | None]:
    """The device and the stream that the array's own library is working on."""
    if is_tensor(array):
        stream = sys.modules["torch"].cuda.current_stream(array.device)
        return array.device.index, stream.cuda_stream
    return getattr(getattr(array, "device", None), "id", 0), described.stream


def matrix(function: Any, a: Any, b: Any, box_format: str, crowd: Any, out: Any = None) -> Any:
    """Puts the kernel on the arrays' stream, and returns without waiting for it."""
    if is_tensor(a) and is_tensor(b):
        a, b, crowd = _prepare_tensors(a, b, crowd)
    layout, width = layout_of(box_format)
    rows, columns = _DeviceArray(a, "a"), _DeviceArray(b, "b")
    shape = (rows.shape[0], columns.shape[0])
    sides = [
        c.fm_boxes(side.pointer, count, layout, side.require(dtypes, (count, width), False))
        for side, count, dtypes in ((rows, shape[0], _FLOATS), (columns, shape[1], (rows.dtype,)))
    ]
    batch = c.fm_batch(TYPES[rows.dtype], *sides)
    if crowd is not None:
        flags = _DeviceArray(crowd, "crowd")
        flags.require((np.dtype(bool), np.dtype(np.uint8)), shape[1:], True)
        batch.crowd = flags.pointer
    if rows.stream != columns.stream:
        raise ArgumentError("`a` and `b` are on different streams; put them on one")

    out = _new_like(a, shape) if out is None else out
    result = _DeviceArray(out, "out")
    result.require((rows.dtype,), shape, True)
    call(function, batch, c.fm_cuda_output(*_place(a, rows), result.pointer))
    return out
