"""Merges Chromium feature lists with Playwright's, because Chromium reads only the last occurrence of a flag."""

import logging
import re
import sys
from collections.abc import Collection
from typing import NamedTuple

from playwright import async_api as playwright

_DISABLE_FLAG, _ENABLE_FLAG = "--disable-features=", "--enable-features="
_PROBE_TIMEOUT_MILLISECONDS = 60_000

log = logging.getLogger(__name__)


class FeatureFlags(NamedTuple):
    """`merged` goes in the launch option `args`, and `replaced`, Playwright's own flags, in `ignore_default_args`."""

    merged: list[str]
    replaced: list[str]


async def merge_feature_flags(
    chromium: playwright.BrowserType, disabled: Collection[str], not_enabled: Collection[str]
) -> FeatureFlags:
    """Adds `disabled` to Playwright's disabled features, and removes `not_enabled` from its enabled features."""
    command_line = await _read_default_command_line(chromium)
    defaults = {
        flag: match[1] if (match := re.search(rf" {flag}(\S*)", command_line)) else ""
        for flag in (_DISABLE_FLAG, _ENABLE_FLAG)
    }
    if not defaults[_DISABLE_FLAG]:
        log.warning("Could not read Playwright's %s list; Chromium starts without it.", _DISABLE_FLAG.rstrip("="))
    features = {
        _DISABLE_FLAG: dict.fromkeys([*defaults[_DISABLE_FLAG].split(","), *disabled]),
        _ENABLE_FLAG: [name for name in defaults[_ENABLE_FLAG].split(",") if name not in {*disabled, *not_enabled}],
    }
    return FeatureFlags(
        merged=[flag + ",".join(filter(None, names)) for flag, names in features.items()],
        replaced=[flag + value for flag, value in defaults.items()],
    )


async def _read_default_command_line(chromium: playwright.BrowserType) -> str:
    """Playwright has no API for its default arguments, but a launch error quotes them.

    The Python interpreter is a portable executable that exits immediately on Chromium's first flag.
    """
    try:
        await chromium.launch(
            executable_path=sys.executable,
            handle_sigint=False,
            handle_sigterm=False,
            timeout=_PROBE_TIMEOUT_MILLISECONDS,
        )
    except playwright.Error as error:
        return str(error)
    return ""
