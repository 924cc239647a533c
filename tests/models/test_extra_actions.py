"""The actions that format 1 lacks: an agent can learn them, and proposes them only then."""

import json
from pathlib import Path

import pytest
import torch
from support.pix2struct import compute_action_loss, create_example, predict_candidates, train_backbone
from support.strategies import EXTRA_ACTIONS, create_noisy_frame

from pix2act.actions import Click, Done, Hover, Key, Keys, RightClick, Scroll
from pix2act.agent import Agent
from pix2act.data.action_space import PAPER_VERBS, ActionSpace, list_action_features
from pix2act.data.examples import Example
from pix2act.episodes import Target
from pix2act.models.compact import CompactBackbone
from pix2act.models.extended_layers import get_extra_parameters
from pix2act.models.optimization.settings import Optimization
from pix2act.models.pix2struct import Pix2StructBackbone
from pix2act.models.serialization import Networks, get_agent_directory

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
PAPER_ACTION_SPACE = ActionSpace(frozenset())
FRAMES = [create_noisy_frame(seed, rectangle_count=2) for seed in range(len(EXTRA_ACTIONS) + 2)]


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (Done(), ["done"]),
        (Keys("F5"), ["keys"]),
        (Key("Enter", "ctrl"), ["key"]),
        (Key("Home", "alt"), ["key", "alt", "Home"]),
        (Key("z", "ctrl", "shift"), ["key", "multiple_modifiers"]),
        (Scroll(5), ["scroll"]),
        (Scroll(5, 1), ["scroll", "sideways_scroll"]),
    ],
)
def test_action_features_have_their_stored_names(action, expected):
    assert list_action_features(action) == expected


def test_the_weights_of_unlearned_actions_do_not_affect_a_format_1_agent():
    agent = Agent.load(device="cpu")
    expected = agent.evaluate(FRAMES)
    for parameter in get_extra_parameters(agent.networks).values():
        parameter.data += 50
    assert agent.evaluate(FRAMES) == expected
    assert all(candidate.action in PAPER_ACTION_SPACE for output in expected for candidate in output.candidates)


@pytest.mark.parametrize("action_type", [Hover, RightClick])
def test_a_migrated_pointer_type_starts_from_the_click_map(action_type):
    agent = Agent.load(device="cpu")
    agent.networks.backbone.learned_actions |= {action_type.verb}
    actions = [candidate.action for candidate in agent.evaluate(FRAMES[:1], 500)[0].candidates]
    click = next(action for action in actions if isinstance(action, Click))
    assert next(action for action in actions if action not in PAPER_ACTION_SPACE) == action_type(click.x, click.y)


def test_the_shipped_agent_learns_each_extra_action_at_the_learning_rate_of_learn():
    agent, actions = Agent.load(device="cpu"), [*EXTRA_ACTIONS, Click(9, 9), Key("Enter")]
    backbone = agent.networks.backbone
    backbone.learned_actions = backbone.learned_actions.union(*map(list_action_features, actions))
    batch = backbone.create_collator()(list(map(Example, FRAMES, map(Target, actions), strict=True)))
    optimizer = Optimization(learning_rate=1e-3).create_optimizer(backbone)
    for _ in range(10):
        for _ in range(20):
            optimizer.zero_grad()
            backbone.compute_action_loss(backbone.encode(batch), batch).loss.backward()
            optimizer.step()
        if (predicted := [output.candidates[0].action for output in agent.evaluate(FRAMES)]) == actions:
            break
    assert predicted == actions


def test_pix2struct_learns_each_extra_action_and_proposes_only_recorded_ones():
    torch.manual_seed(0)
    examples = [create_example(seed, action=action) for seed, action in enumerate(EXTRA_ACTIONS)]
    backbone = Pix2StructBackbone(width=64, depth=1, decoder_depth=1, patches=12, max_text_tokens=4)
    train_backbone(backbone, examples, 120)
    best = [candidates[0] for candidates in predict_candidates(backbone, examples)]
    assert [candidate.action for candidate in best] == EXTRA_ACTIONS
    expected_scores = compute_action_loss(backbone, examples).log_likelihood.tolist()
    assert [candidate.log_likelihood for candidate in best] == pytest.approx(expected_scores, abs=1e-3)

    backbone.learned_actions = PAPER_VERBS | {"done"}
    actions = {candidate.action for candidates in predict_candidates(backbone, examples) for candidate in candidates}
    assert {action for action in actions if action not in PAPER_ACTION_SPACE} == {Done()}


@pytest.mark.parametrize(
    ("name", "page_size"),
    [("shipped", None), (FIXTURES / "agent", (160, 210)), (FIXTURES / "pix2struct-agent", (160, 210))],
)
def test_the_metadata_of_format_1_is_migrated(name, page_size, tmp_path):
    assert json.loads((get_agent_directory(name) / "config.json").read_text())["format_version"] == 1
    Agent.load(name, "cpu").save(tmp_path)
    assert json.loads((tmp_path / "config.json").read_text())["format_version"] == 2
    for agent in (Agent.load(name, "cpu"), Agent.load(tmp_path, "cpu")):
        assert (agent.has_learned_done, agent.last_page_size) == (False, page_size)
        assert agent.networks.backbone.action_space == PAPER_ACTION_SPACE


def test_the_digest_depends_on_the_action_space_and_its_weights():
    networks = Networks(CompactBackbone(32, 1), learned_actions=["done"])
    digests = [networks.compute_digest()]
    networks.backbone.learned_actions |= {"hover"}
    digests.append(networks.compute_digest())
    networks.backbone.action_type_head[-1].extra_bias.data += 1
    assert len({*digests, networks.compute_digest()}) == 3
