"""Tiny Pix2Structs and frames for the tests."""

import numpy as np
import torch
from lightning.fabric.utilities import move_data_to_device
from transformers import Pix2StructConfig

from benchmarks.pix2struct import save_random_checkpoint
from pix2act.actions import BeginDrag, Click, Key, Keys, Scroll
from pix2act.data.examples import Example
from pix2act.episodes import Observation, Target

# Overlapping pieces, so that a text has many segmentations; and no byte pieces, as in T5's own tokenizer.
WORDS = ["▁1", "12", "▁a", "ab", "▁ab", "bc", "é", "▁é", "</", "s>", "▁c", "trl", "▁Arrow"]


def save_tiny_checkpoint(checkpoint_directory, **text_settings):
    torch.manual_seed(0)
    common_fields = {"hidden_size": 32, "d_kv": 16, "d_ff": 48}
    config = Pix2StructConfig(
        vision_config=common_fields | {"num_hidden_layers": 1, "num_attention_heads": 2, "seq_len": 64},
        text_config=common_fields | {"num_layers": 2, "num_heads": 2, "vocab_size": 105 + len(WORDS)} | text_settings,
    )
    save_random_checkpoint(checkpoint_directory, config, WORDS)
    return str(checkpoint_directory)


def create_example(seed, width=160, height=210, action=None, header=0):
    blocks = np.random.default_rng(seed).integers(0, 256, (6, 6, 3), np.uint8)
    pixels = blocks[np.arange(header + height) * 6 // (header + height)][:, np.arange(width) * 6 // width]
    return Example(Observation(pixels, header), action and Target(action))


# Frames of different shapes, so that a batch is padded and each frame has its own grid.
EXAMPLES = [
    create_example(0, action=Click(31, 12)),
    create_example(1, 320, 64, Keys("ab <é€"), header=16),
    create_example(2, 24, 96, BeginDrag(2, 11)),
    create_example(3, action=Key("a", "ctrl")),
    create_example(4, 100, 100, Scroll(-120)),
]
SETTINGS = {"patches": 20, "max_text_tokens": 10}


def get_log_likelihoods(candidates):
    return {candidate.action: candidate.log_likelihood for candidate in candidates}


def create_batch(backbone, examples):
    device = next(backbone.parameters()).device
    return move_data_to_device(backbone.create_collator()(examples), device)


def compute_action_loss(backbone, examples=EXAMPLES):
    batch = create_batch(backbone, examples)
    return backbone.compute_action_loss(backbone.encode(batch), batch)


@torch.inference_mode()
def predict_candidates(backbone, examples, beams=8):
    batch = create_batch(backbone, examples)
    return backbone.beam_search(backbone.encode(batch), batch, beams)


def train_backbone(backbone, examples, steps, bf16=False):
    batch, optimizer = create_batch(backbone, examples), torch.optim.Adam(backbone.parameters(), 5e-3)
    backbone.train()
    for _ in range(steps):
        optimizer.zero_grad()
        with torch.autocast(batch.patches.device.type, torch.bfloat16, enabled=bf16):
            loss = backbone.compute_action_loss(backbone.encode(batch), batch).loss
        loss.backward()
        optimizer.step()
    return backbone.eval()
