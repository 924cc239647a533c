"""Times the top 8 actions for a frame at Pix2Struct-base's size: our beam search, `generate`, and the encoder alone.

    python benchmarks/pix2struct.py [cpu|cuda]

The weights are random, biased towards pointer actions, as a trained policy is. Numbers are tokenized digit by
digit, so an action is 6 to 8 tokens. All rows use bf16 where the device is fast at it, and otherwise fp32.
"""

import statistics
import string
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning.fabric.utilities import move_data_to_device
from transformers import Pix2StructConfig, Pix2StructForConditionalGeneration, T5Tokenizer

from pix2act.actions import PAPER_POINTER_TYPES, Action, Grid, Key, Keys, Scroll
from pix2act.data.examples import Example
from pix2act.episodes import Observation
from pix2act.models.decoding.grammar import Grammar, Tokens
from pix2act.models.devices import has_fast_bf16
from pix2act.models.pix2struct import Pix2StructBackbone
from pix2act.models.pix2struct.collation import PatchBatch

BEAM_COUNT = 8
_PADDING_BEAM_SCORE = -1e8  # `generate` pads its output with beams scored about -1e9


def save_random_checkpoint(checkpoint_directory: Path, config: Pix2StructConfig, words: Sequence[str] = ()) -> None:
    """Writes a checkpoint in the hub's format. Its T5 tokenizer has ASCII, the verbs, `words`, and filler pieces."""
    verbs = [f"▁{action_type.verb}" for action_type in (*PAPER_POINTER_TYPES, Scroll, Key, Keys)]
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.printable[:94], *verbs, *words]
    pieces += [f"▁filler{index}" for index in range(config.text_config.vocab_size - len(pieces) - 256)]
    pieces += [f"<0x{byte:02X}>" for byte in range(256)] * (len(pieces) + 256 == config.text_config.vocab_size)
    T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0).save_pretrained(checkpoint_directory)
    Pix2StructForConditionalGeneration(config).save_pretrained(checkpoint_directory)


class ConstrainedGenerate:
    """transformers' own beam search, with its cache, constrained by a grammar. The allowed tokens are memoized."""

    def __init__(self, model: Any, grammar: Grammar) -> None:
        self._model = model
        self._grammar = grammar
        self._get_allowed_tokens = cache(self._list_allowed_tokens)

    def __call__(self, batch: PatchBatch, beams: int) -> list[list[tuple[Action, float]]]:
        """Each frame's actions with their log-likelihoods, most likely first."""
        grids = [Grid.from_page_size(*size) for size in batch.page_sizes.tolist()]
        result = self._model.generate(
            flattened_patches=batch.patches.to(self._model.dtype),
            attention_mask=batch.patch_mask.float(),
            prefix_allowed_tokens_fn=lambda frame, tokens: self._get_allowed_tokens(
                grids[frame], tuple(tokens[1:].tolist())
            ),
            num_beams=beams,
            num_return_sequences=beams,
            length_penalty=0.0,
            max_new_tokens=self._grammar.max_text_tokens + 16,
            use_cache=True,
            output_scores=True,
            return_dict_in_generate=True,
        )
        candidates: list[list[tuple[Action, float]]] = [[] for _ in grids]
        for row, (tokens, score) in enumerate(
            zip(result.sequences.tolist(), result.sequences_scores.tolist(), strict=True)
        ):
            if score > _PADDING_BEAM_SCORE:
                candidates[row // beams].append((self._grammar.decode(tokens), score))
        return candidates

    def _list_allowed_tokens(self, grid: Grid, prefix: Tokens) -> list[int]:
        size, end_token = len(self._grammar.vocabulary), self._grammar.vocabulary.end_token
        try:
            return self._grammar.rank_next_tokens(prefix, grid, np.zeros(size, np.float32), size) or [end_token]
        except KeyError, UnicodeDecodeError:  # a padding beam, which has left the grammar
            return [end_token]


def measure(device: str = "cpu") -> dict[str, float]:
    """Median seconds per frame. `encoder` is transformers' unmodified one; `our_encoder` is included in `ours`."""
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as checkpoint_directory:
        save_random_checkpoint(Path(checkpoint_directory), Pix2StructConfig())
        ours = Pix2StructBackbone(checkpoint_directory, bf16=True).to(device).eval()
        reference_model = Pix2StructForConditionalGeneration.from_pretrained(checkpoint_directory)
        reference_model = reference_model.to(
            device, torch.bfloat16 if has_fast_bf16(torch.device(device)) else torch.float32
        )

        pixels = np.random.default_rng(0).integers(0, 256, (210, 160, 3), np.uint8)
        batch = move_data_to_device(ours.create_collator()([Example(Observation(pixels))]), torch.device(device))
        _bias_towards_pointer_actions(ours, batch)
        reference_model.load_state_dict(ours.model.state_dict())
        generate, patches = ConstrainedGenerate(reference_model, ours.grammar), batch.patches.to(reference_model.dtype)
        return _time_functions(
            device,
            ours=lambda: ours.beam_search(ours.encode(batch), batch, BEAM_COUNT),
            baseline=lambda: generate(batch, BEAM_COUNT),
            encoder=lambda: reference_model.encoder(patches, attention_mask=batch.patch_mask.float()),
            our_encoder=lambda: ours.encode(batch),
        )


def _bias_towards_pointer_actions(backbone: Pix2StructBackbone, batch: PatchBatch) -> None:
    """Lowers the other verbs' first-step logits by 30. Otherwise random weights type up to the length limit."""
    head, states = backbone.model.decoder.lm_head, []
    with head.register_forward_pre_hook(lambda _, inputs: states.append(inputs[0][0, 0].detach())):
        backbone.compute_action_loss(backbone.encode(batch), batch)
    for action_type in (Scroll, Key, Keys):
        head.weight.data[backbone.grammar.vocabulary.encode(action_type.verb)] -= (
            30 * states[0] / states[0].square().sum()
        )


@torch.inference_mode()
def _time_functions(device: str, **functions: Callable[[], object]) -> dict[str, float]:
    """Interleaves the functions, so that a load spike affects them equally. The first round is a warm-up."""
    seconds: dict[str, list[float]] = {name: [] for name in functions}
    for _ in range(1 + (3 if device == "cpu" else 20)):
        for name, function in functions.items():
            start_time = time.perf_counter()
            function()
            if device != "cpu":
                torch.cuda.synchronize(device)
            seconds[name].append(time.perf_counter() - start_time)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def main() -> None:
    seconds = measure(*sys.argv[1:])
    for name, value in seconds.items():
        print(f"{name:12} {value:.4f} s per frame")
    print(f"{seconds['baseline'] / seconds['ours']:.2f}x as fast as generate")
    print(f"{seconds['ours'] / seconds['encoder']:.2f}x the encoder's time")


if __name__ == "__main__":
    main()
