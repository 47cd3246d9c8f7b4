"""Mask evaluation, from two COCO files to the 12 statistics, timed as bench_coco.py times boxes.

With FM_CORPUS, a small real data set is timed too.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from bench_coco import FAST_PEERS, HERE, race
from harness import print_table, run, versions

SCALES = {"coco": 0.2, "orchard": 0.1}
PEERS = [*FAST_PEERS, "faster-coco-eval"]
NEED_BOXES = {"vernier"}  # It refuses results that have masks alone.


def workloads(given):
    """Each one's name, variant and files. Another process writes them, so that this stays small."""
    for name in given.workloads:
        if name in SCALES:
            made = run(sys.executable, HERE / "mask_workloads.py", name, SCALES[name] * given.scale)
            for variant, files in json.loads(made.output).items():
                yield name, variant, files
        elif os.environ.get("FM_CORPUS"):
            folder = Path(os.environ["FM_CORPUS"]) / "coco-val2014-100"
            ends = "100", "fakesegm100_results"
            yield name, "bare", [folder / f"instances_val2014_{end}.json" for end in ends]


def row(name, variant, files, threads, given):
    peers = [peer for peer in given.peers if variant == "boxed" or peer not in NEED_BOXES]
    figures = race(files, threads, peers, given.rounds, match="mask")
    cells = dict.fromkeys(["ours", *given.peers], "n/a")
    for program, (seconds, memory) in zip(["ours", *peers], figures):
        cells[program] = f"{1000 * seconds:,.0f} ({memory:,.0f})"
    speed = f"{min(figures[1:])[0] / figures[0][0]:.1f}x" if peers else "n/a"
    return [f"{name}, {variant}", threads, *cells.values(), speed]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", default=["real", *SCALES])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of images")
    given, _ = parser.parse_known_args()

    rows = [row(*case, threads, given) for case in workloads(given) for threads in given.threads]
    header = ["Workload", "Threads", "fruitmetrics", *given.peers, "Against the fastest"]
    print_table(f"Mask evaluation in ms (peak MiB); {versions(*given.peers)}", header, rows)


if __name__ == "__main__":
    main()
