"""The DDP strategy for batches that may leave a head unused."""

from datetime import timedelta

import torch
from lightning.pytorch.strategies import DDPStrategy
from torch import nn
from torch.nn.parallel import DistributedDataParallel

_SENTINEL_NAME = "_unused_sentinel"


class UnusedHeadsDDPStrategy(DDPStrategy):
    """`find_unused_parameters=True`, without torch's advice to turn it off after a batch that uses every parameter.

    That warning is written by C++, where no Python filter applies and the log level would also hide NCCL's. So the
    reducer gets one parameter that is never used. The optimizer and checkpoints do not have it.
    """

    def __init__(self, timeout: timedelta) -> None:
        super().__init__(find_unused_parameters=True, timeout=timeout)

    def _setup_model(self, model: nn.Module) -> DistributedDataParallel:
        model.register_parameter(_SENTINEL_NAME, nn.Parameter(torch.zeros(1, device=self.root_device)))
        try:
            return super()._setup_model(model)
        finally:
            delattr(model, _SENTINEL_NAME)
