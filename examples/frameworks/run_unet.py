"""Trains a U-Net to mark the centres of fruit, and leaves its heatmaps in OUT/predictions/.

run_unet.py data.yaml runs/unet --channels rgbh
run_unet.py other.yaml other/unet --model runs/unet/model.pt --epochs 0
"""

from __future__ import annotations

import argparse
from dataclasses import asdict, dataclass

import arguments
import fruitmetrics as fm
import numpy as np
import torch
from photos import Photo, load_photos, train
from torchvision.transforms import v2
from unet import STRIDE, UNet

IMAGENET = {"mean": [0.485, 0.456, 0.406], "deviation": [0.229, 0.224, 0.225]}
RECOLOUR = v2.Compose(
    [v2.RandomApply([v2.GaussianBlur(3)], 0.25), v2.ColorJitter(0.2, 0.2, 0.2, 0.02)]
)
MOVE = v2.Compose([v2.RandomHorizontalFlip(), v2.RandomVerticalFlip(), v2.RandomRotation(15)])


@dataclass
class Recipe:
    """What a model was trained with, and must therefore be run with."""

    channels: str
    size: int
    sigma: float
    width: int

    def model(self) -> UNet:
        model = UNet(len(self.channels), self.width)
        model.to(memory_format=torch.channels_last)
        return model

    def shrink(self, pixels: torch.Tensor) -> torch.Tensor:
        return v2.functional.resize(pixels, [self.size, self.size])

    def planes(self, pixels: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(fm.channels(pixels.permute(1, 2, 0), self.channels, **IMAGENET))

    def example(self, photo: Photo) -> torch.Tensor:
        """The input's planes and then the target, stacked so that they flip and turn together."""
        pixels = photo.pixels()
        height, width = pixels.shape[1:]
        centers = (photo.boxes[:, :2] + photo.boxes[:, 2:]) / 2
        # A map has the centres of its pixels at integers.
        in_map = centers / torch.tensor([width, height]) * self.size - 0.5
        target = torch.from_numpy(fm.heatmap(in_map, (self.size, self.size), self.sigma))
        return MOVE(torch.cat([self.planes(RECOLOUR(self.shrink(pixels))), target[None]]))

    def collate(self, photos: list[Photo]) -> torch.Tensor:
        return torch.stack([self.example(photo) for photo in photos])


def parse_arguments() -> argparse.Namespace:
    parser = arguments.training(__doc__, size=640, epochs=50, batch=4)
    add = parser.add_argument
    add("--model", help="a run's model.pt, which brings its channels, size, sigma and width")
    add("--channels", default="rgbh", choices=["rgb", "rgbh", "rgbs", "rgbhs"], help="the input")
    add("--sigma", type=float, default=4, help="of the blobs, in the input's pixels")
    add("--width", type=int, default=32, help="planes in the U-Net's first layers")
    add("--lr", type=float, default=1e-4, help="AdamW's learning rate")
    args = parser.parse_args()
    if args.size % STRIDE:
        parser.error(f"--size must be a multiple of {STRIDE}")
    return args


def load_model(path: str) -> tuple[UNet, Recipe]:
    saved = torch.load(path, "cpu")
    recipe = Recipe(**saved["recipe"])
    model = recipe.model()
    model.load_state_dict(saved["weights"])
    return model, recipe


def fit(model: UNet, recipe: Recipe, photos: list[Photo], args: argparse.Namespace) -> None:
    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        batch = batch.to(args.device)
        return torch.nn.functional.mse_loss(model(batch[:, :-1]), batch[:, -1:])

    optimizer = torch.optim.AdamW(model.parameters(), args.lr, weight_decay=1e-5)
    train(model, optimizer, photos, recipe.collate, loss_of, args)


def predict(model: UNet, recipe: Recipe, photo: Photo, device: str) -> torch.Tensor:
    with torch.inference_mode():
        return model.eval()(recipe.planes(recipe.shrink(photo.pixels()))[None].to(device))[0, 0]


def main() -> None:
    args = parse_arguments()
    torch.manual_seed(args.seed)
    maps = args.out / "predictions"
    maps.mkdir(parents=True, exist_ok=True)
    photos = load_photos(args.data, args.split)[0]
    if len({photo.path.stem for photo in photos}) < len(photos):
        raise SystemExit(f"{args.data}: two pictures have one name, and would share a heatmap")
    if args.model:
        model, recipe = load_model(args.model)
    else:
        recipe = Recipe(args.channels, args.size, args.sigma, args.width)
        model = recipe.model()
    model.to(args.device)
    if args.epochs > 0:
        fit(model, recipe, load_photos(args.data, "train")[0], args)
        torch.save({"recipe": asdict(recipe), "weights": model.state_dict()}, args.out / "model.pt")

    for photo in photos:
        np.save(maps / f"{photo.path.stem}.npy", predict(model, recipe, photo, args.device).cpu())
    print(f"Wrote {maps}; score it with --match center --single-class --sigma {recipe.sigma:g}")


if __name__ == "__main__":
    main()
