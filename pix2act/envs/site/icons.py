"""Toolbars from the icon sets that are never trained on, and goals that name their icons by meaning."""

import random
from typing import NamedTuple

from pix2act.envs.site.goals import Screen
from pix2act.packages import fetch_package
from pix2act.wording import IconMeaning, find_icon_meanings, normalize_text

_MIN_ICON_COUNT, _MAX_ICON_COUNT = 6, 10
# Each style's package, the path of an icon in it, and its column in `_ICON_NAMES`.
_STYLES = (
    ("heroicons", "24/outline/{}.svg", 0),
    ("heroicons", "24/solid/{}.svg", 0),
    ("ionicons", "dist/svg/{}-outline.svg", 1),
    ("ionicons", "dist/svg/{}.svg", 1),
)
# By the icon's name in the lexicon of `pix2act.wording`.
_ICON_NAMES = {
    "arrow left": ("arrow-left", "arrow-back"),
    "bell": ("bell", "notifications"),
    "bookmark": ("bookmark", "bookmark"),
    "calendar": ("calendar", "calendar"),
    "camera": ("camera", "camera"),
    "check": ("check", "checkmark"),
    "clock": ("clock", "time"),
    "cloud": ("cloud", "cloud"),
    "copy": ("document-duplicate", "copy"),
    "download": ("arrow-down-tray", "download"),
    "eye": ("eye", "eye"),
    "filter": ("funnel", "funnel"),
    "flag": ("flag", "flag"),
    "folder": ("folder", "folder"),
    "globe": ("globe-alt", "globe"),
    "heart": ("heart", "heart"),
    "help": ("question-mark-circle", "help-circle"),
    "home": ("home", "home"),
    "image": ("photo", "image"),
    "info": ("information-circle", "information-circle"),
    "link": ("link", "link"),
    "lock": ("lock-closed", "lock-closed"),
    "mail": ("envelope", "mail"),
    "map pin": ("map-pin", "location"),
    "menu": ("bars-3", "menu"),
    "message": ("chat-bubble-left", "chatbubble"),
    "microphone": ("microphone", "mic"),
    "moon": ("moon", "moon"),
    "paperclip": ("paper-clip", "attach"),
    "pause": ("pause", "pause"),
    "pencil": ("pencil", "pencil"),
    "phone": ("phone", "call"),
    "play": ("play", "play"),
    "plus": ("plus", "add"),
    "printer": ("printer", "print"),
    "refresh": ("arrow-path", "refresh"),
    "scissors": ("scissors", "cut"),
    "search": ("magnifying-glass", "search"),
    "send": ("paper-airplane", "send"),
    "settings": ("cog-6-tooth", "settings"),
    "share": ("share", "share-social"),
    "shopping cart": ("shopping-cart", "cart"),
    "star": ("star", "star"),
    "tag": ("tag", "pricetag"),
    "trash": ("trash", "trash"),
    "undo": ("arrow-uturn-left", "arrow-undo"),
    "user": ("user", "person"),
    "volume": ("speaker-wave", "volume-high"),
    "x": ("x-mark", "close"),
}


class ToolbarIcon(NamedTuple):
    meaning: IconMeaning
    svg: str


def sample_toolbar_icons(screen: Screen, rng: random.Random) -> list[ToolbarIcon]:
    """Icons of one style. None shares a name or a purpose with another, or with a control on `screen`."""
    package, path_template, column = rng.choice(_STYLES)
    directory = fetch_package(package)
    used_terms = {normalize_text(control.text) for control in screen.controls}
    for control in screen.controls:
        used_terms.update(*map(_collect_terms, find_icon_meanings(control.icon)))
    icons = []
    for name in rng.sample(list(_ICON_NAMES), len(_ICON_NAMES)):
        meanings = find_icon_meanings(name)
        if used_terms.isdisjoint(_collect_terms(meanings[0])):
            used_terms.update(*map(_collect_terms, meanings))
            path = directory / path_template.format(_ICON_NAMES[name][column])
            icons.append(ToolbarIcon(meanings[0], path.read_text(encoding="utf-8")))
    return icons[: rng.randint(_MIN_ICON_COUNT, _MAX_ICON_COUNT)]


def _collect_terms(meaning: IconMeaning) -> set[str]:
    return set(map(normalize_text, (*meaning.names, *meaning.purposes)))
