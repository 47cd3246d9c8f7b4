"""What goes wrong, as exceptions, and what was assumed, as warnings."""

from __future__ import annotations


class Error(Exception):
    """A call was refused or failed. `file` and `line` say where, if it has a place."""

    file: str | None = None
    line: int | None = None


class ArgumentError(Error, ValueError):
    """An argument or option is out of range, or contradicts another."""


class InputError(Error, ValueError):
    """The data are malformed or ambiguous."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class LimitError(Error, ValueError):
    """The input is past a limit, such as `max_pixels`."""


class UnavailableError(Error, RuntimeError):
    """This build or machine lacks the feature."""


class DeviceError(Error, RuntimeError):
    """A GPU call failed."""


class NoteWarning(UserWarning):
    """Something that a call assumed or noticed. `code` is stable, such as "duplicate-rows"."""

    code = ""


# By fm_status. A cancelled call raises whatever cancelled it.
_KINDS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: InputError,
    3: FileError,
    4: OutOfMemoryError,
    5: LimitError,
    6: UnavailableError,
    7: DeviceError,
}


def error_of(status: int, message: str, file: str | None, line: int) -> Error:
    """The exception for the fields of an fm_error."""
    error = _KINDS.get(status, Error)(message)
    error.file, error.line = file or None, line or None
    return error
