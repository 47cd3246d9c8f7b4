"""Usage: two_ranks.py FOLDER. Two processes score FOLDER/images.pt, into FOLDER/RANK.json."""

import json
import sys
from pathlib import Path

import fruitmetrics as fm
import torch
from torch import distributed
from torch.utils.data import DataLoader, DistributedSampler

RANKS = 2


def score(rank, folder):
    store = (folder / "store").as_uri()
    distributed.init_process_group("gloo", store, rank=rank, world_size=RANKS)
    images = torch.load(folder / "images.pt")
    evaluator = fm.Evaluator(protocol="coco", quiet=True)
    for batch in DataLoader(images, 4, sampler=DistributedSampler(images), collate_fn=list):
        evaluator.update(*zip(*batch))

    gathered = [None] * RANKS
    distributed.all_gather_object(gathered, evaluator)
    result = gathered[0].merge(*gathered[1:]).compute()
    shares = [evaluator.compute().images, result.images]
    (folder / f"{rank}.json").write_text(json.dumps({"images": shares, "coco": result.coco}))
    distributed.destroy_process_group()


if __name__ == "__main__":
    torch.multiprocessing.spawn(score, [Path(sys.argv[1])], RANKS)
