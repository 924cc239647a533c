"""Logs decoded predictions as images."""

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import TensorBoardLogger

from pix2act.data.datamodule import get_data_module
from pix2act.data.dataset import FrameDataset
from pix2act.imaging.annotation import draw_actions
from pix2act.models.modules.base import BaseModule
from pix2act.models.modules.parsing import ParsingModule
from pix2act.models.modules.value import ValueModule
from pix2act.search.callback import use_as_agent

_IMAGE_COUNT = 6


class ValidationReport(Callback):
    """Draws beam-search predictions on validation frames, for TensorBoard. Other loggers get no images."""

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, BaseModule)
        data = get_data_module(trainer)
        has_policy = not isinstance(pl_module, ParsingModule | ValueModule)
        logger = next((logger for logger in trainer.loggers if isinstance(logger, TensorBoardLogger)), None)
        if has_policy and logger and trainer.is_global_zero and not trainer.sanity_checking:
            frames = np.random.default_rng(trainer.current_epoch).permutation(
                data.index.select_validation_frames(_IMAGE_COUNT)
            )
            dataset = FrameDataset(data.index, pl_module.backbone.earlier_frames)
            observations = [dataset[frame].observation for frame in frames[:_IMAGE_COUNT].tolist()]
            with use_as_agent(pl_module) as agent:
                outputs = agent.evaluate(observations, beams=3)
            for index, (observation, output) in enumerate(zip(observations, outputs, strict=True)):
                image = draw_actions(observation, [candidate.action for candidate in output.candidates])
                pixels = torch.from_numpy(np.array(image))
                logger.experiment.add_image(f"predictions/{index}", pixels, trainer.global_step, dataformats="HWC")
