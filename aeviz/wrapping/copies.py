"""Any two callables, with copies of the modules behind them, so that the user's own are left as they are."""

import contextlib
import copy
import dis
import functools
import itertools
import threading
from collections.abc import Callable, Iterator
from types import CellType, FunctionType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import Parameter
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

Network = Callable[..., Any]

_borrowed_lock = threading.RLock()


class _Detaching(TorchFunctionMode):
    """Lets a module be copied that keeps a result of its last pass, such as `self.kl`."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def owner_of(network: object) -> Any:
    """The object whose method this is, or else the callable itself."""
    return getattr(network, "__self__", network)


def uncompiled(network: Any) -> Any:
    """What was given to `torch.compile`. It computes the same, and is not compiled anew for each batch size."""
    if isinstance(network, nn.Module):
        return dict(network.named_children()).get("_orig_mod", network)
    return vars(network).get("_torchdynamo_orig_callable", network) if isinstance(network, FunctionType) else network


def deep_copy(value: Any, owner: nn.Module, memo: dict[int, Any]) -> Any:
    """A copy of `value`, in which nothing below `owner` is compiled."""
    with _Detaching():
        for module in reversed(list(owner.modules())):
            if uncompiled(module) is not module:
                memo[id(module)] = copy.deepcopy(uncompiled(module), memo)
        return copy.deepcopy(value, memo)


class Copies:
    """The encoder and the decoder, ready to run in evaluation mode.

    A module is copied if it is given itself, through a method, or as a variable of a function. Any other that turns
    out to run is borrowed: it stays where it is, and is in evaluation mode only for the length of a call.
    """

    def __init__(self, encoder: Network, decoder: Network, device: torch.device | None) -> None:
        """Without a `device`, the copies stay where the originals are."""
        self.modules, self.borrowed = nn.ModuleList(), dict[nn.Module, None]()  # a set, in a fixed order
        self._memo: dict[int, Any] = {}
        self.encoder, self._decoders_from = self._copied(encoder), len(self.modules)
        self.decoder = self._copied(decoder)
        del self._memo
        self.modules.eval()
        if device:
            self.modules.float().to(device)  # in this order, since MPS has no float64

    def _copied(self, value: Any) -> Any:
        value = uncompiled(value)
        if isinstance(value, torch.ScriptMethod):
            return getattr(self._copied(torch.jit._recursive.wrap_cpp_module(value.owner)), value.name)
        if isinstance(value, FunctionType):
            if id(value) not in self._memo:
                self._memo[id(value)] = value  # in case it calls itself
                self._memo[id(value)] = self._copied_function(value)
            return self._memo[id(value)]
        if isinstance(value, functools.partial):
            keywords = {name: self._copied(each) for name, each in value.keywords.items()}
            return functools.partial(self._copied(value.func), *map(self._copied, value.args), **keywords)
        if not isinstance(owner := owner_of(value), nn.Module):
            return value
        memo = dict(self._memo)
        try:
            twin = deep_copy(value, owner, memo)
        except Exception:  # it holds a lock, a file or the like
            self.borrowed |= dict.fromkeys(owner.modules())
            return value
        self._memo |= memo
        self.modules.append(memo[id(owner)])
        return twin

    def _copied_function(self, function: FunctionType) -> FunctionType:
        """The same code, seeing copies where it saw modules."""
        used = {step.argval for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL"}
        before = len(self.modules)
        names = {name: self._copied(function.__globals__[name]) for name in used & function.__globals__.keys()}
        cells = list(function.__closure__ or ())
        for i, cell in enumerate(cells):
            with contextlib.suppress(ValueError):  # a variable that has no value yet
                if (twin := self._copied(cell.cell_contents)) is not cell.cell_contents:
                    cells[i] = CellType(twin)
        defaults = tuple(map(self._copied, function.__defaults__ or ()))
        if len(self.modules) == before:
            return function
        rebuilt = FunctionType(function.__code__, function.__globals__ | names, None, defaults, tuple(cells))
        rebuilt.__kwdefaults__ = function.__kwdefaults__
        return rebuilt

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Borrow every other module that runs within this block."""
        thread, own, modes = threading.get_ident(), set(self.modules.modules()), {}

        def borrow(module: nn.Module, _: object) -> None:
            if threading.get_ident() == thread and module not in own and module not in self.borrowed:
                self.borrowed[module] = None
                modes[module], module.training = module.training, False

        try:
            with register_module_forward_pre_hook(borrow):
                yield
        finally:
            for module, training in modes.items():
                module.training = training

    def weights(self) -> list[Tensor]:
        """Every parameter that is known to be behind them, once."""
        borrowed = (module.parameters(recurse=False) for module in self.borrowed)
        return list(dict.fromkeys(itertools.chain(self.modules.parameters(), *borrowed)))

    def buffers(self) -> list[Tensor]:
        """Every buffer that the modules would store, such as running statistics, once."""
        states = (module.state_dict(keep_vars=True) for module in (self.modules, *self.borrowed))
        tensors = (each for state in states for each in state.values() if isinstance(each, Tensor))
        return list(dict.fromkeys(each for each in tensors if not isinstance(each, Parameter)))

    @property
    def device(self) -> torch.device:
        """Where the encoder's weights are."""
        weights = itertools.chain(self.modules.parameters(), *(module.parameters() for module in self.borrowed))
        return next((weight.device for weight in weights), torch.device("cpu"))

    def attributes(self) -> dict[str, list[Any]]:
        """What each attribute of each module holds, under a name such as `UNet.skips`."""
        modules = [*self.modules.modules(), *self.borrowed]
        held = ((module, item) for module in modules for item in (vars(module) | dict(module._buffers)).items())
        return {f"{type(module).__name__}.{name}": tree_leaves(value) for module, (name, value) in held}

    def run(self, network: Network, given: Tensor) -> Any:
        """Call one of the two, on the device and in the precision of the weights."""
        own = self.modules[self._decoders_from :] if network is self.decoder else self.modules
        weights = itertools.chain(own.parameters(), self.modules.parameters(), *(m.parameters() for m in self.borrowed))
        like = next((each for each in weights if each.is_floating_point()), given)
        given = given.to(like if given.is_floating_point() else like.device)
        with _borrowed_lock if self.borrowed else contextlib.nullcontext():
            training = [module for module in self.borrowed if module.training]
            try:
                for module in training:
                    module.training = False
                return network(given)
            finally:
                for module in training:
                    module.training = True
