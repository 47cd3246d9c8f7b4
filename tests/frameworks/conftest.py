"""Synthetic orchards, and each driver's run on them. A run is made when a test first needs it."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DRIVERS = ROOT / "examples" / "frameworks"
sys.path.insert(0, str(DRIVERS))

QUIET = "--set plots=False amp=False"
ONE_EPOCH = "--epochs 1 --batch 4 --workers 0"
FROM_SCRATCH = (
    "nbs=8 optimizer=AdamW lr0=0.004 warmup_bias_lr=0 warmup_epochs=1 mosaic=0 scale=0.1 val=False"
)

# Each run's driver, orchard and flags. Only those on the large orchard learn anything.
RUNS = {
    "yolov8n": (
        "ultralytics",
        "large",
        f"--model yolov8n.yaml --size 256 --epochs 12 --batch 8 --workers 0 {QUIET} {FROM_SCRATCH}",
    ),
    "unet": ("unet", "large", "--size 256 --sigma 2 --width 8 --epochs 4 --lr 0.003 --workers 0"),
    **{
        name: ("ultralytics", "small", f"--model {name}.yaml --size 128 {ONE_EPOCH} {QUIET}")
        for name in ("yolov10n", "yolo11n", "rtdetr-l")
    },
    **{
        name: ("torchvision", "small", f"--model {name} --random --size 128 {ONE_EPOCH}")
        for name in ("faster-rcnn", "fcos", "ssdlite")
    },
    "detr": ("huggingface", "small", "--size 128"),
}


@pytest.fixture(scope="session", autouse=True)
def offline(tmp_path_factory):
    """No telemetry, downloads or self-installing. It must precede the frameworks' imports."""
    config = tmp_path_factory.mktemp("config")
    (config / "Ultralytics").mkdir()
    # Ultralytics fetches this font even when told that it is offline, unless it has one.
    fonts = Path(importlib.util.find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf"
    shutil.copy(fonts / "DejaVuSans.ttf", config / "Ultralytics" / "Arial.ttf")
    os.environ.update(
        YOLO_CONFIG_DIR=str(config),
        YOLO_OFFLINE="True",
        YOLO_AUTOINSTALL="False",
        HF_HUB_OFFLINE="1",
        HF_HUB_DISABLE_TELEMETRY="1",
        PYTHONPATH=str(ROOT / "bindings" / "python"),
    )
    from ultralytics import settings

    settings.update(sync=False)


class Study:
    """A folder of orchards and runs."""

    def __init__(self, folder, build):
        self.folder, self.generator = folder, build / "examples" / "orchard"

    def orchard(self, kind):
        """Its data.yaml. The small one has a picture without labels in each split."""
        root = self.folder / kind
        if not root.exists():
            size, val, train = {"large": (256, 48, 160), "small": (128, 6, 8)}[kind]
            flags = f"--size {size} --images {val} --train {train}".split()
            subprocess.run([self.generator, root, *flags], check=True)
            for split in ("train", "val") if kind == "small" else ():
                min((root / "labels" / split).iterdir()).write_text("")
        return root / "data.yaml"

    def data(self, name):
        return self.orchard(RUNS[name][1])

    def drive(self, driver, *arguments):
        """What the driver printed."""
        command = [sys.executable, DRIVERS / f"run_{driver}.py", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(self, name):
        """The run's folder."""
        driver, _, flags = RUNS[name]
        out = self.folder / name
        if not (out / "printed.txt").exists():
            printed = self.drive(driver, self.data(name), out, *flags.split())
            (out / "printed.txt").write_text(printed)
        return out

    def dump(self, name):
        return json.loads((self.run(name) / "predictions.json").read_text())


@pytest.fixture(scope="session")
def study(tmp_path_factory, build):
    folder = Path(os.environ.get("FM_RUNS") or tmp_path_factory.mktemp("study"))
    folder.mkdir(parents=True, exist_ok=True)
    return Study(folder, build)
