"""Matches the task names in stored episodes to resolved tasks."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path, PureWindowsPath

from pix2act.envs.task_name import TASK_FILE_SUFFIXES, get_location
from pix2act.errors import Pix2ActError
lazy from pix2act.envs.task_file.schema import read_task_file


def match_stored_task(stored_name: str, tasks: Collection[str] = ()) -> str:
    """The member of `tasks` that episodes stored as `stored_name` belong to, or else that name in portable form.

    Format 1 episodes may be stored under an absolute path, as in `/srv/orders.yaml` or `webshop:/srv/data`.
    """
    prefix, path = re.fullmatch(r"(webshop:|html:|)(.*)", stored_name, re.DOTALL).groups()  # type: ignore[union-attr]
    if not PureWindowsPath(path).root:
        return next((task for task in tasks if task == stored_name), stored_name)
    base_name = PureWindowsPath(path).name
    portable_name = prefix + base_name
    if not prefix and not base_name.lower().endswith(TASK_FILE_SUFFIXES):
        return stored_name
    candidates = [task for task in tasks if get_location(task) == stored_name]
    if not (candidates or prefix):
        with contextlib.suppress(Pix2ActError, OSError):  # a file that is still there may be another task
            portable_name = read_task_file(Path(path)).name or base_name
            return match_stored_task(portable_name, tasks)
        candidates = [task for task in tasks if Path(get_location(task)).name == base_name]
    return candidates[0] if len(candidates) == 1 else match_stored_task(portable_name, tasks)
