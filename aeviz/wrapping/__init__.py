"""Your own encoder and decoder as an `Autoencoder`, and a check that says in words what is wrong with them."""

from aeviz.datasets import Data
from aeviz.wrapping.checks import check
from aeviz.wrapping.copies import Network
from aeviz.wrapping.halves import Output
from aeviz.wrapping.outputs import Spread
from aeviz.wrapping.wrapped import Wrapped, wrap

__all__ = ["Data", "Network", "Output", "Spread", "Wrapped", "check", "wrap"]
