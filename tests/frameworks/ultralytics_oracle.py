"""Usage: ultralytics_oracle.py SETS.pickle

Prints the APs that the importable Ultralytics gives each set, by class and IoU threshold. It is a
program so that two versions can serve one test session.
"""

import json
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
import ultralytics
from ultralytics.engine.validator import BaseValidator
from ultralytics.utils.metrics import ap_per_class, box_iou

VALIDATOR = SimpleNamespace(iouv=torch.linspace(0.5, 0.95, 10))


def hits(found, true):
    if len(found["labels"]) == 0 or len(true["labels"]) == 0:
        return np.zeros((len(found["labels"]), len(VALIDATOR.iouv)), bool)
    iou = box_iou(torch.tensor(true["boxes"]), torch.tensor(found["boxes"]))
    classes = torch.tensor(found["labels"]), torch.tensor(true["labels"])
    return BaseValidator.match_predictions(VALIDATOR, *classes, iou).numpy()


def average_precisions(preds, targets):
    def joined(entries, key):
        return np.concatenate([entry[key] for entry in entries])

    matched = np.concatenate(list(map(hits, preds, targets)))
    columns = joined(preds, "scores"), joined(preds, "labels"), joined(targets, "labels")
    return ap_per_class(matched, *columns)[5].tolist()


if __name__ == "__main__":
    sets = pickle.loads(Path(sys.argv[1]).read_bytes())
    aps = [average_precisions(*one) for one in sets]
    print(json.dumps({"version": ultralytics.__version__, "aps": aps}))
