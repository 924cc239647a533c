"""Which device and precision suit this machine."""

import torch


def select_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bf16(device: torch.device) -> bool:
    """Emulated bf16 is many times slower than fp32, so only native support counts."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def select_precision(device: torch.device) -> str:
    """A value for Lightning's `precision`."""
    return "bf16-mixed" if has_fast_bf16(device) else "32-true"
