"""Masks as Pillow and NumPy save them must hold exactly the pixels that they were made of."""

import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle
from scipy import ndimage

HEIGHT, WIDTH = 37, 50
PALETTE = np.array([[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 0, 1]], np.uint8)


@pytest.fixture(scope="module")
def ids():
    """Three discs that touch, the first cut in two."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    ids = np.zeros((HEIGHT, WIDTH), np.uint8)
    for number, (cx, cy) in enumerate([(8, 5), (20, 15), (45, 33)], 1):
        ids[np.hypot(x - cx, y - cy) < 10] = number
    ids[:, 6] = 0
    return ids


def assert_holds(cli, path, masks, *flags):
    """Only equal masks reach an IoU of 1."""
    encoded = [rle.encode(np.asfortranarray(mask, np.uint8)) for mask in masks]
    truth = path.with_name("truth.json")
    annotations = [
        {"image_id": 1, "category_id": 1, "segmentation": {**e, "counts": e["counts"].decode()}}
        for e in encoded
    ]
    image = {"id": 1, "file_name": "a.jpg", "height": HEIGHT, "width": WIDTH}
    categories = [{"id": 1, "name": "apple"}]
    truth.write_text(
        json.dumps({"images": [image], "annotations": annotations, "categories": categories})
    )
    model = cli.json("eval", truth, path, "--match", "mask", "--iou", 1, *flags)["models"][0]
    assert (model["tp"], model["fp"], model["fn"]) == (len(masks), 0, 0)


def layers(ids):
    return [ids == number for number in range(1, ids.max() + 1)]


def with_palette(ids):
    image = Image.fromarray(ids)
    image.putpalette(PALETTE.tobytes())
    return image


PICTURES = {
    "grey": Image.fromarray,
    "spread greys": lambda ids: Image.fromarray(ids * 85),
    "16 bits": lambda ids: Image.fromarray(ids.astype(np.uint16) * 256),
    "2-bit palette": with_palette,
    "grey as RGB": lambda ids: Image.fromarray(ids).convert("RGB"),
    "colours": lambda ids: Image.fromarray(PALETTE[ids]),
    "opaque": lambda ids: Image.fromarray(PALETTE[ids]).convert("RGBA"),
    "white but transparent": lambda ids: Image.fromarray(
        np.dstack([255 - 40 * ids, 255 * (ids > 0)]).astype(np.uint8)
    ),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_instance_pictures(cli, tmp_path, ids, kind):
    PICTURES[kind](ids).save(tmp_path / "a.png")
    assert_holds(cli, tmp_path / "a.png", layers(ids))


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("stencil", [False, True])
def test_binary_pictures(cli, tmp_path, connectivity, stencil):
    inside = np.random.default_rng(0).random((HEIGHT, WIDTH)) < 0.35
    black = np.dstack([0 * inside, 255 * inside]).astype(np.uint8)
    Image.fromarray(black if stencil else inside).save(tmp_path / "a.png")
    pieces, _ = ndimage.label(inside, ndimage.generate_binary_structure(2, connectivity // 4))
    assert_holds(cli, tmp_path / "a.png", layers(pieces), "--connectivity", connectivity)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", ["i1", "u1", ">i2", "u2", "i4", ">u4", "i8", ">u8", "f2", ">f2", ">f4", "f8"]
)
def test_maps(cli, tmp_path, ids, dtype, order):
    np.save(tmp_path / "a.npy", np.array(ids[None], dtype, order=order))
    assert_holds(cli, tmp_path / "a.npy", layers(ids))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_stacks_that_overlap(cli, tmp_path, ids, save, axis, order):
    masks = [*layers(ids), ids > 0]
    save(tmp_path / "a.npz", scores=np.ones(4), masks=np.array(np.stack(masks, axis), order=order))
    assert_holds(cli, tmp_path / "a.npz", masks, "--array", "masks")


def test_bad_arrays_are_refused(cli, tmp_path, ids):
    path = tmp_path / "a.npz"
    np.savez(path, first=ids, second=ids)
    assert "(first, second); name one with --array" in cli.refusal("eval", path, path)
    np.savez(path, np.array([{}]))
    assert "pickle" in cli.refusal("eval", path, path)

    np.savez(path, ids)
    whole = path.read_bytes()
    for damaged in whole[:-30], whole[:900] + b"\7" + whole[901:]:
        path.write_bytes(damaged)
        assert "damaged" in cli.refusal("eval", path, path)


def test_masks_of_another_size_than_the_truth_are_refused(cli, tmp_path, ids):
    np.save(tmp_path / "a.npy", ids)
    Image.fromarray(ids[::2, ::2]).save(tmp_path / "a.png")
    assert "resize" in cli.refusal(
        "eval", tmp_path / "a.npy", tmp_path / "a.png", "--match", "mask"
    )
