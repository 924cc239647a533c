"""A run's progress towards whichever of its limits comes first, for the learning-rate schedule."""

from lightning import Trainer
from lightning.pytorch.callbacks import Timer


def get_progress(trainer: Trainer, batch_index: int) -> float:
    """The completed fraction of `max_epochs`, `max_steps` or `max_time`, whichever is largest; 0 without a limit."""
    fractions = [0.0]
    if (max_epochs := trainer.max_epochs or 0) > 0:  # counted in epochs, since they can differ in length
        fractions.append((trainer.current_epoch + batch_index / trainer.num_training_batches) / max_epochs)
    if trainer.max_steps > 0:
        fractions.append(trainer.global_step / trainer.max_steps)
    for timer, duration in get_time_limits(trainer):
        # The ranks' clocks differ, and different learning rates would make their weights diverge.
        fractions.append(trainer.strategy.broadcast(timer.time_elapsed() / duration if duration > 0 else 1.0))
    return min(max(fractions), 1.0)


def get_time_limits(trainer: Trainer) -> list[tuple[Timer, float]]:
    """Each timer that stops the run, with its duration in seconds."""
    timers = (callback for callback in trainer.callbacks if isinstance(callback, Timer))  # type: ignore[attr-defined]
    return [
        (timer, remaining + timer.time_elapsed())
        for timer in timers
        if (remaining := timer.time_remaining()) is not None
    ]
