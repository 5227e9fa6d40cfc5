"""The module that holds an encoder and a decoder. Its `forward` shows what happens between the two."""

import copy
import gc
import inspect
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from aeviz.wrapping.copies import Network, deep_copy, owner_of


class FixedNoise(TorchFunctionMode):
    """Makes every draw from N(μ, σ²) equal μ + σ ε, for one given ε."""

    def __init__(self, epsilon: float) -> None:
        self.epsilon = epsilon

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func not in (torch.randn, torch.randn_like, torch.normal, Tensor.normal_):
            return result
        positional = {torch.normal: args, Tensor.normal_: args[1:]}.get(func, ())
        given = dict(zip(("mean", "std"), positional, strict=False)) | (kwargs or {})
        return result.zero_().add_(given.get("mean", 0) + self.epsilon * given.get("std", 1))


class _DecoderCalled(Exception):
    """Ends a pass. Its arguments are the decoder's."""


def _stop(*given: Any, **named: Any) -> None:
    raise _DecoderCalled(*given, *named.values())


def _method_name(network: Network) -> str:
    kind, function = type(owner_of(network)), getattr(network, "__func__", None)
    return next((name for name in dir(kind) if function and getattr(kind, name, None) is function), "forward")


def find_parent(encoder: Network, decoder: Network) -> nn.Module | None:
    """The one module with a `forward` of which both are methods or children. A child has no link to its parent."""
    if not all(isinstance(owner_of(each), nn.Module) for each in (encoder, decoder)):
        return None
    owners = {id(owner_of(encoder)), id(owner_of(decoder))}
    modules = (each for each in gc.get_objects() if issubclass(type(each), nn.Module) and "_modules" in vars(each))
    parents = [each for each in modules if owners <= {id(each), *map(id, each._modules.values())}]
    parents = [each for each in parents if inspect.getattr_static(each, "forward") is not nn.Module.forward]
    parents = [each for each in parents if id(each) in owners] or parents
    return parents[0] if len(parents) == 1 else None


class Pass(NamedTuple):
    """What one `forward` gave the encoder, got from it, and gave the decoder."""

    x: Tensor
    encoded: Any
    decoder_inputs: list[Tensor]


class UpToDecoder(nn.Module):
    """A copy of the parent, run without Gaussian noise until it calls the decoder: x -> what the decoder is given."""

    def __init__(self, parent: nn.Module, encoder: Network, decoder: Network) -> None:
        super().__init__()
        self.parent, encoder, decoder = deep_copy((parent, encoder, decoder), parent, {})
        self.encoder_at = owner_of(encoder), _method_name(encoder)
        self.decoder = getattr(copy.copy(owner_of(decoder)), _method_name(decoder))  # one that still decodes
        setattr(owner_of(decoder), _method_name(decoder), _stop)
        self.takes_dict = any(kind.__module__.startswith("pythae.") for kind in type(parent).__mro__)
        self.eval()

    def _decoder_inputs(self, x: Tensor, epsilon: float) -> list[Tensor]:
        x = x.to(next((weight for weight in self.parameters() if weight.is_floating_point()), x))
        try:
            with FixedNoise(epsilon):
                self.parent({"data": x} if self.takes_dict else x)
        except _DecoderCalled as call:
            groups = (each if isinstance(each, list | tuple) else [each] for each in call.args)
            return [each for group in groups for each in group if isinstance(each, Tensor)]
        raise LookupError("forward does not call the decoder")

    def forward(self, x: Tensor) -> Tensor:
        return self._decoder_inputs(x, 0)[0]

    def trace(self, x: Tensor, epsilon: float) -> Pass:
        """One pass with this ε. It raises whatever the parent raises."""
        encode, calls = getattr(*self.encoder_at), []

        def record(given: Tensor, *more: Any, **named: Any) -> Any:
            calls.append((given, encode(given, *more, **named)))
            return calls[-1][1]

        setattr(*self.encoder_at, record)
        try:
            decoder_inputs = self._decoder_inputs(x, epsilon)
        finally:
            delattr(*self.encoder_at)
        return Pass(*calls[0], decoder_inputs)
