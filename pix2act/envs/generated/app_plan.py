"""Plans an episode of a generated application: what js/app_pages.js builds, and the instruction.

A plan is JSON. Its steps come in this order, and each may be None: `obstacle` (a banner or dialog), `login`, `path`
(through the menu to `page` and `tab`), and either `form` or `records`. The screen shows which step is current.
"""

import random
from typing import NamedTuple

from pix2act.envs.generated.app_forms import (
    CHOICE_KINDS,
    Json,
    PlanContext,
    plan_confirmation,
    plan_field,
    plan_fields,
    plan_form,
    plan_login,
    sample_indices,
)
from pix2act.envs.generated.app_records import plan_records
from pix2act.wording import Clause, create_instruction, format_clause, join_fragments, normalize_text

_FORM_JOBS = ("form", "long_form", "shortcut", "settings", "add_item")
_MENU_ITEM_HEIGHT, _MENU_ITEM_WIDTH = 44, 150  # upper bounds, in pixels
_BANNER_TEXTS = ("We use cookies to improve your experience.", "This site uses cookies.", "Allow cookies on this site?")
_DIALOG_TEXTS = (
    ("Newsletter", "Get our news in your inbox.", "Subscribe"),
    ("What's new", "Take a tour of the new features.", "Start tour"),
    ("Special offer", "Save 20% on the Pro plan today.", "Upgrade"),
    ("Feedback", "Do you have a minute for a survey?", "Take survey"),
)


class Plan(NamedTuple):
    application: Json
    instruction: str


def create_plan(context: PlanContext, job: str) -> Plan:
    """`job` is the last step; the steps before it are sampled."""
    rng = context.rng
    plan: Json = dict.fromkeys(("obstacle", "login", "form", "records"))
    plan["title"] = context.vocabulary["title"]
    first_fragments: list[str] = []
    if job == "login" or (job != "dismiss" and context.sample_flag(0.15)):
        plan["login"], first_fragments = plan_login(context)
    if job == "dismiss" or context.sample_flag(0.15):
        is_named = job == "dismiss" or context.sample_flag(0.4)
        plan["obstacle"], fragment = _plan_obstacle(context, is_named)
        plan["obstacle"]["followsLogin"] = bool(plan["login"]) and not is_named and job != "login"
        first_fragments = [*[fragment] * is_named, *first_fragments]

    clauses: list[Clause] = []
    fragments: list[str] = []
    if job in _FORM_JOBS:
        plan["form"], clauses, fragments = _plan_form_job(context, job)
    elif job not in ("login", "menu", "dismiss"):
        plan["records"], fragments = plan_records(context, job)
    has_path = job == "menu" or (job not in ("login", "dismiss") and context.sample_flag(0.3))
    first_fragments += _plan_menu(context, plan, has_path)

    if clauses and not fragments and not first_fragments:
        return Plan(plan, create_instruction(clauses, rng).text)
    fragments = [*(format_clause(clause, rng) for clause in clauses), *fragments]
    return Plan(plan, _join_steps(first_fragments, fragments, rng))


def _join_steps(first_fragments: list[str], fragments: list[str], rng: random.Random) -> str:
    if not (first_fragments and fragments and rng.random() < 0.25):
        return join_fragments([*first_fragments, *fragments], rng)
    connector = rng.choice((", but first ", ". Before that, ", ". But first, ", ". To get there, "))
    text = f"{', then '.join(fragments)}{connector}{' and '.join(first_fragments)}."
    return text[0].upper() + text[1:]


