"""Decoded pictures against Pillow."""

import ctypes as c

import numpy as np
import pytest
from PIL import Image, ImageOps


class Picture(c.Structure):
    _fields_ = [
        ("width", c.c_uint32),
        ("height", c.c_uint32),
        ("channels", c.c_uint32),
        ("type", c.c_int),
        ("pixels", c.POINTER(c.c_uint8)),
    ]


def load(library, path):
    picture, width, height = Picture(), c.c_uint32(), c.c_uint32()
    assert library.fm_picture_load(None, bytes(path), c.byref(picture), None) == 0, path
    assert library.fm_picture_size(None, bytes(path), c.byref(width), c.byref(height), None) == 0
    assert (width.value, height.value) == (picture.width, picture.height)
    pixels = np.ctypeslib.as_array(picture.pixels, (picture.height, picture.width, 3)).astype(int)
    library.fm_free(picture.pixels)
    return pixels


def upright(path):
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode == "I;16":
        return np.repeat(np.array(image)[..., None] >> 8, 3, 2)
    return np.array(image.convert("RGBA"))[..., :3]


@pytest.mark.parametrize("extension", ["png", "jpg"])
@pytest.mark.parametrize("orientation", range(10))
def test_orientations(library, tmp_path, extension, orientation):
    y, x = np.mgrid[:24, :40]
    image = Image.fromarray(np.dstack([6 * x, 10 * y, x + y]).astype(np.uint8))
    exif = image.getexif()
    exif[274] = orientation
    path = tmp_path / f"a.{extension}"
    image.save(path, exif=exif, progressive=orientation % 2)
    np.testing.assert_allclose(load(library, path), upright(path), atol=3 * (extension == "jpg"))


def test_pngsuite(library, corpus):
    paths = sorted((corpus / "pngsuite" / "png").glob("*.png"))
    assert len(paths) == 161
    for path in paths:
        # Pillow cuts 16 bits down to 8, where libpng rounds.
        deep = path.stem.endswith("16")
        np.testing.assert_allclose(load(library, path), upright(path), atol=deep, err_msg=path.name)
