"""The flags that the drivers share."""

from __future__ import annotations

import argparse
from pathlib import Path

import torch


class _Help(argparse.ArgumentDefaultsHelpFormatter, argparse.RawDescriptionHelpFormatter):
    """Shows defaults, and leaves a driver's examples on their lines."""


def predicting(description: str | None, size: int) -> argparse.ArgumentParser:
    """A parser for a driver that predicts."""
    parser = argparse.ArgumentParser(description=description, formatter_class=_Help)
    parser.add_argument("data", type=Path, help="a data.yaml")
    parser.add_argument("out", type=Path, help="the folder for weights and predictions")
    parser.add_argument("--split", default="val", help="the images to predict")
    parser.add_argument("--size", type=int, default=size, help="of the input, in pixels")
    device = "cuda:0" if torch.cuda.is_available() else "cpu"
    parser.add_argument("--device", default=device, help="as PyTorch names it")
    return parser


def training(
    description: str | None, size: int, epochs: int, batch: int
) -> argparse.ArgumentParser:
    """A parser for a driver that trains first."""
    parser = predicting(description, size)
    parser.add_argument("--epochs", type=int, default=epochs, help="0 only predicts")
    parser.add_argument("--batch", type=int, default=batch, help="images in a step")
    parser.add_argument("--workers", type=int, default=2, help="processes that load images")
    parser.add_argument("--seed", type=int, default=0, help="of weights, order and augmentation")
    return parser
