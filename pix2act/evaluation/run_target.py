"""Builds the task of `pix2act run` from its target and options. An option overrides a task file's key."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pix2act.agent import Agent
from pix2act.envs.task_file.login import read_storage_state
from pix2act.envs.task_file.schema import TaskFile, parse_hosts, parse_instruction, parse_viewport, read_task_file
from pix2act.envs.task_file.start_page import locate_page
from pix2act.errors import Pix2ActError, add_error_context

_DEFAULT_VIEWPORT = (320, 240)


def is_task_file(target: str) -> bool:
    return bool(re.fullmatch(r"(?!https?://).*\.ya?ml", target, re.IGNORECASE))


def create_run_task(
    target: str,
    instruction: str | None,
    viewport: str | None,
    dialogs: Literal["accept", "dismiss"],
    safe_hosts: str | None,
    storage_state: Path | None,
) -> TaskFile:
    """A task file's `dialogs` is not used: it was written for training, where every action is undone."""
    hosts = parse_hosts(safe_hosts) if safe_hosts else ()
    if is_task_file(target):
        task = read_task_file(Path(target).expanduser())
    elif instruction is None:
        raise Pix2ActError("--instruction is required with a URL or an HTML file")
    else:
        # A file that may reach another host must not be able to read the files in its directory.
        page = replace(locate_page(target, Path.cwd()), is_isolated=bool(hosts))
        task = TaskFile(target, page, _DEFAULT_VIEWPORT)
    if instruction is not None:  # the file's reward judges the file's instruction, so it no longer applies
        task = replace(task, instruction=parse_instruction(instruction), instruction_js=None)
        task = replace(task, reward_js=TaskFile.reward_js)
    if viewport:
        task = replace(task, viewport=parse_viewport(viewport), viewports=())
    if storage_state:
        with add_error_context("--storage_state"):
            read_storage_state(path := storage_state.expanduser())
        task = replace(task, storage_state=path, page=replace(task.page, private_file=path))
    return replace(task, dialogs=dialogs, safe_hosts=(*task.safe_hosts, *hosts), is_single_episode=True)


def validate_cdp_task(task: TaskFile) -> None:
    """Refuses what a running browser cannot provide."""
    if task.page.directory:
        raise Pix2ActError("--cdp_url needs an http(s) URL, because a running browser cannot confine a local file")
    if key := next((key for key in ("storage_state", "http_credentials") if getattr(task, key)), None):
        raise Pix2ActError(f"--cdp_url uses the running browser's own login, so it cannot be combined with {key}")


def select_viewport(agent: Agent) -> tuple[int, int]:
    """The page size of the agent's latest training; if that is unknown, its size nearest to `_DEFAULT_VIEWPORT`."""
    sizes = sorted((grid.width, grid.height) for grid in agent.networks.grids)
    nearest_size = min(sizes, key=lambda size: math.dist(size, _DEFAULT_VIEWPORT), default=_DEFAULT_VIEWPORT)
    return agent.last_page_size or nearest_size
