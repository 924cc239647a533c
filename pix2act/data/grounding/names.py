"""The texts by which an instruction can name a control, and checks for ambiguity."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache

from pix2act.controls import Control
from pix2act.data.grounding.views import View, intersects_box
from pix2act.episodes import Step
from pix2act.imaging.headers import is_simple_text
from pix2act.wording import IconMeaning, find_icon_meanings, find_synonyms, normalize_text

TEXT_ROLES = ("field", "password", "textarea")
TOGGLE_ROLES = ("checkbox", "radio", "switch")
LABELED_ROLES = (*TEXT_ROLES, *TOGGLE_ROLES, "select", "slider")
_MAX_NAME_LENGTH = 70
_MAX_TARGET_HEIGHT = 260
_MIN_TOGGLE_WIDTH = 14


@lru_cache(maxsize=1 << 16)
def is_usable_text(text: str) -> bool:
    """Whether a header can show `text` as it is."""
    return (
        0 < len(text) <= _MAX_NAME_LENGTH
        and text == " ".join(text.split())
        and text.isprintable()
        and is_simple_text(text)
    )


def is_usable_target(control: Control) -> bool:
    height = control.box[3] - control.box[1]
    return not control.is_disabled and height <= _MAX_TARGET_HEIGHT and not _is_undrawn_toggle(control)


def _is_undrawn_toggle(control: Control) -> bool:
    """Whether a checkbox is only a wide label with no room for a box before its text, as in a CSS accordion."""
    if control.role not in ("checkbox", "radio") or not (label_box := control.label_box):
        return False
    indent, trailing_width = label_box[0] - control.box[0], control.box[2] - label_box[2]
    return (
        intersects_box(control.box, label_box) and indent < _MIN_TOGGLE_WIDTH and trailing_width > 3 * _MIN_TOGGLE_WIDTH
    )


def remove_help_text_labels(screen: Step) -> Step:
    """`screen` without the labels that are much nearer to the field above them, whose help text they are."""
    fields = [control for control in screen.controls or () if control.role in (*TEXT_ROLES, "select")]

    def has_help_text_label(field: Control) -> bool:
        if field.role in TOGGLE_ROLES or not field.label_box or (gap := field.box[1] - field.label_box[3]) <= 0:
            return False
        left, top, right, _ = field.label_box
        return any(
            0 <= 2 * (top - other.box[3]) < gap and other.box[0] < right and left < other.box[2] for other in fields
        )

    controls = [
        control._replace(label="", label_box=None) if has_help_text_label(control) else control
        for control in screen.controls or ()
    ]
    return replace(screen, controls=controls)


def list_names(control: Control) -> list[str]:
    """The normalized texts that could be taken to name `control`."""
    texts = control.text, control.label, control.placeholder, control.value if control.role == "select" else ""
    return [normalize_text(text) for text in texts if text]


def list_field_names(control: Control) -> list[str]:
    """The label and the placeholder, where they are usable."""
    return [text for text in (control.label, control.placeholder) if is_usable_text(text) and text.strip(" *:.•")]


def contains_words(text: str, words: str) -> bool:
    """Whether the normalized `text` contains the normalized `words` in sequence."""
    return f" {words} " in f" {text} "


def find_namesakes(view: View, name: str, target: Control) -> list[Control]:
    """The controls other than `target` that `name` names."""
    key = normalize_text(name)
    return [control for control in view.controls if control is not target and key in list_names(control)]


def has_longer_match(view: View, instruction: str, names: Iterable[str]) -> bool:
    """Whether the words around one of `names` spell another control's name, as "Open file" does for "File"."""
    text, keys = normalize_text(instruction), set(map(normalize_text, names))
    mentioned = (name for control in view.controls for name in list_names(control) if contains_words(text, name))
    return any(name not in keys and contains_words(name, key) for name in mentioned for key in keys)


def mentions_other_control(view: View, instruction: str, targets: Collection[Control] = ()) -> bool:
    """Whether `instruction` contains the name of a control that is not among `targets`."""
    text = normalize_text(instruction)
    return any(
        contains_words(text, name) and control not in targets
        for control in view.controls
        for name in list_names(control)
    )


@lru_cache(maxsize=1024)
def list_icon_terms(meaning: IconMeaning) -> frozenset[str]:
    """The normalized words and phrases that mean what the icon does."""
    return frozenset(map(normalize_text, (*meaning.names, *find_synonyms(meaning.key))))


def matches_terms(control: Control, terms: frozenset[str]) -> bool:
    """Whether the control's icon or one of its names has the meaning of one of `terms`."""
    if any(not terms.isdisjoint(list_icon_terms(meaning)) for meaning in find_icon_meanings(control.icon)):
        return True
    # The name of an icon that is not in the lexicon may still contain a term, as "search heart" does.
    names = [*list_names(control), *([control.icon] if control.icon and not find_icon_meanings(control.icon) else [])]
    return any(name in terms or (name.count(" ") < 3 and not terms.isdisjoint(name.split())) for name in names)
