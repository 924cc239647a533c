"""A vision-language model's losses and decoding."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import DynamicCache

from pix2act.actions import Candidate, Grid
from pix2act.data.examples import Collator
from pix2act.errors import Pix2ActError
from pix2act.models.backbone import ActionLoss, Backbone, Encoding
from pix2act.models.decoding.beam_search import search_actions
from pix2act.models.decoding.grammar import Grammar
from pix2act.models.decoding.targets import IGNORE_INDEX
from pix2act.models.devices import has_fast_bf16, select_device
from pix2act.models.pretrained import wrap_library_errors
from pix2act.models.registry import register_backbone
from pix2act.models.vlm import loading, tuning
from pix2act.models.vlm.collation import ImageBatch, ImageCollator
from pix2act.models.vlm.decoder import BeamDecoder, Prefill, create_prefill_mask
from pix2act.models.vlm.families import FAMILIES, FrameProcessor, tokenize_prompt
from pix2act.models.vlm.feature_cache import FeatureCache
from pix2act.models.vlm.head import ActionHead
from pix2act.models.vlm.vocabulary import BpeVocabulary

_MINIMUMS = {
    **dict.fromkeys(("lora_rank", "image_size", "max_text_tokens", "coordinate_buckets"), 1),
    **dict.fromkeys(("feature_cache_gigabytes", "earlier_frames"), 0),
}


@dataclass
class PromptEncoding(Encoding):
    """`summary` is the state of the prompt's last token, which precedes the target and so does not depend on it.

    Attributes:
        target_states: [frames, length, width] the states that predict the batch's `action_tokens`.
        prefill: what beam search starts from; None if the batch has targets.
    """

    target_states: Tensor
    prefill: Prefill | None


@register_backbone("vlm")
class VisionLanguageBackbone(Backbone[ImageBatch, PromptEncoding]):
    """A pre-trained image-text-to-text model from transformers. Its input is the frame and a fixed prompt.

    Args:
        pretrained: A name on the Hugging Face hub, or a directory with a model and its processor.
        revision: A branch, tag or commit on the hub. An agent stores the commit that it was trained on.
        lora_rank: The rank of the LoRA adapters on every linear layer. With null, the weights themselves are trained.
        train_vision: Also trains the vision tower and its projector, whose output then cannot be cached.
        image_size: Each frame is resized to a square of this many pixels a side. By default the model's own size.
        prompt: The text that follows the image.
        max_text_tokens: The maximum length of typed text at inference.
        coordinate_buckets: The number of coordinate tokens, which span each axis on every page size.
        bf16: Holds frozen weights and computes in bfloat16, if this machine supports it natively.
        activation_checkpointing: Saves memory in training by computing each layer twice.
        feature_cache_gigabytes: The most host memory, in each process, for the frozen vision tower's output.
        earlier_frames: Earlier screenshots to show above the current one.
        random_weights: Replaces the pre-trained weights by random ones, to measure what pre-training contributes.
    """

    supports_sharding = False  # ranks run different numbers of forward passes in a search round
    prompt_tokens: Tensor
    prompt_positions: Tensor

    def __init__(
        self,
        pretrained: str = "HuggingFaceTB/SmolVLM-256M-Instruct",
        revision: str | None = None,
        lora_rank: int | None = 16,
        train_vision: bool = False,
        image_size: int | None = None,
        prompt: str = "Action?",
        max_text_tokens: int = 64,
        coordinate_buckets: int = 256,
        bf16: bool = False,
        activation_checkpointing: bool = False,
        feature_cache_gigabytes: float = 4.0,
        earlier_frames: int = 0,
        random_weights: bool = False,
    ) -> None:
        super().__init__()
        settings: dict[str, Any] = {
            "lora_rank": lora_rank,
            "train_vision": train_vision,
            "image_size": image_size,
            "prompt": prompt,
            "max_text_tokens": max_text_tokens,
            "coordinate_buckets": coordinate_buckets,
            "bf16": bf16,
            "activation_checkpointing": activation_checkpointing,
            "feature_cache_gigabytes": feature_cache_gigabytes,
            "earlier_frames": earlier_frames,
            "random_weights": random_weights,
        }
        for name, minimum in _MINIMUMS.items():
            if settings[name] is not None and not minimum <= settings[name] < math.inf:
                raise Pix2ActError(f"{name} must be finite and >= {minimum}, got {settings[name]}")
        if lora_rank is not None:
            tuning.check_peft_installed()

        self._uses_bf16 = bf16 and has_fast_bf16(select_device())
        base = loading.load_base_model(pretrained, revision, torch.bfloat16 if self._uses_bf16 else torch.float32)
        self._settings = {"pretrained": base.name, "revision": base.revision} | settings
        self.model = base.model.base_model  # without the output layer, which `head` holds
        text_output = base.model.get_output_embeddings()
        with wrap_library_errors(f"cannot use the processor of {base.name}"):
            image_format = FAMILIES[self.model.config.model_type](self.model.config, image_size)
            self._process_frame = FrameProcessor(base.image_processor, image_format)
            tokens, positions = tokenize_prompt(self.model, base.tokenizer, self._process_frame, prompt)
            vocabulary = BpeVocabulary(base.tokenizer, text_output.out_features, coordinate_buckets)
        self.register_buffer("prompt_tokens", tokens, persistent=False)
        self.register_buffer("prompt_positions", positions, persistent=False)
        self.grammar = self._search_grammar = Grammar(vocabulary, max_text_tokens, coordinate_buckets)

        if random_weights:
            loading.randomize_weights(base.model)
        tuning.select_trained_weights(base.model, lora_rank, train_vision)
        if activation_checkpointing:
            self.model.activation_checkpointing_enable({"use_reentrant": False})
            self.model.disable_input_require_grads()  # only reentrant checkpointing needs its hooks
        embedding_std = self.model.get_input_embeddings().weight.detach().std().item()
        self.head: ActionHead | None = ActionHead(text_output, coordinate_buckets, embedding_std)
        tuning.omit_frozen_weights(self, base.revision, random_weights)
        self._feature_cache = None if train_vision else FeatureCache(feature_cache_gigabytes * 1e9)
        self.width = text_output.in_features
        self.earlier_frames = earlier_frames
        self.train()  # `from_pretrained` leaves the model in eval mode

    def get_settings(self) -> dict[str, Any]:
        return dict(self._settings)

    def create_collator(self, parsing: bool = False) -> Collator[ImageBatch]:
        return ImageCollator(self._process_frame, self.grammar)

    def drop_heads(self) -> None:
        self.head = None

    def encode(self, batch: ImageBatch) -> PromptEncoding:
        """Runs the prompt and the target in one pass, since activation checkpointing excludes a key-value cache."""
        if self.head is not None and not (len(batch.choices) or self.training):
            prefill = self._run_prefill(batch)
            return PromptEncoding(prefill.states[:, 0].float(), prefill.states[:, :1], prefill)
        tokens = batch.action_tokens[:, : 0 if self.head is None else -1]
        states = self._run_language_model(batch, tokens, range(1, tokens.shape[1] + 1), use_cache=False)
        return PromptEncoding(states[:, 0].float(), states, None)

    def compute_action_loss(self, encoding: PromptEncoding, batch: ImageBatch) -> ActionLoss:
        assert self.head is not None
        mask = batch.action_tokens != IGNORE_INDEX
        targets = batch.action_tokens[mask]
        with self._create_autocast():
            log_probabilities = self.head(encoding.target_states[mask], batch.choices)
        target_scores = log_probabilities.gather(1, targets[:, None])[:, 0]
        log_likelihood = target_scores.new_zeros(mask.shape).masked_scatter(mask, target_scores).sum(1)
        correct = mask.masked_scatter(mask, log_probabilities.argmax(1) == targets).sum(1)
        loss = -log_likelihood.sum() / mask[:, 0].sum().clamp(min=1)
        return ActionLoss(loss, log_likelihood.detach(), 1 - log_likelihood.detach().exp(), mask.sum(1), correct)

    @torch.no_grad()
    def beam_search(self, encoding: PromptEncoding, batch: ImageBatch, beams: int) -> list[list[Candidate]]:
        assert self.head is not None
        grids = [Grid.from_page_size(*size) for size in batch.page_sizes.tolist()]
        prefill, last_position = encoding.prefill or self._run_prefill(batch), int(self.prompt_positions.max())
        decoder = BeamDecoder(self.model.get_decoder(), self.head, self.grammar, grids, prefill, last_position)
        with self._create_autocast():
            return search_actions(decoder, self._get_search_grammar(), grids, beams)

    def _get_search_grammar(self) -> Grammar[BpeVocabulary]:
        self._search_grammar = self._search_grammar.replace_action_space(self.action_space)
        return self._search_grammar

    def _run_prefill(self, batch: ImageBatch) -> Prefill:
        """Runs every verb with the prompt, which saves the search a pass over the weights."""
        prefixes, cache = self._get_search_grammar().verb_prefixes, DynamicCache()
        tokens = self.prompt_tokens.new_tensor([prefix[-1] for prefix in prefixes[1:]]).expand(len(batch.digests), -1)
        mask = create_prefill_mask(len(self.prompt_tokens), prefixes).to(tokens.device)
        states = self._run_language_model(
            batch, tokens, list(map(len, prefixes[1:])), attention_mask=mask, cache=cache, use_cache=True
        )
        return Prefill(prefixes, states, [(keys, values) for keys, values, *_ in cache])

    def _run_language_model(self, batch: ImageBatch, tokens: Tensor, offsets: Sequence[int], **options: Any) -> Tensor:
        """[frames, 1 + length, width] the states of the prompt's last token and of `tokens` [frames, length].

        `offsets` are the positions of `tokens`, relative to the prompt's last token.
        """
        embedding, frame_count = self.model.get_input_embeddings(), len(tokens)
        is_image = self.prompt_tokens == self.model.config.image_token_id
        token_positions = self.prompt_positions[..., -1:] + self.prompt_positions.new_tensor(offsets)
        positions = torch.cat([self.prompt_positions, token_positions], -1)
        with self._create_autocast():
            prompt = embedding(self.prompt_tokens).expand(frame_count, -1, -1)
            features, *layer_features = self._get_image_features(batch).to(prompt.dtype).split(self.width, -1)
            embeddings = prompt.masked_scatter(is_image[:, None], features)
            if self.head is not None:
                embeddings = torch.cat([embeddings, self.head.embed_tokens(tokens, embedding)], 1)
            if layer_features:  # Qwen3-VL also adds image features to the output of its first layers
                options["visual_pos_masks"] = functional.pad(is_image, (0, len(offsets))).expand(frame_count, -1)
                options["deepstack_visual_embeds"] = [features.flatten(0, 1) for features in layer_features]
            output = self.model.get_decoder()(
                inputs_embeds=embeddings,
                position_ids=positions.expand(*positions.shape[:-2], frame_count, -1),
                **options,
            )
        return output.last_hidden_state[:, len(is_image) - 1 :]

    def _get_image_features(self, batch: ImageBatch) -> Tensor:
        """[frames, image tokens, a multiple of width]."""
        if self._feature_cache is None:
            return self._compute_image_features(batch.images)

        @torch.no_grad()
        def compute_frozen_features(frames: list[int]) -> Tensor:
            tower = self.model.get_encoder("image").eval()  # cached features must not include dropout
            try:
                return self._compute_image_features({name: images[frames] for name, images in batch.images.items()})
            finally:
                tower.train(self.training)

        digests = list(map(bytes, batch.digests.tolist()))
        features = self._feature_cache.get_features(digests, batch.is_training_frame.tolist(), compute_frozen_features)
        return torch.stack([frame_features.to(self.prompt_tokens.device) for frame_features in features])

    def _compute_image_features(self, images: dict[str, Tensor]) -> Tensor:
        arguments = {name: tensor.flatten(0, 1) for name, tensor in images.items()}
        output = self.model.get_image_features(**arguments, return_dict=True)
        groups = [output.pooler_output, *(output.get("deepstack_features") or ())]
        return torch.cat([torch.stack(list(group)) for group in groups], -1)

    def _create_autocast(self) -> contextlib.AbstractContextManager[Any]:
        device_type = self.prompt_tokens.device.type
        return torch.autocast(device_type, torch.bfloat16) if self._uses_bf16 else contextlib.nullcontext()
