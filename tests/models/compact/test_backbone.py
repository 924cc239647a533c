import json

import numpy as np
import pytest
import torch
from support.batches import create_example
from support.strategies import EXTRA_ACTIONS, create_noisy_frame

from pix2act.actions import BeginDrag, Click, Key, Keys, PointerAction, Scroll, parse_action
from pix2act.agent import Agent
from pix2act.data.examples import Example
from pix2act.episodes import Layout, Observation, Target
from pix2act.errors import Pix2ActError
from pix2act.models.compact import CompactBackbone, tokens
from pix2act.models.compact.batching.attention_plan import FULL_ATTENTION_LIMIT
from pix2act.models.compact.batching.buckets import REGION_COUNT, UNSCORED
from pix2act.models.compact.batching.cells import find_cells
from pix2act.models.compact.batching.collation import collate_examples
from pix2act.models.compact.batching.padding import round_up_size
from pix2act.models.compact.layers.text_decoder import SOURCE_TOP_K
from pix2act.models.optimization.muon import Muon
from pix2act.models.optimization.settings import Optimization
from pix2act.models.serialization import Networks, ValueNetwork

TARGET_ACTIONS = [
    Click(0, 0),
    Click(31, 31),
    BeginDrag(7, 20),
    Keys("Zoë 1"),
    Key("a", "ctrl"),
    Scroll(-40),
    *EXTRA_ACTIONS,
]
FRAMES = [create_noisy_frame(seed, rectangle_count=4) for seed in range(len(TARGET_ACTIONS))]


@pytest.fixture(scope="module")
def agent():
    """Overfitted to one action for each frame of FRAMES."""
    torch.manual_seed(0)
    backbone = CompactBackbone(64, 2)
    batch = collate_examples(
        [Example(frame, Target(action)) for frame, action in zip(FRAMES, TARGET_ACTIONS, strict=True)]
    )
    optimizer = Optimization(learning_rate=6e-3).create_optimizer(backbone)
    for _ in range(70):
        optimizer.zero_grad()
        backbone.compute_action_loss(backbone.encode(batch), batch).loss.backward()
        optimizer.step()
    return Agent(Networks(backbone, ValueNetwork(backbone, separate=True)).eval())


def test_each_training_frame_decodes_to_its_target_action(agent):
    assert [output.candidates[0].action for output in agent.evaluate(FRAMES)] == TARGET_ACTIONS


def test_untrained_network_returns_valid_distinct_actions():
    torch.manual_seed(1)
    blank = Observation(np.full((9, 9, 3), 255, np.uint8))
    frames = [create_noisy_frame(0), create_noisy_frame(1, 100, 50, header=24), blank]
    for frame, output in zip(frames, Agent(Networks(CompactBackbone(32, 1)).eval()).evaluate(frames), strict=True):
        actions = [candidate.action for candidate in output.candidates]
        probabilities = [candidate.probability for candidate in output.candidates]
        assert 4 <= len(set(actions)) == len(actions) <= 8
        assert all(parse_action(str(action)) == action for action in actions)
        assert all(frame.grid.pixel(action) for action in actions if isinstance(action, PointerAction))
        assert probabilities == sorted(probabilities, reverse=True) and 0 < sum(probabilities) <= 1.0001


def test_outputs_are_independent_of_batch_composition(agent):
    large = create_noisy_frame(1, 640, 480, header=24, rectangle_count=90)
    assert len(find_cells(large).rows) > FULL_ATTENTION_LIMIT
    frames = [FRAMES[3], large, create_noisy_frame(2, 100, 60), FRAMES[0], create_noisy_frame(9, rectangle_count=5)]
    for frame, batched in zip(frames, agent.evaluate(frames), strict=True):
        (single,) = agent.evaluate([frame])
        assert single.value == pytest.approx(batched.value, abs=1e-4)
        assert single.candidates[0].action == batched.candidates[0].action
        assert single.candidates[0].log_likelihood == pytest.approx(batched.candidates[0].log_likelihood, abs=1e-3)


def test_only_cells_with_an_edge_are_kept():
    pixels = np.full((210, 160, 3), 90, np.uint8)
    pixels[100, 43] = 91
    cells = find_cells(Observation(pixels))
    assert list(zip(cells.rows, cells.columns, strict=True)) == [(0, 0), (12, 5)]
    assert cells.windows[1].reshape(12, 12, 3)[2 + 4, 2 + 3].tolist() == [91] * 3


