"""Running the PyTorch lines that a page shows beside a formula."""

import functools
import math

import torch
import torch.nn.functional as F
from torch.distributions import Bernoulli, Normal, kl_divergence

import aeviz
from aeviz.ui.lecture.reading import without_roles
from aeviz.ui.lecture.scripts import slide_of

# What the page says that its lines import
IMPORTED = {"math": math, "torch": torch, "F": F, "aeviz": aeviz}
IMPORTED |= {each.__name__: each for each in (Bernoulli, Normal, kl_divergence)}


@functools.cache
def listings_of(page):
    return {scene.key: scene.reading.listing for scene in slide_of(page).scenes if scene.reading}


def run_lines(page, scene, **names):
    """The variables after a scene's lines have run on these. They draw from torch's generator, seeded with 0."""
    variables = IMPORTED | names
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        exec(without_roles(listings_of(page)[scene]), variables)
    return variables
