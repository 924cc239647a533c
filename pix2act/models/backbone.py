"""The interface between a network and the LightningModules and agent that use it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from torch import Tensor, nn

from pix2act.actions import Candidate
from pix2act.data.action_space import ActionSpace
from pix2act.data.examples import Collator


@dataclass
class Encoding:
    """An encoded batch. `summary` [frames, width] is the value head's input; a subclass adds further fields."""

    summary: Tensor


@dataclass
class ActionLoss:
    """The loss and statistics of the targets under teacher forcing. Frames without a target contribute nothing.

    Attributes:
        loss: a scalar, the mean over the frames that have a target.
        log_likelihood: [frames] of exactly the target's tokens.
        error: [frames] the probability of sampling a wrong action; 0 without a target.
        tokens: [frames] the number of target tokens; 0 without a target.
        correct_tokens: [frames] the number of target tokens that are the most likely token.
    """

    loss: Tensor
    log_likelihood: Tensor
    error: Tensor
    tokens: Tensor
    correct_tokens: Tensor


class Backbone[BatchT, EncodingT: Encoding](nn.Module, ABC):
    """Encodes frames and decodes actions. A frame's outputs do not depend on the rest of its batch.

    `BatchT` is a tensor, or a NamedTuple, dict or list that nests tensors, so that it can be moved between devices.
    A subclass needs its own `register_backbone` decorator.

    Attributes:
        name: the registered name, which an agent's config.json stores.
        supports_stem_only: whether the collator accepts examples with `is_stem_only`.
        supports_shift: whether the collator applies `Example.shift` and `Example.offset`.
        supports_sparse_crop: whether the collator applies `Example.sparse_crop`.
        supports_word_vectors: whether the parsing losses use `Example.word_vectors`.
        supports_sharding: whether it may be trained with a strategy that shards its weights, such as FSDP.
        width: the size of `Encoding.summary`.
        earlier_frames: the number of earlier screenshots stacked above each frame.
        learned_actions: the verbs and other features of all training targets so far, as `list_action_features` names
            them; None if none were recorded.
    """

    name: ClassVar[str]
    supports_stem_only: ClassVar[bool] = False
    supports_shift: ClassVar[bool] = False
    supports_sparse_crop: ClassVar[bool] = False
    supports_word_vectors: bool = False
    supports_sharding: ClassVar[bool] = True
    width: int
    earlier_frames: int = 0
    learned_actions: frozenset[str] | None = None

    @property
    def action_space(self) -> ActionSpace:
        """The actions that `beam_search` may return. The losses cover every action regardless."""
        return ActionSpace.from_learned_actions(self.learned_actions)

    @abstractmethod
    def get_settings(self) -> dict[str, Any]:
        """JSON values from which `rebuild` creates the same architecture; by default, the constructor's arguments."""

    @classmethod
    def rebuild(cls, settings: dict[str, Any], directory: Path, /) -> Self:
        """The architecture of a saved agent, ready for its weights. Runs no code from `directory`."""
        return cls(**settings)

    def copy_weights(self, source: AnyBackbone) -> None:
        """Takes the initial weights of a run from `source`. Raises `RuntimeError` if they do not fit."""
        self.load_state_dict(source.state_dict())

    def save_assets(self, directory: Path, /) -> None:
        """Writes what `rebuild` needs besides the settings, such as a tokenizer."""

    @abstractmethod
    def create_collator(self, parsing: bool = False) -> Collator[BatchT]:
        """The preprocessing for both training and inference. It holds no weights and can be pickled.

        `parsing` requests a pre-training batch, for backbones whose parsing objective changes the input.
        """

    def create_static_collator(self) -> Collator[BatchT] | None:
        """For CUDA graphs: a collator whose batches converge to one shape, and whose losses need no host sync."""
        return None

    @abstractmethod
    def encode(self, batch: BatchT) -> EncodingT: ...

    @abstractmethod
    def compute_action_loss(self, encoding: EncodingT, batch: BatchT) -> ActionLoss: ...

    def compute_parsing_losses(self, encoding: EncodingT, batch: BatchT) -> dict[str, Tensor]:
        """Weighted screenshot-parsing losses by name. The names are the same for every batch of one collator."""
        return {}

    @abstractmethod
    def beam_search(self, encoding: EncodingT, batch: BatchT, beams: int) -> list[list[Candidate]]:
        """For each frame, between 1 and `beams` valid, distinct actions, best first."""

    def drop_heads(self) -> None:
        """May delete the parameters that `encode` does not need, in a copy that only feeds a value head."""


type AnyBackbone = Backbone[Any, Any]
