"""What Faster R-CNN, FCOS and SSDLite return, in memory and as JSON."""

import json

import fruitmetrics as fm
import pytest
import run_torchvision as driver
import torch
from frameworks.reference import Labels, assert_same, of_tensors, of_torchvision
from photos import load_photos
from torchvision.models import WeightsEnum, get_model

MODELS = list(driver.MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_predictions_json_scores_as_in_pycocotools(name, study, cli, tmp_path):
    labels, file = Labels(study.data(name)), study.run(name) / "predictions.json"
    detections = of_torchvision(study.dump(name), labels.names)
    for truth in (labels, labels.echo(detections, tmp_path)):
        ours = cli.json("eval", truth.data, file, "--protocol", "coco")["models"][0]
        assert_same(ours["coco"], truth.coco_statistics(detections))
    assert 0.05 < ours["ap"] < 0.95


@pytest.mark.parametrize("name", MODELS)
def test_raw_outputs_score_as_in_pycocotools(name, study, cli, tmp_path):
    """Labels count from 1 here, and FCOS also gives the background's 0."""
    labels = Labels(study.data(name))
    model = torch.load(study.run(name) / "model.pt", weights_only=False).eval()
    outputs = model([photo.pixels() / 255 for photo in load_photos(labels.data, "val")[0]])
    from_zero = of_tensors(labels.stems, [{**out, "labels": out["labels"] - 1} for out in outputs])
    detections = [row for row in from_zero if row[1] >= 0]
    truth = labels.echo(detections, tmp_path)
    expected = truth.coco_statistics(detections)
    assert 0.05 < expected[0] < 0.95

    evaluator = fm.Evaluator(protocol="coco", quiet=True)
    evaluator.update(outputs, [{**one, "labels": one["labels"] + 1} for one in truth.targets()])
    assert_same(evaluator.compute().coco, expected)

    frames = [{key: value.tolist() for key, value in out.items()} for out in outputs]
    (tmp_path / "raw.json").write_text(json.dumps(dict(zip(labels.stems, frames))))
    ours = cli.json("eval", truth.data, tmp_path / "raw.json", "--protocol", "coco")
    assert_same(ours["models"][0]["coco"], expected)


def test_targets_keep_empty_images_and_leave_label_0_free(study):
    labels = Labels(study.orchard("small"))
    photos, names = load_photos(labels.data, "val")
    assert (names, [photo.path.stem for photo in photos]) == (labels.names, labels.stems)
    assert photos[0].boxes.shape == (0, 4)
    for ours, theirs in zip(map(driver.target_of, photos), labels.targets()):
        assert ours["boxes"].numpy() == pytest.approx(theirs["boxes"], abs=1e-4)
        assert ours["labels"].tolist() == (theirs["labels"] + 1).tolist()


@pytest.mark.parametrize("name", MODELS)
def test_coco_weights_get_a_new_classifier(name, study, monkeypatch):
    """Random weights of the right shapes stand in for the download."""
    weights = get_model(driver.MODELS[name][0], weights=None, weights_backbone=None).state_dict()
    monkeypatch.setattr(WeightsEnum, "get_state_dict", lambda *_, **__: weights)
    photos, names = load_photos(study.orchard("small"), "val")
    model = driver.build(name, names, pretrained=True)
    first = next(iter(weights))
    assert torch.equal(model.state_dict()[first], weights[first])

    driver.set_limits(model, size=64, max_dets=50)
    with torch.no_grad():
        assert set(model.train()(*driver.collate(photos[:2])))
    assert set(driver.detect(model, photos[1], "cpu")["labels"].tolist()) <= {1, 2, 3}


def test_saved_model_predicts_the_same(study, tmp_path):
    flags = "--model", study.run("ssdlite") / "model.pt", "--epochs", 0
    study.drive("torchvision", study.data("ssdlite"), tmp_path, *flags)
    assert json.loads((tmp_path / "predictions.json").read_text()) == study.dump("ssdlite")
