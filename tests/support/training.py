"""Modules and callbacks that the training tests add to a run, in this process or another."""

import contextlib
import hashlib
import json
import multiprocessing
import os
import resource
import signal
import time
from pathlib import Path

import psutil
import torch
from lightning import Callback

from pix2act.cli.entry_point import main
from pix2act.data.sampling.index import Origin
from pix2act.data.shards import open_shard
from pix2act.episodes import is_training_seed
from pix2act.models.modules.agent import AgentModule
from pix2act.search import callback, rollout
from pix2act.system import files


class NoisyModule(AgentModule):
    """Draws random numbers as dropout would, which the compact backbone does not have."""

    def compute_losses(self, batch, encoding=None):
        output = super().compute_losses(batch, encoding)
        return output._replace(losses={name: loss * (1 + torch.rand(())) for name, loss in output.losses.items()})


def compute_digest(tensors):
    return hashlib.sha256(b"".join(tensor.numpy().tobytes() for tensor in tensors)).hexdigest()


class StateRecorder(Callback):
    """Writes each rank's state to RANK.json."""

    def __init__(self):
        self.samples, self.tasks = {}, {}

    def on_train_epoch_start(self, trainer, pl_module):
        self.samples[trainer.current_epoch] = list(trainer.train_dataloader.sampler)

    def on_train_batch_start(self, trainer, pl_module, batch, batch_idx):
        self.tasks.setdefault(trainer.current_epoch, []).extend(Path(task).stem for task in batch.tasks)

    def on_train_end(self, trainer, pl_module):
        index = trainer.datamodule.index
        chunks = [chunk for pool, chunks in index.training.items() if pool.origin is Origin.SEARCH for chunk in chunks]
        search_frames = [frame for chunk in chunks for frame in chunk]
        rows = [(open_shard(path), row) for path, row in map(index.locate_frame, search_frames)]
        state = {
            "world_size": torch.distributed.get_world_size() if torch.distributed.is_initialized() else 1,
            "weights": compute_digest(pl_module.state_dict().values()),
            "wins": sorted(
                (Path(shard.get_value("task", row)).stem, shard.get_value("seed", row))
                for shard, row in rows
                if shard.get_value("target", row) not in (None, "done")
            ),
            "frames": len(index),
            "samples": list(self.samples.values()),
            "tasks": [sorted(set(tasks)) for tasks in self.tasks.values()],
        }
        (Path(trainer.default_root_dir) / f"{trainer.global_rank}.json").write_text(json.dumps(state))


class SendSignal(Callback):
    """Sends this process a signal in the given phase of epoch 1."""

    def __init__(self, phase: str, number: int):
        self.phase, self.number = phase, number

    def send_signal(self, *_):
        os.kill(os.getpid(), self.number)

    def on_train_batch_start(self, trainer, pl_module, batch, batch_idx):
        if (trainer.current_epoch, batch_idx) != (1, 2):
            return
        if self.phase == "training":
            self.send_signal()
        elif self.phase == "search":  # as its first episode ends
            encode = callback.encode_episode
            callback.encode_episode = lambda episode: self.send_signal() or encode(episode)
        else:
            self._interrupt_write({"shard": ".arrow.partial", "checkpoint": ".ckpt.partial"}[self.phase], trainer)

    def _interrupt_write(self, suffix, trainer):
        def truncate_and_signal(descriptor):
            for path in Path(trainer.default_root_dir).glob(f"*/.*{suffix}"):
                os.truncate(path, path.stat().st_size // 2)
                self.send_signal()

        files.os.fsync = truncate_and_signal


class KillBrowser(Callback):
    """Kills the last rank's browser whenever that rank begins an episode for the first time."""

    def on_train_start(self, trainer, pl_module):
        if trainer.global_rank + 1 < trainer.world_size:
            return
        started_keys, self.run_agent_episode = set(), rollout.run_agent_episode

        async def run_with_killed_browser(env, key, *arguments):
            if key not in started_keys and is_training_seed(key.seed):
                started_keys.add(key)
                await env.reset(*key)
                for process in psutil.Process().children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        if "--remote-debugging-pipe" in process.cmdline():
                            process.kill()
            return await self.run_agent_episode(env, key, *arguments)

        rollout.run_agent_episode = run_with_killed_browser


class InjectNaNGradient(Callback):
    """Sets a gradient to NaN in the last step of epoch 1, when the loss itself is still finite."""

    def on_before_optimizer_step(self, trainer, pl_module, optimizer):
        if trainer.current_epoch == 1 and trainer.is_last_batch:
            pl_module.backbone.encoder.summary.grad.fill_(torch.nan)


class LearningRateRecorder(Callback):
    """Records each step's learning rate, and advances `seconds` by one for use as a fake clock."""

    def __init__(self):
        self.rates, self.seconds = [], 0.0

    def on_before_optimizer_step(self, trainer, pl_module, optimizer):
        self.rates.append(optimizer.param_groups[0]["lr"])
        self.seconds += 1


class BlockRanks(Callback):
    """Writes RANK.pid and blocks without noticing a lost peer, as a rank does in an NCCL collective."""

    def on_train_start(self, trainer, pl_module):
        files.write_text(Path(trainer.default_root_dir) / f"{trainer.global_rank}.pid", str(os.getpid()))
        time.sleep(600)


class LimitWorkerFileSize(Callback):
    """Makes shared memory allocations fail in the first epoch's loader workers, as a full /dev/shm does."""

    def on_train_epoch_start(self, trainer, pl_module):
        for process in multiprocessing.active_children():
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1))


def fit_with_stderr_file(path, arguments):
    """Runs `pix2act fit` with stderr redirected to `path`. Call it in a subprocess."""
    os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    main(["fit", *arguments])
