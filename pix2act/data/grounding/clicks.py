"""Instructions that name one control by its text, label, icon or purpose."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from pix2act.actions import DoubleClick, Hover, PointerAction, RightClick
from pix2act.controls import Control
from pix2act.data.grounding import names
from pix2act.data.grounding.plans import Plan
from pix2act.data.grounding.views import View, contains_box, measure_gap, sample_view
from pix2act.episodes import Step
from pix2act.wording import (
    Clause,
    create_instruction,
    find_icon_meanings,
    find_purposes,
    find_synonyms,
    format_click,
    format_exact_click,
    format_field,
    format_icon,
    normalize_text,
)
from pix2act.wording.clauses import ClauseKind
from pix2act.wording.phrases import finish_sentence, format_icon_target, format_purpose, format_reference
from pix2act.wording.templates import expand_template

_ROLE_WEIGHTS = {"link": 3.0, "button": 3.0, "menuitem": 2.0, "cell": 0.7, "slider": 0.3, "field": 3.0}  # otherwise 1.5
_EXACT_WORDING_PROBABILITY = 0.25
_MAX_EQUAL_TARGETS = 3
_MAX_DISTRACTOR_GAP = 600
_PREFIX_LENGTH = 4
_POINTER_KINDS: dict[ClauseKind, type[PointerAction]] = {
    "hover": Hover,
    "right_click": RightClick,
    "double_click": DoubleClick,
}


def sample_group(controls: Sequence[Control], key: Callable[[Control], Hashable], rng: random.Random) -> list[Control]:
    """The controls with one random value of `key`, so that a frequent role or icon does not dominate."""
    groups: dict[Hashable, list[Control]] = {}
    for control in controls:
        groups.setdefault(key(control), []).append(control)
    weights = [_ROLE_WEIGHTS.get(str(name), 1.5) * min(len(group), 4) ** 0.5 for name, group in groups.items()]
    return rng.choices(list(groups.values()), weights)[0]


def list_captioned_controls(screen: Step) -> list[Control]:
    return [
        control
        for control in screen.controls or ()
        if control.role not in names.LABELED_ROLES
        and names.is_usable_text(control.text)
        and names.is_usable_target(control)
    ]


def _list_prefixes(text: str) -> set[str]:
    return {word[:_PREFIX_LENGTH] for word in normalize_text(text).split() if len(word) > 2}


def _sample_caption_target(screen: Step, rng: random.Random) -> tuple[Control, Control | None] | None:
    """A control, with a preference for difficult ones, and maybe another whose caption resembles its own."""
    if not (controls := list_captioned_controls(screen)):
        return None
    group = sample_group(controls, lambda control: control.role, rng)
    candidates = rng.sample(group, min(len(group), 4))
    whole_view = View(screen, (0, 0, *screen.observation.pixels.shape[1::-1]))
    caption_counts = Counter(control.text for control in controls)

    def compute_weight(control: Control) -> float:
        left, top, right, bottom = control.box
        green = screen.observation.pixels[max(top, 0) : bottom, max(left, 0) : right, 1]
        is_faint = green.size and int(green.max()) - int(green.min()) < 130
        # Captions and plain text that repeat its first word are distractors.
        is_repeated = whole_view.count_text(control.text.split()[0]) > caption_counts[control.text]
        weight = (1 + 0.4 * min(control.text.count(" "), 3)) / caption_counts[control.text]
        return weight * (2.5 if is_repeated else 1) * (1.5 if is_faint else 1) * (1.3 if bottom - top < 18 else 1)

    target = rng.choices(candidates, list(map(compute_weight, candidates)))[0]
    prefixes = _list_prefixes(target.text)
    distractors = [
        control
        for control in controls
        if control.text != target.text
        and any(prefix in normalize_text(control.text) for prefix in prefixes)
        and measure_gap(control.box, target.box) < _MAX_DISTRACTOR_GAP
    ]
    return target, rng.choice(distractors) if distractors else None


def _find_caption_targets(view: View, target: Control) -> list[Control] | None:
    """`target` and the controls that are as correct for its caption; None if the caption is ambiguous or not drawn."""
    occurrence_count = view.count_text(target.text)
    if not occurrence_count or (target.role == "cell" and occurrence_count > 1):
        return None
    key = normalize_text(target.text)
    # A control that the crop cuts may show just the target's words.
    cut_controls = (control for control in view.controls if not contains_box(view.box, control.box))
    if any(control is not target and key in normalize_text(control.text) for control in cut_controls):
        return None
    # A control takes precedence over plain text.
    namesakes = [control for control in names.find_namesakes(view, target.text, target) if control.role != "cell"]
    equals = [control for control in namesakes if control.role not in names.TEXT_ROLES or control.text]
    is_equal = all(
        control.text.casefold() == target.text.casefold() and control.role == target.role and not control.is_disabled
        for control in equals
    )
    return [target, *equals] if is_equal and len(equals) < _MAX_EQUAL_TARGETS else None


def _plan_caption(screen: Step, rng: random.Random, format_instruction: Callable[[Control], str]) -> Plan | None:
    if not (choice := _sample_caption_target(screen, rng)):
        return None
    target, distractor = choice
    view = sample_view(screen, [target.box, distractor and distractor.box], rng)
    if not (targets := _find_caption_targets(view, target)):
        return None
    instruction = format_instruction(target)
    if names.has_longer_match(view, instruction, [target.text]):
        return None
    # Where a field has the same name, only the exact wording or the role's noun selects the captioned control.
    has_field = any(control.role in names.TEXT_ROLES for control in names.find_namesakes(view, target.text, target))
    if has_field and instruction != format_exact_click(target.text) and target.role not in instruction.lower():
        return None
    return Plan(view, instruction, targets=targets, marks=[control.box for control in targets])


def plan_text_click(screen: Step, rng: random.Random) -> Plan | None:
    if rng.random() < _EXACT_WORDING_PROBABILITY:
        return _plan_caption(screen, rng, lambda control: format_exact_click(control.text))
    return _plan_caption(screen, rng, lambda control: format_click(control.text, control.role, rng))


def plan_pointer_action(screen: Step, rng: random.Random) -> Plan | None:
    """A hover, right click or double click."""
    kind = rng.choice(list(_POINTER_KINDS))
    plan = None
    if rng.random() < 0.2 and (plan := plan_icon_click(screen, rng)):
        target = format_icon_target(find_icon_meanings(plan.targets[0].icon)[0], rng)
        plan = replace(plan, instruction=finish_sentence(expand_template(kind, rng, target=target), rng))
    plan = plan or _plan_caption(
        screen, rng, lambda control: create_instruction([Clause(kind, control.text, role=control.role)], rng).text
    )
    return plan and replace(plan, action=_POINTER_KINDS[kind])


def plan_label_click(screen: Step, rng: random.Random) -> Plan | None:
    """A click on a field, drop-down, box, switch or slider, by its label or placeholder."""
    controls = [
        control
        for control in screen.controls or ()
        if control.role in names.LABELED_ROLES and names.list_field_names(control) and names.is_usable_target(control)
    ]
    if not controls:
        return None
    target = rng.choice(sample_group(controls, lambda control: control.role, rng))
    field_names = names.list_field_names(target)
    name = field_names[-1 if rng.random() < 0.25 else 0]
    boxes = [target.box, target.label_box if name == target.label else None]
    view = sample_view(screen, boxes, rng)
    namesakes = [control for control in names.find_namesakes(view, name, target) if control.role != "cell"]
    if not view.count_text(name) or any(control.role in names.LABELED_ROLES for control in namesakes):
        return None
    if namesakes:  # such as a Search button beside a Search field
        fields = format_reference(name, target.role, rng)
        instruction = finish_sentence(
            expand_template("click", rng, target="the {label} {noun}".format_map(fields)), rng
        )
    else:
        instruction = format_exact_click(name) if rng.random() < 0.08 else format_field(name, target.role, rng)
    if names.has_longer_match(view, instruction, [name]):
        return None
    return Plan(view, instruction, targets=[target], marks=boxes)


def list_icon_controls(screen: Step, has_text: bool = False) -> list[Control]:
    return [
        control
        for control in screen.controls or ()
        if control.icon
        and bool(control.text) == has_text
        and find_icon_meanings(control.icon)
        and names.is_usable_target(control)
    ]


def plan_icon_click(screen: Step, rng: random.Random) -> Plan | None:
    """A click on an icon by its meaning; sometimes on one beside a caption that does not give the meaning away."""
    has_text = rng.random() < 0.12
    if not (controls := list_icon_controls(screen, has_text)):
        return None
    target = rng.choice(sample_group(controls, lambda control: find_icon_meanings(control.icon)[0].key, rng))
    meaning = rng.choice(find_icon_meanings(target.icon))
    view = sample_view(screen, [target.box], rng)
    terms = names.list_icon_terms(meaning)
    others = [control for control in view.controls if control is not target and names.matches_terms(control, terms)]
    if len(others) > 1 or any(control.icon != target.icon or control.text or control.is_disabled for control in others):
        return None
    if has_text:
        instruction = finish_sentence(
            expand_template("click", rng, target=f"the {rng.choice(meaning.names)} icon"), rng
        )
    else:
        instruction = format_icon(meaning, rng)
    targets = [target, *others]
    if names.mentions_other_control(view, instruction, targets):
        return None
    return Plan(view, instruction, targets=targets, marks=[control.box for control in targets])


def plan_synonym_click(screen: Step, rng: random.Random) -> Plan | None:
    """A click on a control by a synonym of its name, or by its purpose."""
    controls = [
        control
        for control in screen.controls or ()
        if control.role != "cell" and find_synonyms(control.text or control.label) and names.is_usable_target(control)
    ]
    if not controls:
        return None
    target = rng.choice(controls)
    name, boxes = target.text or target.label, [target.box, target.label_box]
    view = sample_view(screen, boxes, rng)
    terms = frozenset(map(normalize_text, (name, *find_synonyms(name))))
    if not view.count_text(name) or any(c is not target and names.matches_terms(c, terms) for c in view.controls):
        return None
    synonym = rng.choice(find_synonyms(name))
    if target.role in names.LABELED_ROLES:
        instruction = format_field(synonym, target.role, rng)
    elif find_purposes(name) and rng.random() < 0.55:
        instruction = format_purpose(rng.choice(find_purposes(name)), rng)
    else:
        instruction = format_click(rng.choice((synonym, synonym.capitalize())), target.role, rng)
    if names.mentions_other_control(view, instruction, [target]):
        return None
    return Plan(view, instruction, targets=[target], marks=boxes)
