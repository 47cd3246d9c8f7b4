"""The commands of docs/frameworks.md, on every framework's output at once."""

import json
import shutil

import pytest
from frameworks.reference import Labels, describe

DETECTORS = ["yolov10n", "yolo11n", "rtdetr-l", "faster-rcnn", "fcos", "ssdlite"]


def test_one_report_has_every_detector(study, cli, tmp_path):
    data = study.orchard("small")
    files = [study.run(name) / "predictions.json" for name in DETECTORS]
    flags = ["--protocol", "coco", "--conf", "0.05", "--interval", "wilson", "--z", "1.96"]
    cli.run("eval", data, *files, *flags, "--report", tmp_path)

    models = json.loads((tmp_path / "results.json").read_text())["models"]
    assert [model["name"] for model in models] == DETECTORS
    for model, file in zip(models, files):
        assert model["coco"] == cli.json("eval", data, file, *flags)["models"][0]["coco"]
    assert (tmp_path / "plots" / "precision-recall.svg").exists()


def test_what_split_writes_is_trained_on(study, cli, tmp_path):
    cli.run(
        "split",
        study.orchard("small"),
        "--split",
        "all",
        "--out",
        tmp_path / "split",
        "--ratios",
        "60,20,20",
    )
    data = tmp_path / "split" / "data.yaml"
    flags = ["--split", "test", "--size", "64", "--epochs", "1", "--batch", "4", "--workers", "0"]
    study.drive("ultralytics", data, tmp_path / "yolo", "--model", "yolo11n.yaml", *flags)
    study.drive("unet", data, tmp_path / "unet", "--width", 4, *flags)

    models = tmp_path / "yolo" / "predictions.json", tmp_path / "unet" / "predictions"
    flags = ["--split", "test", "--match", "center", "--single-class", "--sigma", "4"]
    table = cli.json("eval", data, *models, *flags)
    assert table["images"] == len((tmp_path / "split" / "test.txt").read_text().splitlines())
    assert table["images"] == len(list(models[1].iterdir()))


def test_an_outside_set_may_number_its_classes_otherwise(study, cli, tmp_path):
    """The same pictures and fruit, so the figures must be the same."""
    home = Labels(study.data("yolov8n"))
    (tmp_path / "labels" / "val").mkdir(parents=True)
    shutil.copytree(home.pictures[0].parent, tmp_path / "images" / "val")
    for file in (home.data.parent / "labels" / "val").iterdir():
        rows = [line.split(" ", 1) for line in file.read_text().splitlines()]
        text = "".join(f"{1 - int(kind)} {box}\n" for kind, box in rows)
        (tmp_path / "labels" / "val" / file.name).write_text(text)
    outside = describe(tmp_path, ["orange", "apple"])

    weights = study.run("yolov8n") / "weights" / "best.pt"
    flags = ["--epochs", "0", "--size", "256", "--batch", "8", "--workers", "0"]
    study.drive("ultralytics", outside, tmp_path / "yolo", "--model", weights, *flags)
    away = cli.json(
        "eval", outside, tmp_path / "yolo" / "predictions.json", "--pred-names", home.data
    )
    at_home = cli.json("eval", home.data, study.run("yolov8n") / "predictions.json")
    assert away["models"][0]["ap"] == pytest.approx(at_home["models"][0]["ap"], abs=1e-4)
