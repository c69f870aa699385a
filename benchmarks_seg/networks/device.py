"""Where networks run, and in what precision."""

import torch
from torch import Tensor, nn

from synth_fundus.files.errors import InputError


def choose_device(name: str = "auto") -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available[name]:
        raise InputError(f"PyTorch finds no {name} device; leave out --device")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def to_device(network: nn.Module, device: torch.device) -> nn.Module:
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def logits_of(network: nn.Module, images: Tensor, bfloat16: bool = False) -> Tensor:
    """float32 N×outputs×H×W from uint8 N×H×W×3, which is scaled as in the paper."""
    inputs = images.permute(0, 3, 1, 2).float() * (3 / 128) - 3
    with torch.autocast(images.device.type, torch.bfloat16, enabled=bfloat16):
        return network(inputs).float()
