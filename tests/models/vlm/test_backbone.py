from dataclasses import replace

import pytest
import torch
import transformers
from PIL import Image
from support.pix2struct import (
    EXAMPLES,
    compute_action_loss,
    create_batch,
    create_example,
    get_log_likelihoods,
    predict_candidates,
)
from support.strategies import EXTRA_ACTIONS
from support.vlm import SETTINGS, create_backbone

from benchmarks.vlm import ConstrainedGenerate
from pix2act.actions import Click
from pix2act.data.examples import Example
from pix2act.episodes import Target
from pix2act.models.serialization import ValueNetwork
from pix2act.models.vlm import VisionLanguageBackbone
from pix2act.models.vlm.families import FAMILIES


def record_batch_sizes(backbone):
    """The returned list receives the number of frames in each later pass of the vision tower."""
    sizes = []
    backbone.model.get_encoder("image").register_forward_hook(lambda _, __, output: sizes.append(len(output[0])))
    return sizes


def train_backbone(backbone, examples, step_count):
    optimizer = torch.optim.Adam([weight for weight in backbone.train().parameters() if weight.requires_grad], 1e-2)
    for _ in range(step_count):
        optimizer.zero_grad()
        compute_action_loss(backbone, examples).loss.backward()
        optimizer.step()
    return backbone.eval()


