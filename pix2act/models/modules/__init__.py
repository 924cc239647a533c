"""The LightningModules."""

from pix2act.models.modules.agent import AgentModule
from pix2act.models.modules.base import BaseModule
from pix2act.models.modules.parsing import ParsingModule
from pix2act.models.modules.policy import PolicyModule
from pix2act.models.modules.value import ValueModule

__all__ = ["AgentModule", "BaseModule", "ParsingModule", "PolicyModule", "ValueModule"]
