"""Plots."""

from aeviz.released import names_once_in

__getattr__ = names_once_in(__name__)