@pytest.mark.parametrize("family", FAMILIES)
def test_beam_scores_equal_teacher_forced_scores(get_tiny_model, family):
    backbone = create_backbone(get_tiny_model(family))
    for example, candidates in zip(EXAMPLES, predict_candidates(backbone, EXAMPLES), strict=True):
        assert len(get_log_likelihoods(candidates)) == 8
        forced = compute_action_loss(backbone, [replace(example, target=Target(each.action)) for each in candidates])
        assert forced.log_likelihood.tolist() == pytest.approx([each.log_likelihood for each in candidates], abs=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_beams_equal_those_of_generate_on_the_unmodified_model(get_tiny_model, family):
    torch.manual_seed(0)
    backbone = VisionLanguageBackbone(get_tiny_model(family), **SETTINGS).eval()
    torch.nn.init.normal_(backbone.head.coordinate_output)
    generated = ConstrainedGenerate(backbone)(create_batch(backbone, EXAMPLES[:3]), 8)
    for candidates, expected in zip(predict_candidates(backbone, EXAMPLES[:3]), generated, strict=True):
        assert get_log_likelihoods(candidates) == pytest.approx(dict(expected), abs=1e-3)


@pytest.mark.parametrize(
    ("family", "processor_class", "options"),
    [
        ("idefics3", "Idefics3Processor", {"image_seq_len": 4}),
        (
            "llava",
            "LlavaProcessor",
            {"patch_size": 16, "vision_feature_select_strategy": "default", "num_additional_image_tokens": 1},
        ),
    ],
)
def test_the_prompt_equals_that_of_the_models_processor(get_tiny_model, family, processor_class, options):
    backbone = create_backbone(get_tiny_model(family))
    frames, tokenizer = backbone._process_frame, transformers.AutoTokenizer.from_pretrained(get_tiny_model(family))
    processor = getattr(transformers, processor_class)(frames.image_processor, tokenizer, **options)
    text, image = "<s>User:<image>Action? Assistant:", Image.new("RGB", (64, 64))
    expected = processor(text=[text], images=[image], do_resize=False, **frames.image_format.options)
    assert backbone.prompt_tokens.tolist() == expected["input_ids"][0]


@pytest.mark.parametrize("family", ["idefics3", "qwen3_vl"])
def test_outputs_depend_on_neither_the_batch_nor_the_target(get_tiny_model, family):
    backbone = create_backbone(get_tiny_model(family), feature_cache_gigabytes=0)
    summaries = backbone.encode(create_batch(backbone, EXAMPLES)).summary
    for example, summary, candidates in zip(EXAMPLES, summaries, predict_candidates(backbone, EXAMPLES), strict=True):
        unlabeled = [Example(example.observation)]
        alone = backbone.encode(create_batch(backbone, unlabeled)).summary[0]
        torch.testing.assert_close(alone, summary, atol=1e-4, rtol=1e-4)
        expected = get_log_likelihoods(predict_candidates(backbone, unlabeled)[0])
        assert get_log_likelihoods(candidates) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("settings", [{}, {"lora_rank": None}])
def test_training_learns_every_kind_of_action(get_tiny_model, settings):
    torch.manual_seed(0)
    examples = EXAMPLES + [create_example(9 + index, action=action) for index, action in enumerate(EXTRA_ACTIONS)]
    backbone = VisionLanguageBackbone(get_tiny_model(), **SETTINGS | {"lora_rank": 16} | settings)
    train_backbone(backbone, examples, 80)
    actions = [candidates[0].action for candidates in predict_candidates(backbone, examples)]
    assert actions == [example.target.action for example in examples]
    result = compute_action_loss(backbone, examples)
    assert result.correct_tokens.tolist() == result.tokens.tolist()


def test_a_target_raises_the_probability_of_neighboring_buckets(get_tiny_model):
    backbone = VisionLanguageBackbone(get_tiny_model(), **SETTINGS)
    train_backbone(backbone, [create_example(0, action=Click(8, 8))], 3)
    examples = [create_example(0, action=Click(x, 8)) for x in (8, 9, 24)]
    target, neighbor, distant = compute_action_loss(backbone, examples).log_likelihood.tolist()
    assert target - neighbor < 0.5 * (target - distant)


def test_the_probabilities_of_a_pages_buckets_sum_to_that_of_the_verb(get_tiny_model):
    backbone = create_backbone(get_tiny_model())
    batch = create_batch(backbone, [create_example(0, 24, 16, Click(x, y)) for x in range(3) for y in range(2)])
    encoding = backbone.encode(batch)
    verb_scores = backbone.head(encoding.summary[:1], batch.choices[:1])
    total = backbone.compute_action_loss(encoding, batch).log_likelihood.logsumexp(0)
    assert total.item() == pytest.approx(verb_scores[0, batch.action_tokens[0, 0]].item(), abs=1e-4)


def test_a_frame_without_a_target_has_no_loss(get_tiny_model):
    backbone = create_backbone(get_tiny_model()).train()
    result = compute_action_loss(backbone, [create_example(0)])
    result.loss.backward()
    assert (result.loss.item(), result.tokens.tolist(), result.error.tolist()) == (0, [0], [0])
    mixed = compute_action_loss(backbone, [create_example(0), EXAMPLES[1]])
    assert mixed.loss.item() == pytest.approx(compute_action_loss(backbone, EXAMPLES[1:2]).loss.item(), rel=1e-4)


def test_only_learned_actions_are_proposed(get_tiny_model):
    backbone = create_backbone(get_tiny_model())
    assert "done" in {str(candidate.action) for candidate in predict_candidates(backbone, EXAMPLES[:1], 16)[0]}
    backbone.learned_actions = frozenset({"click"})
    assert all(each.action in backbone.action_space for each in predict_candidates(backbone, EXAMPLES[:1], 16)[0])


def test_the_frozen_tower_encodes_each_training_frame_once(get_tiny_model):
    backbone = create_backbone(get_tiny_model()).train()
    sizes = record_batch_sizes(backbone)
    value = ValueNetwork(backbone, separate=True)
    expected = compute_action_loss(backbone, [EXAMPLES[0], *EXAMPLES[:2]]).log_likelihood[1:]
    compute_action_loss(backbone, EXAMPLES[1:])
    value(create_batch(backbone, EXAMPLES[2:]), None)
    torch.testing.assert_close(compute_action_loss(backbone, EXAMPLES[:2]).log_likelihood, expected)
    assert sizes == [2, 3]


def test_inference_encodes_a_frame_once_for_all_beams_and_does_not_fill_the_cache(get_tiny_model):
    backbone = create_backbone(get_tiny_model())
    sizes = record_batch_sizes(backbone)
    for seed in (0, 1, 0):
        predict_candidates(backbone, [create_example(seed)])
    assert sizes == [1, 1, 1]


def test_a_full_cache_keeps_its_frames_and_warns_once(get_tiny_model, caplog):
    backbone = create_backbone(get_tiny_model(), feature_cache_gigabytes=2.5 * 4 * 32 * 4 / 1e9)
    sizes = record_batch_sizes(backbone)
    for examples in (EXAMPLES, EXAMPLES[:1], EXAMPLES):
        compute_action_loss(backbone, examples)
    assert sizes == [5, 3]
    assert caplog.text.count("feature_cache_gigabytes is exhausted by 2 frames") == 1


@pytest.mark.parametrize("lora_rank", [4, None])
@pytest.mark.parametrize("train_vision", [False, True])
def test_activation_checkpointing_gives_the_same_gradients(get_tiny_model, lora_rank, train_vision):
    gradients, pass_counts = [], []
    for is_enabled in (False, True):
        backbone = create_backbone(
            get_tiny_model(), lora_rank=lora_rank, train_vision=train_vision, activation_checkpointing=is_enabled
        ).train()
        passes = []
        backbone.model.get_decoder().layers[0].mlp.register_forward_pre_hook(lambda *_, log=passes: log.append(1))
        compute_action_loss(backbone).loss.backward()
        gradients.append({name: weight.grad for name, weight in backbone.named_parameters() if weight.requires_grad})
        pass_counts.append(len(passes))
    torch.testing.assert_close(*gradients)
    assert pass_counts == [1, 2]
    assert any("vision_model" in name and grad.any() for name, grad in gradients[0].items()) == train_vision


def test_bf16_holds_frozen_weights_in_16_bits_and_trained_ones_in_32(get_tiny_model, monkeypatch):
    expected = compute_action_loss(create_backbone(get_tiny_model())).log_likelihood
    monkeypatch.setattr("pix2act.models.vlm.backbone.has_fast_bf16", lambda _: True)
    backbone = create_backbone(get_tiny_model(), bf16=True)
    dtypes = {(weight.requires_grad, weight.dtype) for weight in backbone.parameters()}
    assert dtypes == {(True, torch.float32), (False, torch.bfloat16)}
    result = compute_action_loss(backbone)
    result.loss.backward()
    torch.testing.assert_close(result.log_likelihood, expected, rtol=0.1, atol=0)
    assert [len(candidates) for candidates in predict_candidates(backbone, EXAMPLES[:2])] == [8, 8]
