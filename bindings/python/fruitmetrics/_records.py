"""C's structs as Python values."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any, TypeVar

from ._declarations import ENUMS
from ._native import decode, fields_of, word_of

# C holds these as doubles, since they can be undefined.
_TALLIES = frozenset({"tp", "fp", "fn", "duplicates", "objects"})
# The fields of these stand beside those of the struct that holds them, as in the JSON.
_INLINED = frozenset({"fm_tallies"})


class Record(dict[str, Any]):
    """Named figures: a dict whose keys are attributes too. pandas takes a list of them."""

    if not TYPE_CHECKING:  # A checker then knows only the attributes that are declared.

        def __getattr__(self, name: str) -> Any:
            try:
                return self[name]
            except KeyError:
                raise AttributeError(f"{type(self).__name__} has no {name!r}") from None

    def __dir__(self) -> list[str]:
        return [*self, *super().__dir__()]


R = TypeVar("R", bound=Record)


def _plain(value: Any, spelled: str) -> Any:
    if spelled == "text":
        return decode(value)
    if spelled in ENUMS:
        return word_of(spelled, value)
    if spelled in ("fm_interval", "fm_box"):
        return tuple(getattr(value, field) for field in fields_of(spelled))
    if isinstance(value, ctypes.Structure):
        return record(Record, value)
    return list(value) if isinstance(value, ctypes.Array) else value


def record(kind: type[R], struct: Any, **more: Any) -> R:
    """Copies a struct, without its pointers to anything but text."""
    made = kind()
    for name, spelled in fields_of(type(struct).__name__).items():
        value = getattr(struct, name)
        if spelled in _INLINED:
            made.update(record(Record, value))
        elif name in _TALLIES and spelled == "double" and value.is_integer():
            made[name] = int(value)
        elif not spelled.endswith("*"):
            made[name] = _plain(value, spelled)
    if not made.pop("has_id", True):
        made["id"] = None
    made.update(more)
    return made


def records(kind: type[R], function: Any, owner: Any) -> list[R]:
    """Copies the array that function(owner, &count) points to."""
    count = ctypes.c_size_t()
    rows = function(owner, ctypes.byref(count))
    return [record(kind, rows[index]) for index in range(count.value)]


def records_at(kind: type[R], function: Any, count: int, *owner: Any) -> list[R]:
    """Copies what function(*owner, index) gives for each index."""
    return [record(kind, function(*owner, index)) for index in range(count)]
