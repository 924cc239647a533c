"""Plans the jobs on a list of records."""

from typing import NamedTuple

from pix2act.envs.generated.app_forms import (
    Json,
    PlanContext,
    format_submit,
    plan_confirmation,
    plan_field,
    plan_fields,
    plan_form,
    sample_indices,
)
from pix2act.wording import create_near_miss, create_value, format_clause, normalize_text, quote_value

_MAX_KEY_LENGTH = 24
_KEY_LABELS = {  # by noun
    **dict.fromkeys(("customer", "user", "employee", "contact", "member", "author", "student"), "Name"),
    **dict.fromkeys(("order", "invoice", "ticket", "shipment"), "Reference"),
    **dict.fromkeys(("project", "document", "product", "task", "event", "report"), "Title"),
    **{"account": "Username", "subscriber": "Email", "destination": "City", "supplier": "Company", "file": "File name"},
}
_COMMANDS = ("Archive", "Approve", "Duplicate", "Download", "Star", "Publish", "Disable", "Remove")
_ICON_ACTIONS = ("Edit", "View", "Delete", "Download", "Star")
_ROW_STYLES = ("buttons", "buttons", "links", "links", "icons", "icons", "menu", "menu", "key", "key", "right_click")
_VERBS = {"View": ("open", "view", "show the details of"), "Edit": ("edit", "edit", "update", "modify")}


class RecordJob(NamedTuple):
    records: Json
    fragments: list[str]


