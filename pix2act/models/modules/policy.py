"""Behavior cloning."""

from typing import Any

from pix2act.data.examples import TrainingBatch
from pix2act.models.backbone import Encoding
from pix2act.models.modules.base import BaseModule, StepOutput


class PolicyModule(BaseModule):
    """Behavior cloning: cross-entropy over the tokens of each frame's target.

    Args:
        parsing_weight: The weight of the parsing losses during cloning, if the backbone can learn both at once.
    """

    metric_names = ("token_accuracy", "action_accuracy")

    def __init__(self, parsing_weight: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.parsing_weight = parsing_weight

    def get_settings(self) -> dict[str, Any]:
        return super().get_settings() | {"parsing_weight": self.parsing_weight}

    def compute_losses(self, batch: TrainingBatch[Any], encoding: Encoding | None = None) -> StepOutput:
        encoding = encoding or self.backbone.encode(batch.inputs)
        result = self.backbone.compute_action_loss(encoding, batch.inputs)
        parsing = self.backbone.compute_parsing_losses(encoding, batch.inputs) if self.parsing_weight else {}
        losses = {"action": result.loss} | {name: self.parsing_weight * loss for name, loss in parsing.items()}
        metrics = {
            "token_accuracy": (result.correct_tokens / result.tokens.clamp(min=1), result.tokens),
            "action_accuracy": (result.correct_tokens == result.tokens, result.tokens > 0),
        }
        return StepOutput(losses, metrics, result.error)
