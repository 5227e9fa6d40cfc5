"""Seeded imitations of the pictures that students upload, each of one MNIST test digit."""

import functools
import io

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage

import aeviz

KINDS = ("dark desk", "wooden desk", "desk along edges", "thumb", "shadow", "form", "plot")
INKS = [(20, 20, 25), (25, 40, 140), (40, 70, 170), (170, 35, 40), (105, 105, 110), (20, 95, 60)]
PAPERS = [(250, 250, 248), (240, 238, 228), (232, 236, 245), (245, 245, 245), (250, 240, 170)]
WOODS = [(150, 100, 55), (105, 65, 35), (200, 160, 110), (175, 120, 70), (215, 190, 150)]
SKINS = [(232, 185, 160), (205, 150, 115), (160, 105, 75), (100, 65, 45)]
WORDS = ["Name", "Age:", "Your digit", "Score (0-9)", "Write one number in the box", "Question 3", "Date: 12/04"]


@functools.cache
def _mnist():
    return aeviz.load_dataset("mnist", "test")


def _noise(rng, size, cells):
    """Smooth noise of about unit spread, with this many bumps across and down."""
    coarse = Image.fromarray(rng.normal(size=cells[::-1]).astype(np.float32))
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))


def _strokes(rng, digit, side):
    """The digit as a mask, written with a marker as MNIST has it, or thinned to a pen's line."""
    grey = np.asarray(Image.fromarray(digit).resize((280, 280), Image.Resampling.BICUBIC))
    mask = grey > 100
    if rng.random() < 0.6:
        depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(mask), 2)
        ridge = mask & (ndimage.gaussian_laplace(depth, 2) < -0.13)
        mask = ndimage.binary_dilation(ridge, iterations=rng.integers(1, 3))
    return Image.fromarray(mask).convert("L").resize((side, side), Image.Resampling.LANCZOS)


def _print_form(rng, draw, centre, side):
    """A box of this side, perhaps one of a row, with printed words around it."""
    colour = [(20, 20, 20), (90, 90, 90), (200, 90, 90), (60, 80, 150)][rng.integers(4)]
    across, line = side * rng.uniform(0.85, 1.5), int(rng.integers(2, 7))
    left, top = centre[0] - across / 2, centre[1] - side / 2
    pitch = across + rng.choice([-line, 0.15 * side])
    for place in range(-rng.integers(2), rng.integers(1, 3)) if rng.random() < 0.4 else [0]:
        draw.rectangle([left + place * pitch, top, left + place * pitch + across, top + side], None, colour, line)
    font = ImageFont.load_default(side * rng.uniform(0.12, 0.25))
    for y in (top - 0.4 * side, top + 1.2 * side, top - 0.9 * side):
        if rng.random() < 0.6:
            draw.text((left - rng.uniform(0, 0.6) * side, y), rng.choice(WORDS), (25, 25, 25), font)
    if rng.random() < 0.4:
        draw.line([left - side, top + 1.6 * side, left + 2 * side, top + 1.6 * side], colour, 2)


def _page(rng, digit, size, centre, height, is_form):
    """The sheet seen from straight above, with a digit of about this height."""
    page = Image.new("RGB", size, PAPERS[rng.integers(len(PAPERS))])
    draw = ImageDraw.Draw(page)
    if is_form:
        _print_form(rng, draw, centre + rng.uniform(-0.12, 0.12, 2) * height, height * rng.uniform(1.1, 2))
    elif rng.random() < 0.25:
        pitch, is_squared = int(rng.integers(30, 70)), rng.random() < 0.4
        for at in range(pitch, max(size), pitch):
            for line in [(0, at, size[0], at), (at, 0, at, size[1])][: 1 + is_squared]:
                draw.line(line, (165, 185, 215), 2)
    if digit is not None:
        side = round(1.4 * height)
        corner = tuple(int(value) for value in centre - side / 2)
        page.paste(INKS[rng.integers(len(INKS))], corner, _strokes(rng, digit, side))
    return page


