"""`pix2act run`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pix2act.cli.option_types import Count, Probability
from pix2act.errors import Pix2ActError
from pix2act.runtime.defaults import MIN_PROBABILITY, SETTLE_SECONDS
lazy from pix2act.agent import Agent
lazy from pix2act.evaluation.page_run import PageRun, run_and_record
lazy from pix2act.evaluation.run_target import create_run_task, is_task_file, select_viewport, validate_cdp_task

NOT_DONE_EXIT_STATUS = 3

_Seconds = Annotated[float, lambda value: 0 <= value <= 60, "a number from 0 to 60"]
_Script = Annotated[str, lambda value: bool(value.strip()), "a JavaScript expression"]


def run(
    url: str,
    *,
    instruction: str | None = None,
    agent: Path | None = None,
    viewport: str | None = None,
    steps: Count | None = None,
    until: _Script | None = None,
    yes: bool = False,
    dialogs: Literal["accept", "dismiss"] = "dismiss",
    safe_hosts: str | None = None,
    storage_state: Path | None = None,
    cdp_url: str | None = None,
    min_probability: Probability = MIN_PROBABILITY,
    settle_seconds: _Seconds = SETTLE_SECONDS,
    out: Path = Path("runs/run"),
) -> None:
    """Have an agent do a job on a real page, and write a report.

    Args:
        url: An http(s) URL, an HTML file or a task file.
        instruction: What the agent is to do (default: the task file's).
        agent: The agent's directory (default: the shipped agent).
        viewport: WIDTHxHEIGHT (default: the task file's, or the size that the agent last trained on).
        steps: The maximum number of actions (default: the task file's, or 30). Without a terminal, it also allows them.
        until: A JavaScript condition that ends the run (default: the task file's reward).
        yes: Take every action without confirmation.
        dialogs: How to answer dialogs.
        safe_hosts: Comma-separated hosts that a local page may reach (default: none).
        storage_state: A login that Playwright saved.
        cdp_url: The DevTools URL of a running browser, in which to open a tab.
        min_probability: Stop if the best action is less probable than this.
        settle_seconds: The time that the page's timers get after each action.
        out: The directory for the report and the action log.
    """
    task = create_run_task(url, instruction, viewport, dialogs, safe_hosts, storage_state)
    if cdp_url:
        validate_cdp_task(task)
    is_interactive = not yes and bool(sys.stdin) and sys.stdin.isatty()
    if not (is_interactive or yes or steps):
        raise Pix2ActError(
            "standard input is not a terminal, so actions cannot be confirmed; "
            f"pass --steps N to allow N actions, or --yes to allow up to {task.max_steps}"
        )
    loaded_agent = Agent.load(agent)
    task = replace(task, max_steps=steps or task.max_steps)
    if not (viewport or is_task_file(url)):
        task = replace(task, viewport=select_viewport(loaded_agent))
    elif (size := loaded_agent.last_page_size) and size in task.viewports:
        task = replace(task, viewport=size)
    page_run = PageRun(loaded_agent, task, until, cdp_url, min_probability, settle_seconds)
    if not (page_run.can_detect_end or steps or is_interactive):
        raise Pix2ActError("this agent never learned `done`, so it cannot stop by itself; pass --until or --steps N")
    if not run_and_record(page_run, out, _ask_confirmation if is_interactive else None):
        sys.exit(NOT_DONE_EXIT_STATUS)


def _ask_confirmation(question: str) -> bool:
    """Anything but an explicit yes declines, including the end of input."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
