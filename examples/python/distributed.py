"""Evaluates across processes with torch.distributed, on synthetic fruit.

    torchrun --nproc-per-node 2 examples/python/distributed.py

Each process scores its share of the images, and the first merges the evaluators. The sampler pads
the shares with repeated images, which count once because they carry an `image_id`.
"""

from __future__ import annotations

from typing import Any

import fruitmetrics as fm
import torch
import torch.distributed as dist
from torch.utils.data import DataLoader, DistributedSampler

IMAGES, FRUIT = 101, 40


def predict(image_id: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Stands for a model and a dataset: gives one image's predictions and targets."""
    random = torch.Generator().manual_seed(image_id)
    corners = torch.rand(FRUIT, 2, generator=random) * 600
    boxes = torch.cat([corners, corners + 40], dim=1)
    labels = torch.ones(FRUIT, dtype=torch.int64)
    found = boxes + 4 * torch.randn(FRUIT, 4, generator=random)
    scores = torch.rand(FRUIT, generator=random)
    return (
        {"boxes": found, "scores": scores, "labels": labels},
        {"boxes": boxes, "labels": labels, "image_id": image_id},
    )


def main() -> None:
    dist.init_process_group("gloo")
    images: Any = range(IMAGES)
    loader = DataLoader(images, batch_size=16, sampler=DistributedSampler(images))

    evaluator = fm.Evaluator()
    for batch in loader:
        preds, targets = zip(*map(predict, batch.tolist()))
        evaluator.update(preds, targets)

    evaluators: list[Any] = [None] * dist.get_world_size()
    dist.all_gather_object(evaluators, evaluator)
    if dist.get_rank() == 0:
        first, *others = evaluators
        print(first.merge(*others).compute())
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
