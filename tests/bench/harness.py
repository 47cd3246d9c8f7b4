"""What the benchmarks share: places, fair timing and tables."""

import importlib.metadata
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FM_BUILD", ROOT / "build"))
COMMAND = BUILD / "bin" / "fruitmetrics"
DATA = Path(os.environ.get("FM_BENCH_DATA", BUILD / "bench-data"))

sys.path.insert(0, str(ROOT / "bindings" / "python"))


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: str


def run(*arguments, env=None, read_output=True):
    """Runs a program to its end. Its peak memory is at least that of this process at the call."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, arguments)), stdout=output, stderr=errors, env=os.environ | (env or {})
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            raise SystemExit(f"{' '.join(map(str, arguments))} failed:\n{errors.read()}")
        return Run(seconds, usage.ru_maxrss / 1024, output.read() if read_output else "")


def alternate(contenders, rounds=5, calls=1):
    """Takes turns among named functions. Gives their median seconds a call, and last answers."""
    times = {name: [] for name in contenders}
    answers = {}
    for _ in range(rounds):
        for name, function in contenders.items():
            start = time.perf_counter()
            for _ in range(calls):
                answers[name] = function()
            times[name].append((time.perf_counter() - start) / calls)
    return {name: statistics.median(seconds) for name, seconds in times.items()}, answers


def versions(*packages):
    return ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)


def print_table(title, header, rows):
    """Prints Markdown."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    sys.stdout.flush()
