"""Mask evaluation, from two COCO files to the 12 statistics, beside the fastest COCO evaluators.

Each run is a process of its own. Ours is timed whole; a peer is timed inside its process, without
the interpreter's start or its imports. With FM_CORPUS, a small real data set is timed too.
"""

import argparse
import contextlib
import io
import json
import os
import statistics
import sys
import time
from pathlib import Path

import harness

SCALES = {"coco": 0.2, "orchard": 0.1}


def vernier(threads):
    from vernier import instance

    def evaluate(truth, detections):
        evaluator = instance.Evaluator(iou=instance.Segm(), parity_mode="strict")
        inputs = Path(truth).read_bytes(), Path(detections).read_bytes()
        return evaluator.evaluate(*inputs, num_threads=threads).stats

    return evaluate


def like_pycocotools(dataset_class, evaluator_class):
    def evaluate(truth, detections):
        dataset = dataset_class(truth)
        evaluator = evaluator_class(dataset, dataset.loadRes(detections), "segm")
        evaluator.run()
        return evaluator.stats

    return evaluate


def ultrafast(threads):
    from ultrafast_pycocotools import COCO, COCOeval

    return like_pycocotools(COCO, COCOeval)


def hotcoco(threads):
    from hotcoco import COCO, COCOeval

    return like_pycocotools(COCO, COCOeval)


def faster_coco_eval(threads):
    from faster_coco_eval import COCO, COCOeval_faster

    return like_pycocotools(COCO, COCOeval_faster)


PEERS = {
    "vernier": vernier,
    "ultrafast-pycocotools": ultrafast,
    "hotcoco": hotcoco,
    "faster-coco-eval": faster_coco_eval,
}
NEED_BOXES = {"vernier"}  # It refuses results that have masks alone.


def serve_as_peer(name, threads, truth, detections):
    evaluate = PEERS[name](int(threads))
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        stats = evaluate(truth, detections)
        seconds = time.perf_counter() - start
    print("\n" + json.dumps([seconds, [float(value) for value in stats[:12]]]))


def run_once(name, threads, paths):
    """Seconds, peak MiB and the statistics."""
    if name == "fruitmetrics":
        flags = "--match", "mask", "--protocol", "coco", "--json", "--threads", threads
        done = harness.run(harness.COMMAND, "eval", *paths, *flags)
        stats = json.loads(done.output)["models"][0]["coco"]
        return done.seconds, done.peak_mib, [-1 if value is None else value for value in stats]
    environment = {"RAYON_NUM_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}
    done = harness.run(sys.executable, __file__, "--as", name, threads, *paths, env=environment)
    seconds, stats = json.loads(done.output.splitlines()[-1])
    return seconds, done.peak_mib, stats


def compare(paths, threads, options):
    """The cells of one row."""
    with open(paths[1]) as file:
        boxed = '"bbox"' in file.read(1 << 16)
    peers = [name for name in options.peers if boxed or name not in NEED_BOXES]
    runs = {name: [] for name in ["fruitmetrics", *peers]}
    for _ in range(options.rounds):
        for name, results in runs.items():
            results.append(run_once(name, threads, paths))

    ours = runs["fruitmetrics"][0][2]
    seconds, cells = {}, dict.fromkeys(["fruitmetrics", *options.peers], "n/a")
    for name, results in runs.items():
        if max(abs(a - b) for a, b in zip(ours, results[0][2])) > 1e-12:
            raise SystemExit(f"{name} disagrees on {paths[1]}:\n{results[0][2]}\n{ours}")
        seconds[name] = statistics.median(result[0] for result in results)
        cells[name] = f"{1000 * seconds[name]:.1f} ({results[0][1]:.0f})"
    ratio = min(seconds[name] for name in peers) / seconds["fruitmetrics"]
    return [*cells.values(), f"{ratio:.1f}x"]


def workload_paths(options):
    """Another process writes the files, so that this one stays small."""
    for name in options.workloads:
        if name in SCALES:
            script = Path(__file__).with_name("mask_workloads.py")
            made = harness.run(sys.executable, script, name, SCALES[name] * options.scale)
            for variant, paths in json.loads(made.output).items():
                yield f"{name}, {variant}", paths
        elif os.environ.get("FM_CORPUS"):
            folder = Path(os.environ["FM_CORPUS"]) / "coco-val2014-100"
            yield (
                name,
                [
                    folder / "instances_val2014_100.json",
                    folder / "instances_val2014_fakesegm100_results.json",
                ],
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", default=["real", *SCALES])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of images")
    options, _ = parser.parse_known_args()

    rows = [
        [label, threads, *compare(paths, threads, options)]
        for label, paths in workload_paths(options)
        for threads in options.threads
    ]
    title = f"Mask evaluation in ms (peak MiB); {harness.versions(*options.peers)}"
    header = ["Workload", "Threads", "fruitmetrics", *options.peers, "Against the fastest"]
    harness.print_table(title, header, rows)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as"]:
        serve_as_peer(*sys.argv[2:])
    else:
        main()
