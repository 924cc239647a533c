"""One episode as JSON data for the report's template. Resume logs store it, so its keys are a stored format."""

import base64
import io
from collections.abc import Sequence
from itertools import zip_longest
from typing import NotRequired, TypedDict

from PIL import Image

from pix2act.actions import Action, Done, PointerAction
from pix2act.episodes import Episode, Observation, Step
from pix2act.search.decision import Decision

MAX_STEPS_SHOWN = 250  # above a task file's limit; only `run` can exceed it
_MAX_ALWAYS_LOSSLESS_PIXELS = 640 * 480
_MAX_LOSSLESS_COLORS = 8192
_MAX_WEBP_SIZE = (16383, 16383)


class FrameView(TypedDict):
    picture: str  # base64 WebP
    size: tuple[int, ...]  # width, height


class ActionView(TypedDict):
    text: str
    at: tuple[int, int] | None  # a pointer action's frame pixel


class CandidateView(ActionView):
    probability: float
    visits: int
    q: float | None


class StepView(FrameView):
    number: int
    action: ActionView | None
    target: ActionView | None  # set only if it differs from `action`
    value: float | None
    candidates: list[CandidateView]
    searched: bool


class StorageView(TypedDict):
    number: int
    shard: str
    row: int


class EpisodeView(TypedDict):
    source: str
    steps: list[StepView]
    final_frame: NotRequired[FrameView | None]  # absent from older resume logs
    instruction: NotRequired[str | None]  # likewise
    storage: NotRequired[StorageView]


def create_episode_view(
    episode: Episode, decisions: Sequence[Decision] = (), final_frame: Observation | None = None
) -> EpisodeView:
    """An episode longer than `MAX_STEPS_SHOWN` keeps its first steps and its last step."""
    numbered_steps = list(enumerate(zip_longest(episode.steps, decisions), 1))
    if len(numbered_steps) > MAX_STEPS_SHOWN:
        numbered_steps = numbered_steps[: MAX_STEPS_SHOWN - 1] + numbered_steps[-1:]
    ends_with_done = bool(episode.steps) and episode.steps[-1].action == Done()  # which leaves the page unchanged
    return {
        "source": episode.source,
        "instruction": episode.instruction,
        "steps": [_create_step_view(number, step, decision) for number, (step, decision) in numbered_steps],
        "final_frame": _create_frame_view(final_frame) if final_frame and not ends_with_done else None,
    }


def count_image_bytes(view: EpisodeView) -> int:
    frames: list[FrameView | None] = [*view["steps"], view.get("final_frame")]
    return sum(len(frame["picture"]) for frame in frames if frame)


def _create_frame_view(frame: Observation) -> FrameView:
    return {"picture": _encode_image(frame), "size": frame.pixels.shape[1::-1]}


def _create_step_view(number: int, step: Step, decision: Decision | None) -> StepView:
    frame = step.observation
    is_off_target = step.target and not (step.action and step.target.accepts_action(step.action))
    return {
        "number": number,
        **_create_frame_view(frame),
        "action": _create_action_view(step.action, frame) if step.action else None,
        "target": _create_action_view(step.target.action, frame) if step.target and is_off_target else None,
        "value": decision.evaluation.value if decision else None,
        "candidates": _create_candidate_views(decision, frame) if decision else [],
        "searched": bool(decision and decision.edges),
    }


def _create_candidate_views(decision: Decision, frame: Observation) -> list[CandidateView]:
    statistics = {edge.candidate.action: (edge.visits, edge.mean_return) for edge in decision.edges if edge.visits}
    views: list[CandidateView] = []
    for candidate in decision.evaluation.candidates:
        visits, q = statistics.get(candidate.action, (0, None))
        action_view = _create_action_view(candidate.action, frame)
        views.append({**action_view, "probability": candidate.probability, "visits": visits, "q": q})
    return views


def _create_action_view(action: Action, frame: Observation) -> ActionView:
    if not isinstance(action, PointerAction):
        return {"text": str(action), "at": None}
    x, y = frame.grid.pixel(action)
    return {"text": str(action), "at": (x, y + frame.header)}


def _encode_image(frame: Observation) -> str:
    """Base64 WebP. Lossless is smaller and faster for text and widgets, so only large photographic frames are lossy."""
    image, buffer = Image.fromarray(frame.pixels), io.BytesIO()
    image.thumbnail(_MAX_WEBP_SIZE, Image.Resampling.BILINEAR)
    if image.width * image.height <= _MAX_ALWAYS_LOSSLESS_PIXELS or image.getcolors(_MAX_LOSSLESS_COLORS):
        image.save(buffer, "WEBP", lossless=True, quality=0, method=1)
    else:
        image.save(buffer, "WEBP", quality=70, method=0)
    return base64.b64encode(buffer.getvalue()).decode()
