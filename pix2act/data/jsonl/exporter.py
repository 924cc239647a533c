"""Writes episodes as screenshots and a JSON Lines file of actions."""

import json
from pathlib import Path

from pix2act.data.jsonl.lines import ACTIONS_FILE, encode_lines
from pix2act.data.shards import open_shard
from pix2act.data.store import find_shards
from pix2act.errors import Pix2ActError
from pix2act.imaging.png import encode_png
from pix2act.system.files import lock_directory, write_atomically
from pix2act.system.progress import create_progress_bar


def export_jsonl(source: Path, output_directory: Path) -> int:
    """Writes the episodes of `source` so that `import_jsonl` restores them exactly. Returns the episode count."""
    shard_paths, actions_path = find_shards(source), output_directory / ACTIONS_FILE
    episode_count = sum(len(open_shard(path).get_episode_start_rows()) for path in shard_paths)
    episodes = (episode for path in shard_paths for episode in open_shard(path).read_episodes())
    with lock_directory(output_directory):
        if actions_path.exists():
            raise Pix2ActError(f"{actions_path} exists; remove it, or choose another directory")
        (output_directory / "images").mkdir(exist_ok=True)
        with (
            write_atomically(actions_path) as temporary_path,
            temporary_path.open("w", encoding="utf-8") as file,
            create_progress_bar("Exporting", episode_count) as progress_bar,
        ):
            for episode_number, episode in enumerate(episodes, 1):
                for step_number, (step, line) in enumerate(zip(episode.steps, encode_lines(episode), strict=True), 1):
                    image = f"images/{episode_number:06}-{step_number:03}.png"
                    (output_directory / image).write_bytes(encode_png(step.observation.pixels))
                    print(json.dumps({"episode": episode_number, "image": image} | line, ensure_ascii=False), file=file)
                progress_bar.update()
    return episode_count