def test_parsing_labels_contain_glyphs_matches_and_marks():
    def create_word(text, x, y, word_index, in_instruction):
        return [
            (x + 4 * i, y, x + 4 * i + 4, y + 8, ord(char), word_index, in_instruction) for i, char in enumerate(text)
        ]

    noise = Observation(np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8))
    chars = np.array(
        create_word('"ok"', 0, 0, 1, 1) + create_word("no", 0, 16, 2, 0) + create_word("ok", 16, 16, 3, 0), np.int32
    )
    batch = collate_examples([Example(noise, layout=Layout(chars, marks=np.array([[16, 16, 24, 24]], np.int32)))])
    labels = batch["labels"]["parsing"]
    text, matches, marks = labels["glyph"], labels["match"], labels["mark"]
    decoded = ["".join(chr(glyph + 32) for glyph in row) for row in text["glyphs"].tolist()]
    assert dict(zip(text["cells"].tolist(), decoded, strict=True)) == {0: ' "ok', 1: 'ok" ', 8: " no ", 10: " ok "}
    assert matches["targets"][matches["weights"] > 0].tolist() == [1, 1, 0, 1]
    assert marks["targets"].nonzero().ravel().tolist() == [10]


def test_a_shifted_frame_keeps_its_buckets_on_the_same_pixels():
    unshifted, shifted = (collate_examples([Example(FRAMES[0], shift=shift)]) for shift in [(0, 0), (8, 8)])
    assert (shifted["bucket_xs"] == unshifted["bucket_xs"] + 8).all() and (
        shifted["bucket_ys"] == unshifted["bucket_ys"] + 8
    ).all()
    regions = [batch["bucket_regions"][0, 2:, 2:] for batch in (unshifted, shifted)]
    bucket_pixels = [
        batch["windows"].sum((1, 2))[indices // REGION_COUNT - 1]
        for batch, indices in zip((unshifted, shifted), regions, strict=True)
    ]
    is_foreground = regions[0] != UNSCORED
    assert is_foreground.any() and (bucket_pixels[0] == bucket_pixels[1])[is_foreground].float().mean() > 0.9


def test_muon_steps_are_nearly_orthogonal():
    weight = torch.nn.Parameter(torch.zeros(64, 32))
    weight.grad = torch.randn(64, 32, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, 1, 32)
    Muon([{"params": [weight], "weight_decay": 0.0, "orthogonal": True}], lr=1.0).step()
    singular_values = torch.linalg.svdvals(weight.detach() / (0.2 * 8))
    assert singular_values.min() > 0.6 and singular_values.max() < 1.25 and (weight * weight.grad).sum() < 0


def test_save_and_load_preserve_outputs(agent, tmp_path):
    agent.save(tmp_path)
    assert Agent.load(tmp_path, "cpu").evaluate(FRAMES) == agent.evaluate(FRAMES)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.json", "model.safetensors"]


@pytest.mark.parametrize(
    ("name", "corrupt_bytes", "message"),
    [
        ("model.safetensors", lambda data: data[:-100], "damaged"),
        ("config.json", lambda data: data[:20], "damaged"),
        ("config.json", lambda data: b'{"model_type": "bert"}', "not an agent"),
        (
            "config.json",
            lambda data: json.dumps(json.loads(data) | {"format_version": 99}).encode(),
            "format version 99",
        ),
        (
            "config.json",
            lambda data: json.dumps(json.loads(data) | {"backbone": "os.system"}).encode(),
            "not installed",
        ),
        ("config.json", lambda data: json.dumps(json.loads(data) | {"grids": [[160, 210, 9, 9, 0.5]]}).encode(), "9x9"),
    ],
)
def test_loading_a_corrupt_agent_raises(agent, tmp_path, name, corrupt_bytes, message):
    agent.save(tmp_path)
    (tmp_path / name).write_bytes(corrupt_bytes((tmp_path / name).read_bytes()))
    with pytest.raises(Pix2ActError, match=message):
        Agent.load(tmp_path)


@pytest.mark.parametrize("size", [0, 1, 16, 17, 170, 640, 5355, 70_001])
def test_size_rounding_is_bounded_and_idempotent(size):
    assert size <= round_up_size(size) <= size * 17 / 16 + 16 and round_up_size(round_up_size(size)) == round_up_size(
        size
    )


def test_bf16_gives_nearly_the_encoding_and_gradients_of_fp32(agent):
    backbone = agent.networks.backbone
    batch = collate_examples(
        [Example(frame) for frame in [*FRAMES, create_noisy_frame(1, 640, 480, header=24, rectangle_count=90)]]
    )
    results = []
    for use_bf16 in (False, True):
        with torch.autocast("cpu", enabled=use_bf16):
            summary = backbone.encode(batch).summary
        (gradient,) = torch.autograd.grad(summary.square().sum(), backbone.encoder.blocks[0].query_key.weight)
        results.append((summary, gradient))
    for exact, approximate in zip(*results, strict=True):
        assert 0 < (approximate - exact).norm() < 0.1 * exact.norm()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"width": 50}, "width must be a positive multiple of 32, got 50"),
        ({"speller_depth": 0}, "speller_depth must be >= 1, got 3 and 0"),
        ({"earlier_frames": -1}, "earlier_frames must be >= 0, got -1"),
    ],
)
def test_invalid_settings_raise(settings, message):
    with pytest.raises(Pix2ActError, match=message):
        CompactBackbone(**settings)


