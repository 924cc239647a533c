"""Decides whether a module's training step is captured as a CUDA graph."""

import logging
from typing import Any

import torch
from lightning import LightningModule
from lightning.pytorch.strategies import DDPStrategy, SingleDeviceStrategy
from torch import nn

from pix2act.data.examples import Collator
from pix2act.models.backbone import AnyBackbone
from pix2act.models.modules.ddp import UnusedHeadsDDPStrategy

_KNOWN_PACKAGES = ("pix2act.", "torch.", "torchmetrics.")
_CAPTURABLE_STRATEGIES = (SingleDeviceStrategy, DDPStrategy, UnusedHeadsDDPStrategy)

log = logging.getLogger(__name__)


def select_static_collator(
    module: LightningModule, backbone: AnyBackbone, cuda_graphs: bool | None
) -> Collator[Any] | None:
    """The collator for a captured step, or None to run eagerly. Warns if `cuda_graphs` is True but cannot apply."""
    # A graph repeats only tensor operations, so a subclass's changing coefficient or branch would silently freeze.
    is_known = all(type(child).__module__.startswith(_KNOWN_PACKAGES) for child in module.modules())
    if not (is_known if cuda_graphs is None else cuda_graphs):
        return None
    conflict = _find_conflict(module)
    collator = None if conflict else backbone.create_static_collator()
    if cuda_graphs and collator is None and module.trainer.is_global_zero:
        log.warning("model.cuda_graphs=true has no effect %s", conflict or f"with the {backbone.name} backbone")
    return collator


def _find_conflict(module: LightningModule) -> str | None:
    trainer = module.trainer
    conflicts = {
        "without a CUDA device": trainer.strategy.root_device.type != "cuda",
        # Other strategies move the weights in memory.
        "with this trainer.strategy": type(trainer.strategy) not in _CAPTURABLE_STRATEGIES,
        # The loss would be scaled only after the captured backward pass.
        "with trainer.precision=16-mixed": trainer.precision == "16-mixed",
        "with trainer.sync_batchnorm": any(isinstance(child, nn.SyncBatchNorm) for child in module.modules()),
        # The padding depends on the timing of the loader's workers.
        "with trainer.deterministic": torch.are_deterministic_algorithms_enabled(),
    }
    return next((description for description, is_present in conflicts.items() if is_present), None)
