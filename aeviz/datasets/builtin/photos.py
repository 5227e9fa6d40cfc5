"""Crops of the free photographs that scikit-image, scikit-learn and Matplotlib carry, and of collages of them.

Thirteen photographs are too few to learn from as they are, so each crop is turned, scaled and recoloured, and half of
the crops come from collages: overlapping shapes of every size, cut from the photographs or filled with one colour.
That is the "dead leaves" model, which has the edges and the power spectrum of natural pictures.
"""

import importlib.util
import math
from pathlib import Path
from random import Random

import numpy as np
import torch
from PIL import Image, ImageDraw

from aeviz.datasets.base import Dataset, Split
from aeviz.errors import AevizError

CREDIT = (
    "Photographs from scikit-image and Matplotlib (public domain and CC0), and two by danielbuechele from "
    "scikit-learn (CC BY 2.0)"
)
# A file in a package, and how often it is drawn.
TRAINING = {
    "sklearn/datasets/images/china.jpg": 6,
    "sklearn/datasets/images/flower.jpg": 4,
    "skimage/data/camera.png": 6,
    "skimage/data/rocket.jpg": 3,
    "skimage/data/coins.png": 2,
    "skimage/data/ihc.png": 2,
    "skimage/data/brick.png": 1,
    "skimage/data/grass.png": 0.5,
    "skimage/data/gravel.png": 1,
    "skimage/data/hubble_deep_field.jpg": 0.5,
    "skimage/data/retina.jpg": 1,
    "skimage/data/text.png": 1,
    "skimage/data/clock_motion.png": 0.5,
}
HELD_OUT = {
    "astronaut": "skimage/data/astronaut.png",
    "cat": "skimage/data/chelsea.png",
    "coffee": "skimage/data/coffee.png",
    "admiral": "matplotlib/mpl-data/sample_data/grace_hopper.jpg",
}
SIDE, CROPS = 96, 6000
COLLAGES, COLLAGE_SIDE, SHAPES = 40, 512, 200
YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]])


def photograph(file: str) -> Image.Image:
    """A picture that an installed package carries."""
    package, _, inside = file.partition("/")
    if (spec := importlib.util.find_spec(package)) is None or spec.origin is None:
        raise AevizError("The photographs come with scikit-image. Run `pip install scikit-image`.")
    with Image.open(Path(spec.origin).parent / inside) as picture:
        return picture.convert("RGB")


def _turned_crop(picture: Image.Image, side: int, zoom: float, random: Random) -> Image.Image:
    """A square of `side` pixels that covers `zoom` times as many, upright as often as not."""
    angle = 90 * random.randrange(4) + (random.uniform(-45, 45) if random.random() < 0.5 else 0)
    outer = math.ceil(side * (abs(math.cos(math.radians(angle))) + abs(math.sin(math.radians(angle)))) - 1e-6)
    covered = min(outer * zoom, *picture.size)
    left, top = (random.uniform(0, length - covered) for length in picture.size)
    square = picture.resize((outer, outer), Image.Resampling.HAMMING, (left, top, left + covered, top + covered))
    margin = (outer - side) // 2
    return square.rotate(angle, Image.Resampling.BICUBIC).crop((margin, margin, margin + side, margin + side))


def _recoloured(picture: Image.Image, random: Random) -> Image.Image:
    """With another contrast, hue and saturation, and a tint that follows the brightness."""
    gain, saturation = random.uniform(0.7, 1.25), random.uniform(0.4, 1.3)
    hue = random.gauss(0, 0.4) + (random.uniform(0, 2 * math.pi) if random.random() < 0.3 else 0)
    cos, sin = saturation * math.cos(hue), saturation * math.sin(hue)
    change = np.array([[gain, 0, 0], [random.gauss(0, 0.06), cos, -sin], [random.gauss(0, 0.06), sin, cos]])
    matrix = np.linalg.solve(YCBCR, change @ YCBCR)
    offset = 128 * (_colour(random, 0.5 + random.gauss(0, 0.08), 0.5) / 128 - matrix.sum(1))
    return picture.convert("RGB", tuple(np.column_stack([matrix, offset]).flatten()))


def _colour(random: Random, brightness: float, vividness: float) -> np.ndarray:
    """RGB in about 0..255. As in photographs, most colours are pale, and lie between orange and blue."""
    spread = vividness * random.expovariate(1)
    warmth, green = random.gauss(0.02, 0.09) * spread, random.gauss(0, 0.045) * spread
    return 255 * np.linalg.solve(YCBCR, [brightness, -warmth - green, warmth - green])


def _collage(photographs: list[Image.Image], random: Random) -> Image.Image:
    canvas = _turned_crop(random.choice(photographs), COLLAGE_SIDE, 0.5, random)
    # Radii of density r⁻², the largest first.
    for radius in sorted((1 / random.uniform(1 / 260, 1 / 12) for _ in range(SHAPES)), reverse=True):
        side = 2 * round(radius)
        mask = Image.new("L", (side, side))
        thickness = max(1.5, radius * random.random() ** 1.5)
        box = (radius * 0.3, radius - thickness * 0.7, radius * 1.7, radius + thickness * 0.7)
        draw = ImageDraw.Draw(mask)
        (draw.ellipse if random.random() < 0.6 else draw.rectangle)(box, fill=255)
        mask = mask.rotate(random.uniform(0, 180) if random.random() < 0.7 else 90 * random.randrange(2))
        texture = _turned_crop(random.choice(photographs), side // 2, random.uniform(0.3, 1.5), random)
        flat = Image.new("RGB", (side, side), tuple(_colour(random, random.random(), 1).clip(0, 255).astype(int)))
        fill = Image.blend(flat, texture.resize((side, side), Image.Resampling.BILINEAR), random.uniform(0.05, 0.8))
        left, top = (random.randrange(COLLAGE_SIDE) - side // 2 for _ in range(2))
        canvas.paste(fill, (left, top), mask)
    return canvas


def _training_crops() -> list[Image.Image]:
    random = Random(0)
    opened = [photograph(file) for file in TRAINING]
    photographs = random.choices(opened, list(TRAINING.values()), k=CROPS // 2)
    collages = [_collage(photographs, random) for _ in range(COLLAGES)]
    crops = [_turned_crop(each, SIDE, 2 ** random.uniform(-0.7, 1.5), random) for each in photographs]
    crops += [_turned_crop(random.choice(collages), SIDE, 2 ** random.uniform(0, 1.5), random) for _ in photographs]
    return [_recoloured(crop, random) for crop in crops]


def _test_crops() -> list[Image.Image]:
    return [
        picture.crop((left, top, left + SIDE, top + SIDE))
        for picture in map(photograph, HELD_OUT.values())
        for top in range(0, picture.height - SIDE + 1, SIDE)
        for left in range(0, picture.width - SIDE + 1, SIDE)
    ]


def photos(split: Split) -> Dataset:
    """6,000 crops of 96×96 to train on, or four other photographs, cut up and otherwise unchanged, to test on."""
    crops = np.stack([np.asarray(crop) for crop in (_test_crops() if split == "test" else _training_crops())])
    return Dataset("photos", torch.from_numpy(crops).permute(0, 3, 1, 2).contiguous(), credit=CREDIT)