def _desk(rng, size, is_wood):
    if is_wood:
        cells = [(4, 90), (90, 4)][rng.integers(2)]
        grain = 0.07 * _noise(rng, size, cells) + 0.06 * np.sin(9 * _noise(rng, size, (3, 9)))
        values = np.array(WOODS[rng.integers(len(WOODS))]) * (1 + rng.uniform(0.5, 1.6) * grain[..., None])
    else:
        values = rng.uniform(15, 85) + rng.uniform(-8, 8, 3) + 4 * _noise(rng, size, (150, 150))[..., None]
    desk = Image.fromarray(values.clip(0, 255).astype(np.uint8))
    if rng.random() < 0.3:  # a pen, or the joint between two planks
        ends = rng.uniform(0, 1, (2, 2)) * size
        ImageDraw.Draw(desk).line(ends.flatten().tolist(), INKS[rng.integers(4)], int(rng.integers(3, 16)))
    return desk


def _limb(size, tip, angle, width):
    """A mask of something round-ended that reaches in from outside the picture."""
    mask = Image.new("L", size)
    end = tip + 2 * max(size) * np.array([np.cos(angle), np.sin(angle)])
    ImageDraw.Draw(mask).line([*tip, *end], 255, round(width))
    ImageDraw.Draw(mask).circle(tuple(tip), width / 2, 255)
    return mask


def _shade(rng, size, spot, height):
    """The light left by the hard shadow of a straight edge, a phone's corner or an arm, on or near the digit."""
    angle, shape = rng.uniform(0, 2 * np.pi), rng.integers(3)
    at = spot + rng.uniform(-0.7, 0.7, 2) * height
    if shape == 0:
        mask = _limb(size, at, angle, rng.uniform(0.25, 0.5) * min(size))
    else:
        turns = angle + np.linspace(0, np.pi / shape, 4)
        rim = at + 4 * max(size) * np.stack([np.cos(turns), np.sin(turns)], 1)
        mask = Image.new("L", size)
        ImageDraw.Draw(mask).polygon([*at, *rim.flatten()], 255)
    cover = np.asarray(mask.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 4))))[..., None] / 255
    return 1 - cover * (1 - rng.uniform(0.35, 0.7) * np.array([1, 1.02, rng.uniform(1, 1.15)]))


