"""The scripted demonstrator for generated pages."""

import re
from dataclasses import replace

from pix2act.actions import Keys
from pix2act.browser.scripts import load_script
from pix2act.envs.base import Demonstrator, ExpertLabel
from pix2act.envs.page import PageEnvironment, create_script_demonstrator
from pix2act.episodes import BoxColumn, CharColumn
from pix2act.imaging.headers import Header


def create_practice_demonstrator() -> Demonstrator[PageEnvironment]:
    query_page = create_script_demonstrator(load_script("practice_demonstrator.js", __package__), "practice")

    async def get_expert_label(env: PageEnvironment) -> ExpertLabel | None:
        label = await query_page(env)
        return label and add_header_marks(label, env)

    return get_expert_label


def add_header_marks(label: ExpertLabel, env: PageEnvironment) -> ExpertLabel:
    """For a `Keys` action, also marks its text in the instruction."""
    if not isinstance(label.target.action, Keys):
        return label
    return replace(label, marks=[*label.marks, *_find_text_boxes(label.target.action.text, env.get_headers()[0])])


def _find_text_boxes(text: str, header: Header) -> list[list[int]]:
    """Returns the character boxes of `text` in the header, which is outside the page, so no script can mark it."""
    chars = header.layout.translate(-len(header.pixels)).chars.tolist()
    word_indices = [char[CharColumn.WORD_INDEX] for char in chars]
    instruction = "".join(
        " " * (index > 0 and word_indices[index] != word_indices[index - 1]) + chr(char[CharColumn.CODE_POINT])
        for index, char in enumerate(chars)
    )
    match = re.search(rf"(?<!\w){re.escape(text)}(?!\w)", instruction)
    if not match:
        return []
    start, stop = (len(instruction[:offset].replace(" ", "")) for offset in match.span())
    return [char[: len(BoxColumn)] for char in chars[start:stop]]
