"""Plans the forms of a generated application, and the clauses that ask for their values."""

import random
from dataclasses import dataclass
from typing import Any

from pix2act.wording import Clause, create_value, format_clause, normalize_text, quote_value

type Json = dict[str, Any]

PASSWORD_PLACEHOLDER = "{password}"
TEXT_KINDS = ("text", "textarea")
CHOICE_KINDS = ("select", "select", "custom", "radio", "checkbox", "checkbox", "switch")
_MIXED_KINDS = (*["text"] * 8, "textarea", *CHOICE_KINDS)
_USER_LABELS = ("Username", "Username", "User name", "Email", "Email address", "User ID", "Login name")
_LOGIN_TEXTS = ("Log in", "Sign in", "Login", "Sign In", "Continue", "Submit")


@dataclass
class PlanContext:
    """`vocabulary` holds the page's unused captions, by kind; see `createVocabulary` in js/app_pages.js."""

    rng: random.Random
    width: int
    height: int
    vocabulary: Json

    def sample_flag(self, probability: float) -> bool:
        return self.rng.random() < probability

    def take_captions(self, kind: str, count: int) -> list[str]:
        return [self.vocabulary[kind].pop() for _ in range(min(count, len(self.vocabulary[kind])))]

    def create_distinct_value(self, label: str, other_value: str = "", input_type: str = "") -> str:
        """A value that fits a field of this page, and differs from `other_value`."""
        max_length = min(60, self.width // 16)
        while (value := create_value(self.rng, label, input_type, max_length)) == other_value or "{" in value:
            pass
        return value


def plan_field(context: PlanContext, kind: str, is_filled: bool) -> Json:
    """A field of `kind`, or a checkbox once the vocabulary has no label or options left for it."""
    rng, vocabulary = context.rng, context.vocabulary
    is_text = kind in TEXT_KINDS
    excluded_labels = {normalize_text(label) for label in _USER_LABELS} if vocabulary.get("hasLogin") else set()
    sources = [
        source
        for source in vocabulary["fields"]
        if source["type"] != "password" and normalize_text(source["label"]) not in excluded_labels
    ]
    matching_sources = [source for source in sources if (source["type"] != "select") == is_text]
    if kind in ("checkbox", "switch") or not sources or (not is_text and len(vocabulary["options"]) < 5):
        (label,) = context.take_captions("settings", 1)
        return {
            "label": label,
            "kind": "switch" if kind == "switch" else "checkbox",
            "value": context.sample_flag(0.35),
        }
    source = (matching_sources or sources)[0]
    vocabulary["fields"].remove(source)
    field = {"label": source["label"], "kind": kind, "inputType": source["type"]}
    if is_text:
        return field | {
            "value": context.create_distinct_value(source["label"], "", source["type"]) if is_filled else ""
        }
    options = (source.get("options") or context.take_captions("options", rng.randint(2, 5)))[
        : 3 if kind == "radio" else 7
    ]
    return field | {"options": options, "value": "" if kind == "radio" and not is_filled else rng.choice(options)}


def plan_change(context: PlanContext, field: Json) -> Clause:
    """Sets `field["expected"]` to another value than the initial one, and returns the clause that asks for it."""
    label, kind, value = field["label"], field["kind"], field["value"]
    if kind in ("checkbox", "switch"):
        field["expected"] = not value
        return Clause("uncheck" if value else "check", label, role=kind)
    if kind not in TEXT_KINDS:
        field["expected"] = context.rng.choice([option for option in field["options"] if option != value])
        return Clause("choose", label, field["expected"], "radio" if kind == "radio" else "select")
    if value and context.sample_flag(0.08):
        field["expected"] = ""
        return Clause("clear", label)
    field["expected"] = context.create_distinct_value(label, value, field.get("inputType", ""))
    return Clause("replace" if value and context.sample_flag(0.6) else "fill", label, field["expected"])


def plan_form(context: PlanContext, fields: list[Json], named_indices: list[int]) -> tuple[Json, list[Clause]]:
    """A form with a submit button, and a clause for each of `named_indices`, in the instruction's order."""
    rng = context.rng
    order = sorted(named_indices) if context.sample_flag(0.6) else rng.sample(named_indices, len(named_indices))
    form = {
        "fields": fields,
        "order": order,
        "submit": rng.choice(("Save", "Save", "Submit", "Submit", "Save changes", "Apply", "Update", "Send", "OK")),
        "cancel": rng.choice(("Cancel", "Cancel", "Discard", "Reset", None, None)),
        "columnCount": 2 if context.width >= 960 and context.sample_flag(0.4) else 1,
        "hasAutofocus": context.sample_flag(0.15),
        "outcome": rng.choice(("toast", "toast", "alert", "alert", "page", "dialog", "none", "none", "reset")),
        "message": rng.choice(("Saved", "Changes saved.", "Thank you!", "Your changes have been saved.", "Success")),
    }
    return form, [plan_change(context, fields[index]) for index in order]


def plan_fields(context: PlanContext, count: int, is_filled: bool) -> list[Json]:
    kinds = context.rng.choice((_MIXED_KINDS, _MIXED_KINDS, ("text",)))
    return [plan_field(context, context.rng.choice(kinds), is_filled) for _ in range(count)]


def sample_indices(context: PlanContext, count: int, max_count: int) -> list[int]:
    return context.rng.sample(range(count), context.rng.randint(1, min(count, max_count)))


def plan_confirmation(context: PlanContext) -> Json:
    """A `confirm` of None repeats the action's verb."""
    confirm, cancel = context.rng.choice(
        (("Yes", "No"), ("OK", "Cancel"), ("Confirm", "Cancel"), (None, "Cancel"), ("Yes, I'm sure", "No, go back"))
    )
    return {
        "title": context.rng.choice(("Confirm", "Please confirm", "Are you sure?", "Warning")),
        "question": context.rng.choice(("This cannot be undone.", "Do you want to continue?")),
        "showsSubject": context.sample_flag(0.7),
        "confirm": confirm,
        "cancel": cancel,
    }


def format_submit(context: PlanContext, form: Json) -> str:
    return format_clause(Clause("submit", form["submit"] if context.sample_flag(0.65) else ""), context.rng)


def plan_login(context: PlanContext) -> tuple[Json, list[str]]:
    """The login form, and the fragments that ask for it."""
    rng = context.rng
    context.vocabulary["hasLogin"] = True  # no later field may share a label with this form
    label = rng.choice(_USER_LABELS)
    user = context.create_distinct_value(label, input_type="email" if "mail" in label else "")
    password = context.create_distinct_value("Password", input_type="password")
    typed_password = PASSWORD_PLACEHOLDER if context.sample_flag(0.5) else password
    position = {"labelPosition": "placeholder"} if context.sample_flag(0.3) else {}
    fields: list[Json] = [
        {"label": label, "kind": "text", "value": "", "expected": user, **position},
        {"label": "Password", "kind": "password", "value": "", "expected": password, **position},
    ]
    fields[1]["typedText"] = typed_password
    if context.sample_flag(0.4):
        fields.append({"label": rng.choice(("Remember me", "Keep me signed in")), "kind": "checkbox", "value": False})
    form = {
        "title": rng.choice(("Log in", "Sign in", "Welcome back", "Please sign in", "Account login")),
        "fields": fields,
        "order": [0, 1],
        "submit": rng.choice(_LOGIN_TEXTS),
        "hasAutofocus": context.sample_flag(0.3),
    }
    verb = rng.choice(("log in", "log in", "sign in", "login"))
    if context.sample_flag(0.25):
        clauses = [Clause("fill", label, user), Clause("fill", "Password", typed_password, "password")]
        if len(fields) > 2 and context.sample_flag(0.5):
            form["order"] = [0, 1, 2]
            clauses.append(plan_change(context, fields[2]))
        return form, [*(format_clause(clause, rng) for clause in clauses), verb]
    template = rng.choice((
        "{verb} as {user} with password {password}", "{verb} as {user} with the password {password}",
        "{verb} with {label} {user} and password {password}", "{verb} as {user} (password: {password})",
        "{verb} using {user} / {password}", "use the password {password} to {verb} as {user}",
    ))  # fmt: skip
    if template.startswith("use"):
        form["order"] = [1, 0]
    user_text, password_text = (quote_value(value, rng, allows_spaces=False) for value in (user, typed_password))
    return form, [template.format(verb=verb, user=user_text, password=password_text, label=label.lower())]
