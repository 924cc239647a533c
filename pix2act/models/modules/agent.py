"""Joint training of the policy and the value."""

from typing import Any

from pix2act.data.examples import TrainingBatch
from pix2act.models.backbone import Encoding
from pix2act.models.modules.base import BaseModule, StepOutput
from pix2act.models.modules.policy import PolicyModule
from pix2act.models.modules.value import ValueModule
from pix2act.models.serialization import Networks


class AgentModule(BaseModule):
    """The policy and the value, trained together.

    Args:
        parsing_weight: The weight of the parsing losses during cloning.
        value_weight: The weight of the value loss.
        separate_value: Gives the value an encoder of its own, as in the paper, at twice the cost.
    """

    metric_names = (*PolicyModule.metric_names, *ValueModule.metric_names)

    def __init__(
        self, parsing_weight: float = 1.0, value_weight: float = 0.5, separate_value: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.value_weight = value_weight
        self.policy = PolicyModule(parsing_weight, backbone=self.backbone)
        self.critic = ValueModule(separate_value, backbone=self.backbone)
        self.critic.load_shared_weights(self._pop_inherited_value())

    def get_settings(self) -> dict[str, Any]:
        return super().get_settings() | {
            "parsing_weight": self.policy.parsing_weight,
            "value_weight": self.value_weight,
            "separate_value": self.critic.value.encoder is not None,
        }

    def get_networks(self) -> Networks:
        networks = super().get_networks()
        networks.value = self.critic.value
        return networks

    def compute_losses(self, batch: TrainingBatch[Any], encoding: Encoding | None = None) -> StepOutput:
        encoding = encoding or self.backbone.encode(batch.inputs)
        critic, policy = self.critic.compute_losses(batch, encoding), self.policy.compute_losses(batch, encoding)
        losses = policy.losses | {"value": self.value_weight * critic.losses["value"]}
        return StepOutput(losses, policy.metrics | critic.metrics, policy.errors)
