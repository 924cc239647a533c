"""The episodes of one recorded task on disk: saving with retries, deleting, and undoing a deletion."""

from dataclasses import dataclass
from pathlib import Path

from pix2act.data.shards import Row, encode_episode, open_shard
from pix2act.data.store import EpisodeStore
from pix2act.envs.stored_names import match_stored_task
from pix2act.episodes import Episode, Seeds, is_win
from pix2act.errors import Pix2ActError, add_error_context

RECORDED_SOURCE = "recorded"
WITH_AGENT_SOURCE = "recorded (with agent)"
REPLAY_FAILED_SOURCE = "recorded (replay failed)"


@dataclass(frozen=True)
class SavedEpisode:
    """`path` is None if the shard holds other episodes too, in which case this one cannot be deleted."""

    seed: int
    reward: float | None
    source: str
    path: Path | None

    @property
    def outcome(self) -> str:
        if self.source == REPLAY_FAILED_SOURCE:
            return "replay_failed"
        return "won" if is_win(self.reward) else "lost"


class RecordingArchive:
    """Writes each episode to a shard of its own, so that it is durable at once and can be deleted alone.

    Attributes:
        saved: the task's episodes on disk, those of earlier runs included, oldest first.
        unsaved: encoded episodes whose write failed.
        deleted: encoded episodes that `undo_delete` can restore.
        save_error: why the latest write failed, or "".
    """

    def __init__(self, store: EpisodeStore, task: str) -> None:
        self.saved: list[SavedEpisode] = []
        self.unsaved: list[list[Row]] = []
        self.deleted: list[list[Row]] = []
        self.save_error = ""
        self._store = store
        for path in store.list_shard_paths():
            shard = open_shard(path)
            start_rows = shard.get_episode_start_rows()
            for row in start_rows:
                if match_stored_task(shard.get_value("task", row), [task]) == task:
                    seed, reward, source = (shard.get_value(name, row) for name in ("seed", "raw_reward", "source"))
                    self.saved.append(SavedEpisode(seed, reward, source, path if len(start_rows) == 1 else None))

    def get_next_seed(self) -> int:
        seeds = (episode.seed for episode in self.saved if Seeds.DEMONSTRATION <= episode.seed < Seeds.SEARCH)
        return max(seeds, default=Seeds.DEMONSTRATION - 1) + 1

    def add_episode(self, episode: Episode) -> None:
        self.unsaved.append(encode_episode(episode))
        self.save_pending()

    def save_pending(self) -> None:
        """Writes the episodes in `unsaved`. A failure sets `save_error` and leaves the rest there."""
        self.save_error = ""
        while self.unsaved:
            rows = self.unsaved[0]
            existing_paths = set(self._store.list_shard_paths())
            try:
                with self._store.open_writer() as writer:
                    writer.add_rows(rows)
            except Pix2ActError as error:
                self.save_error = str(error)
                return
            (path,) = set(self._store.list_shard_paths()) - existing_paths
            self.saved.append(SavedEpisode(rows[0]["seed"], rows[0]["raw_reward"], rows[0]["source"], path))
            del self.unsaved[0]

    def get_deletable_episode(self) -> SavedEpisode | None:
        """Returns the latest episode, if it is on disk in a shard of its own."""
        return self.saved[-1] if self.saved and self.saved[-1].path and not self.unsaved else None

    def delete_latest(self, seed: int) -> None:
        """Deletes the latest episode if it has `seed`, so that a repeated request deletes no second one."""
        latest = self.get_deletable_episode()
        if not (latest and latest.path and latest.seed == seed):
            return
        rows = encode_episode(open_shard(latest.path).read_episode(0))
        with add_error_context(f"cannot delete {latest.path}", OSError):
            latest.path.unlink()
        self.saved.pop()
        self.deleted.append(rows)

    def undo_delete(self) -> None:
        if self.deleted:
            self.unsaved.append(self.deleted.pop())
            self.save_pending()
