import json
import pickle
import shutil
from dataclasses import replace

import pytest
import safetensors.torch
import torch
from support.pix2struct import (
    EXAMPLES,
    SETTINGS,
    compute_action_loss,
    create_batch,
    create_example,
    get_log_likelihoods,
    predict_candidates,
    save_tiny_checkpoint,
    train_backbone,
)
from transformers import AutoTokenizer, Pix2StructForConditionalGeneration, Pix2StructImageProcessorPil

from benchmarks.pix2struct import ConstrainedGenerate
from pix2act.actions import Click, Keys
from pix2act.agent import Agent
from pix2act.episodes import Target
from pix2act.errors import Pix2ActError
from pix2act.models.pix2struct import Pix2StructBackbone
from pix2act.models.serialization import Networks, ValueNetwork


@pytest.fixture(scope="module")
def checkpoint_directory(tmp_path_factory):
    return save_tiny_checkpoint(tmp_path_factory.mktemp("tiny"), is_decoder=False, dropout_rate=0.0)


@pytest.fixture(scope="module")
def untrained(checkpoint_directory):
    torch.manual_seed(0)
    return Pix2StructBackbone(checkpoint_directory, **SETTINGS).eval()


@pytest.fixture(scope="module")
def trained(checkpoint_directory):
    torch.manual_seed(0)
    return train_backbone(Pix2StructBackbone(checkpoint_directory, **SETTINGS), EXAMPLES, steps=60)


def test_decoding_predicts_each_frames_target_action(trained):
    assert [candidates[0].action for candidates in predict_candidates(trained, EXAMPLES)] == [
        sample.target.action for sample in EXAMPLES
    ]
    result = compute_action_loss(trained, EXAMPLES)
    assert torch.equal(result.correct_tokens, result.tokens)


@pytest.mark.parametrize(("weights", "beams"), [("untrained", 3), ("trained", 2), ("trained", 8)])
def test_beam_search_agrees_with_transformers_constrained_generate(request, weights, beams):
    backbone = request.getfixturevalue(weights)
    expected = ConstrainedGenerate(backbone.model, backbone.grammar)(create_batch(backbone, EXAMPLES), beams)
    for candidates, generated in zip(predict_candidates(backbone, EXAMPLES, beams), expected, strict=True):
        assert len(candidates) == beams
        assert get_log_likelihoods(candidates) == pytest.approx(dict(generated), abs=1e-4)


@pytest.mark.filterwarnings("ignore:a target text exceeds")
def test_candidates_have_the_teacher_forced_likelihood_and_the_papers_score(trained):
    for sample, candidates in zip(EXAMPLES, predict_candidates(trained, EXAMPLES), strict=True):
        result = compute_action_loss(
            trained, [replace(sample, target=Target(candidate.action)) for candidate in candidates]
        )
        assert [candidate.log_likelihood for candidate in candidates] == pytest.approx(
            result.log_likelihood.tolist(), abs=1e-4
        )
        scores = (result.log_likelihood / ((5 + result.tokens) / 6) ** 0.6).exp().tolist()
        assert [candidate.probability for candidate in candidates] == pytest.approx(
            sorted(scores, reverse=True), rel=1e-3
        )
        assert len({candidate.action for candidate in candidates}) == 8


def test_a_checkpoint_computes_what_transformers_computes(tmp_path):
    checkpoint_directory, sample = save_tiny_checkpoint(tmp_path), create_example(0, action=Keys("abc 12"))
    reference_model = Pix2StructForConditionalGeneration.from_pretrained(checkpoint_directory)
    inputs = Pix2StructImageProcessorPil(max_patches=30)(sample.observation.pixels, return_tensors="pt")
    labels = AutoTokenizer.from_pretrained(checkpoint_directory)("keys abc 12", return_tensors="pt").input_ids
    backbone = Pix2StructBackbone(checkpoint_directory, patches=30).eval()
    batch = create_batch(backbone, [sample])
    assert torch.equal(batch.action_tokens, labels)
    logits = backbone.compute_logits(backbone.encode(batch), batch, labels)
    expected = reference_model(**inputs, labels=labels).logits
    torch.testing.assert_close(logits[..., : expected.shape[-1]], expected, atol=1e-4, rtol=0)


def test_the_decoder_is_causal_even_if_the_checkpoint_disables_it(untrained):
    batch = create_batch(untrained, EXAMPLES[:1])
    first, second = (
        untrained.compute_logits(untrained.encode(batch), batch, torch.tensor([tokens]))
        for tokens in ([10, 11, 12, 13, 14], [10, 11, 50, 51, 52])
    )
    torch.testing.assert_close(first[:, :3], second[:, :3])
    assert not torch.allclose(first[:, 3], second[:, 3], atol=1e-3)


