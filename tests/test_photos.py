"""Photos as students take them, arrays, and the crop that a user can adjust."""

import io

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageOps

import aeviz
from aeviz.images.digit import find_digit
from aeviz.images.ink import ink_of, ranked_marks
from benchmarks.uploads import mnist_classifier
from tests.scenes import KINDS, scene
from tests.support import encoded, seven

SHEET = seven((300, 300), (20, 20, 60), (240, 238, 230), "RGB", width=14)
UPRIGHT = aeviz.read_digit(SHEET)
DARK, WOOD, GREY = (35, 30, 30), (150, 100, 55), (120, 120, 120)


def is_the_seven(x, tolerance=0.03):
    return (torch.as_tensor(x) - UPRIGHT).abs().mean() < tolerance


def drawn(shape, *arguments, sheet=SHEET):
    sheet = sheet.copy()
    getattr(ImageDraw.Draw(sheet), shape)(*arguments)
    return sheet


def askew(picture, degrees, desk):
    return ImageOps.expand(picture, 90, desk).rotate(degrees, Image.Resampling.BICUBIC, fillcolor=desk)


def shaded():
    values = np.array(SHEET, float)
    values[np.tri(300, dtype=bool)] *= 0.45
    return Image.fromarray(values.astype(np.uint8))


SAME_DIGIT = {
    "dark desk": lambda: ImageOps.expand(SHEET, 60, DARK),
    "desk along two edges": lambda: ImageOps.expand(SHEET, (70, 50, 0, 0), WOOD),
    "askew on wood": lambda: askew(SHEET, 25, WOOD),
    "askew on a desk as grey as a shadow": lambda: askew(SHEET, -20, GREY),
    "thumb": lambda: drawn("ellipse", (200, 190, 380, 260), (205, 150, 115)),
    "slanted shadow, which is no edge to set upright": shaded,
    "box": lambda: drawn("rectangle", (40, 30, 250, 270), None, 0, 4),
    "askew box that it touches": lambda: askew(drawn("rectangle", (72, 30, 250, 270), None, 0, 4), 15, (240, 238, 230)),
    "no margin": lambda: SHEET.crop((75, 53, 217, 243)),
}


@pytest.mark.parametrize("kind", SAME_DIGIT)
def test_what_is_around_a_digit_does_not_change_it(kind):
    assert is_the_seven(aeviz.read_digit(SAME_DIGIT[kind]()))


@pytest.mark.slow
def test_a_plain_classifier_reads_nine_in_ten_scenes():
    files, truth = zip(*(scene(kind, seed) for kind in KINDS for seed in range(100, 104)), strict=True)
    read = mnist_classifier(10_000).predict(torch.stack([aeviz.read_digit(file).flatten() for file in files]).numpy())
    assert (read == truth).mean() >= 0.9


BLANK = Image.new("RGB", (300, 300), (240, 238, 230))
NO_DIGIT = {
    "sheet": lambda: askew(BLANK, 10, DARK),
    "thumb": lambda: drawn("ellipse", (200, 190, 380, 260), (205, 150, 115), sheet=BLANK),
    "box": lambda: drawn("rectangle", (40, 30, 250, 270), None, 0, 4, sheet=BLANK),
    "zeros": lambda: np.zeros((28, 28)),
    "one pixel": lambda: np.ones((1, 1)),
}


@pytest.mark.parametrize("kind", NO_DIGIT)
def test_without_a_digit_there_is_advice(kind):
    reading = find_digit(NO_DIGIT[kind]())
    assert reading.pixels is None
    assert reading.box == (0, 0, 1, 1)
    assert "take the photo again" in reading.doubt
    with pytest.raises(aeviz.AevizError, match="take the photo again"):
        aeviz.read_digit(NO_DIGIT[kind]())


