"""The demonstrator that a task file's `expert_js` describes."""

import contextlib
import re
from pathlib import Path

from pix2act.actions import (
    CHARACTER_KEYS,
    Action,
    Hover,
    InvalidActionError,
    Key,
    Keys,
    PointerAction,
    Scroll,
    parse_action,
)
from pix2act.browser.scripts import load_script
from pix2act.envs.base import Demonstrator, ExpertLabel
from pix2act.envs.page import PageEnvironment, create_script_demonstrator
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file.environment import TaskFileEnvironment
from pix2act.envs.task_file.requests import warn_once
from pix2act.envs.task_file.schema import read_task_file
from pix2act.envs.task_name import get_location
from pix2act.episodes import Target
from pix2act.errors import Pix2ActError

_SCRIPTS = ("scrollers.js", "scroll_planner.js", "expert.js")


def create_expert_demonstrator(task: str) -> Demonstrator[PageEnvironment]:
    source = read_task_file(Path(get_location(task))).expert_js
    if not source:
        raise Pix2ActError(f"{task} has no expert_js; add one, or demonstrate it yourself with `pix2act record`")
    scripts = "\n".join(
        [load_script("controls.js", "pix2act.envs"), *(load_script(name, __package__) for name in _SCRIPTS)]
    )
    query_element_label = create_script_demonstrator(scripts, "expert_js")

    async def get_expert_label(env: PageEnvironment) -> ExpertLabel | None:
        assert isinstance(env, TaskFileEnvironment)
        # Only a scroll's or a hover's text is needed, and typed text must not reach another window.
        last_action = str(env.history[-1]) if env.history and isinstance(env.history[-1], Scroll | Hover) else ""
        history = {"step_count": len(env.history), "last_action": last_action}
        try:
            with env.attribute_errors("expert_js"):
                text = await env.tab.call_function("pix2act.askExpert", source, env.tab.start_origin, history)
                label = (
                    await query_element_label(env)
                    if text is None
                    else ExpertLabel(Target(_parse_redacted_action(text, env.secrets)))
                )
                if not label and (warning := await env.tab.evaluate_expression("pix2act.expert?.warning")):
                    warn_once(str(env.task.create_error("expert_js", f"an episode ended because {warning}")))
            if label and isinstance(label.target.action, PointerAction):
                env.grid.pixel(label.target.action)
        except InvalidActionError as error:
            raise env.task.create_error("expert_js", error) from error
        if label:
            await _reject_literal_password(env, label.target.action)
        return label

    return get_expert_label


def _parse_redacted_action(text: str, secrets: Secrets) -> Action:
    """Parses an expert's action. Neither the action nor a parse error holds a secret's value."""
    with contextlib.suppress(InvalidActionError):
        action = parse_action(text)
        return Keys(secrets.redact_exact_values(action.text)) if isinstance(action, Keys) else action
    return parse_action(secrets.redact_text(text))  # raises, outside the first error's context


async def _reject_literal_password(env: TaskFileEnvironment, action: Action) -> None:
    """Raises if `action` types text into a password field that is neither a placeholder nor shown to the agent."""
    if isinstance(action, Keys):
        text = env.secrets.remove_placeholders(action.text).strip()
    elif isinstance(action, Key) and action.key in CHARACTER_KEYS and not action.is_shortcut:
        text = action.key
    else:
        return
    if not text or (value := await env.tab.iframes.read_focused_password()) is None:
        return
    page_text = await env.tab.evaluate_expression("document.body?.innerText ?? ``")
    visible_text = f"{env.instruction or ''}\n{page_text}"
    # A single key types a prefix of a visible word; a text must be or complete one.
    prefix, typed = re.escape(value), re.escape(text)
    pattern = prefix + typed if isinstance(action, Key) else rf"(?:{prefix})?{typed}(?!\w)"
    if not re.search(rf"(?<!\w){pattern}", visible_text, re.ASCII):
        raise env.task.create_error(
            "expert_js",
            "it types literal text into a password field, which episodes would store; "
            'add `secrets: {password: APP_PASSWORD}`, set that environment variable, and return "keys {password}"',
        )