def test_a_frames_outputs_do_not_depend_on_its_batch(trained):
    batch = create_batch(trained, EXAMPLES)
    assert not batch.patch_mask.all()
    summaries, losses, batched_candidates = (
        trained.encode(batch).summary,
        compute_action_loss(trained, EXAMPLES),
        predict_candidates(trained, EXAMPLES),
    )
    for frame, sample in enumerate(EXAMPLES):
        summary = trained.encode(create_batch(trained, [sample])).summary[0]
        torch.testing.assert_close(summary, summaries[frame], atol=1e-4, rtol=0)
        assert abs(compute_action_loss(trained, [sample]).log_likelihood[0] - losses.log_likelihood[frame]) < 1e-4
        unbatched = get_log_likelihoods(predict_candidates(trained, [sample])[0])
        assert unbatched == pytest.approx(get_log_likelihoods(batched_candidates[frame]), abs=1e-4)


def test_frames_without_a_target_do_not_change_the_loss(untrained):
    with_unlabeled = compute_action_loss(untrained, [EXAMPLES[0], create_example(9)])
    assert with_unlabeled.loss.item() == pytest.approx(
        compute_action_loss(untrained, EXAMPLES[:1]).loss.item(), abs=1e-4
    )
    assert with_unlabeled.tokens[1] == 0
    assert compute_action_loss(untrained, [create_example(9)]).loss == 0


def test_one_beam_and_a_page_of_one_pixel_still_give_an_action(untrained):
    predictions = predict_candidates(untrained, [create_example(0, 1, 1), create_example(1, 3, 3), *EXAMPLES], beams=1)
    assert [len(candidates) for candidates in predictions] == [1] * 7


def test_a_target_that_inference_cannot_produce_is_reported(untrained):
    with pytest.raises(Pix2ActError, match="outside this page's grid"):
        untrained.create_collator()([create_example(0, action=Click(32, 0))])
    with pytest.warns(UserWarning, match="exceeds max_text_tokens=10"):
        untrained.create_collator()([create_example(0, action=Keys("x" * 11))])


def test_a_frame_longer_than_the_position_tables_is_rejected(checkpoint_directory):
    with pytest.raises(Pix2ActError, match="limit is 63"):
        Pix2StructBackbone(checkpoint_directory, patches=200).create_collator()([create_example(0, 8, 800)])


def test_activation_checkpointing_saves_fewer_tensors_and_gives_the_same_gradients(checkpoint_directory):
    def compute_gradients(checkpointing):
        torch.manual_seed(0)
        backbone, saved_tensors = (
            Pix2StructBackbone(checkpoint_directory, **SETTINGS, activation_checkpointing=checkpointing),
            [],
        )
        with torch.autograd.graph.saved_tensors_hooks(
            lambda tensor: saved_tensors.append(1) or tensor, lambda tensor: tensor
        ):
            loss = compute_action_loss(backbone, EXAMPLES).loss
        loss.backward()
        assert predict_candidates(backbone.eval(), EXAMPLES[:1], 2)
        return len(saved_tensors), [weight.grad for weight in backbone.parameters()]

    (baseline_saved_count, baseline_gradients), (saved_count, gradients) = (
        compute_gradients(False),
        compute_gradients(True),
    )
    assert saved_count < baseline_saved_count / 3
    torch.testing.assert_close(gradients, baseline_gradients)


def test_bf16_inference_is_close_to_fp32_and_tracks_weight_updates(checkpoint_directory, trained, monkeypatch):
    monkeypatch.setattr("pix2act.models.pix2struct.backbone.has_fast_bf16", lambda device: True)
    backbone, sample = Pix2StructBackbone(checkpoint_directory, **SETTINGS, bf16=True).eval(), EXAMPLES[:1]
    predict_candidates(backbone, sample, 1)
    backbone.load_state_dict(trained.state_dict())
    (rounded,), (exact,) = predict_candidates(backbone, sample, 1)[0], predict_candidates(trained, sample, 1)[0]
    assert rounded.action == exact.action
    assert 0 < abs(rounded.log_likelihood - exact.log_likelihood) < 0.05

    train_backbone(backbone, [create_example(0, action=Click(3, 3))], steps=15)
    assert predict_candidates(backbone, sample, 1)[0][0].action == Click(3, 3)
    assert {weight.dtype for weight in backbone.state_dict().values()} == {torch.float32}


