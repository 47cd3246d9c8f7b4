"""Runs one peer from files to COCO's 12 statistics, by its fastest route.

    coco_peer.py PEER TRUTH DETECTIONS THREADS bbox|segm

Its last line is JSON with the statistics and the seconds taken after the imports.
"""

import json
import sys
import time
from pathlib import Path


def vernier():
    from vernier.instance import Bbox, CocoDataset, Evaluator, Segm

    def run(truth, detections, threads, kind):
        labels = CocoDataset.from_json(Path(truth).read_bytes())
        evaluator = Evaluator(iou=Segm() if kind == "segm" else Bbox(), parity_mode="strict")
        return evaluator.evaluate(labels, Path(detections).read_bytes(), num_threads=threads).stats

    return run


def like_pycocotools(coco, cocoeval):
    def run(truth, detections, threads, kind):
        labels = coco(truth)
        evaluation = cocoeval(labels, labels.loadRes(detections), kind)
        if hasattr(evaluation, "run"):
            evaluation.run()
        else:
            evaluation.evaluate()
            evaluation.accumulate()
            evaluation.summarize()
        return evaluation.stats

    return run


def ultrafast_pycocotools():
    from ultrafast_pycocotools import COCO, COCOeval

    return like_pycocotools(COCO, COCOeval)


def hotcoco():
    from hotcoco import COCO, COCOeval

    return like_pycocotools(COCO, COCOeval)


def faster_coco_eval():
    from faster_coco_eval import COCO, COCOeval_faster

    return like_pycocotools(COCO, COCOeval_faster)


def pycocotools():
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    return like_pycocotools(COCO, COCOeval)


if __name__ == "__main__":
    peer, truth, detections, threads, kind = sys.argv[1:]
    run = globals()[peer.replace("-", "_")]()
    start = time.perf_counter()
    stats = [float(value) for value in run(truth, detections, int(threads), kind)][:12]
    print("\n" + json.dumps({"seconds": time.perf_counter() - start, "stats": stats}))
