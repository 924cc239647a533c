"""Carries an episode's clipboard between windows and origins; js/user_clipboard.js keeps it within one origin."""

import json
from dataclasses import dataclass, field

from pix2act.actions import Key
from pix2act.envs.task_file.iframes import IframeTracker


@dataclass
class Clipboard:
    """The latest copy in any window, as text by media type."""

    texts: dict[str, str] = field(default_factory=dict, repr=False)

    async def send_to_focused_document(self, iframes: IframeTracker) -> None:
        if node_id := (await iframes.find_focus()).node_id:
            await iframes.call_on_node(node_id, f"() => pix2act.setClipboard({json.dumps(self.texts)})")


def is_paste_shortcut(key: Key) -> bool:
    return key.key.lower() == "v" and key.is_shortcut
