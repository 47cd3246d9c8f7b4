"""Scores fruit detectors, and turns detections into counts and harvest estimates.

    import fruitmetrics as fm

    result = fm.evaluate("data.yaml", "predictions.json", split="val")
    print(result)

Keyword arguments are the command's flags, with underscores. Every call that can take long also has
`threads`, `quiet`, `cpu` and the limits, such as `max_pixels`. Failures raise an `Error`; what was
assumed is a `NoteWarning`, and stays in the result's `notes`. docs/python.md is the manual.
"""

from . import _native
from ._cuda import cuda_available
from ._records import Record
from ._session import Note
from .boxes import (
    convert_boxes,
    denormalize_boxes,
    distances,
    distances_batch,
    iou,
    iou_batch,
    match_boxes,
    match_centers,
    normalize_boxes,
    undo_letterbox,
)
from .dataset import Dataset, formats, load, loads, merge_tiles
from .errors import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    InputError,
    LimitError,
    NoteWarning,
    OutOfMemoryError,
    UnavailableError,
)
from .evaluation import evaluate, protocols
from .evaluator import Evaluator
from .heatmaps import (
    density_count,
    heatmap,
    peaks,
    save_heatmaps,
    save_peaks,
    similarity,
    smoothness,
)
from .pictures import (
    channels,
    encode_picture,
    load_picture,
    picture_size,
    save_channels,
    save_picture,
)
from .result import Result
from .stats import (
    average_precision,
    calibrated_total,
    cluster_wilson,
    count_errors,
    normal_quantile,
    student_quantile,
    wilson,
)

__version__: str = _native.c.fm_version().decode()

__all__ = [
    "ArgumentError",
    "Dataset",
    "DeviceError",
    "Error",
    "Evaluator",
    "FileError",
    "InputError",
    "LimitError",
    "Note",
    "NoteWarning",
    "OutOfMemoryError",
    "Record",
    "Result",
    "UnavailableError",
    "average_precision",
    "calibrated_total",
    "channels",
    "cluster_wilson",
    "convert_boxes",
    "count_errors",
    "cuda_available",
    "denormalize_boxes",
    "density_count",
    "distances",
    "distances_batch",
    "encode_picture",
    "evaluate",
    "formats",
    "heatmap",
    "iou",
    "iou_batch",
    "load",
    "load_picture",
    "loads",
    "match_boxes",
    "match_centers",
    "merge_tiles",
    "normal_quantile",
    "normalize_boxes",
    "peaks",
    "picture_size",
    "protocols",
    "save_channels",
    "save_heatmaps",
    "save_peaks",
    "save_picture",
    "similarity",
    "smoothness",
    "student_quantile",
    "undo_letterbox",
    "wilson",
]
