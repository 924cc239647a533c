"""Device placement, shared memory, and the messages for exhausted memory and disk space."""

import errno
from types import SimpleNamespace

import pytest
import torch
from tensorboard.summary.writer.record_writer import RecordWriter

from pix2act.data.examples import TrainingBatch
from pix2act.data.sampling.error_feedback import ErrorFeedback
from pix2act.data.workers import pack_into_one_buffer
from pix2act.errors import Pix2ActError
from pix2act.models.compact import CompactBackbone
from pix2act.models.modules.agent import AgentModule
from pix2act.models.modules.parsing import ParsingModule
from pix2act.models.modules.policy import PolicyModule
from pix2act.models.modules.value import ValueModule
from pix2act.models.serialization import Networks, ValueNetwork
from pix2act.training.fit import FitCommand, fit


@pytest.mark.parametrize("module_class", [PolicyModule, ParsingModule, ValueModule, AgentModule])
def test_a_starting_agents_value_network_moves_with_the_module(tmp_path, module_class):
    backbone = CompactBackbone(32, 1)
    Networks(backbone, ValueNetwork(backbone, separate=True)).save(tmp_path)
    networks = module_class(start_from=str(tmp_path)).to("meta").get_networks()
    assert networks.value is not None
    assert {tensor.device.type for tensor in networks.state_dict().values()} == {"meta"}


def test_error_feedback_keeps_no_reference_to_a_batchs_buffer():
    batch = pack_into_one_buffer(TrainingBatch(torch.zeros(1000), [], torch.arange(4), torch.zeros(4), torch.ones(4)))
    feedback = ErrorFeedback(tracker=None)
    feedback.on_train_batch_end(None, SimpleNamespace(training_errors=torch.zeros(4)), None, batch, 0)
    ((frame_ids, _),) = feedback._batches
    assert (frame_ids.tolist(), frame_ids.untyped_storage().nbytes()) == ([0, 1, 2, 3], 4 * 8)


def raise_gpu_error(*_):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.mark.parametrize(
    ("allocate", "expected"),
    [
        (raise_gpu_error, r"^out of GPU memory; lower data\.batch_size"),
        (lambda *_: torch.empty(1 << 60, dtype=torch.uint8), r"^out of memory; lower data\.batch_size"),
        (lambda *_: bytearray(1 << 60), r"^out of memory; lower data\.batch_size"),
    ],
)
def test_a_failed_allocation_in_a_step_names_the_settings(recipe, tmp_path, allocate, expected):
    command = FitCommand([*recipe, f"--out={tmp_path}"])
    command.model.compute_losses = allocate
    with pytest.raises(Pix2ActError, match=expected):
        command.run()


def test_a_backbone_that_does_not_fit_in_memory_is_named(recipe):
    with pytest.raises(Pix2ActError, match=r"^out of memory; .*model\.backbone"):
        FitCommand([*recipe, f"--model.backbone.width={1 << 48}"])


def test_exhausted_shared_memory_is_reported(recipe, tmp_path):
    callback_config = "--trainer.callbacks+=support.training.LimitWorkerFileSize"
    with pytest.raises(Pix2ActError, match=r"^out of shared memory; lower data\.workers"):
        fit([*recipe, f"--out={tmp_path}", "--data.workers=1", callback_config])


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_full_disk_in_the_tensorboard_thread_is_reported_once(recipe, tmp_path, monkeypatch):
    def write_record(_, data):
        if b"train/loss" in data:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(RecordWriter, "write", write_record)
    with pytest.raises(Pix2ActError, match=f"^cannot write {tmp_path}: No space left on device; free disk space"):
        fit([*recipe, f"--out={tmp_path}"])
