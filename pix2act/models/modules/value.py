"""Value regression."""

from typing import Any

from pix2act.data.examples import TrainingBatch
from pix2act.models.backbone import Encoding
from pix2act.models.modules.base import BaseModule, StepOutput
from pix2act.models.serialization import Networks, ValueNetwork


class ValueModule(BaseModule):
    """Regression on surrogate returns, from wins and failures alike.

    Args:
        separate: Whether the value has an encoder of its own, as in the paper. Trained alone it must, or it would
            change the encoder that the policy depends on.
    """

    metric_names = ("value_error",)
    trains_policy = False

    def __init__(self, separate: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.value = ValueNetwork(self.backbone, separate)
        self.load_shared_weights(self._pop_inherited_value())

    def load_shared_weights(self, earlier: ValueNetwork | None) -> None:
        """Loads the weights that an earlier value network has in common with this one."""
        if earlier is not None:
            self.value.load_state_dict(earlier.state_dict(), strict=False)

    def get_settings(self) -> dict[str, Any]:
        return super().get_settings() | {"separate": self.value.encoder is not None}

    def get_networks(self) -> Networks:
        networks = super().get_networks()
        networks.value = self.value
        return networks

    def compute_losses(self, batch: TrainingBatch[Any], encoding: Encoding | None = None) -> StepOutput:
        if encoding is None and self.value.encoder is None:
            encoding = self.backbone.encode(batch.inputs)
        error, mask = self.value(batch.inputs, encoding) - batch.values, batch.has_value
        loss = (error.square() * mask).sum() / mask.sum().clamp(min=1)
        return StepOutput({"value": loss}, {"value_error": (error.abs(), mask)})
