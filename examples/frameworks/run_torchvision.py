"""Trains a torchvision detector, and leaves its predictions in OUT/predictions.json.

run_torchvision.py data.yaml runs/fcos --model fcos
run_torchvision.py other.yaml other/fcos --model runs/fcos/model.pt --epochs 0
"""

from __future__ import annotations

import argparse
import json

import arguments
import torch
from photos import Photo, load_photos, train
from torchvision.models import get_model

Tensors = dict[str, torch.Tensor]

# torchvision's name for each model, and the part of it that depends on the classes.
MODELS = {
    "faster-rcnn": ("fasterrcnn_resnet50_fpn", "roi_heads.box_predictor"),
    "fcos": ("fcos_resnet50_fpn", "head.classification_head.cls_logits"),
    "ssdlite": ("ssdlite320_mobilenet_v3_large", "head.classification_head"),
}
BACKGROUND = 0  # The label before the first class.
LOWEST_SCORE = 0.001  # torchvision's own, up to 0.2, would cut the curve short.
LONGEST_ASPECT = 1333 / 800


def parse_arguments() -> argparse.Namespace:
    parser = arguments.training(__doc__, size=800, epochs=10, batch=4)
    add = parser.add_argument
    add("--model", default="faster-rcnn", help=f"{', '.join(MODELS)}, or your own run's model.pt")
    add("--random", action="store_true", help="start from random weights, and not from COCO's")
    add("--lr", type=float, default=1e-4, help="AdamW's learning rate")
    add("--max-dets", type=int, default=1000, help="the most detections in an image")
    return parser.parse_args()


def build(kind: str, names: list[str], pretrained: bool) -> torch.nn.Module:
    name, classifier = MODELS[kind]
    model = get_model(name, weights=None, weights_backbone=None, num_classes=1 + len(names))
    if pretrained:
        fresh, model = model, get_model(name, weights="COCO_V1")
        model.set_submodule(classifier, fresh.get_submodule(classifier))
        if kind == "fcos":
            model.head.classification_head.num_classes = 1 + len(names)
    model.label_names = ["background", *names]
    return model


def set_limits(model: torch.nn.Module, size: int, max_dets: int) -> None:
    """`size` is the input's shorter side. SSDLite's is always 320."""
    model.transform.min_size, model.transform.max_size = (size,), round(size * LONGEST_ASPECT)
    last_stage = getattr(model, "roi_heads", model)
    last_stage.score_thresh = LOWEST_SCORE
    last_stage.detections_per_img = last_stage.topk_candidates = max_dets


def target_of(photo: Photo) -> Tensors:
    """An image without fruit keeps its empty tensors. torchvision refuses a box without area."""
    has_area = (photo.boxes[:, 2:] > photo.boxes[:, :2]).all(dim=1)
    return {"boxes": photo.boxes[has_area], "labels": photo.classes[has_area] + BACKGROUND + 1}


def collate(photos: list[Photo]) -> tuple[list[torch.Tensor], list[Tensors]]:
    return [photo.pixels() / 255 for photo in photos], [target_of(photo) for photo in photos]


def fit(model: torch.nn.Module, photos: list[Photo], args: argparse.Namespace) -> None:
    def loss_of(batch: tuple[list[torch.Tensor], list[Tensors]]) -> torch.Tensor:
        images = [image.to(args.device) for image in batch[0]]
        targets = [{key: value.to(args.device) for key, value in one.items()} for one in batch[1]]
        return sum(model(images, targets).values())

    train(model, torch.optim.AdamW(model.parameters(), args.lr), photos, collate, loss_of, args)


def detect(model: torch.nn.Module, photo: Photo, device: str) -> Tensors:
    with torch.inference_mode():
        found = model.eval()([photo.pixels().to(device) / 255])[0]
    is_fruit = found["labels"] != BACKGROUND  # FCOS scores the background as one more class.
    return {key: value[is_fruit] for key, value in found.items()}


def main() -> None:
    args = parse_arguments()
    torch.manual_seed(args.seed)
    args.out.mkdir(parents=True, exist_ok=True)
    photos, names = load_photos(args.data, args.split)
    if args.model in MODELS:
        model = build(args.model, names, pretrained=not args.random)
    else:
        model = torch.load(args.model, "cpu", weights_only=False)
    set_limits(model.to(args.device), args.size, args.max_dets)
    if args.epochs > 0:
        fit(model, load_photos(args.data, "train")[0], args)
        torch.save(model, args.out / "model.pt")

    frames = {}
    for photo in photos:
        frame = {key: value.tolist() for key, value in detect(model, photo, args.device).items()}
        # Names also join a test set that numbers its classes in another way.
        frame["labels"] = [model.label_names[label] for label in frame["labels"]]
        frames[str(photo.path)] = frame
    predictions = args.out / "predictions.json"
    predictions.write_text(json.dumps(frames))
    print(f"Wrote {predictions}")


if __name__ == "__main__":
    main()