def plan_records(context: PlanContext, job: str) -> RecordJob:
    rng = context.rng
    noun = rng.choice(list(_KEY_LABELS))
    records: Json = {"noun": noun, **_plan_actions(context, job)}
    records |= _plan_finder(context, job, records["style"])
    key_label = _KEY_LABELS[noun]
    context.vocabulary["fields"] = [
        field for field in context.vocabulary["fields"] if normalize_text(field["label"]) != normalize_text(key_label)
    ]
    column_count = 5 if records["isWide"] else rng.randint(0, min(3, context.width // 300))
    columns = [plan_field(context, rng.choice(("text", "text", "select")), True) for _ in range(column_count)]
    columns = [field for field in columns if isinstance(field["value"], str)]
    records["headings"] = [key_label, *(field["label"] for field in columns)]
    records |= _plan_rows(context, records, columns, target_count=rng.randint(1, 3) if records["isBulk"] else 1)

    records["confirmation"] = plan_confirmation(context) if context.sample_flag(0.65) else None
    participle = {"Edit": "saved", "Star": "starred"}.get(records["action"], f"{records['action'].removesuffix('e')}ed")
    template = rng.choice(("{} {}.", "{} {} successfully", "The {} was {}.", "{} has been {}"))
    records["message"] = template.format(noun, participle).capitalize()

    key_field = {"label": key_label, "kind": "text", "value": records["targetKeys"][0]}
    editor_fragments = _plan_editor(context, records, [key_field, *columns])
    records["outcome"] = rng.choice(("toast", "alert", *["list"] * _is_outcome_listed(records)))
    if job == "create":
        records["targetKeys"] = []
        opening = rng.choice(("create a new {}", "add a new {}", "add one {}", "start a new {}")).format(noun)
        return RecordJob(records, [opening, *editor_fragments])
    return RecordJob(records, [*_format_action(context, records), *editor_fragments])


def _is_outcome_listed(records: Json) -> bool:
    """Whether the list shows the outcome without a message. In a longer one, a deleted row looks like one not found."""
    if records["action"] == "Edit":
        changes_only_columns = max(records["editor"]["order"]) < len(records["headings"])
        return records["fitsViewport"] and changes_only_columns and not records["isWide"]
    return records["action"] == "Create" or (records["action"] == "Delete" and records["fitsViewport"])


def _plan_actions(context: PlanContext, job: str) -> Json:
    rng = context.rng
    action = {
        "open": "View",
        "bulk": rng.choice(("Delete", "Delete", *_COMMANDS)),
        "command": rng.choice(_COMMANDS),
    }.get(job, job.capitalize())
    style = "checkbox" if job in ("tick", "bulk") else rng.choice((*_ROW_STYLES, *["double_click"] * (job == "open")))
    is_row_action = job not in ("create", "tick", "search")
    if style == "icons" and is_row_action and action not in _ICON_ACTIONS:
        style = "menu"
    verbs = {"icons": _ICON_ACTIONS, "checkbox": ("Delete", *_COMMANDS)}.get(style, (*_ICON_ACTIONS[:3], *_COMMANDS))
    verbs = tuple(verb for verb in verbs if {verb, action} != {"Delete", "Remove"})  # synonyms
    has_room = style in ("menu", "right_click") or context.width >= 800
    actions = {*rng.sample(verbs, rng.randint(1, 3 if has_room else 1)), *[action] * is_row_action}
    return {
        "action": action,
        "actions": sorted(actions, key=verbs.index),
        "style": style,
        "keyAction": "Edit" if job == "edit" and context.sample_flag(0.6) else "View",
        "isBulk": job == "bulk" or (job == "tick" and context.sample_flag(0.5)),
        "usesDeleteKey": job == "bulk" and action == "Delete" and context.sample_flag(0.5),
        "createText": rng.choice(("New", "Add", "Create", "Add new"))
        if job == "create" or context.sample_flag(0.4)
        else None,
    }


def _plan_finder(context: PlanContext, job: str, style: str) -> Json:
    """How the target is found: it is in view, or by scrolling the page or a panel, by paging, or by searching."""
    rng = context.rng
    finder = rng.choice(("none", "none", "scroll", "scroll", "panel", "pages", "pages", "search", "search"))
    finder = {"search": "search", "bulk": "none"}.get(job, finder)
    visible_count = max(3, (context.height - 200) // 48)
    page_size = (
        rng.randint(3, visible_count + 2) if finder == "pages" or (finder == "search" and rng.random() < 0.5) else 0
    )
    row_count = page_size * rng.randint(2, 4) if page_size else min(28, visible_count * rng.randint(2, 3) + 4)
    search = {
        "placeholder": rng.choice(("Search", "Search...", "Filter", "Type to search", "Find")),
        "button": rng.choice(("Search", "Go", None, None)),
    }
    has_row_controls = style in ("buttons", "links", "icons", "menu")
    is_wide = has_row_controls and context.sample_flag(0.2)
    return {
        "rowCount": rng.randint(3, visible_count + 2) if finder == "none" else row_count,
        "fitsViewport": finder == "none",
        "hasPanel": finder == "panel",
        "pageSize": page_size,
        "pagerTexts": rng.choice((("Previous", "Next"), ("Prev", "Next"), ("«", "»"), ("<", ">"), ())),
        "search": search | {"isLive": not search["button"] and context.sample_flag(0.5)}
        if finder == "search"
        else None,
        "isWide": is_wide,
        "isTable": is_wide or has_row_controls or context.sample_flag(0.75),
    }


def _plan_rows(context: PlanContext, records: Json, columns: list[Json], target_count: int) -> Json:
    """The first target's row holds the initial values of `columns`."""
    rng = context.rng
    if not records["fitsViewport"]:
        target_count = 1  # a frame must show all that are ticked
    keys: dict[str, str] = {}
    while len(keys) < records["rowCount"]:
        is_near_miss = 0 < len(keys) <= 2 and context.sample_flag(0.3)
        first_key = next(iter(keys.values()), "")
        key = (
            create_near_miss(first_key, rng)
            if is_near_miss
            else create_value(rng, records["headings"][0], "", _MAX_KEY_LENGTH)
        )
        if "{" not in key:
            keys.setdefault(normalize_text(key), key)

    def create_cell(field: Json) -> str:
        return rng.choice(field["options"]) if "options" in field else create_value(rng, field["label"], "", 16)

    rows = [[key, *map(create_cell, columns)] for key in keys.values()]
    for field, cell in zip(columns, rows[0][1:], strict=True):
        field["value"] = cell
    target_keys = list(keys.values())[:target_count]
    rng.shuffle(rows)
    return {"rows": rows, "targetKeys": target_keys}


def _plan_editor(context: PlanContext, records: Json, fields: list[Json]) -> list[str]:
    """Sets the form that edits or creates a record. Returns its fragments if the job uses it."""
    action = records["action"]
    is_modal = records["hasModalEditor"] = context.sample_flag(0.45)
    max_count = max(2, (context.height - 180) // 80) if is_modal else 6
    fields = [*fields, *plan_fields(context, context.rng.randint(1, 2), action != "Create")][:max_count]
    indices = sample_indices(context, len(fields), 2)
    if action == "Create":
        indices = sorted({0, *indices})
        fields = [field | {"value": ""} if field["kind"] == "text" else field for field in fields]
    form, clauses = plan_form(context, fields, indices)
    records["editor"] = form | {"cancel": "Cancel", "columnCount": 1 if is_modal else form["columnCount"]}
    if action not in ("Edit", "Create"):
        return []
    mentions_submit = action == "Edit" or context.sample_flag(0.6)
    return [
        *(format_clause(clause, context.rng) for clause in clauses),
        *[format_submit(context, form)] * mentions_submit,
    ]


def _format_action(context: PlanContext, records: Json) -> list[str]:
    rng = context.rng
    action, style, noun = records["action"], records["style"], records["noun"]
    keys = " and ".join(quote_value(key, rng, allows_spaces=False) for key in records["targetKeys"])
    noun += "s" * (len(records["targetKeys"]) > 1)
    subject = rng.choice((keys, f"the {noun} {keys}", f"{noun} {keys}"))
    verb = rng.choice(_VERBS.get(action, (action.lower(),)))
    if action == "Search":
        return [
            rng.choice(("search for {}", "search for {}", "search the list for {}", "filter by {}")).format(subject)
        ]
    if style == "checkbox":
        selection = rng.choice(("select {}", "tick {}", "check the box for {}", "mark {}")).format(subject)
        if action == "Tick":
            return [selection]
        if records["usesDeleteKey"]:
            fragments = [selection, rng.choice(("press the Delete key", "hit the Delete key"))]
        else:
            fragments = rng.choice(([selection, f"click {action}"], [f"{verb} {subject}"]))
    elif style == "double_click":
        fragments = [
            rng.choice(("double-click {}", "double click on {}", "open {} with a double-click")).format(subject)
        ]
    elif style == "right_click":
        fragments = rng.choice((
            [f"right-click {subject}", f"choose {action}"], [f"right click on {subject}", f'select "{action}"'],
            [f"{verb} {subject} from its context menu"],
        ))  # fmt: skip
    else:
        options = [[f"{verb} {subject}"]] * 4 + [[f"find {subject}", f"{verb.removesuffix(' of')} it"]] * (
            " " not in verb
        )
        if style in ("buttons", "links"):
            options += [[f"click {action} in the row of {subject}"], [f'click "{action}" next to {subject}']]
        fragments = rng.choice(options)
    mentions_confirmation = records["confirmation"] and action not in _VERBS and context.sample_flag(0.4)
    return [*fragments, "confirm"] if mentions_confirmation else fragments
