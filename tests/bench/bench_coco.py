"""Files in, COCO's 12 statistics out: the command beside the other evaluators.

Our time is the whole process. A peer's leaves out starting Python and its imports; its memory is
the whole process's.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path

from harness import COMMAND, DATA, print_table, run, versions

HERE = Path(__file__).parent
VARIANTS = ["full-grouped", "rounded-grouped", "full-shuffled", "rounded-shuffled"]
FAST_PEERS = ["vernier", "ultrafast-pycocotools", "hotcoco"]
SLOW_PEERS = ["faster-coco-eval", "pycocotools"]


def ours(files, threads, protocol="coco", match="box"):
    flags = "--protocol", protocol, "--match", match, "--threads", threads, "--json"
    done = run(COMMAND, "eval", *files, *flags)
    return done.seconds, done.peak_mib, json.loads(done.output)["models"][0]["coco"]


def theirs(peer, files, threads, match):
    kind = "segm" if match == "mask" else "bbox"
    env = {name: str(threads) for name in ("RAYON_NUM_THREADS", "OMP_NUM_THREADS")}
    done = run(sys.executable, HERE / "coco_peer.py", peer, *files, threads, kind, env=env)
    answer = json.loads(done.output.splitlines()[-1])
    return answer["seconds"], done.peak_mib, answer["stats"]


def race(files, threads, peers, rounds, match="box"):
    """Median seconds and peak memory, ours first. Stops if any answer differs."""
    runs = {name: [] for name in ["ours", *peers]}
    for _ in range(rounds):
        runs["ours"].append(ours(files, threads, match=match))
        for peer in peers:
            runs[peer].append(theirs(peer, files, threads, match))
    want = [-1 if value is None else value for value in runs["ours"][0][2]]
    for peer in peers:
        if max(abs(a - b) for a, b in zip(want, runs[peer][0][2])) > 1e-12:
            raise SystemExit(f"{peer} gives {runs[peer][0][2]}, and we give {want}")
    return [
        (statistics.median(r[0] for r in each), statistics.median(r[1] for r in each))
        for each in runs.values()
    ]


def row(workload, variant, threads, peers, rounds):
    # Made by another process, whose memory would otherwise count as its children's.
    files = run(sys.executable, HERE / "workloads.py", workload, variant).output.split()
    figures = race(files, threads, peers, rounds)
    (seconds, memory), others = figures[0], figures[1:]
    return [
        f"{workload}, {variant}",
        threads,
        *(f"{s * 1000:,.0f} ms, {m:,.0f} MiB" for s, m in figures),
        f"{min(s for s, _ in others) / seconds:.1f}x",
        f"{memory / min(m for _, m in others):.2f}",
    ]


def compare(cases, peers, rounds):
    rows = [row(*case, peers, rounds) for case in cases]
    header = ["Workload", "Threads", "fruitmetrics", *peers, "Speed", "Memory"]
    print_table(f"Against the best of {versions(*peers)}", header, rows)


def one_image():
    rows = []
    for count in (10_000, 100_000):
        files = run(sys.executable, HERE / "workloads.py", "mosaic", count).output.split()
        runs = [ours(files, 1, "default") for _ in range(9)]
        rows.append((count, *(statistics.median(r[i] for r in runs) for i in (0, 1))))
    cells = [
        [f"{n:,}", f"{s * 1000:.1f}", f"{m:.0f}", f"{s / rows[0][1]:.1f}x"] for n, s, m in rows
    ]
    print_table("One image", ["Truths and detections", "ms", "MiB", "Time"], cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="*", default=["coco", "orchard"])
    parser.add_argument("--variants", nargs="*", default=VARIANTS)
    parser.add_argument("--threads", nargs="*", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="only the three fastest peers")
    parser.add_argument("--all", action="store_true", help="the slow peers on orchard too")
    given, _ = parser.parse_known_args()

    DATA.mkdir(parents=True, exist_ok=True)
    cases = [(w, v, t) for w in given.workloads for v in given.variants for t in given.threads]
    compare(cases, FAST_PEERS, given.rounds)
    one_image()
    if not given.quick:
        slow = [(w, VARIANTS[0], 1) for w in given.workloads if w == "coco" or given.all]
        compare(slow, SLOW_PEERS, 1)
