"""Screenshot-parsing pre-training."""

from typing import Any

from pix2act.data.examples import Collator, TrainingBatch
from pix2act.errors import Pix2ActError
from pix2act.models.backbone import Encoding
from pix2act.models.modules.base import BaseModule, StepOutput


class ParsingModule(BaseModule):
    """Pre-training: the backbone learns to describe screenshots. It needs no demonstrations."""

    trains_policy = False

    def create_collator(self) -> Collator[Any]:
        return self.backbone.create_collator(parsing=True)

    def compute_losses(self, batch: TrainingBatch[Any], encoding: Encoding | None = None) -> StepOutput:
        losses = self.backbone.compute_parsing_losses(encoding or self.backbone.encode(batch.inputs), batch.inputs)
        if not losses:
            raise Pix2ActError(f"ParsingModule needs parsing losses, and the {self.backbone.name} backbone has none")
        return StepOutput(losses, {})
