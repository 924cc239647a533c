"""The base class of the LightningModules."""

import inspect
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Any, ClassVar, NamedTuple, Self

import torch
from lightning import LightningModule
from lightning.pytorch.strategies import DDPStrategy, DeepSpeedStrategy, FSDPStrategy, ModelParallelStrategy
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn
from torchmetrics import MeanMetric

from pix2act.actions import Grid
from pix2act.data.examples import Collator, TrainingBatch
from pix2act.errors import Pix2ActError, add_error_context
from pix2act.models import checkpoints
from pix2act.models.backbone import AnyBackbone, Backbone, Encoding
from pix2act.models.compact import CompactBackbone
from pix2act.models.cuda_graphs import CudaGraphStep
from pix2act.models.extended_layers import migrate_optimizer_state
from pix2act.models.modules.graph_capture import select_static_collator
from pix2act.models.optimization.muon import Muon
from pix2act.models.optimization.schedule import get_progress
from pix2act.models.optimization.settings import Optimization
from pix2act.models.registry import get_backbone_name
from pix2act.models.serialization import Networks, ValueNetwork

log = logging.getLogger(__name__)


class StepOutput(NamedTuple):
    """The losses and metrics of a batch.

    Attributes:
        losses: the named terms of the loss.
        metrics: by name, each frame's value and its weight in the epoch's mean.
        errors: [frames] the probability of a wrong action, if there is a policy.
    """

    losses: dict[str, Tensor]
    metrics: dict[str, tuple[Tensor, Tensor]]
    errors: Tensor | None = None