def _plan_form_job(context: PlanContext, job: str) -> tuple[Json, list[Clause], list[str]]:
    """Returns the form, its clauses, and the fragments that follow them."""
    rng = context.rng
    is_filled = job != "add_item" and context.sample_flag(0.4)
    visible_count = max(1, (context.height - 190) // 85)
    if job == "long_form":
        fields = plan_fields(context, min(13, visible_count + rng.randint(3, 7)), is_filled)
    elif job == "settings":
        fields = [plan_field(context, rng.choice((*CHOICE_KINDS, "switch")), True) for _ in range(visible_count + 1)]
    elif job == "form":
        fields = plan_fields(context, rng.randint(1, visible_count + 1), is_filled)
    else:
        count = 1 if job == "add_item" else rng.randint(1, visible_count)
        fields = [plan_field(context, "text", is_filled) for _ in range(count)]
    max_named_count = 4 if job in ("form", "long_form") else min(3, visible_count)
    form, clauses = plan_form(context, fields, sample_indices(context, len(fields), max_named_count))
    form["fitsViewport"] = job not in ("form", "long_form")
    if form["outcome"] == "reset" and (is_filled or any(field["kind"] != "text" for field in fields)):
        form["outcome"] = "none"
    if job == "settings":
        return form | {"submit": None, "cancel": None}, clauses, []
    if job == "add_item":
        items = [
            context.create_distinct_value(fields[0]["label"], fields[0]["expected"]) for _ in range(rng.randint(1, 4))
        ]
        form |= {"items": items, "outcome": "row", "submit": rng.choice(("Add", "Add item", None)), "cancel": None}
    elif job == "shortcut":  # without a click, only a message distinguishes the last frame
        form |= {"outcome": rng.choice(("toast", "alert", "page", "dialog"))}
    elif context.sample_flag(0.12):
        form |= {"confirmation": plan_confirmation(context), "outcome": rng.choice(("toast", "alert", "page"))}
    if job != "shortcut" and form["submit"]:
        return form, [*clauses, Clause("submit", form["submit"] if context.sample_flag(0.65) else "")], []
    form["submitKey"] = "Enter" if job == "add_item" else rng.choice(("Enter", "Enter", "ctrl s", "ctrl Enter"))
    key_name = {"ctrl s": rng.choice(("Ctrl+S", "Ctrl-S")), "ctrl Enter": "Ctrl+Enter"}.get(form["submitKey"], "Enter")
    return form, clauses, [rng.choice(("press {}", "press {}", "hit {}", "submit with {}")).format(key_name)]


def _plan_obstacle(context: PlanContext, is_named: bool) -> tuple[Json, str]:
    rng = context.rng
    if context.sample_flag(0.5):
        buttons = rng.choice((("Accept", "Reject"), ("Accept all", "Decline"), ("Allow", "Deny"), ("Got it",), ("OK",)))
        index = rng.randrange(len(buttons))
        purpose = rng.choice(
            (("accept the cookies", "accept cookies"), ("reject the cookies", "decline cookies"))[index]
        )
        options = [purpose, purpose, f'click "{buttons[index]}" in the cookie banner']
        banner = {"text": rng.choice(_BANNER_TEXTS), "expectedButtons": [buttons[index]] if is_named else buttons[::-1]}
        fragment = rng.choice(options + ["dismiss the banner"] * (len(buttons) == 1))
        return banner | {"buttons": buttons, "isModal": False, "isNamed": is_named}, fragment
    title, text, offer = rng.choice(_DIALOG_TEXTS)
    refusals = rng.choice((["No thanks"], ["Not now"], ["Close"], ["Maybe later"], ["Skip"], [], []))
    uses_escape = is_named and context.sample_flag(0.3)
    noun = rng.choice(("dialog", "popup", "pop-up", "modal", f"{title} dialog"))
    templates = (
        ("press Escape to close the {}", "close the {} with Esc") if uses_escape else ("close the {}", "dismiss the {}")
    )
    dialog = {"title": title, "text": text, "buttons": [offer, *refusals], "expectedButtons": refusals}
    flags = {"isModal": True, "isNamed": is_named, "allowsClose": True, "usesEscape": uses_escape}
    return dialog | flags | {"hasCloseButton": not refusals or context.sample_flag(0.6)}, rng.choice(templates).format(
        noun
    )


def _plan_menu_items(context: PlanContext, style: str) -> list[Json]:
    """The first item is a page, so that every group is closed at first."""
    rng = context.rng
    row_count = (context.height - 70) // _MENU_ITEM_HEIGHT
    child_count = min(4, row_count // 2)
    max_count = {"sidebar": row_count - child_count, "button": row_count - 1}.get(
        style, context.width // _MENU_ITEM_WIDTH - 1
    )
    group_probability = 0.7 if style == "hover" else rng.choice((0, 0.5, 0.8))
    items: list[Json] = [
        {"text": text} for text in context.take_captions("pages", rng.randint(2, max(2, min(6, max_count))))
    ]
    for item in items[1:5]:
        if context.sample_flag(group_probability):
            item["children"] = [{"text": text} for text in context.take_captions("pages", rng.randint(2, child_count))]
    return items


def _plan_menu(context: PlanContext, plan: Json, has_path: bool) -> list[str]:
    """Sets the menu, the target page and the path to it, and returns the path's fragments."""
    rng = context.rng
    has_room = context.width >= (700 if plan["records"] else 560) or not (plan["records"] or plan["form"])
    style = rng.choice(("top", "top", "hover", "button", *["sidebar"] * 4 * has_room))
    items = _plan_menu_items(context, style)
    layout = rng.choice(("left", "left", "both", "both", "right")) if style == "sidebar" else "top"
    plan["menu"] = {
        "style": style,
        "layout": layout,
        "items": items,
        "closesOtherGroups": context.height < 600 or rng.random() < 0.5,
    }
    item = rng.choice(items[1:] if has_path else items)
    group, page = (item["text"], rng.choice(item["children"])) if "children" in item else (None, item)
    captions = {normalize_text(entry["text"]) for item in items for entry in (item, *item.get("children", ()))}
    if plan["records"] and (plural := f"{plan['records']['noun']}s") not in captions and context.sample_flag(0.7):
        page["text"] = plural.capitalize()
    plan |= {"page": page["text"], "startPage": page["text"], "tabs": None, "tab": None, "path": None}
    if not has_path:
        return []

    names = [page["text"]]
    plan |= {"startPage": items[0]["text"], "path": {}}
    if context.sample_flag(0.25):
        plan["tabs"] = context.take_captions("pages", rng.randint(2, 3 if context.width < 700 else 4))
        plan["tab"] = rng.choice(plan["tabs"][1:])
        tab_fragment = rng.choice(("open the {} tab", "switch to the {} tab", 'select the "{}" tab')).format(
            plan["tab"]
        )
        if context.sample_flag(0.4):  # no frame of another page would show the way back, so the menu is inert
            plan |= {"startPage": page["text"], "path": None}
            return [tab_fragment]
    else:
        tab_fragment = ""
    templates = ["go to {}", "go to {}", "open {}", "navigate to {}", "open the {} page", 'go to "{}"']
    if group and context.sample_flag(0.75):
        plan["path"] = {"group": group, "usesHover": style == "hover" and context.sample_flag(0.6)}
        names.append(group)
        templates = ["go to {1} > {0}", "open {1} > {0}", "navigate to {1} / {0}", "open {0} under {1}"]
        templates += ["choose {0} from the {1} menu", "in the {1} menu, click {0}", 'open "{1}", then "{0}"']
        if plan["path"]["usesHover"]:
            templates = ["hover over {1} and click {0}", 'hover over "{1}", then choose "{0}"']
    return [rng.choice(templates).format(*names), *filter(None, [tab_fragment])]
