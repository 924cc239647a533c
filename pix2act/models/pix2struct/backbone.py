"""Pix2Struct's losses and decoding."""

import contextlib
import copy
import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from pix2act.actions import Candidate, Grid
from pix2act.data.examples import Collator
from pix2act.errors import Pix2ActError
from pix2act.models.backbone import ActionLoss, Backbone, Encoding
from pix2act.models.decoding.beam_search import search_actions
from pix2act.models.decoding.grammar import Grammar
from pix2act.models.decoding.targets import IGNORE_INDEX
from pix2act.models.devices import has_fast_bf16
from pix2act.models.pix2struct import loading
from pix2act.models.pix2struct.collation import (
    ActionCollator,
    ParsingCollator,
    PatchBatch,
    PatchExtractor,
)
from pix2act.models.pix2struct.decoder import BeamDecoder
from pix2act.models.registry import register_backbone

_DEFAULT_SIZES = {"width": 128, "depth": 3, "decoder_depth": 2}


@dataclass
class PatchEncoding(Encoding):
    """`patches` is [frames, patches, width]; `summary` is its mean without the padding."""

    patches: Tensor


@register_backbone("pix2struct")
class Pix2StructBackbone(Backbone[PatchBatch, PatchEncoding]):
    """transformers' Pix2Struct: pre-trained, or small and random.

    Args:
        pretrained: A name on the Hugging Face hub, such as google/pix2struct-base, or a directory with a model and its
            tokenizer. Without it the weights are random.
        width: Features per patch, for random weights; a multiple of 32. By default 128.
        depth: Encoder layers, for random weights. By default 3.
        decoder_depth: Decoder layers, for random weights. By default 2.
        patches: Each frame is scaled to fill at most this many patches.
        max_text_tokens: The maximum length of typed text at inference.
        masked_share: The fraction of words that is masked in pre-training.
        max_html_tokens: Pre-training targets are truncated to this length.
        bf16: Runs inference in bfloat16 on devices that support it natively. Training follows trainer.precision.
        activation_checkpointing: Saves memory in training by computing each layer twice.
        earlier_frames: Earlier screenshots to show above the current one.
        dropout: The probability of every dropout layer. By default that of `pretrained`, and 0 for random weights.
        z_loss_weight: Adds this multiple of the softmax's squared log-normalizer to each target token's loss.
        coordinate_buckets: Buckets per axis in the model's action text, on every page size. By default the page's
            grid. Targets and candidates stay on the page's grid.
    """

    def __init__(
        self,
        pretrained: str | None = None,
        width: int | None = None,
        depth: int | None = None,
        decoder_depth: int | None = None,
        patches: int = 512,
        max_text_tokens: int = 128,
        masked_share: float = 0.5,
        max_html_tokens: int = 256,
        bf16: bool = False,
        activation_checkpointing: bool = False,
        earlier_frames: int = 0,
        dropout: float | None = None,
        z_loss_weight: float = 0.0,
        coordinate_buckets: int | None = None,
        _agent_directory: Path | None = None,
    ) -> None:
        super().__init__()
        sizes = {"width": width, "depth": depth, "decoder_depth": decoder_depth}
        explicit_sizes = {name: size for name, size in sizes.items() if size is not None}
        if pretrained and explicit_sizes:
            raise Pix2ActError(
                f"{pretrained} has a fixed size; omit {' and '.join(explicit_sizes)}, or omit pretrained"
            )
        for name, value, minimum in (
            ("patches", patches, 1),
            ("max_text_tokens", max_text_tokens, 1),
            ("max_html_tokens", max_html_tokens, 1),
            ("earlier_frames", earlier_frames, 0),
            ("coordinate_buckets", coordinate_buckets, 1),
        ):
            if value is not None and value < minimum:
                raise Pix2ActError(f"{name} must be >= {minimum}, got {value}")
        if not 0 <= masked_share <= 1:
            raise Pix2ActError(f"masked_share must be in [0, 1], got {masked_share}")
        if dropout is not None and not 0 <= dropout < 1:
            raise Pix2ActError(f"dropout must be in [0, 1), got {dropout}")
        if not 0 <= z_loss_weight < math.inf:
            raise Pix2ActError(f"z_loss_weight must be finite and >= 0, got {z_loss_weight}")

        if _agent_directory:
            self.model, vocabulary = loading.load_architecture(_agent_directory)  # its architecture includes `dropout`
        elif pretrained:
            self.model, vocabulary = loading.load_pretrained(pretrained, dropout)
        else:
            self.model, vocabulary = loading.create_random_model(**_DEFAULT_SIZES | explicit_sizes, dropout=dropout)
        self.model.train()  # `from_pretrained` leaves it in eval mode
        if activation_checkpointing:
            with warnings.catch_warnings(action="ignore", category=FutureWarning):  # transformers 5.17 has no new name
                for stack in (self.model.encoder, self.model.decoder):  # the parent model does not support it
                    stack.gradient_checkpointing_enable({"use_reentrant": False})

        vision_config = self.model.encoder.config
        self.width = vision_config.hidden_size
        self.earlier_frames = earlier_frames
        self.grammar = Grammar(vocabulary, max_text_tokens, coordinate_buckets)
        self.z_loss_weight = z_loss_weight
        self._patch_extractor = PatchExtractor(
            patches, math.isqrt(vision_config.patch_embed_hidden_size // 3), vision_config.seq_len - 1
        )
        self._settings: dict[str, Any] = {
            "patches": patches,
            "max_text_tokens": max_text_tokens,
            "masked_share": masked_share,
            "max_html_tokens": max_html_tokens,
            "bf16": bf16,
            "activation_checkpointing": activation_checkpointing,
            "earlier_frames": earlier_frames,
        }
        # Omitted at their defaults, because the settings are part of a stored agent's digest.
        optional_settings = {
            "dropout": dropout,
            "z_loss_weight": z_loss_weight or None,
            "coordinate_buckets": coordinate_buckets,
        }
        self._settings |= {name: value for name, value in optional_settings.items() if value is not None}
        self._bf16_copy: dict[torch.device, Any] = {}  # in a dict, so that it is neither trained nor saved
        self.register_load_state_dict_post_hook(_clear_bf16_copy)

    def get_settings(self) -> dict[str, Any]:
        return dict(self._settings)

    @classmethod
    def rebuild(cls, settings: dict[str, Any], directory: Path) -> Self:
        return cls(**settings, _agent_directory=directory)

    def save_assets(self, directory: Path) -> None:
        loading.save_architecture(directory, self.model, self.grammar.vocabulary)

    def create_collator(self, parsing: bool = False) -> Collator[PatchBatch]:
        if parsing:
            mask_fraction, max_tokens = self._settings["masked_share"], self._settings["max_html_tokens"]
            return ParsingCollator(self._patch_extractor, self.grammar.vocabulary, mask_fraction, max_tokens)
        return ActionCollator(self._patch_extractor, self.grammar)

    def drop_heads(self) -> None:
        del self.model.decoder
        self._bf16_copy.clear()

    def encode(self, batch: PatchBatch) -> PatchEncoding:
        mask = batch.patch_mask
        model = self._select_model(mask.device)
        with contextlib.nullcontext() if model is self.model else torch.autocast(mask.device.type, torch.bfloat16):
            patches = model.encoder(batch.patches, attention_mask=mask.float()).last_hidden_state
        return PatchEncoding((patches * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True), patches)

    def compute_action_loss(self, encoding: PatchEncoding, batch: PatchBatch) -> ActionLoss:
        targets = batch.action_tokens
        logits = self.compute_logits(encoding, batch, targets)
        log_likelihood = _compute_log_likelihood(logits, targets)
        tokens = (targets != IGNORE_INDEX).sum(1)
        loss = (self._compute_z_loss(logits, targets) - log_likelihood.sum()) / (tokens > 0).sum().clamp(min=1)
        correct = (logits.argmax(-1) == targets).sum(1)
        return ActionLoss(loss, log_likelihood.detach(), 1 - log_likelihood.detach().exp(), tokens, correct)

    def compute_parsing_losses(self, encoding: PatchEncoding, batch: PatchBatch) -> dict[str, Tensor]:
        if (targets := batch.html_tokens) is None:  # the objective masks words that an action may need
            return {}
        logits = self.compute_logits(encoding, batch, targets)
        total_loss = self._compute_z_loss(logits, targets) - _compute_log_likelihood(logits, targets).sum()
        return {"html": total_loss / (targets != IGNORE_INDEX).sum().clamp(min=1)}

    def _compute_z_loss(self, logits: Tensor, tokens: Tensor) -> Tensor | float:
        """The weighted z-loss, summed over the `tokens` that are not padding."""
        if not self.z_loss_weight:
            return 0.0
        return self.z_loss_weight * (logits.logsumexp(-1).square() * (tokens != IGNORE_INDEX)).sum()

    def compute_logits(self, encoding: PatchEncoding, batch: PatchBatch, tokens: Tensor) -> Tensor:
        """[frames, length, vocabulary] for each of `tokens` [frames, length], given those before it."""
        decoder = self.model.decoder
        return decoder(
            input_ids=functional.pad(tokens[:, :-1].clamp(min=0), (1, 0), value=decoder.config.decoder_start_token_id),
            encoder_hidden_states=encoding.patches,
            encoder_attention_mask=batch.patch_mask.float(),
            use_cache=False,
        ).logits.float()

    @torch.no_grad()
    def beam_search(self, encoding: PatchEncoding, batch: PatchBatch, beams: int) -> list[list[Candidate]]:
        self.grammar = self.grammar.replace_action_space(self.action_space)
        mask = batch.patch_mask
        grids = [Grid.from_page_size(*size) for size in batch.page_sizes.tolist()]
        decoder = BeamDecoder(self._select_model(mask.device).decoder, encoding.patches, mask)
        return search_actions(decoder, self.grammar, grids, beams)

    def _select_model(self, device: torch.device) -> Any:
        """The model, or for bf16 inference a copy with bf16 matrices, which autocast would convert for each frame."""
        if self.training or torch.is_grad_enabled() or not (self._settings["bf16"] and has_fast_bf16(device)):
            self._bf16_copy.clear()  # the weights may be about to change
            return self.model
        if device not in self._bf16_copy:
            shared: dict[int, Any] = {id(weight): weight for weight in self.model.parameters()}
            bf16_model = copy.deepcopy(self.model, shared)
            for layer in bf16_model.modules():
                if isinstance(layer, nn.Linear):
                    layer.weight = nn.Parameter(layer.weight.bfloat16(), requires_grad=False)
            self._bf16_copy = {device: bf16_model}
        return self._bf16_copy[device]


def _clear_bf16_copy(backbone: Pix2StructBackbone, _: object) -> None:
    backbone._bf16_copy.clear()


def _compute_log_likelihood(logits: Tensor, tokens: Tensor) -> Tensor:
    """[frames], summed over each frame's tokens."""
    return -functional.cross_entropy(logits.flatten(0, 1), tokens.flatten(), reduction="none").view_as(tokens).sum(1)
