"""1,000 paired resamples of two models on `orchard`, beside one evaluation and beside hotcoco."""

import json
import time

import hotcoco
import numpy as np
import workloads
from harness import COMMAND, DATA, alternate, print_table, run, versions

RESAMPLES = 1000
PEER_RESAMPLES = 20  # Its time is then scaled up.


def second_model():
    """The first model's boxes, a little looser, with other scores."""
    path = DATA / "orchard-second.json"
    if not path.exists():
        random = np.random.default_rng(6)
        columns = dict(workloads.orchard().detections)
        count = len(columns["score"])
        columns["bbox"] = (columns["bbox"] + random.uniform(0, 0.5, (count, 4))).astype(np.float32)
        columns["score"] = (columns["score"] * random.uniform(0.8, 1, count)).astype(np.float32)
        path.write_text(json.dumps(workloads.records(columns)))
    return path


def peer_seconds(truth, models):
    """Of its comparison alone, once both models are loaded and evaluated; and its difference."""
    labels = hotcoco.COCO(str(truth))
    evaluations = [hotcoco.COCOeval(labels, labels.load_res(str(m)), "bbox") for m in models]
    for evaluation in evaluations:
        evaluation.evaluate()
    seconds = []
    for resamples in (0, PEER_RESAMPLES):
        start = time.perf_counter()
        answer = hotcoco.compare(*evaluations, n_bootstrap=resamples)
        seconds.append(time.perf_counter() - start)
    whole = seconds[0] + (seconds[1] - seconds[0]) * RESAMPLES / PEER_RESAMPLES
    return whole, -answer["deltas"]["AP"]


truth, first = workloads.files("orchard")
models = [first, second_model()]
compare = [COMMAND, "compare", truth, *models, "--json"]
seconds, answers = alternate(
    {
        "one evaluation": lambda: run(COMMAND, "eval", truth, first, "--json"),
        "compare": lambda: run(*compare),
        "compare --protocol coco": lambda: run(*compare, "--protocol", "coco"),
    },
    rounds=3,
)
seconds["hotcoco, scaled"], theirs = peer_seconds(truth, models)
ours = json.loads(answers["compare --protocol coco"].output)["pairs"][0]["difference"]
if abs(ours - theirs) > 1e-12:
    raise SystemExit(f"hotcoco's difference is {theirs}, and ours {ours}")
print_table(
    f"{RESAMPLES:,} paired resamples; {versions('hotcoco')}",
    ["", "Seconds", "In single evaluations"],
    [[name, f"{s:.2f}", f"{s / seconds['one evaluation']:.1f}"] for name, s in seconds.items()],
)
