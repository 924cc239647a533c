"""Chooses the kind of example to generate from a screen."""

import random
from collections.abc import Mapping
from typing import NamedTuple

from pix2act.data.examples import Example
from pix2act.data.grounding import clicks, forms, non_clicks, relations
from pix2act.data.grounding.names import remove_help_text_labels
from pix2act.data.grounding.plans import Plan, Planner
from pix2act.data.grounding.rendering import render_example
from pix2act.episodes import Step


class ExampleKind(NamedTuple):
    weight: float
    planner: Planner


# A weight applies among the kinds that a screen offers, so the kinds that few screens offer have more than their share.
EXAMPLE_KINDS = {
    "text": ExampleKind(26, clicks.plan_text_click),
    "label": ExampleKind(25, clicks.plan_label_click),
    "icon": ExampleKind(12, clicks.plan_icon_click),
    "synonym": ExampleKind(6, clicks.plan_synonym_click),
    "row": ExampleKind(9, relations.plan_row_click),
    "cell": ExampleKind(8, relations.plan_cell_click),
    "neighbor": ExampleKind(1.5, relations.plan_neighbor_click),
    "order": ExampleKind(5, relations.plan_order_click),
    "pointer": ExampleKind(2, clicks.plan_pointer_action),
    "key": ExampleKind(0.7, non_clicks.plan_key_press),
    "field_click": ExampleKind(13, forms.plan_field_click),
    "typing": ExampleKind(140, forms.plan_typing),
    "select_all": ExampleKind(140, forms.plan_select_all),
    "submit": ExampleKind(20, forms.plan_submit),
    "form_done": ExampleKind(4, forms.plan_form_done),
    "click_done": ExampleKind(2.2, non_clicks.plan_click_done),
    "absent": ExampleKind(2.6, non_clicks.plan_absent_target),
}
_ATTEMPT_COUNT = 3  # for each kind, before the screen counts as not offering it


def sample_plan(
    screen: Step, rng: random.Random, kind_weights: Mapping[str, float] | None = None
) -> tuple[str, Plan] | None:
    """The name of a random kind of example that `screen` offers, and a plan of that kind."""
    screen = remove_help_text_labels(screen)
    weights = {name: (kind_weights or {}).get(name, kind.weight) for name, kind in EXAMPLE_KINDS.items()}
    weights = {name: weight for name, weight in weights.items() if weight and screen.controls}
    while weights:
        name = rng.choices(list(weights), list(weights.values()))[0]
        for _ in range(_ATTEMPT_COUNT):
            plan = EXAMPLE_KINDS[name].planner(screen, rng)
            if plan and all(map(plan.view.can_click, filter(None, [*plan.targets[:1], plan.cursor_control]))):
                return name, plan
        del weights[name]
    return None


def generate_example(
    screen: Step, rng: random.Random, kind_weights: Mapping[str, float] | None = None
) -> Example | None:
    """A random instruction about `screen` with its frame and labels; None if the screen has no controls.

    `kind_weights` replace those of EXAMPLE_KINDS.
    """
    choice = sample_plan(screen, rng, kind_weights)
    return render_example(choice[1], rng) if choice else None
