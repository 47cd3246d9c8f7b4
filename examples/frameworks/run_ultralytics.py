"""Trains an Ultralytics detector, and leaves its predictions in OUT/predictions.json.

run_ultralytics.py data.yaml runs/yolo11n --model yolo11n.pt
run_ultralytics.py other.yaml other/yolo11n --model runs/yolo11n/weights/best.pt --epochs 0
"""

import argparse
from pathlib import Path

import arguments
from ultralytics import RTDETR, YOLO
from ultralytics.cfg import parse_key_value_pair


def parse_arguments() -> argparse.Namespace:
    parser = arguments.training(__doc__, size=640, epochs=50, batch=16)
    add = parser.add_argument
    add("--model", default="yolo11n.pt", help="weights, or a .yaml to start from random ones")
    add("--max-dets", type=int, default=1000, help="the most detections in an image")
    add("--set", nargs="+", default=[], metavar="KEY=VALUE", help="other settings of train()")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    out = args.out.resolve()  # Ultralytics would put a relative path under its own runs/.
    shared = {
        "data": args.data.resolve(),
        "imgsz": args.size,
        "batch": args.batch,
        "workers": args.workers,
        "device": args.device,
        "project": out.parent,
        "name": out.name,
        "exist_ok": True,
    }
    # YOLO() recognises RT-DETR in weights, but not in a configuration.
    model = (RTDETR if Path(args.model).name.startswith("rtdetr") else YOLO)(args.model)
    if args.epochs > 0:
        # This leaves the model with the weights of its best epoch on the validation split.
        settings = dict(map(parse_key_value_pair, args.set))
        model.train(**{**shared, "epochs": args.epochs, "seed": args.seed, **settings})

    # A model that finds nothing writes no file, and an earlier run's must not stand in for it.
    predictions = out / "predictions.json"
    out.mkdir(parents=True, exist_ok=True)
    predictions.write_text("[]")
    own = model.val(**shared, split=args.split, max_det=args.max_dets, save_json=True, plots=False)
    print(f"Ultralytics' own mAP50-95 is {own.box.map:.6f}, and its mAP50 {own.box.map50:.6f}")
    print(f"Wrote {predictions}")


if __name__ == "__main__":
    main()