def test_the_box_is_around_the_ink_in_the_upright_picture():
    photo, exif = askew(SHEET, 20, WOOD).crop((0, 40, 480, 440)).resize((960, 800)), Image.Exif()
    exif[0x0112] = 6
    reading = find_digit(encoded(photo.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif))
    ink = np.divide(photo.convert("L").point(lambda value: value < 60).getbbox(), 2 * photo.size)
    margins = (reading.box - ink) * (-1, -1, 1, 1)
    assert (margins > 0.03).all()
    assert (margins < 0.15).all()
    assert reading.preview.size == (640, 533)
    assert reading.doubt == ""
    assert reading.pixels.dtype == np.float32


def test_two_digits_raise_a_doubt_that_a_crop_settles():
    both = drawn("ellipse", (400, 50, 530, 250), None, 0, 14, sheet=ImageOps.expand(SHEET, (0, 0, 300, 0), (240,) * 3))
    assert "more than one" in find_digit(both).doubt
    left, right, between = (find_digit(both, (a, 0, b, 1)) for a, b in [(0, 0.5), (0.55, 1), (0.42, 0.6)])
    assert is_the_seven(left.pixels)
    assert not is_the_seven(right.pixels, 0.1)
    assert left.doubt == right.doubt == ""
    assert 0.55 <= right.box[0] < 400 / 600
    assert right.preview.size == both.size
    assert between.pixels is None
    assert between.box == (0.42, 0, 0.6, 1)
    assert is_the_seven(find_digit(both, left.box).pixels)


@pytest.mark.parametrize("crop", [(0.5, 0, 0.5, 1), (0, 0, 300, 300), (0, 0, 1), (0, 0, float("nan"), 1), "all", 3])
def test_a_crop_must_be_a_box(crop):
    with pytest.raises(aeviz.AevizError, match="left, top, right, bottom"):
        find_digit(SHEET, crop)


def test_the_ink_is_found_in_place():
    ink = ink_of(ranked_marks(ImageOps.expand(SHEET, 60, DARK))[0])
    assert ((ink > 0.5) != np.pad(np.asarray(SHEET)[..., 0] < 128, 60)).sum() < 0.05 * ink.sum()


SMALL = np.array(SHEET.reduce(3))
ARRAYS = {
    "H, W": SMALL[..., 0],
    "H, W, 1 in 0..1": SMALL[..., :1] / 255,
    "H, W, 3": SMALL,
    "H, W, 4": np.dstack([SMALL, np.full((100, 100), 255)]),
    "3, H, W in 0..255": torch.tensor(SMALL).permute(2, 0, 1).float().requires_grad_(),
    "1, 1, H, W in -1..1": torch.tensor(1 - SMALL[None, None, ..., 0] / 127.5).bfloat16(),
    "0..16": 15 - SMALL[..., 0] // 16,
    "bool": SMALL[..., 0] < 128,
}


@pytest.mark.parametrize("kind", ARRAYS)
def test_an_array_gives_the_digit(kind):
    assert is_the_seven(aeviz.read_digit(ARRAYS[kind]))


def test_an_open_file_gives_the_digit(tmp_path):
    SHEET.save(tmp_path / "seven.png")
    with (tmp_path / "seven.png").open("rb") as file:
        assert torch.equal(aeviz.read_digit(file), UPRIGHT)
    assert torch.equal(aeviz.read_digit(io.BytesIO(encoded(SHEET, "PNG"))), UPRIGHT)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "not from NoneType"),
        ([[0, 1]], "not from list"),
        (io.StringIO("7"), "binary file"),
        (np.zeros(784), r"has \(784,\)"),
        (torch.zeros(8, 28, 28), r"has \(8, 28, 28\)"),
        (np.zeros((0, 5)), r"has \(0, 5\)"),
        (np.full((28, 28), np.nan), "NaN"),
        (np.array([["7"]]), "real numbers"),
    ],
    ids=range(8),
)
def test_what_is_no_picture_gets_a_message(source, cause):
    with pytest.raises(aeviz.AevizError, match=cause):
        aeviz.read_digit(source)
