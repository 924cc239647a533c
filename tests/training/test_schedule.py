from types import SimpleNamespace

import pytest
from lightning import Callback
from support.training import LearningRateRecorder

from pix2act.training.fit import FitCommand

SIX_STEP_DECAY = [0.02 * (1 - step / 6) for step in range(6)]


class StopAfterSixSteps(Callback):
    def on_train_batch_end(self, trainer, *_):
        trainer.should_stop = trainer.global_step == 6


@pytest.fixture
def record_rates(recipe, tmp_path, monkeypatch):
    """Trains epochs of two steps, each of which takes one second on the timer's clock."""

    def train_with_limits(*limits):
        recorder = LearningRateRecorder()
        monkeypatch.setattr(
            "lightning.pytorch.callbacks.timer.time", SimpleNamespace(monotonic=lambda: recorder.seconds)
        )
        data = ["--data.steps_per_epoch=2", "--data.validation_share=0", "--data.batch_size=1"]
        command = FitCommand([*recipe, *data, f"--out={tmp_path}", "--model.optimization.decay_share=1", *limits])
        command.trainer.callbacks.insert(0, recorder)
        command.run()
        return recorder.rates

    return train_with_limits


@pytest.mark.parametrize(
    "limits",
    [
        "--trainer.max_epochs=3",
        "--trainer.max_epochs=-1 --trainer.max_steps=6",
        "--trainer.max_epochs=-1 --trainer.max_time=00:00:00:06",
        "--trainer.max_epochs=null --trainer.max_time=00:00:00:06",
        "--trainer.max_epochs=10 --trainer.max_time=00:00:00:06",
        "--trainer.max_epochs=3 --trainer.max_time=00:01:00:00 --trainer.max_steps=100",
        "--trainer.max_epochs=-1 --minutes=0.1",
    ],
)
def test_the_rate_decays_towards_the_first_limit(record_rates, limits):
    assert record_rates(*limits.split()) == pytest.approx(SIX_STEP_DECAY)


def test_the_rate_is_constant_without_a_limit(record_rates):
    stopper = f"--trainer.callbacks+={__name__}.StopAfterSixSteps"
    assert record_rates("--trainer.max_epochs=-1", stopper) == [0.02] * 6


@pytest.mark.parametrize("limit", ["--trainer.max_time=00:00:00:0{}", "--trainer.max_steps={}"])
def test_a_run_that_ended_within_an_epoch_continues_on_the_longer_schedule(record_rates, limit):
    assert len(record_rates("--trainer.max_epochs=-1", limit.format(3))) == 3
    assert record_rates("--trainer.max_epochs=-1", limit.format(3)) == []
    assert record_rates("--trainer.max_epochs=-1", limit.format(6)) == pytest.approx(SIX_STEP_DECAY[3:])
