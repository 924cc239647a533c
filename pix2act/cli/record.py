"""`pix2act record`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pix2act.errors import Pix2ActError
lazy from pix2act.agent import Agent
lazy from pix2act.collection.recorder.archive import RecordingArchive
lazy from pix2act.collection.recorder.corrections import CorrectionRecorder
lazy from pix2act.collection.recorder.playback import Playback, Policy
lazy from pix2act.collection.recorder.recorder import Recorder
lazy from pix2act.collection.recorder.server import RecorderServer
lazy from pix2act.data.store import EpisodeStore
lazy from pix2act.envs.page import PageEnvironment
lazy from pix2act.envs.registry import open_environment, resolve_single_task
lazy from pix2act.imaging.overlays import stack_earlier_frames
lazy from pix2act.search.evaluator import BatchedEvaluator
lazy from pix2act.system.event_loop import run_sync
lazy from pix2act.system.files import lock_directory

_StepSeconds = Annotated[float, lambda value: 0.1 <= value <= 60, "a number from 0.1 to 60"]


def record(*, task: str, out: Path, agent: str | None = None, step_seconds: _StepSeconds = 2.0, port: int = 0) -> None:
    """Record your demonstrations of a task, or your corrections of an agent, in your browser.

    Args:
        task: A task name or task file.
        out: The episode directory.
        agent: The directory of an agent that plays until you take over, or `shipped`.
        step_seconds: How long each of the agent's actions is shown before it is taken.
        port: The loopback port to serve on; 0 selects a free one.
    """
    task_name = resolve_single_task(task)
    with _open_policy(agent) as policy, lock_directory(out):
        archive = RecordingArchive(EpisodeStore(out), task_name)
        initial_seeds = {episode.seed for episode in archive.saved}
        with contextlib.suppress(KeyboardInterrupt):
            run_sync(_serve_recorder(task_name, archive, port, policy, step_seconds))
    added_count = sum(episode.seed not in initial_seeds for episode in archive.saved)
    print(f"Added {added_count} episodes to {out}, which holds {len(archive.saved)} of {task_name}")
    if archive.unsaved:
        raise Pix2ActError(f"{len(archive.unsaved)} episodes were not saved: {archive.save_error}")


@contextlib.contextmanager
def _open_policy(agent: str | None) -> Iterator[Policy | None]:
    if agent is None:
        yield None
        return
    with BatchedEvaluator(Agent.load(agent)) as evaluator:
        yield lambda frames: evaluator(stack_earlier_frames(frames, evaluator.earlier_frames))


async def _serve_recorder(
    task: str, archive: RecordingArchive, port: int, policy: Policy | None, step_seconds: float
) -> None:
    """Returns when the user presses Finish."""
    async with open_environment(task) as env:
        if not isinstance(env, PageEnvironment):
            raise Pix2ActError(f"the recorder needs a task that runs in the browser, which {task} does not")
        recorder: Recorder
        if policy:
            recorder = CorrectionRecorder(env, task, archive)
            server = RecorderServer(recorder, Playback(recorder, policy, step_seconds))
        else:
            recorder = Recorder(env, task, archive)
            server = RecorderServer(recorder)
        async with server.start_listening(port) as address:
            print(f"Open {address}\nPress Finish there, or Ctrl-C here, when you are done.", flush=True)
            try:
                await server.handle_messages()
            finally:
                if hint := recorder.password_names.format_hint():
                    print(hint)
