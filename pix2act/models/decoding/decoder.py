"""The interface through which beam search runs a backbone's text decoder."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from torch import Tensor
from torch.nn.attention import SDPBackend

# Excludes cuDNN, which compiles a plan for each new shape: every decoding step has a new shape.
ATTENTION_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class TokenNode(NamedTuple):
    """An input token. `path` lists the cache slots of this token, its parent, and so on up to the start token."""

    token: int
    path: tuple[int, ...]


class TreeDecoder(Protocol):
    """An autoregressive decoder that keeps, for each frame, a tree of tokens in an append-only cache.

    Attributes:
        start_token: the root of every tree.
        slot_count: the length of the cache. A step's nodes take the next slots, in order.
    """

    start_token: int
    slot_count: int

    def step(self, nodes: Sequence[Sequence[TokenNode]]) -> Tensor:
        """[frames, max nodes, vocabulary] float32 log-probabilities of the token after each node of each frame.

        A node attends only to its `path`, which may include earlier nodes of the same step.
        """
        ...

    def select_frames(self, frames: list[int]) -> None:
        """Discards the other frames. Later steps list their nodes in the order of `frames`."""
        ...
