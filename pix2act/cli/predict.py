"""`pix2act predict`."""

from json import dumps
from pathlib import Path

from pix2act.cli.option_types import Count
from pix2act.errors import Pix2ActError
lazy from pix2act.actions import PointerAction
lazy from pix2act.agent import Agent
lazy from pix2act.imaging.annotation import draw_actions
lazy from pix2act.system.files import write_atomically

_IMAGE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
_MAX_MAGNIFIED_WIDTH = 640


def predict(
    image: Path,
    agent: Path | None = None,
    *,
    instruction: str | None = None,
    top: Count = 8,
    scale: float | None = None,
    header_height: int | None = None,
    json: bool = False,
    out: Path | None = None,
) -> None:
    """Print the most probable actions for a screenshot.

    Args:
        image: A PNG, JPEG or WebP file of the page alone, or a finished frame.
        agent: The agent's directory (default: the shipped agent).
        instruction: The text to draw above the page; omit it if the page shows its own.
        top: The number of actions to print.
        scale: The capture's device pixel ratio, such as 1.5 for 150% (default: inferred).
        header_height: A finished frame's rows above the page (default: detected).
        json: Print the actions as JSON.
        out: An image file to write, with the actions drawn on the frame.
    """
    if out and out.suffix.lower() not in _IMAGE_FORMATS:
        raise Pix2ActError(f"--out must be a .png, .jpg or .webp file, got {out}")
    if out and out.resolve() == image.resolve():
        raise Pix2ActError(f"--out would overwrite the screenshot {image}")
    loaded_agent = Agent.load(agent)
    frame = loaded_agent.observe(image, instruction, scale=scale, header_height=header_height)
    candidates = loaded_agent.evaluate([frame], top)[0].candidates
    if out:
        magnification = 2 if frame.grid.width <= _MAX_MAGNIFIED_WIDTH else 1
        with write_atomically(out) as temporary_path:
            annotated_image = draw_actions(frame, [candidate.action for candidate in candidates], magnification)
            annotated_image.save(temporary_path, _IMAGE_FORMATS[out.suffix.lower()])
    if json:
        rows = [{"action": str(candidate.action), "probability": candidate.probability} for candidate in candidates]
        print(dumps(rows, indent=2))
        return
    for candidate in candidates:
        action = candidate.action
        position = f"page pixel {frame.grid.pixel(action)}" if isinstance(action, PointerAction) else ""
        print(f"{candidate.probability:6.1%}  {action!s:<22} {position}".rstrip())
