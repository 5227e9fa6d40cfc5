"""Your own encoder and decoder as an `Autoencoder`, and a check that says in words what is wrong with them."""

from aeviz.wrapping.checks import check
from aeviz.wrapping.model import Wrapped
from aeviz.wrapping.wrapped import wrap

__all__ = ["Wrapped", "check", "wrap"]
