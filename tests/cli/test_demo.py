"""The synthetic orchard, and the tour that `make demo` takes through it."""

import os
import re
import subprocess


def grow(build, folder, *arguments):
    small = "--size", "96", "--images", "60"
    subprocess.run([build / "examples" / "orchard", *small, *arguments, folder], check=True)
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_seed_decides_the_orchard(build, cli, tmp_path):
    first, again, other = (
        grow(build, tmp_path / name, "--images", "4", "--train", "3", "--seed", seed)
        for name, seed in [("a", "1"), ("b", "1"), ("c", "2")]
    )
    assert first == again != other
    assert cli.json("count", tmp_path / "a" / "data.yaml", "--split", "train")["total"] > 30


def test_the_tour_ends_near_the_true_total(root, build, cli, tmp_path):
    orchard = tmp_path / "orchard"
    grow(build, orchard)
    shown = subprocess.run(
        ["sh", root / "examples" / "demo" / "tour.sh", orchard],
        env=os.environ | {"PATH": f"{cli.path.parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    low, high = map(int, re.search(r"Harvest: \d+ fruit \[(\d+), (\d+)\]", shown).groups())
    assert low < int(re.search(r"really bear (\d+)", shown)[1]) < high
    assert all(model in shown for model in ("careful", "eager", "rough", "heatmaps"))
    assert (orchard / "report" / "report.html").exists()

    sheet = cli.json("sample", orchard / "counts.csv", "-n", 20)["sheet"]
    counted = [line.split(",")[0] for line in (orchard / "hand.csv").read_text().split()[1:]]
    assert [row["tree"] for row in sheet] == counted

    files = [orchard / name for name in ("careful", "manifest.csv", "hand.csv")]
    from_c = subprocess.check_output([build / "examples" / "harvest", *files], text=True)
    assert f"Harvest: {from_c.strip()}" in shown
