"""`pix2act run`: one recorded run of an agent, on a page that the command opens."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pix2act.agent import Agent
from pix2act.envs.task_file.schema import TaskFile
from pix2act.episodes import WIN_THRESHOLD, EpisodeKey, Seeds
from pix2act.errors import PageError, Pix2ActError
from pix2act.evaluation.run_record import RunRecord
from pix2act.runtime.defaults import MIN_PROBABILITY, SETTLE_SECONDS
from pix2act.runtime.episode import LiveEpisode
from pix2act.runtime.options import RunOptions
from pix2act.runtime.result import RunResult, RunStep
from pix2act.runtime.task_session import TaskSession
from pix2act.system.event_loop import BackgroundLoop
from pix2act.system.files import lock_directory

type Prompt = Callable[[str], bool]  # shows a question and returns whether the answer was yes
type _AsyncPrompt = Callable[[str], Awaitable[bool]]


@dataclass(frozen=True)
class PageRun:
    """The settings of one run. `until` and `cdp_url` are the command's options of those names."""

    agent: Agent
    task: TaskFile
    until: str | None = None
    cdp_url: str | None = None
    min_probability: float = MIN_PROBABILITY
    settle_seconds: float = SETTLE_SECONDS

    @property
    def uses_reward(self) -> bool:
        return not self.until and self.task.reward_js != TaskFile.reward_js

    @property
    def can_detect_end(self) -> bool:
        return bool(self.agent.has_learned_done or self.until or self.uses_reward)


def run_and_record(run: PageRun, output_directory: Path, prompt: Prompt | None = None) -> bool:
    """Returns whether the job was done, and writes a `RunRecord` however the run ends.

    `prompt` must confirm each action. It runs in the caller's thread, so that Ctrl-C interrupts it.
    """
    source = run.task.source
    with lock_directory(output_directory), BackgroundLoop() as loop:
        record = RunRecord(output_directory, EpisodeKey(source, Seeds.EVALUATION))
        session = TaskSession(run.task, run.cdp_url, run.settle_seconds, record.log_dialog)
        record.instruction = session.secrets.redact_text(run.task.instruction or "")
        end_reason = "it was stopped"
        try:
            loop.run(session.open())
            record.instruction = session.env.instruction or ""
            run_episode = partial(_run_episode, run, session, record)
            result = _run_with_prompt(loop, run_episode, prompt) if prompt else loop.run(run_episode(None))
            is_done, end_reason = _judge_result(run, result, session.reward)
        except PageError as error:
            end_reason = str(error)
            raise Pix2ActError(end_reason if source in end_reason else f"{source}: {error}") from error
        except Exception as error:
            end_reason = f"of an error: {error}"
            raise
        finally:
            try:
                if record.steps:
                    record.write_report(f"Ended because {end_reason}.")
                    record.log_line(f"Ended because {end_reason}. The report is {record.report_path}")
            finally:
                loop.run(session.close())
    return is_done


async def _run_episode(run: PageRun, session: TaskSession, record: RunRecord, prompt: _AsyncPrompt | None) -> RunResult:
    async def approve_step(step: RunStep) -> bool:
        record.add_decision(step)
        if prompt:
            number = len(record.steps)
            record.write_report(f"Waiting for confirmation of action {number}: {step.description}")
            hint = f"{record.report_path} shows the page before each action.\n" if number == 1 else ""
            if not await prompt(f"{hint}Allow {step.description}?"):
                return False
        record.log_action(step)
        return True

    until = session.poll_reward if run.uses_reward else run.until
    options = RunOptions(run.task.max_steps, until, approve_step, run.min_probability, run.settle_seconds)
    result = await LiveEpisode(run.agent, session.env, options, record.add_frame).run()
    if result.status == "done":
        record.add_decision(result.steps[-1])
        record.log_action(result.steps[-1])
    elif result.rejected_step:
        record.add_decision(result.rejected_step)
    return result


def _judge_result(run: PageRun, result: RunResult, reward: float | None) -> tuple[bool, str]:
    """Returns whether the job was done, and the reason why the run ended."""
    if reward is not None:
        return reward >= WIN_THRESHOLD, f"reward_js gave {reward:g}"
    if result.status == "done" and run.uses_reward:
        return False, f"{result.reason} before reward_js gave a reward"
    if result.status == "max_steps":  # where nothing can detect the end, the job is to take that many actions
        return not run.can_detect_end, result.reason
    return result.status in ("done", "until"), result.reason


def _run_with_prompt[T](
    loop: BackgroundLoop, function: Callable[[_AsyncPrompt], Coroutine[Any, Any, T]], prompt: Prompt
) -> T:
    """Runs `function` in `loop`, and answers its questions in this thread. The page stays responsive meanwhile."""
    questions = asyncio.Queue[str | None]()
    answers = asyncio.Queue[bool]()

    async def forward_question(question: str) -> bool:
        questions.put_nowait(question)
        return await answers.get()

    async def start_task() -> asyncio.Task[T]:
        task = asyncio.create_task(function(forward_question))
        task.add_done_callback(lambda _: questions.put_nowait(None))
        return task

    async def cancel_task() -> None:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    task = loop.run(start_task())
    try:
        while (question := loop.run(questions.get())) is not None:
            loop.run(answers.put(prompt(question)))
        return task.result()
    finally:
        loop.run(cancel_task())
