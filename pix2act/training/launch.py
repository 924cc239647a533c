"""Which devices a run uses, whether it was started alone, by `fabric run` or by `torchrun`."""

import os
from datetime import timedelta
from typing import Any

import torch
from lightning import Trainer

from pix2act.errors import Pix2ActError
from pix2act.models.devices import select_device, select_precision
from pix2act.models.modules.ddp import UnusedHeadsDDPStrategy

_FABRIC_SETTINGS = ("accelerator", "strategy", "devices", "num_nodes", "precision")
_RANK_TIMEOUT = timedelta(hours=24)  # a rank that has finished its episodes waits for the slowest


def read_launcher_defaults() -> dict[str, Any]:
    """The Trainer's settings that a launcher passes in the environment, and that a Trainer alone would ignore."""
    torchrun = {
        "devices": os.environ.get("LOCAL_WORLD_SIZE", "1"),
        "num_nodes": os.environ.get("GROUP_WORLD_SIZE", "1"),
    }
    fabric = {name: value for name in _FABRIC_SETTINGS if (value := os.environ.get(f"LT_{name.upper()}"))}
    return {name: int(value) if value.isdigit() else value for name, value in (torchrun | fabric).items()}


def resolve_device_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """The accelerator, precision and strategy, with those that `settings` leave unset chosen for this machine."""
    accelerator, precision, strategy = (settings[name] for name in ("accelerator", "precision", "strategy"))
    if accelerator == "auto":
        accelerator = select_device().type
    if precision is None:
        precision = select_precision(torch.device("cpu") if accelerator == "cpu" else select_device())
    if strategy in ("auto", "ddp") and (settings["devices"] not in (1, "1") or settings["num_nodes"] > 1):
        # A batch without typed text leaves the decoder unused.
        strategy = UnusedHeadsDDPStrategy(_RANK_TIMEOUT)
    return {"accelerator": accelerator, "precision": precision, "strategy": strategy}


def check_world_size(trainer: Trainer) -> None:
    """Refuses what would silently be several unconnected runs."""
    expected = trainer.num_devices * trainer.num_nodes
    if (launched := int(os.environ.get("WORLD_SIZE", expected))) != expected:
        raise Pix2ActError(
            f"{launched} processes were launched, but trainer.devices x trainer.num_nodes is {expected}; "
            "remove those settings or make them agree"
        )
