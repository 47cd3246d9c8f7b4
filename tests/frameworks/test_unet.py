"""The heatmap model, from the library's inputs and targets to its peaks."""

import fruitmetrics as fm
import numpy as np
import pytest
import run_unet as driver
import torch
from photos import load_photos

CENTRES = "--match", "center", "--single-class", "--sigma", 2


def test_it_finds_held_out_fruit_in_one_table_with_yolo(study, cli, tmp_path, record_property):
    models = study.run("unet") / "predictions", study.run("yolov8n") / "predictions.json"
    table = cli.json("eval", study.data("unet"), *models, *CENTRES, "--report", tmp_path / "report")
    f1 = {model["name"]: model["f1"] for model in table["models"]}
    record_property("f1", f1)
    assert list(f1) == ["unet", "yolov8n"]
    assert f1["unet"] > 0.8
    assert "yolov8n" in (tmp_path / "report" / "report.html").read_text()


def test_tensors_score_as_the_files_do(study, cli):
    model, recipe = driver.load_model(study.run("unet") / "model.pt")
    evaluator = fm.Evaluator(match="center", quiet=True)
    for photo in load_photos(study.data("unet"), "val")[0]:
        peaks = fm.peaks(driver.predict(model, recipe, photo, "cpu"), recipe.sigma)
        found = {"points": peaks[:, :2] + 0.5, "scores": peaks[:, 2]}
        evaluator.update([found], [{"boxes": photo.boxes}])
    ours = evaluator.compute()
    files = cli.json("eval", study.data("unet"), study.run("unet") / "predictions", *CENTRES)
    assert [ours.tp, ours.fp, ours.fn] == [files["models"][0][key] for key in ("tp", "fp", "fn")]


@pytest.mark.parametrize("channels", ["rgb", "rgbh", "rgbs", "rgbhs"])
def test_each_input_trains(channels, study, tmp_path, monkeypatch):
    flags = f"--channels {channels} --size 64 --width 4 --epochs 1 --workers 1".split()
    monkeypatch.setattr("sys.argv", ["", str(study.orchard("small")), str(tmp_path), *flags])
    driver.main()
    model, _ = driver.load_model(tmp_path / "model.pt")
    assert model.down[0][0].in_channels == len(channels)
    maps = np.stack([np.load(file) for file in (tmp_path / "predictions").iterdir()])
    assert maps.shape == (6, 64, 64) and maps.std() > 0


def test_a_target_peaks_at_its_fruit(study, monkeypatch):
    monkeypatch.setattr(driver, "MOVE", lambda planes: planes)
    photo = load_photos(study.orchard("small"), "val")[0][1]
    photo.boxes = torch.tensor([[20.0, 60, 31, 70]])
    target = driver.Recipe("rgb", size=64, sigma=2, width=4).example(photo)[-1]
    assert (fm.peaks(target, 2)[:, :2] + 0.5) * 2 == pytest.approx(np.array([[25.5, 65]]), abs=0.05)