class BaseModule(LightningModule):
    """What all training stages share: initial weights, the optimizer, logging and checkpoints.

    Args:
        backbone: The network. By default that of `start_from`, or else a new compact one.
        start_from: An agent's directory, or `shipped`, whose weights to start from. Unlike resuming, it is a new run.
        optimization: The optimizer and its schedule.
        cuda_graphs: On a GPU, whether to capture the training step as a CUDA graph, if the backbone supports it.
            By default yes, unless the module or a submodule is of a class from another package.
    """

    metric_names: ClassVar[tuple[str, ...]] = ()
    trains_policy: ClassVar[bool] = True  # whether the data's targets count as learned actions

    def __init__(
        self,
        backbone: Backbone | None = None,  # type: ignore[type-arg]  # jsonargparse needs the bare class
        start_from: str | None = None,
        optimization: Optimization | None = None,
        cuda_graphs: bool | None = None,
    ) -> None:
        super().__init__()
        self.cuda_graphs = cuda_graphs
        self.optimization = optimization or Optimization()
        initial = _create_initial_networks(backbone, start_from)
        self.backbone = initial.backbone.train()
        self.grids, self.fingerprints = initial.grids, initial.fingerprints
        self.last_page_size = initial.last_page_size
        # The starting agent's value network is passed on untrained. In a list, it is not a submodule.
        self._inherited_value = [initial.value]
        names = [f"{stage}/{name}" for stage in ("train", "val") for name in self.metric_names]
        self.metrics = nn.ModuleDict({name: MeanMetric(nan_strategy="disable") for name in names})
        self.training_errors: Tensor | None = None  # of the latest batch's frames
        self._validation_results: dict[str, list[bool]] = defaultdict(list)
        self._graph_step: CudaGraphStep[StepOutput] | None = None
        self._static_collator: Collator[Any] | None = None
        self._scheduled_optimizer: torch.optim.Optimizer | None = None
        self._configured_groups: list[dict[str, Any]] = []

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: checkpoints.CheckpointSource,
        map_location: str | torch.device | None = None,
        *,
        strict: bool | None = None,
        weights_only: bool | None = None,
        **kwargs: Any,
    ) -> Self:
        """The saved module, on `map_location` or the CPU. `kwargs` override the constructor's stored arguments."""
        checkpoint = checkpoints.load_checkpoint(checkpoint_path, weights_only is not False)
        networks = checkpoints.restore_networks(checkpoint, checkpoint_path)
        settings = checkpoints.read_module_settings(checkpoint, checkpoint_path)
        settings["backbone"] = networks.backbone
        if isinstance(optimization := settings.get("optimization"), dict):
            settings["optimization"] = Optimization(**optimization)
        if not inspect.getfullargspec(cls.__init__).varkw:
            settings = {name: value for name, value in settings.items() if name in inspect.signature(cls).parameters}
        with add_error_context(f"cannot load {checkpoint_path} as {cls.__name__}", (TypeError, RuntimeError)):
            module = cls(**settings | kwargs)
            module.on_load_checkpoint(checkpoint)
            module.load_state_dict(checkpoint["state_dict"], module.strict_loading if strict is None else strict)
        module.record_frame_properties(networks.grids, networks.fingerprints, networks.last_page_size)
        if module.get_networks().value is None:
            module._inherited_value = [networks.value]
        return module.to(map_location or "cpu")

    def get_settings(self) -> dict[str, Any]:
        """The constructor's arguments for `load_from_checkpoint`, as built-in types, without the networks'."""
        return {"optimization": asdict(self.optimization), "cuda_graphs": self.cuda_graphs}

    def compute_losses(self, batch: TrainingBatch[Any], encoding: Encoding | None = None) -> StepOutput:
        """`encoding` is `backbone`'s, if the caller has it. A CUDA graph repeats only the tensor operations."""
        raise NotImplementedError

    def forward(self, batch: TrainingBatch[Any]) -> tuple[Tensor, StepOutput]:
        """The total loss, and its terms and metrics."""
        output = self.compute_losses(batch)
        return torch.stack(list(output.losses.values())).sum(), output

    def get_networks(self) -> Networks:
        """The networks, which share their weights with this module."""
        return Networks(self.backbone, self._inherited_value[0], self.grids, self.fingerprints, self.last_page_size)

    def record_frame_properties(
        self, grids: Iterable[Grid], fingerprints: Iterable[str], page_size: tuple[int, int] | None = None
    ) -> None:
        """Adds to the page sizes and renderers that the agent reports having been trained on.

        `page_size`, if given, becomes its `last_page_size`.
        """
        self.grids.update(grids)
        self.fingerprints.update(fingerprints)
        self.last_page_size = page_size or self.last_page_size

    def record_learned_actions(self, features: Iterable[str] | None) -> None:
        """Adds to the backbone's `learned_actions`, which decide what the agent may propose."""
        if features is not None:
            self.backbone.learned_actions = frozenset(features).union(self.backbone.learned_actions or ())

    def create_collator(self) -> Collator[Any]:
        return self.backbone.create_collator()

    def create_training_collator(self) -> Collator[Any]:
        return self._static_collator or self.create_collator()

    def setup(self, stage: str) -> None:
        is_sharded = isinstance(self.trainer.strategy, FSDPStrategy | ModelParallelStrategy | DeepSpeedStrategy)
        if is_sharded and not self.backbone.supports_sharding:
            raise Pix2ActError(f"the {self.backbone.name} backbone cannot be sharded; set trainer.strategy to ddp")
        if isinstance(strategy := self.trainer.strategy, DDPStrategy):  # a batch without text leaves the decoder unused
            strategy._ddp_kwargs.setdefault("find_unused_parameters", True)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        """`optimization`'s schedule applies only to this optimizer, and only if an override adds no scheduler."""
        self._scheduled_optimizer = self.optimization.create_optimizer(self)
        return self._scheduled_optimizer

    def on_fit_start(self) -> None:
        self._set_static_collator(select_static_collator(self, self.backbone, self.cuda_graphs))
        if self.trainer.lr_scheduler_configs or self._scheduled_optimizer not in self.trainer.optimizers:
            if self._scheduled_optimizer is None and self.optimization != Optimization():
                log.warning("model.optimization has no effect: %s has its own optimizer", type(self).__name__)
            self._scheduled_optimizer = None
        self._configured_groups = [dict(group) for group in self._get_scheduled_groups()]
        for optimizer in self.trainer.optimizers:
            optimizer.register_load_state_dict_pre_hook(partial(migrate_optimizer_state, self))

    def on_train_start(self) -> None:
        # Loading a checkpoint has replaced hyperparameters such as weight_decay with the stored ones.
        for group, configured in zip(self._get_scheduled_groups(), self._configured_groups, strict=False):
            group.update(configured)

    def on_train_batch_start(self, batch: TrainingBatch[Any], batch_idx: int) -> None:
        if groups := self._get_scheduled_groups():
            learning_rate = self.optimization.compute_learning_rate(
                self.global_step, get_progress(self.trainer, batch_idx)
            )
            for group in groups:
                group["lr"] = learning_rate

    def training_step(self, batch: TrainingBatch[Any]) -> Tensor:
        loss, output = (self._graph_step or self)(batch)
        self.training_errors = output.errors
        self._log_step("train", loss, output, len(batch.tasks))
        return loss

    def validation_step(self, batch: TrainingBatch[Any]) -> None:
        loss, output = self(batch)
        self._log_step("val", loss, output, len(batch.tasks))
        if accuracy := output.metrics.get("action_accuracy"):
            for task, is_correct, has_target in zip(batch.tasks, *map(Tensor.tolist, accuracy), strict=True):
                if has_target:
                    self._validation_results[task].append(is_correct)

    def on_train_epoch_end(self) -> None:
        self._log_epoch("train")

    def on_validation_epoch_end(self) -> None:
        self._log_epoch("val")
        for task, results in sorted(self._validation_results.items()):  # every rank has validated every frame
            self.log(f"val_tasks/{task}", fmean(results), sync_dist=True)
        self._validation_results.clear()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoints.store_networks(checkpoint, self, self.get_networks(), self.get_settings())

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.record_learned_actions(checkpoints.read_learned_actions(checkpoint))

    def on_fit_end(self) -> None:
        self._set_static_collator(None)  # frees the graphs' memory

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """Extends `to` and `cuda` to the inherited value network."""
        if recurse and (value := self._inherited_value[0]) is not None:
            value._apply(fn)
        return super()._apply(fn, recurse)

    def _pop_inherited_value(self) -> ValueNetwork | None:
        """For modules that train their own value network, so that this one takes no device memory."""
        value, self._inherited_value[0] = self._inherited_value[0], None
        return value

    def _get_scheduled_groups(self) -> list[dict[str, Any]]:
        return self._scheduled_optimizer.param_groups if self._scheduled_optimizer else []

    def _set_static_collator(self, collator: Collator[Any] | None) -> None:
        self._static_collator = collator
        self._graph_step = CudaGraphStep(self) if collator else None
        for optimizer in self.trainer.optimizers:
            if isinstance(optimizer, Muon):
                optimizer.use_cuda_graphs(bool(collator))

    def _log_step(self, stage: str, loss: Tensor, output: StepOutput, batch_size: int) -> None:
        for name, (values, weights) in output.metrics.items():
            metric: Any = self.metrics[f"{stage}/{name}"]
            metric.update(values.detach().float(), weights.float())
        is_training = stage == "train"
        interval = self.trainer.log_every_n_steps  # type: ignore[attr-defined]
        # `log` is too slow for every step. The last step's loss is there for callbacks that monitor it.
        if not is_training or self.trainer.is_last_batch or (interval and (self.global_step + 1) % interval == 0):
            self.log(f"{stage}/loss", loss, prog_bar=True, batch_size=batch_size, sync_dist=not is_training)
            terms = {f"{stage}/{name}_loss": term for name, term in output.losses.items()}
            self.log_dict(terms, batch_size=batch_size, sync_dist=not is_training)

    def _log_epoch(self, stage: str) -> None:
        for name in (f"{stage}/{name}" for name in self.metric_names):
            metric: Any = self.metrics[name]
            self.log(name, metric.compute(), prog_bar=name == "val/action_accuracy", sync_dist=True)
            metric.reset()


def _create_initial_networks(backbone: AnyBackbone | None, start_from: str | None) -> Networks:
    if backbone is not None:
        get_backbone_name(backbone)  # a backbone that cannot be saved must fail before it is trained
    if not start_from:
        return Networks(backbone or CompactBackbone())
    networks = Networks.load(start_from)
    if backbone is not None:
        try:
            backbone.copy_weights(networks.backbone)
        except RuntimeError:
            stored = f"{networks.backbone.name} {networks.backbone.get_settings()}"[:200]
            raise Pix2ActError(f"{start_from} holds another backbone than the config asks for: {stored}") from None
        backbone.learned_actions = networks.backbone.learned_actions
        networks.backbone = backbone
    return networks
