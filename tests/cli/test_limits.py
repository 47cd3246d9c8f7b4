"""Small files that claim to be huge, and a machine that runs short of memory or disk."""

import io
import json
import os
import resource
import struct
import sys
import zipfile
import zlib

import numpy as np
import pytest
from cli.scenes import orchard
from PIL import Image

capped = pytest.mark.skipif(
    sys.platform != "linux" or "FM_SANITIZED" in os.environ,
    reason="a cap on memory needs Linux, and no sanitizer",
)


def limited(megabytes=256, file_bytes=resource.RLIM_INFINITY):
    def apply():
        if megabytes:
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes,) * 2)

    return apply


def picture(kind):
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, kind)
    return bytearray(file.getvalue())


def png(side):
    data = picture("png")
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return data


def jpeg(side):
    data = picture("jpeg")
    frame = data.index(b"\xff\xc0")
    data[frame + 5 : frame + 9] = struct.pack(">HH", side, side)
    return data


def npy(side):
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (side, side)}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue() + bytes(64)


def npz(side):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("map.npy", npy(side))
    return file.getvalue()


def coco(side, shape):
    return json.dumps(
        {
            "images": [{"id": 1, "width": side, "height": side}],
            "categories": [{"id": 1, "name": "apple"}],
            "annotations": [{"image_id": 1, "category_id": 1, "segmentation": shape, "score": 1}],
        }
    )


def aliases(levels):
    lines = [f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]" for i in range(levels)]
    return "\n".join(["a0: &a0 x", *lines, f"names: *a{levels}", "val: ."])


def entities(levels):
    lines = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 9}">' for i in range(levels))
    head = f'<?xml version="1.0"?><!DOCTYPE annotation [<!ENTITY e0 "x">{lines}]>'
    return f"{head}<annotation><filename>&e{levels};</filename></annotation>"


DEEP = 100_000
WIDE = 1_000_000
CLAIMS = [
    ("a.json", '{"images": [], "x": ' + "[" * DEEP, "check F", "--max-nesting"),
    ("a.xml", "<annotation>" + "<object>" * DEEP, "check F", "--max-nesting"),
    ("a.yaml", "names: " + "[" * DEEP, "check F", "--max-nesting"),
    ("b.yaml", aliases(30), "check F", ""),
    ("b.xml", entities(30), "check F", ""),
    ("a.png", png(WIDE), "check F --format mask", "--max-pixels"),
    ("a.jpg", jpeg(60_000), "channels F -o out", "--max-pixels"),
    ("a.npy", npy(WIDE), "peaks F --sigma 2", ""),
    ("a.npz", npz(WIDE), "peaks F --sigma 2", ""),
    ("b.npz", npz(20_000), "peaks F --sigma 2", ""),
    ("b.json", coco(WIDE, [[0, 0, WIDE, 0, WIDE, WIDE]]), "eval F F --match mask", "pixels"),
    ("c.json", coco(WIDE, [[0, 0, 9, 0, 9, 9]]), "heatmap F --sigma 2 -o out", "--max-pixels"),
    ("a.csv", "image,x,y,w,h\na,1,1,9,9\n", "check F --max-file-bytes 9", "--max-file-bytes"),
]


@capped
@pytest.mark.parametrize(("name", "content", "line", "words"), CLAIMS, ids=[c[0] for c in CLAIMS])
def test_a_claim_past_a_limit_is_refused_before_it_costs(cli, tmp_path, name, content, line, words):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    arguments = [name if word == "F" else word for word in line.split()]
    message = cli.refusal(*arguments, cwd=tmp_path, preexec_fn=limited()).splitlines()[-1]
    assert words in message
    assert "out of memory" not in message


@capped
def test_a_file_past_the_default_limit_is_not_read(cli, tmp_path):
    with open(tmp_path / "hollow.json", "wb") as file:
        file.truncate(65 << 30)
    assert "--max-file-bytes" in cli.refusal("check", file.name, preexec_fn=limited())


@capped
def test_an_endless_stream_ends_at_its_limit_or_with_the_memory(cli):
    words = ["check", "/dev/zero"]
    assert "--max-file-bytes" in cli.refusal(*words, "--max-file-bytes", "1M", preexec_fn=limited())
    assert "out of memory" in cli.refusal(*words, preexec_fn=limited(64))


@capped
def test_threads_that_cannot_start_are_done_without(cli, tmp_path):
    files = orchard(tmp_path, 1, ["apple"], [f"{i}.png" for i in range(300)], fruit=100)
    words = ["eval", *files, "--threads", 64]
    assert cli.run(*words, preexec_fn=limited(32)).stdout == cli.run(*words).stdout


@pytest.mark.parametrize(
    "line", ["convert T out/old --to csv", "count P -o out/old", "eval T P --report out"]
)
def test_a_disk_that_fills_leaves_old_files_whole(cli, tmp_path, line):
    truth, model = orchard(tmp_path, 1, ["apple"], [f"{i}.png" for i in range(30)])
    (tmp_path / "out").mkdir()
    before = {tmp_path / "out" / name: "old" for name in ("old", "report.html")}
    for path, text in before.items():
        path.write_text(text)
    arguments = [{"T": truth, "P": model}.get(word, word) for word in line.split()]
    done = cli.run(*arguments, status=1, cwd=tmp_path, preexec_fn=limited(None, file_bytes=40))
    assert "cannot write" in done.stderr
    left = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert {path: path.read_text() for path in left} == before


def test_links_that_go_round_are_named_or_entered_once(cli, tmp_path):
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels" / "a.txt").write_text("0 .5 .5 .2 .2\n")
    alone = cli.json("count", tmp_path / "labels")
    (tmp_path / "labels" / "again").symlink_to(".")
    assert cli.json("count", tmp_path / "labels") == alone

    (tmp_path / "loop.txt").symlink_to("loop.txt")
    assert "symbolic links" in cli.refusal("count", tmp_path / "loop.txt")
    (tmp_path / "loop.txt").rename(tmp_path / "labels" / "loop.txt")
    assert "symbolic links" in cli.refusal("count", tmp_path / "labels")