def _photo(rng, digit, kind):
    size = [(800, 600), (600, 800), (700, 700), (540, 960)][rng.integers(4)]
    frame, short = np.array(size), min(size)
    spot = frame / 2 + rng.uniform(-0.13, 0.13, 2) * short
    # How far the sheet reaches from the digit: left, up, right and down.
    reach = np.full(4, 0.8 * max(size))
    if kind == "desk along edges":
        sides = rng.permutation(4)[: rng.integers(1, 3)]
        reach[sides] = (np.r_[spot, frame - spot] - rng.uniform(0.05, 0.18, 4) * short)[sides]
    elif kind.endswith("desk") or rng.random() < 0.4:
        reach = rng.uniform(0.22, 0.42, 4) * np.tile(frame, 2)
    height = min(rng.uniform(0.1, 0.3 if kind == "form" else 0.45) * short, reach.min() * rng.uniform(0.9, 1.4))
    if kind == "form":
        height = min(height, 0.7 * reach.min())
    page = _page(rng, digit, tuple(int(n) for n in reach[:2] + reach[2:]), reach[:2], height, kind == "form")

    # Without an edge or a box in view, nothing says which way is up.
    angle = np.radians(rng.uniform(-1, 1) * (25 if kind == "form" or reach.min() < 0.5 * max(size) else 8))
    turn = np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
    turn[2, :2] = rng.uniform(-0.2, 0.2, 2) / short  # perspective
    from_spot, to_page = np.eye(3), np.eye(3)
    from_spot[:2, 2], to_page[:2, 2] = -spot, reach[:2]
    onto_page = to_page @ turn @ from_spot
    numbers = (onto_page / onto_page[2, 2]).flatten()[:8].tolist()
    seen = page.convert("RGBA").transform(size, Image.Transform.PERSPECTIVE, numbers, Image.Resampling.BILINEAR)
    photo = _desk(rng, size, kind == "wooden desk" or (kind != "dark desk" and rng.random() < 0.5))
    photo.paste(seen, mask=seen)

    if kind == "thumb" or rng.random() < 0.1:
        angle, width = rng.uniform(0, 2 * np.pi), rng.uniform(0.1, 0.24) * short
        away = np.array([np.cos(angle), np.sin(angle)])
        tip = spot + (0.65 * height + 0.5 * width + rng.uniform(0.02, 0.15) * short) * away
        thumb, skin = _limb(size, tip, angle, width), np.array(SKINS[rng.integers(len(SKINS))])
        blurred = thumb.filter(ImageFilter.GaussianBlur(width / 7))
        photo.paste((40, 35, 35), tuple(int(n) for n in rng.integers(-8, 9, 2)), blurred.point(lambda v: v // 2))
        lit = skin * (0.55 + 0.45 / 255 * np.asarray(blurred)[..., None])
        photo.paste(Image.fromarray(lit.astype(np.uint8)), mask=thumb)
        nail = tuple(int(n) for n in 0.6 * skin + (95, 80, 80))
        ImageDraw.Draw(photo).circle(tuple(tip), 0.3 * width, nail, tuple(int(n) for n in 0.7 * skin), 2)
    light = rng.uniform(0.65, 1) * rng.uniform(0.93, 1.03, 3) * (1 + 0.05 * _noise(rng, size, (3, 3))[..., None])
    if kind == "shadow" or rng.random() < 0.1:
        light = light * _shade(rng, size, spot, height)
    values = np.asarray(photo.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1.3)))) * light
    values += rng.uniform(1, 6) * rng.standard_normal((*size[::-1], 1), np.float32)
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def _plot(rng, digit):
    with style.context("dark_background" if rng.random() < 0.1 else "default"):
        figure = Figure([(6.4, 4.8), (4, 4), (3, 3), (8, 4)][rng.integers(4)], dpi=rng.choice([72, 100, 130]))
        axes = figure.add_subplot()
        shown = axes.imshow(
            np.zeros((28, 28)) if digit is None else digit,
            rng.choice(["gray", "gray_r", "viridis", "viridis", "binary", "magma", "Blues"]),
            interpolation=rng.choice(["nearest", "nearest", "bilinear"]),
        )
        if rng.random() < 0.4:
            figure.colorbar(shown)
        if rng.random() < 0.5:
            axes.set_title(rng.choice(["Label: 7", "Test image 1042", "Prediction", "8"]))
        if rng.random() < 0.15:
            axes.set_axis_off()
        file = io.BytesIO()
        figure.savefig(file, bbox_inches="tight" if rng.random() < 0.5 else None)
    plot = Image.open(file).convert("RGB")
    if rng.random() < 0.6:
        return plot
    margins = rng.integers(10, 120, 4)  # the window or notebook around the figure
    screen = Image.new("RGB", tuple(plot.size + margins[:2] + margins[2:]), rng.choice(["#1e1e1e", "#eee", "white"]))
    ImageDraw.Draw(screen).text((8, 2), "plt.imshow(x_test[0])", "#4080c0", ImageFont.load_default(14))
    screen.paste(plot, tuple(margins[:2]))
    return screen


def scene(kind, seed, empty=False):
    """The file of a picture of this kind, and the digit in it. An `empty` one has all but the digit."""
    rng = np.random.default_rng([KINDS.index(kind), seed])
    index = rng.integers(len(_mnist()))
    digit, file = None if empty else _mnist().pixels[index, 0].numpy(), io.BytesIO()
    if kind == "plot":
        _plot(rng, digit).save(file, "PNG", compress_level=1)
    else:
        _photo(rng, digit, kind).save(file, "JPEG", quality=int(rng.integers(60, 95)))
    return file.getvalue(), int(_mnist().labels[index])
