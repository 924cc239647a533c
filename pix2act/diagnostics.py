"""Checks of the installation: browser, sandbox, fonts, device, precision and agent."""

import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from pix2act.agent import Agent
from pix2act.browser.chromium import Browser, find_browser, is_root
from pix2act.envs.miniwob.environment import MiniWoBEnvironment
from pix2act.episodes import Seeds
from pix2act.errors import Pix2ActError
from pix2act.imaging.fonts import FALLBACK_FONT_DIRECTORY, find_uncovered_chars
from pix2act.models.devices import select_device, select_precision
from pix2act.system.event_loop import run_sync

_FONT_PACKAGES = {
    "Liberation Sans": "fonts-liberation",
    "Liberation Serif": "fonts-liberation",
    "DejaVu Sans Mono": "fonts-dejavu-core",
    "WenQuanYi Micro Hei": "fonts-wqy-microhei",
}
_SCRIPT_SAMPLES = {"Chinese": "中", "Korean": "한", "Arabic": "ع", "Devanagari": "क", "Thai": "ก", "emoji": "🟢"}
_PROBE_TASK = "click-button"


@dataclass(frozen=True)
class CheckResult:
    """A "warning" costs speed, safety or accuracy. A "failure" means that commands cannot work."""

    status: Literal["ok", "warning", "failure"]
    name: str
    message: str
    remedy: str = ""


def run_checks(agent_directory: Path | None = None) -> Iterator[CheckResult]:
    """Runs every check, whether or not an earlier one failed. None selects the shipped agent."""
    fingerprint = None
    try:
        fingerprint, sandboxed = run_sync(_probe_browser())
    except Pix2ActError as error:
        yield CheckResult("failure", "browser", str(error))
    else:
        executable = find_browser() or "Playwright's download"
        yield CheckResult(
            "ok", "browser", f"{_split_fingerprint(fingerprint)[0]} ({executable}) rendered {_PROBE_TASK}"
        )
        yield _check_sandbox(sandboxed)
    yield _check_fonts()
    yield _check_scripts()
    yield _check_device()
    yield _check_precision()
    try:
        agent = Agent.load(agent_directory)
        agent.predict(np.full((210, 160, 3), 255, np.uint8))
    except (Pix2ActError, RuntimeError) as error:  # torch reports an unusable GPU as a RuntimeError
        remedy = "pass a valid agent directory as --agent, or reinstall pix2act to restore the shipped agent"
        yield CheckResult("failure", "agent", str(error).splitlines()[0], remedy)
    else:
        millions = sum(parameter.numel() for parameter in agent.networks.parameters()) / 1e6
        message = f"{agent_directory or 'shipped'}: {agent.networks.backbone.name}, {millions:.1f} M parameters"
        yield CheckResult("ok", "agent", message)
        if fingerprint:
            yield _check_rendering(fingerprint, agent.networks.fingerprints)


async def _probe_browser() -> tuple[str, bool]:
    async with Browser() as browser:
        env = MiniWoBEnvironment(browser)
        await env.reset(_PROBE_TASK, Seeds.DEVELOPMENT)
        await env.observe()
        return env.fingerprint, browser.is_sandboxed


def _check_sandbox(sandboxed: bool) -> CheckResult:
    if sandboxed:
        return CheckResult("ok", "sandbox", "on")
    if is_root():
        return CheckResult(
            "warning",
            "sandbox",
            "off: Chromium does not support it for root",
            "open untrusted pages as a non-root user",
        )
    remedy = "allow unprivileged user namespaces, or install Debian's chromium-sandbox, before opening untrusted pages"
    return CheckResult("warning", "sandbox", "off: this system does not allow it", remedy)


def _check_fonts() -> CheckResult:
    if not shutil.which("fc-list"):
        remedy = f"install fontconfig, or check manually that these are installed: {', '.join(_FONT_PACKAGES)}"
        return CheckResult("warning", "fonts", "not checked: there is no fc-list", remedy)
    listing = subprocess.run(["fc-list", ":", "family"], capture_output=True, check=False).stdout
    if missing := [family for family in _FONT_PACKAGES if family.encode() not in listing]:
        remedy = f"apt-get install {' '.join(sorted({_FONT_PACKAGES[family] for family in missing}))}"
        return CheckResult("warning", "fonts", f"missing {', '.join(missing)}, so pages will look different", remedy)
    return CheckResult("ok", "fonts", ", ".join(_FONT_PACKAGES))


def _check_scripts() -> CheckResult:
    if missing := [script for script, sample in _SCRIPT_SAMPLES.items() if find_uncovered_chars(sample)]:
        remedy = f"run `make install`, or copy fonts that cover them to {FALLBACK_FONT_DIRECTORY}"
        return CheckResult("warning", "scripts", f"no font for instructions in {', '.join(missing)}", remedy)
    return CheckResult("ok", "scripts", f"fonts for instructions in {', '.join(_SCRIPT_SAMPLES)}")


def _check_device() -> CheckResult:
    if (device := select_device()).type == "cuda":
        return CheckResult("ok", "device", f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}")
    text = f"CPU, {torch.get_num_threads()} threads, torch {torch.__version__}"
    if shutil.which("nvidia-smi"):
        remedy = "install a CUDA build of torch that matches the driver, and check CUDA_VISIBLE_DEVICES"
        return CheckResult("warning", "device", f"{text}; NVIDIA's driver is installed, but torch sees no GPU", remedy)
    return CheckResult("ok", "device", text)


def _check_precision() -> CheckResult:
    precision = select_precision(select_device())
    if precision == "32-true":
        return CheckResult("ok", "precision", "32-true for training, since this device has no native bf16")
    return CheckResult("ok", "precision", f"{precision} for training")


def _check_rendering(fingerprint: str, training_fingerprints: set[str]) -> CheckResult:
    fallback = "compare scores with `pix2act evaluate`, and train further on this machine if they have dropped"
    if not training_fingerprints:
        return CheckResult(
            "warning", "rendering", "the agent does not record the renderer of its training frames", fallback
        )
    build, fonts = _split_fingerprint(fingerprint)
    builds, all_fonts = (
        sorted(set(column)) for column in zip(*map(_split_fingerprint, training_fingerprints), strict=True)
    )
    if fonts not in all_fonts:
        text = f"text is rendered differently: {fonts} here, {' and '.join(all_fonts)} in training"
        return CheckResult("warning", "rendering", text, f"run `make install` for the pinned fonts; else {fallback}")
    if build not in builds:
        text = f"the same fonts, but {build} here and {' and '.join(builds)} in training"
        return CheckResult("warning", "rendering", text, f"set PIX2ACT_BROWSER to that build; else {fallback}")
    return CheckResult("ok", "rendering", f"as in training ({fingerprint})")


def _split_fingerprint(fingerprint: str) -> tuple[str, str]:
    build, _, fonts = fingerprint.partition("; ")
    return build, fonts
