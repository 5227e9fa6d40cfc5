"""The autoencoder and its parts. `bottlenecks` and `layers` need no torch, so this file imports none of them."""

from aeviz.released import names_once_in

__getattr__ = names_once_in(__name__)
