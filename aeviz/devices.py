"""Which device trains and serves, and what each kind of device cannot do."""

import contextlib
import functools
import os
import re
import threading
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import torch

from aeviz.errors import AevizError, first_line

# Two threads on MPS abort the whole process: https://github.com/pytorch/pytorch/issues/197805
LOCKS = {"mps": threading.RLock()}
OUT_OF_MEMORY = re.compile("out of memory|DefaultCPUAllocator|_ALLOC_FAILED")


class Choice(NamedTuple):
    """A device, and why it is the one."""

    device: torch.device
    reason: str
    fault: str | None = None  # of a GPU that had to be passed over


@functools.cache
def _fault_of(device: torch.device) -> str | None:
    """Why a GPU cannot compute. PyTorch also calls a card available that it has no kernels for."""
    try:
        with using(device):
            torch.ones(1, device=device).add(1).item()
    except (RuntimeError, AevizError, torch.cuda.DeferredCudaCallError) as error:
        return f"PyTorch {torch.__version__} cannot compute on the {device} device: {first_line(error)}."
    return None


def _is_present(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_available() and (device.index or 0) < torch.cuda.device_count()
    return torch.backends.mps.is_available() if device.type == "mps" else device.type in ("cpu", "meta")


def choose_device(wanted: str | torch.device = "auto") -> Choice:
    """What `pick_device` picks, with the reason."""
    reason = "it was asked for"
    if wanted == "auto":
        wanted, reason = os.environ.get("AEVIZ_DEVICE") or "auto", "AEVIZ_DEVICE names it"
    if wanted == "auto":
        gpu = next(filter(_is_present, map(torch.device, ("cuda", "mps"))), None)
        if gpu is None:
            return Choice(torch.device("cpu"), "PyTorch finds no CUDA or MPS device")
        if fault := _fault_of(gpu):
            return Choice(torch.device("cpu"), "the GPU fails a test sum", fault)
        return Choice(gpu, "PyTorch finds it, and it passes a test sum")
    try:
        device = torch.device(wanted)
    except RuntimeError as error:
        raise AevizError(f"Unknown device {str(wanted)!r}. Use auto, cpu, cuda, cuda:N or mps.") from error
    if not _is_present(device):
        raise AevizError(f"PyTorch finds no {device} device on this machine. Use auto or cpu.")
    if device.type in ("cuda", "mps") and (fault := _fault_of(device)):
        raise AevizError(f"{fault} Use cpu; `aeviz doctor` says more.")
    return Choice(device, reason)


def pick_device(wanted: str | torch.device = "auto") -> torch.device:
    """CUDA, else MPS, else CPU. A named device, or `AEVIZ_DEVICE` in place of "auto", overrides that.

    A GPU that cannot compute is passed over with a warning, or refused if it was named.
    """
    choice = choose_device(wanted)
    if choice.fault:
        warnings.warn(f"{choice.fault} The CPU is used instead; `aeviz doctor` says more.", stacklevel=1)
    return choice.device


@contextlib.contextmanager
def using(device: torch.device) -> Iterator[None]:
    """A block of work on a device. It holds the device's lock, if there is one, and explains a lack of memory."""
    try:
        with LOCKS.get(device.type, contextlib.nullcontext()):
            yield
    except RuntimeError as error:  # only CUDA has a class of its own for it
        if not isinstance(error, torch.OutOfMemoryError) and not OUT_OF_MEMORY.search(str(error)):
            raise
        advice = "Close other programs, or use a smaller batch_size, networks or images"
        advice += "" if device.type == "cpu" else ", or the device cpu"
        raise AevizError(f"The {device} device ran out of memory. {advice}.") from error


def describe_device(device: torch.device) -> str:
    """The device in a few words, for cards and the app."""
    return f"CUDA ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else device.type.upper()


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 natively; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
