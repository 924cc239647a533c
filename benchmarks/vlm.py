"""Times SmolVLM-256M's published weights at the `smolvlm` recipe's settings. It needs the Hugging Face hub.

    python -m benchmarks vlm vlm-steps

The weights are not fine-tuned, so they are biased towards `click`, as a trained policy is on click-test.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForImageTextToText, LogitsProcessorList

from pix2act.actions import Action, Click, Grid
from pix2act.data.examples import Example
from pix2act.episodes import Observation, Target
from pix2act.models.backbone import AnyBackbone
from pix2act.models.compact import CompactBackbone
from pix2act.models.vlm import VisionLanguageBackbone
from pix2act.models.vlm.collation import ImageBatch

BEAM_COUNT = 8
_BATCH_SIZE = 8
_ROUND_COUNT = 3
_PADDING_BEAM_SCORE = -1e8  # `generate` pads its output with beams scored about -1e9
_frame_seeds = count()


class ConstrainedGenerate:
    """transformers' own model and beam search, with `backbone`'s grammar and output layer, but without its adapters."""

    def __init__(self, backbone: VisionLanguageBackbone) -> None:
        self._backbone = backbone
        settings, head = backbone.get_settings(), backbone.head
        self.model: Any = AutoModelForImageTextToText.from_pretrained(
            settings["pretrained"], revision=settings["revision"], dtype=torch.float32
        )
        self.model.resize_token_embeddings(len(backbone.grammar.vocabulary), mean_resizing=False)
        inputs = torch.cat([backbone.model.get_input_embeddings().weight, head.basis @ head.coordinate_input])
        outputs = torch.cat([head.text_output.weight, head.basis @ head.coordinate_output])
        self.model.get_input_embeddings().weight = nn.Parameter(inputs)
        self.model.get_output_embeddings().weight = nn.Parameter(outputs)

    def create_inputs(self, batch: ImageBatch) -> dict[str, Tensor]:
        tokens = self._backbone.prompt_tokens.repeat(len(batch.digests), 1)
        inputs = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
        if "image_grid_thw" in batch.images:
            inputs["mm_token_type_ids"] = (tokens == self.model.config.image_token_id).int()
        return inputs | {name: images.flatten(0, 1) for name, images in batch.images.items()}

    def __call__(self, batch: ImageBatch, beams: int) -> list[list[tuple[Action, float]]]:
        """Each frame's actions with their log-likelihoods, most likely first."""
        grammar = self._backbone.grammar
        grids = [Grid.from_page_size(*size) for size in batch.page_sizes.tolist()]
        result = self.model.generate(
            **self.create_inputs(batch),
            logits_processor=LogitsProcessorList([partial(self._constrain_scores, np.repeat(grids, beams))]),
            num_beams=beams,
            num_return_sequences=beams,
            length_penalty=0.0,
            max_new_tokens=grammar.max_text_tokens + 32,
            eos_token_id=grammar.vocabulary.end_token,
            pad_token_id=grammar.vocabulary.end_token,
            output_scores=True,
            return_dict_in_generate=True,
        )
        sequences = result.sequences[:, len(self._backbone.prompt_tokens) :].tolist()
        candidates: list[list[tuple[Action, float]]] = [[] for _ in grids]
        for row, (tokens, score) in enumerate(zip(sequences, result.sequences_scores.tolist(), strict=True)):
            if score > _PADDING_BEAM_SCORE:
                coordinates = grammar.get_coordinate_map(grids[row // beams])
                candidates[row // beams].append((coordinates.convert_to_page(grammar.decode(tokens)), score))
        return candidates

    def _constrain_scores(self, grids: Sequence[Grid], sequences: Tensor, scores: Tensor) -> Tensor:
        grammar, constrained = self._backbone.grammar, torch.full_like(scores, -1e9)
        text_count, beam_count = grammar.vocabulary.text_token_count, len(grids)
        for row, tokens in enumerate(sequences[:, len(self._backbone.prompt_tokens) :].tolist()):
            try:
                if allowed := list(grammar.list_next_tokens(tuple(tokens), grids[row])):
                    constrained[row, allowed] = scores[row, allowed].log_softmax(0)
                elif grammar.vocabulary.end_token not in tokens:
                    allowed = grammar.rank_next_tokens(tuple(tokens), grids[row], scores[row].numpy(), 2 * beam_count)
                    constrained[row, allowed] = scores[row, :text_count].log_softmax(0)[allowed]
            except KeyError, UnicodeDecodeError:  # a padding beam, which has left the grammar
                continue
        return constrained


def measure_decoding() -> dict[str, float]:
    """Median seconds for the top 8 actions of a new frame, including its encoding."""
    backbone = _create_biased_backbone()
    generate, collate = ConstrainedGenerate(backbone), backbone.create_collator()
    with torch.inference_mode():
        return _time_functions(
            ours=partial(_predict_actions, backbone),
            baseline=lambda: generate(collate([_create_example()]), BEAM_COUNT),
        )


def measure_steps() -> dict[str, float]:
    """Median seconds of an agent's step and of a training step, beside the compact backbone's with random weights."""
    seconds, examples = {}, [_create_example() for _ in range(_BATCH_SIZE)]
    for name, backbone in (("SmolVLM", _create_biased_backbone()), ("compact", CompactBackbone().eval())):
        with torch.inference_mode():
            seconds |= _time_functions(**{f"{name}, top 8 actions (s)": partial(_predict_actions, backbone)})
        optimizer = torch.optim.AdamW([weight for weight in backbone.parameters() if weight.requires_grad])
        train = partial(_run_training_step, backbone.train(), optimizer, examples)
        seconds |= _time_functions(**{f"{name}, training on {_BATCH_SIZE} frames seen before (s)": train})
    return seconds


def _create_example() -> Example:
    """A new page with a header and a button, so that no cache has its features."""
    rng = np.random.default_rng(next(_frame_seeds))
    pixels = np.full((210, 160, 3), 255, np.uint8)
    pixels[:50], pixels[100:140, 40:100] = rng.integers(0, 256, (50, 160, 3)), rng.integers(0, 256, (40, 60, 3))
    return Example(Observation(pixels), Target(Click(14, 18)))


def _create_biased_backbone() -> VisionLanguageBackbone:
    """Raises the first logit of `click` by 30. Otherwise the pre-trained model types up to the length limit."""
    torch.manual_seed(0)
    backbone = VisionLanguageBackbone(image_size=256, max_text_tokens=16).eval()
    with torch.no_grad():
        state = backbone.encode(backbone.create_collator()([_create_example()])).summary[0]
        backbone.head.text_output.weight[backbone.grammar.vocabulary.encode(Click.verb)] += (
            30 * state / state.dot(state)
        )
        backbone.head.coordinate_output.normal_(std=0.05)
    return backbone


def _predict_actions(backbone: AnyBackbone) -> None:
    batch = backbone.create_collator()([Example(_create_example().observation)])
    backbone.beam_search(backbone.encode(batch), batch, BEAM_COUNT)


def _run_training_step(backbone: AnyBackbone, optimizer: torch.optim.Optimizer, examples: list[Example]) -> None:
    batch = backbone.create_collator()(examples)
    optimizer.zero_grad()
    backbone.compute_action_loss(backbone.encode(batch), batch).loss.backward()
    optimizer.step()


def _time_functions(**functions: Callable[[], object]) -> dict[str, float]:
    """Interleaves the functions, so that a load spike affects them equally. The first round is a warm-up."""
    seconds: dict[str, list[float]] = {name: [] for name in functions}
    for _ in range(1 + _ROUND_COUNT):
        for name, function in functions.items():
            start_time = time.perf_counter()
            function()
            seconds[name].append(time.perf_counter() - start_time)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}
