"""What YOLO and RT-DETR write, and what they return."""

import json
import re

import fruitmetrics as fm
import pytest
from frameworks.reference import Labels, assert_same, of_tensors, of_ultralytics

MODELS = ["yolov8n", "yolov10n", "yolo11n", "rtdetr-l"]


@pytest.mark.parametrize("name", MODELS)
def test_predictions_json_scores_as_in_pycocotools(name, study, cli, tmp_path):
    labels, file = Labels(study.data(name)), study.run(name) / "predictions.json"
    detections = of_ultralytics(study.dump(name))
    for truth in (labels, labels.echo(detections, tmp_path)):
        ours = cli.json("eval", truth.data, file, "--protocol", "coco")["models"][0]
        assert_same(ours["coco"], truth.coco_statistics(detections))
    assert 0.05 < ours["ap"] < 0.95


@pytest.mark.parametrize("name", MODELS)
def test_results_and_their_files_score_as_in_pycocotools(name, study, cli, tmp_path):
    from ultralytics import YOLO

    labels = Labels(study.data(name))
    results = YOLO(study.run(name) / "weights" / "best.pt").predict(labels.pictures, conf=0.001)
    boxes = [result.boxes for result in results]
    tensors = [{"boxes": one.xyxy, "labels": one.cls, "scores": one.conf} for one in boxes]
    detections = of_tensors(labels.stems, tensors)
    truth = labels.echo(detections, tmp_path / "truth")
    expected = truth.coco_statistics(detections)
    assert 0.05 < expected[0] < 0.95

    evaluator = fm.Evaluator(protocol="coco", quiet=True)
    evaluator.update(results, truth.targets())
    assert_same(evaluator.compute().coco, expected)

    folders = [tmp_path / kind for kind in ("txt", "json", "csv")]
    for folder in folders:
        folder.mkdir()
    for stem, result in zip(labels.stems, results):
        result.save_txt(tmp_path / "txt" / f"{stem}.txt", save_conf=True)
        (tmp_path / "json" / f"{stem}.json").write_text(result.to_json(decimals=12))
        (tmp_path / "csv" / f"{stem}.csv").write_text(result.to_csv(decimals=12))
    txt, *exact = cli.json("eval", truth.data, *folders, "--protocol", "coco")["models"]
    for model in exact:
        assert_same(model["coco"], expected)
    rounded = labels.read_text(tmp_path / "txt")
    assert_same(txt["coco"], truth.coco_statistics(rounded))


def test_val_gives_the_map_of_our_protocol(study, cli, record_property):
    run = study.run("yolov8n")
    printed = re.search(
        r"own mAP50-95 is (\S+), and its mAP50 (\S+)", (run / "printed.txt").read_text()
    )
    sides = study.data("yolov8n"), run / "predictions.json"
    ours = cli.json("eval", *sides, "--protocol", "ultralytics")["models"][0]
    record_property("maps", [ours["ap"], ours["ap50"], *printed.groups()])
    assert ours["ap50"] > 0.3
    assert [ours["ap"], ours["ap50"]] == pytest.approx(list(map(float, printed.groups())), abs=1e-3)


def test_saved_weights_predict_the_same(study, tmp_path):
    weights = study.run("yolo11n") / "weights" / "best.pt"
    flags = ["--epochs", "0", "--size", "128", "--batch", "4", "--workers", "0"]
    study.drive("ultralytics", study.data("yolo11n"), tmp_path, "--model", weights, *flags)
    assert json.loads((tmp_path / "predictions.json").read_text()) == study.dump("yolo11n")