def score_without_cache(backbone, frame, action):
    """The log-likelihood as beam search defines it, from the training pass over each prefix; and the sources."""
    batch, decoder = collate_examples([Example(frame)]), backbone.text_decoder
    encoding, action_tokens = backbone.encode(batch), tokens.encode(action, frame.grid)
    memory = backbone.create_decoder_memory(encoding, batch, torch.tensor([0]), int(batch["token_counts"][0]))
    score = backbone.action_type_head(encoding.summary).log_softmax(-1)[0, tokens.ACTION_TYPES.index(type(action))]
    sources = [0]
    for step, token in enumerate(action_tokens[1:], 1):
        prefix = torch.tensor([action_tokens[:step]])
        x, source_scores = decoder.decode_prefixes(memory, encoding.summary, prefix, torch.tensor([sources]))
        top_scores, top_sources = source_scores[:, -1].topk(SOURCE_TOP_K)
        joint = (top_scores + decoder.score_tokens(x[:, -1:], memory, top_sources)[..., token])[0]
        score = score + joint.logsumexp(0)
        sources.append(int(top_sources[0, joint.argmax()]))
    return float(score), sources


def list_candidates(agent, frames):
    outputs = zip(frames, agent.evaluate(frames), strict=True)
    return [(frame, candidate) for frame, output in outputs for candidate in output.candidates]


def test_beam_scores_equal_teacher_forced_scores_without_copying(agent, monkeypatch):
    # Without layouts, teacher forcing uses source 0 at every step.
    def select_no_source(x, memory, *_):
        return torch.arange(memory.glyphs.shape[1]).expand(*x.shape[:2], -1) * -99.0

    backbone = agent.networks.backbone
    monkeypatch.setattr(backbone.text_decoder.copy_attention, "score_sources", select_no_source)
    pairs = list_candidates(agent, [*FRAMES, *map(create_noisy_frame, range(50, 58))])
    assert {candidate.action for _, candidate in pairs} >= set(TARGET_ACTIONS)
    batch = collate_examples([Example(frame, Target(candidate.action)) for frame, candidate in pairs])
    scores = backbone.compute_action_loss(backbone.encode(batch), batch).log_likelihood
    assert scores.tolist() == pytest.approx([candidate.log_likelihood for _, candidate in pairs], abs=2e-3)


@torch.no_grad()
def test_beam_scores_equal_teacher_forced_scores_with_copying():
    agent = Agent.load(device="cpu")
    backbone = agent.networks.backbone
    backbone.learned_actions = None  # teacher forcing normalizes over every action
    backbone.action_type_head[-1].bias[tokens.ACTION_TYPES.index(Keys)] += 30
    instructions = ['Enter "Wombat" into the text field and press Submit.', 'Type "xq7 Zk"', 'Enter "Ada" or "Bo"']
    frames = [create_example(Click(0, 0), text, seed).observation for seed, text in enumerate(instructions)]
    pairs = [pair for pair in list_candidates(agent, frames) if isinstance(pair[1].action, Keys)]
    scores, sources = zip(
        *(score_without_cache(backbone, frame, candidate.action) for frame, candidate in pairs), strict=True
    )
    assert sum(np.count_nonzero(path) > 1 for path in sources) > 3
    assert list(scores) == pytest.approx([candidate.log_likelihood for _, candidate in pairs], abs=2e-3)
