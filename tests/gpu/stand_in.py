"""A device that computes on the CPU but is as strict as a GPU, so that a machine without one finds mistakes of device.

Like CUDA, it refuses a CPU tensor or generator beside its own tensors, and NumPy cannot read them. Like MPS, it has no
float64. It cannot be removed again, so it needs a process of its own.
"""

import functools

import torch
from torch.utils._python_dispatch import return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from aeviz import devices

NAME = "standin"
aten = torch.ops.aten
MOVES = (aten.copy_, aten._to_copy, aten._copy_from, aten._has_compatible_shallow_copy_type)
TAKE_CPU_INDICES = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)
FACTORIES = (aten.empty, aten.empty_strided, aten.arange, aten.linspace, aten.eye, aten.rand, aten.randn)
LIBRARY = torch.library.Library("aten", "IMPL")


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values):
        if values.dtype == torch.float64:
            raise TypeError("This device has no float64.")
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset(), "dtype": values.dtype}
        tensor = torch.Tensor._make_wrapper_subclass(cls, values.shape, device=f"{NAME}:0", **layout)
        tensor.values_ = values
        return tensor

    def __repr__(self):
        return f"OnDevice({self.values_})"

    def tolist(self):
        return self.values_.tolist()

    def numpy(self, *, force=False):
        if not force:
            raise TypeError("NumPy cannot read a tensor on this device. Use Tensor.cpu() first.")
        return self.values_.numpy(force=True)

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        return _run(func, *args, **(kwargs or {}))


def _run(func, *args, **kwargs):
    checked = [*args[:1], *args[2:]] if func.overloadpacket in TAKE_CPU_INDICES else [*args, *kwargs.values()]
    for given in tree_leaves(checked) * (func.overloadpacket not in MOVES):
        if isinstance(given, torch.Generator) or (isinstance(given, torch.Tensor) and given.is_cpu and given.ndim):
            raise RuntimeError(f"{func} was given both this device and the CPU.")

    def plain(value):
        if isinstance(value, torch.device):
            return torch.device("cpu")
        return value.values_ if isinstance(value, OnDevice) else value

    result = func(*tree_map(plain, args), **tree_map(plain, kwargs))
    if func.overloadpacket is aten.copy_:
        return args[0]
    if kwargs.get("device") == torch.device("cpu"):
        return result
    result = tree_map(lambda value: OnDevice(value) if isinstance(value, torch.Tensor) else value, result)
    is_made = not any(isinstance(each, OnDevice) for each in tree_leaves(args))
    return result if is_made else return_and_correct_aliasing(func, args, kwargs, result)


def install():
    """Make the device known to PyTorch and to aeviz."""
    _setup_privateuseone_for_python_backend(NAME)
    for packet in FACTORIES:
        for op in (getattr(packet, name) for name in packet.overloads() if "out" not in name):
            LIBRARY.impl(op, functools.partial(_run, op), "PrivateUse1")
    LIBRARY.impl(aten.copy_.default, functools.partial(_run, aten.copy_.default), "PrivateUse1")
    is_present = devices._is_present
    devices._is_present = lambda device: device.type == NAME or is_present(device)
