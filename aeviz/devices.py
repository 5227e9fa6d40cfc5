"""Which device trains and serves."""

import os

import torch

from aeviz.errors import AevizError


def pick_device(wanted: str | torch.device = "auto") -> torch.device:
    """CUDA, else MPS, else CPU. A named device, or `AEVIZ_DEVICE` in place of "auto", overrides that."""
    if wanted == "auto":
        wanted = os.environ.get("AEVIZ_DEVICE") or "auto"
    if wanted == "auto":
        wanted = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        device = torch.device(wanted)
    except RuntimeError as error:
        raise AevizError(f"Unknown device {str(wanted)!r}. Use auto, cpu, cuda, cuda:N or mps.") from error
    present = {
        "cpu": True,
        "meta": True,
        "cuda": torch.cuda.is_available() and (device.index or 0) < torch.cuda.device_count(),
        "mps": torch.backends.mps.is_available(),
    }
    if not present.get(device.type):
        raise AevizError(f"PyTorch finds no {device} device on this machine. Use auto or cpu.")
    return device


def describe_device(device: torch.device) -> str:
    """The device in a few words, for cards and the app."""
    return f"CUDA ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else device.type.upper()


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 natively; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
