"""Runs a Hugging Face detector, and leaves its predictions in OUT/predictions.json.

run_huggingface.py data.yaml runs/detr --model facebook/detr-resnet-50
"""

import json

import arguments
from photos import load_photos
from transformers import Pipeline, pipeline

LOWEST_SCORE = 0.001  # The pipeline's own 0.5 would cut the curve short.


def load_detector(model: str, size: int, device: str) -> Pipeline:
    """`size` is the input's shorter side, for a model that keeps the picture's shape."""
    detector = pipeline("object-detection", model, device=device)
    if detector.image_processor.size.get("shortest_edge"):
        detector.image_processor.size["shortest_edge"] = size
    return detector


def main() -> None:
    parser = arguments.predicting(__doc__, size=800)
    parser.add_argument("--model", default="facebook/detr-resnet-50", help="a name or a folder")
    args = parser.parse_args()
    paths = [str(photo.path) for photo in load_photos(args.data, args.split)[0]]
    detector = load_detector(args.model, args.size, args.device)
    frames = {path: detector(path, threshold=LOWEST_SCORE) for path in paths}

    predictions = args.out / "predictions.json"
    args.out.mkdir(parents=True, exist_ok=True)
    predictions.write_text(json.dumps(frames))
    print(f"Wrote {predictions}")


if __name__ == "__main__":
    main()