def test_collators_can_be_pickled(untrained):
    for parsing in (False, True):
        collate = untrained.create_collator(parsing)
        torch.testing.assert_close(pickle.loads(pickle.dumps(collate))(EXAMPLES), collate(EXAMPLES))


def test_a_saved_agent_is_self_contained(tmp_path):
    backbone = Pix2StructBackbone(save_tiny_checkpoint(tmp_path / "source"), **SETTINGS, earlier_frames=1)
    agent = Agent(Networks(backbone, ValueNetwork(backbone, separate=True)).eval())
    agent.save(tmp_path / "agent")
    shutil.rmtree(tmp_path / "source")
    assert {path.suffix for path in (tmp_path / "agent").iterdir()} == {".json", ".safetensors"}

    loaded, screenshot = Agent.load(tmp_path / "agent", "cpu"), EXAMPLES[0].observation.pixels
    assert loaded.observe(screenshot).pixels.shape == (420, 160, 3)
    assert get_log_likelihoods(loaded.predict(screenshot)) == pytest.approx(
        get_log_likelihoods(agent.predict(screenshot)), abs=1e-4
    )
    assert loaded.value(screenshot) == pytest.approx(agent.value(screenshot), abs=1e-5)
    assert not any("decoder" in name for name in loaded.networks.value.state_dict())


def test_entries_that_name_code_are_ignored_in_a_saved_agent(untrained, tmp_path):
    Networks(untrained).save(tmp_path)
    saved = json.loads((tmp_path / "pix2struct.json").read_text())
    for section in (saved["architecture"], saved["architecture"]["text_config"]):
        section |= {"auto_map": {"AutoModel": "custom.Model"}, "attn_implementation": "custom"}
    (tmp_path / "pix2struct.json").write_text(json.dumps(saved))
    assert "custom" not in Networks.load(tmp_path).backbone.model.config.to_json_string(use_diff=False)


@pytest.mark.parametrize("content", ["", "{}", '{"architecture": {"vision_config": 3}}'])
def test_a_damaged_agent_raises_a_one_line_error(untrained, tmp_path, content):
    Networks(untrained).save(tmp_path)
    (tmp_path / "pix2struct.json").write_text(content)
    with pytest.raises(Pix2ActError, match=r"\A[^\n]*is damaged[^\n]*\Z"):
        Networks.load(tmp_path)


def delete_weight(checkpoint_directory):
    weights = safetensors.torch.load_file(checkpoint_directory / "model.safetensors")
    del weights["encoder.layernorm.weight"]
    safetensors.torch.save_file(
        {name: weight.clone() for name, weight in weights.items()}, checkpoint_directory / "model.safetensors"
    )


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (shutil.rmtree, "not a directory with a config.json"),
        (
            lambda checkpoint_directory: (checkpoint_directory / "config.json").write_text('{"model_type": "t5"}'),
            "its model_type is 't5'",
        ),
        (lambda checkpoint_directory: (checkpoint_directory / "config.json").write_text("{"), "is damaged"),
        (lambda checkpoint_directory: (checkpoint_directory / "model.safetensors").write_bytes(b"short"), "is damaged"),
        (lambda checkpoint_directory: (checkpoint_directory / "model.safetensors").unlink(), "model.safetensors"),
        (lambda checkpoint_directory: [path.unlink() for path in checkpoint_directory.glob("tokenizer*")], "tokenizer"),
        (delete_weight, "lacks weights such as encoder.layernorm.weight"),
    ],
)
def test_a_directory_that_is_not_a_pix2struct_raises_a_one_line_error(checkpoint_directory, tmp_path, corrupt, message):
    copy = shutil.copytree(checkpoint_directory, tmp_path / "copy")
    corrupt(copy)
    with pytest.raises(Pix2ActError, match=rf"\A{copy}[^\n]*{message}[^\n]*\Z"):
        Pix2StructBackbone(str(copy))


def test_a_hub_that_cannot_be_reached_raises_a_one_line_error(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(Pix2ActError, match=r"\Anobody/nothing is not a local directory[^\n]*cannot be reached[^\n]*\Z"):
        Pix2StructBackbone("nobody/nothing")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pretrained": "anything", "width": 64}, "omit width"),
        ({"width": 50}, "multiple of 32"),
        ({"patches": 0}, "patches must be >= 1, got 0"),
        ({"masked_share": 2}, r"masked_share must be in \[0, 1\], got 2"),
    ],
)
def test_invalid_settings_are_named_in_the_error(settings, message):
    with pytest.raises(Pix2ActError, match=message):
        Pix2StructBackbone(**settings)
