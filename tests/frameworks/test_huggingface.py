"""DETR, trained on COCO, on photographs of real apples."""

import json
import shutil

import fruitmetrics as fm
import pytest
import torch
from frameworks.reference import Labels, assert_same, describe, of_huggingface, of_tensors
from PIL import Image


@pytest.fixture(scope="module")
def apples(study, corpus):
    """The photographs of AppleBBCH81 that the corpus has, and DETR's output for them."""
    source, root = corpus / "applebbch81" / "data", study.folder / "apples"
    if not (root / "detr" / "predictions.json").exists():
        shutil.rmtree(root, ignore_errors=True)
        for folder in ("images", "labels"):
            (root / folder / "val").mkdir(parents=True)
        for picture in (source / "images").iterdir():
            shutil.copyfile(picture, root / "images" / "val" / picture.name)
            for labels in (source / "labels").glob(f"{picture.stem}.txt"):
                shutil.copyfile(labels, root / "labels" / "val" / labels.name)
        study.drive("huggingface", describe(root, ["apple"]), root / "detr")
    return Labels(root / "data.yaml"), root / "detr" / "predictions.json"


def test_real_apples_are_scored_and_drawn(apples, cli, tmp_path):
    labels, file = apples
    sides = labels.data, file, "--classes", "apple"
    ours = cli.json("eval", *sides, "--protocol", "coco")["models"][0]
    detections = of_huggingface(json.loads(file.read_text()), labels.names)
    assert_same(ours["coco"], labels.coco_statistics(detections))
    assert ours["ap50"] > 0.3

    cli.run("draw", *sides, "--out", tmp_path / "drawn")
    assert sorted(picture.stem for picture in (tmp_path / "drawn").iterdir()) == labels.stems


def test_the_pipeline_scores_as_in_pycocotools(study, cli, tmp_path):
    labels = Labels(study.data("detr"))
    labels.names = sorted({one["label"] for frame in study.dump("detr").values() for one in frame})
    detections = of_huggingface(study.dump("detr"), labels.names)
    truth = labels.echo(detections, tmp_path)
    ours = cli.json(
        "eval", truth.data, study.run("detr") / "predictions.json", "--protocol", "coco"
    )
    assert_same(ours["models"][0]["coco"], truth.coco_statistics(detections))
    assert 0.05 < ours["models"][0]["ap"] < 0.95


def test_tensors_score_as_in_pycocotools(apples):
    from run_huggingface import load_detector

    labels, _ = apples
    detector = load_detector("facebook/detr-resnet-50", 320, "cpu")
    pictures = [Image.open(picture) for picture in labels.pictures]
    with torch.inference_mode():
        raw = detector.model(**detector.image_processor(pictures, return_tensors="pt"))
    sizes = [picture.size[::-1] for picture in pictures]
    outputs = detector.image_processor.post_process_object_detection(raw, 0.001, sizes)

    apple = detector.model.config.label2id["apple"]
    evaluator = fm.Evaluator(protocol="coco", quiet=True)
    evaluator.update(
        outputs, [{**one, "labels": one["labels"] + apple} for one in labels.targets()]
    )
    rows = of_tensors(labels.stems, outputs)
    expected = labels.coco_statistics([(row[0], 0, *row[2:]) for row in rows if row[1] == apple])
    assert_same(evaluator.compute().coco, expected)
    assert expected[1] > 0.1
