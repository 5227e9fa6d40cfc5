import struct
import zlib

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps

import aeviz
from aeviz.constants import DIGIT_STROKE
from aeviz.images import opening
from aeviz.images.digit import stroke_width
from benchmarks.uploads import labelled, mnist_classifier
from tests.support import SHARED, encoded, needs_shared, photo_of_seven, seven

UPRIGHT = aeviz.read_digit(seven())


def is_the_seven(x, tolerance=0.012):
    return (x - UPRIGHT).abs().mean() < tolerance


def test_a_small_digit_in_a_corner_comes_out_as_mnist_has_them(mnist):
    x = aeviz.read_digit(seven((900, 1200), box=(30, 30, 90), width=2))
    rows, columns = x[0].nonzero().T
    centre = [(x[0].sum(1 - axis) @ torch.arange(28.0) / x.sum()).item() for axis in (0, 1)]
    assert x.shape == (1, 28, 28)
    assert x.max() == 1
    assert x.median() == 0
    assert max(rows.max() - rows.min(), columns.max() - columns.min()) + 1 == 20
    assert centre == pytest.approx([14, 14], abs=0.51)
    typical = np.median([stroke_width(each[0].numpy()) for each in mnist[:500].images])
    assert stroke_width(x[0].numpy()) == pytest.approx(typical, abs=0.35)
    assert pytest.approx(typical, abs=0.2) == DIGIT_STROKE


@pytest.mark.parametrize("ruled", [False, True])
def test_paper_is_not_taken_for_ink(ruled):
    x = aeviz.read_digit(encoded(photo_of_seven(ruled), "JPEG"))
    assert is_the_seven(x, 0.03)
    assert x.max() > 0.95
    assert (x == 0).float().mean() > 0.8


def turned(orientation, transpose):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encoded(seven().transpose(transpose), "JPEG", exif=exif)


def palette(ink):
    image = seven(ink=1, paper=0, mode="P")
    image.putpalette([ink] * 6)
    return encoded(image, transparency=0)


SAME_DIGIT = {
    "inverted": lambda: encoded(ImageOps.invert(seven())),
    "black on RGBA": lambda: encoded(seven(ink=(0, 0, 0, 255), paper=(0, 0, 0, 0), mode="RGBA")),
    "white on RGBA": lambda: encoded(seven(ink=(255,) * 4, paper=(255, 255, 255, 0), mode="RGBA")),
    "black on LA": lambda: encoded(seven(ink=(0, 255), paper=(0, 0), mode="LA")),
    "white on LA": lambda: encoded(seven(ink=(255, 255), paper=(0, 0), mode="LA")),
    "black on palette": lambda: palette(0),
    "white on palette": lambda: palette(255),
    "16-bit": lambda: encoded(Image.fromarray(np.asarray(seven(ink=20), np.uint16) * 257)),
    "orientation 3": lambda: turned(3, Image.Transpose.ROTATE_180),
    "orientation 6": lambda: turned(6, Image.Transpose.ROTATE_90),
    "orientation 8": lambda: turned(8, Image.Transpose.ROTATE_270),
    "CMYK": lambda: encoded(seven().convert("CMYK"), "JPEG"),
    **{kind: lambda kind=kind: encoded(seven(), kind) for kind in ("JPEG", "WEBP", "BMP", "GIF", "TIFF", "HEIF")},
}


@pytest.mark.parametrize("kind", SAME_DIGIT)
def test_every_way_of_saving_gives_the_same_digit(kind, tmp_path):
    (tmp_path / "wrongly named.PNG").write_bytes(SAME_DIGIT[kind]())
    assert is_the_seven(aeviz.read_digit(tmp_path / "wrongly named.PNG"))


def test_without_its_extra_heic_says_how_to_add_it(monkeypatch):
    content = encoded(seven(), "HEIF")
    monkeypatch.setattr(opening, "FORMATS", [kind for kind in opening.FORMATS if kind != "HEIF"])
    with pytest.raises(aeviz.AevizError, match="pip install pillow-heif"):
        aeviz.read_digit(content)


def png_claiming(side):
    content = encoded(seven())
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (Image.new("RGBA", (280, 280)), "blank"),
        (Image.new("L", (280, 280), 255), "blank"),
        (b"", "empty"),
        (encoded(seven())[:300], "cut off"),
        (encoded(seven(), "JPEG")[:900], "cut off"),
        (b"%PDF-1.7 and so on", "PDF"),
        ("no-such-file.png", "Cannot read"),
        (png_claiming(12_000), "120 megapixels"),
        (png_claiming(60_000), "120 megapixels"),
    ],
    ids=range(9),
)
def test_nothing_to_read_names_the_cause(source, cause):
    with pytest.raises(aeviz.AevizError, match=cause):
        aeviz.read_digit(source)


def test_a_50_megapixel_photo_is_read():
    assert is_the_seven(aeviz.read_digit(encoded(seven((8660, 5774), width=200), "JPEG")), 0.03)


@needs_shared
@pytest.mark.slow
def test_every_pngsuite_file_gives_a_digit_or_a_message():
    outcomes = []
    for path in (SHARED / "pngsuite").glob("*.png"):
        try:
            x = aeviz.read_digit(path)
            outcomes.append(x.shape == (1, 28, 28) and x.min() >= 0 and x.max() == 1)
        except aeviz.AevizError as error:
            outcomes.append("blank" in str(error))
    assert len(outcomes) == 161
    assert all(outcomes)


@needs_shared
@pytest.mark.slow
def test_a_plain_classifier_reads_real_digits():
    truth = labelled(SHARED / "digits")
    read = mnist_classifier().predict(torch.stack([aeviz.read_digit(path).flatten() for path in truth]).numpy())
    assert (read == list(truth.values())).mean() >= 0.9
