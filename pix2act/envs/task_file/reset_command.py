"""Runs a task file's `reset_command`."""

import asyncio
import contextlib
import os
import signal
import sys
import tempfile
from pathlib import Path

from pix2act.envs.secrets import Secrets
from pix2act.errors import Pix2ActError, add_error_context

COMMAND_TIMEOUT_SECONDS = 120.0
_MAX_READ_BYTES = 1 << 16
_MAX_QUOTED_CHARS = 300


async def run_reset_command(command: str, directory: Path, seed: int, secrets: Secrets) -> None:
    """Runs `command` in a shell. An error quotes the last line of its output, with `secrets` redacted."""
    # A file, because a server that the command restarts in the background would keep a pipe open.
    with add_error_context("cannot run it", OSError), tempfile.TemporaryFile() as output:
        process = await asyncio.create_subprocess_shell(
            command,
            cwd=directory,
            env=os.environ | {"PIX2ACT_SEED": str(seed)},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            async with asyncio.timeout(COMMAND_TIMEOUT_SECONDS):
                if (exit_status := await process.wait()) == 0:
                    return
            cause = f"exited with status {exit_status}" if exit_status > 0 else f"was killed by signal {-exit_status}"
        except TimeoutError:
            cause = f"timed out after {COMMAND_TIMEOUT_SECONDS:g} s"
        finally:
            if process.returncode is None:
                await _kill_process_group(process)
        output.seek(max(0, output.seek(0, os.SEEK_END) - _MAX_READ_BYTES))
        lines = secrets.redact_text(output.read().decode(errors="replace")).strip().splitlines()
    raise Pix2ActError(f"{cause}: {lines[-1].strip()[-_MAX_QUOTED_CHARS:]}" if lines else cause)


async def _kill_process_group(process: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    await process.wait()
