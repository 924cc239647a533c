"""The requirements of CUDA graph capture that can be tested on a CPU."""

from types import SimpleNamespace

import pytest
import torch
from lightning.pytorch.strategies import SingleDeviceStrategy
from support.batches import assert_same_step, create_mixed_batches, run_training_step
from torch.utils._pytree import tree_leaves

from pix2act.data.dataset import TrainingCollator
from pix2act.data.workers import pack_into_one_buffer
from pix2act.models.compact import CompactBackbone
from pix2act.models.cuda_graphs import CudaGraphStep
from pix2act.models.modules.agent import AgentModule
from pix2act.models.registry import register_backbone


@pytest.fixture(scope="module")
def module():
    return AgentModule(start_from="shipped").eval()


@pytest.fixture(scope="module")
def static_collator(module):
    """Has collated every batch, so that its shapes have converged."""
    collator = TrainingCollator(module.backbone.create_static_collator())
    for examples in create_mixed_batches():
        collator(examples)
    return collator


def get_shapes(batch):
    leaves = [leaf for leaf in tree_leaves(batch) if isinstance(leaf, torch.Tensor | int)]
    return [getattr(leaf, "shape", leaf) for leaf in leaves]


@pytest.mark.parametrize("examples", create_mixed_batches())
def test_static_padding_changes_no_loss_or_gradient(module, static_collator, examples):
    dynamic_batch = TrainingCollator(module.create_collator())(examples)
    assert get_shapes(static_collator(examples)) != get_shapes(dynamic_batch)
    assert_same_step(
        run_training_step(module, module, static_collator(examples)), run_training_step(module, module, dynamic_batch)
    )


class CustomModule(AgentModule):
    pass


@register_backbone("static-shapes-test")
class CustomBackbone(CompactBackbone):
    pass


@pytest.mark.parametrize(
    ("module_class", "backbone", "setting", "device", "uses_graphs"),
    [
        (AgentModule, CompactBackbone, None, "cuda", True),
        (AgentModule, CompactBackbone, None, "cpu", False),
        (AgentModule, CompactBackbone, False, "cuda", False),
        (CustomModule, CompactBackbone, None, "cuda", False),
        (AgentModule, CustomBackbone, None, "cuda", False),
        (CustomModule, CustomBackbone, True, "cuda", True),
    ],
)
def test_subclasses_use_cuda_graphs_only_if_requested(module_class, backbone, setting, device, uses_graphs):
    module = module_class(backbone=backbone(32, 1), cuda_graphs=setting)
    module.trainer = SimpleNamespace(
        strategy=SingleDeviceStrategy(device), precision="bf16-mixed", optimizers=[], lr_scheduler_configs=[]
    )
    module.on_fit_start()
    assert ("padding" in module.create_training_collator().keywords) == uses_graphs


def test_batches_that_train_the_same_heads_have_one_shape(static_collator):
    small, mixed, large, *_ = (get_shapes(static_collator(examples)) for examples in create_mixed_batches())
    assert small == mixed == large


def test_training_step_has_no_host_synchronization(module, static_collator):
    """Tensors on the meta device have no values, so any host synchronization raises."""
    meta_module = AgentModule(start_from="shipped").to("meta")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "autocast", lambda *_, **__: torch.enable_grad())  # autocast does not support meta
        patch.setattr(torch, "is_autocast_enabled", lambda _: False)
        loss, _ = meta_module(
            meta_module.transfer_batch_to_device(static_collator(create_mixed_batches()[1]), meta_module.device, 0)
        )
    loss.backward()
    assert meta_module.backbone.encoder.summary.grad.is_meta


def test_graph_step_scales_gradients_and_skips_frozen_parameters(static_collator):
    module = AgentModule(start_from="shipped").eval()
    module.backbone.encoder.stem.requires_grad_(False)
    parameter_ids, batch = list(map(id, module.parameters())), static_collator(create_mixed_batches()[0])
    assert_same_step(
        run_training_step(module, CudaGraphStep(module), batch, scale=0.25),
        run_training_step(module, module, batch, scale=0.25),
    )
    assert list(map(id, module.parameters())) == parameter_ids


def test_packing_into_one_buffer_preserves_the_batch(static_collator):
    batch = static_collator(create_mixed_batches()[-1])
    before, after = (
        [leaf for leaf in tree_leaves(variant) if isinstance(leaf, torch.Tensor)]
        for variant in (batch, pack_into_one_buffer(batch))
    )
    torch.testing.assert_close(after, before, rtol=0, atol=0)
    assert len({tensor.untyped_storage().data_ptr() for tensor in after}) == 1
