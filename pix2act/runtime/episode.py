"""One run: the greedy loop, with the rules that stop it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from playwright import async_api, sync_api

from pix2act.actions import Action, Done, PointerAction
from pix2act.envs.task_file.schema import parse_instruction
from pix2act.episodes import MAX_STEPS, EpisodeKey, Observation
from pix2act.errors import PageError, Pix2ActError, add_error_context
from pix2act.runtime.adapter import PlaywrightAdapter, PlaywrightObject
from pix2act.runtime.environment import LiveEnvironment
from pix2act.runtime.options import RunOptions, create_secrets
from pix2act.runtime.policy import BestActionEvaluator, Policy
from pix2act.runtime.result import RunResult, RunStep, Status
from pix2act.search.greedy import run_greedy
from pix2act.search.transition_cache import State, TransitionCache


async def run_on_page(
    policy: Policy,
    page: PlaywrightObject,
    instruction: str | None,
    secrets: Mapping[str, str] | None,
    options: RunOptions,
    is_async: bool,
) -> RunResult:
    """The implementation of `Agent.run` and, if `is_async`, of `Agent.run_async`."""
    _validate_page(page, is_async)
    if not (instruction is None or isinstance(instruction, str)):
        raise Pix2ActError(f"instruction must be a string or None, got {type(instruction).__name__}")
    if not (policy.has_learned_done or options.until or options.max_steps):
        raise Pix2ActError("this agent never learned `done`, so it cannot stop by itself; pass `until` or `max_steps`")
    adapter = PlaywrightAdapter(is_async, create_secrets(secrets))
    text = None if instruction is None else parse_instruction(adapter.secrets.redact_text(instruction))
    env = LiveEnvironment(adapter, page, options.settle_seconds)
    env.instruction = text
    try:
        return await LiveEpisode(policy, env, options).run()
    finally:
        await env.close()


class LiveEpisode:
    """Runs `policy` on `env` once. `on_frame` is called with each frame as it is captured."""

    def __init__(
        self,
        policy: Policy,
        env: LiveEnvironment,
        options: RunOptions,
        on_frame: Callable[[Observation], None] = lambda _: None,
    ) -> None:
        self._env = env
        self._options = options
        self._on_frame = on_frame
        self._max_steps = options.max_steps or MAX_STEPS
        self._evaluator = BestActionEvaluator(policy, env, options.min_probability)
        # The frame after the last allowed action is observed too, since the agent may answer it with `done`.
        self._cache = TransitionCache(env, EpisodeKey("", 0), self._evaluator, self._max_steps + 1)
        self._steps: list[RunStep] = []
        self._tried_actions: set[tuple[bytes, Action]] = set()  # with the digest of the page before each

    async def run(self) -> RunResult:
        result = None

        async def approve_action(state: State, _: Action) -> bool:
            nonlocal result
            result = await self._decide_step(state)
            return result is None

        last_state, _ = await run_greedy(self._cache, await self._cache.start_episode(), None, approve_action)
        result = result or await self._decide_step(last_state)  # the loop found no untried candidate
        assert result
        return result

    async def _decide_step(self, state: State) -> RunResult | None:
        """Returns the result if the run ends at `state`. Otherwise records the step that the loop will take."""
        frame = state.observation
        assert frame
        self._on_frame(frame)

        def create_result(status: Status, reason: str, rejected_step: RunStep | None = None) -> RunResult:
            return RunResult(status, reason, self._steps, frame, rejected_step)

        if await self._is_condition_met():
            return create_result("until", "the end condition was met")
        step = await self._propose_step(state, frame)
        is_probable = step and step.probability >= self._options.min_probability
        if step and is_probable and isinstance(step.action, Done):
            self._steps.append(step)
            return create_result("done", "the agent declared the job done")
        if len(self._steps) == self._max_steps:
            return create_result("max_steps", f"it took {self._max_steps} action{'s' * (self._max_steps != 1)}", step)
        if not step:
            return create_result("uncertain", "the agent proposed no action")
        subject = f"action {len(self._steps) + 1} ({step.action})"
        if not is_probable:
            cause = f"has probability {step.probability:.2f}, below min_probability {self._options.min_probability:g}"
            return create_result("uncertain", f"{subject} {cause}", step)
        if not self._tried_actions.isdisjoint(keys := self._get_cycle_keys(step)):
            return create_result("uncertain", f"{subject} had already been taken on an identical page", step)
        if self._options.before_action:
            answer = await self._env.adapter.call_user_function(self._options.before_action, step)
            if answer is not None and not answer:
                return create_result("vetoed", f"{subject} was declined", step)
        if not await self._is_target_unchanged(step.action):
            return create_result("uncertain", f"the element under {subject} changed before it was taken", step)
        self._tried_actions |= keys
        self._steps.append(step)
        return None

    def _get_cycle_keys(self, step: RunStep) -> set[tuple[bytes, Action]]:
        """The bare screenshot reveals a failed click at once, although the drawn cursor has moved."""
        return {(step.frame.digest, step.action), (self._env.screenshot.digest, step.action)}

    async def _propose_step(self, state: State, frame: Observation) -> RunStep | None:
        evaluation = await self._cache.evaluate_state(state)
        if not evaluation.candidates:
            return None
        (best,) = evaluation.candidates
        description = await self._env.describe_action(best.action)
        return RunStep(frame, best.action, self._evaluator.candidates, best.probability, evaluation.value, description)

    async def _is_target_unchanged(self, action: Action) -> bool:
        """The page keeps running during inference and `before_action`, which may wait for a person."""
        if self._env.window.page.is_closed():
            return False
        return not isinstance(action, PointerAction) or await self._env.window.call_probe("isTargetUnchanged")

    async def _is_condition_met(self) -> bool:
        until, adapter = self._options.until, self._env.adapter
        if not isinstance(until, str):
            return bool(until and await adapter.call_user_function(until, self._env.page))
        with add_error_context("until", PageError):
            handle = await self._env.window.retry_after_navigation(
                partial(adapter.call, self._env.page.evaluate_handle, until)
            )
            is_met = await adapter.call(handle.evaluate, "value => Boolean(value)")  # by JavaScript's rules
            await adapter.call(handle.dispose)
        return is_met


def _validate_page(page: Any, is_async: bool) -> None:
    if not isinstance(page, async_api.Page | sync_api.Page):
        raise Pix2ActError(f"page must be a Playwright Page, got {type(page).__name__}")
    if isinstance(page, async_api.Page) != is_async:
        api, method = ("sync", "agent.run") if is_async else ("async", "await agent.run_async")
        raise Pix2ActError(f"page belongs to Playwright's {api} API; use `{method}(...)`")
    if page.is_closed():
        raise Pix2ActError("page is closed")
    if (browser := page.context.browser) and (name := browser.browser_type.name) != "chromium":
        raise Pix2ActError(f"page must belong to Chromium, got {name}")
