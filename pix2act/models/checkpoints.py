"""An agent's networks within a Lightning checkpoint, stored as tensors and built-in types for `weights_only`."""

import pickle
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import IO, Any, TypedDict

import numpy as np
import torch
import yaml
from torch import Tensor, nn

from pix2act.data.action_space import PAPER_VERBS
from pix2act.errors import Pix2ActError, add_error_context
from pix2act.models.serialization import AgentConfig, Networks, migrate_config

_KEY = "pix2act"
_BACKBONE_PREFIX = "backbone."

type CheckpointSource = str | Path | IO[bytes]


class _Record(TypedDict):
    """What a checkpoint needs besides its `state_dict` to be loaded with no other file.

    Attributes:
        module_settings: the constructor's arguments, other than `backbone` and `start_from`.
        config: the content of an agent's config.json.
        assets: the bytes of each file that `Backbone.save_assets` writes, by relative path.
        value_prefix: of the value network's keys in `state_dict`; None if the module trains none.
        inherited_value: the weights of a value network from `start_from` that the module does not train.
    """

    module_settings: dict[str, Any]
    config: AgentConfig
    assets: dict[str, Tensor]
    value_prefix: str | None
    inherited_value: dict[str, Tensor]


def store_networks(checkpoint: dict[str, Any], module: nn.Module, networks: Networks, settings: dict[str, Any]) -> None:
    """Adds a record to `module`'s checkpoint. Unlike `hyper_parameters`, it never overrides a command line."""
    with tempfile.TemporaryDirectory() as name:
        networks.backbone.save_assets(directory := Path(name))
        paths = sorted(filter(Path.is_file, directory.rglob("*")))
        assets = {str(path.relative_to(directory)): torch.from_numpy(np.fromfile(path, np.uint8)) for path in paths}
    prefix = next((f"{name}." for name, child in module.named_modules() if child is networks.value), None)
    checkpoint[_KEY] = _Record(
        module_settings=settings,
        config=networks.get_config(),
        assets=assets,
        value_prefix=prefix,
        inherited_value=networks.value.state_dict() if networks.value and prefix is None else {},
    )


def load_checkpoint(source: CheckpointSource, weights_only: bool = True, mmap: bool = False) -> dict[str, Any]:
    """Reads a checkpoint to the CPU. With `weights_only`, it runs no code from the file."""
    try:
        checkpoint = torch.load(source, map_location="cpu", weights_only=weights_only, mmap=mmap)
    except FileNotFoundError as error:
        raise Pix2ActError(f"{source} does not exist") from error
    except (RuntimeError, OSError, LookupError, ValueError, EOFError, pickle.UnpicklingError) as error:
        raise Pix2ActError(f"{source} is damaged or is not a checkpoint") from error
    if not (isinstance(checkpoint, dict) and "state_dict" in checkpoint):
        raise Pix2ActError(f"{source} is damaged or is not a checkpoint")
    return checkpoint


def restore_networks(checkpoint: Mapping[str, Any], source: CheckpointSource) -> Networks:
    """The networks with the checkpoint's weights. It needs neither the module's class nor its `start_from`."""
    state = checkpoint["state_dict"]
    with add_error_context(f"cannot load {source}", (Pix2ActError, KeyError, RuntimeError, TypeError, ValueError)):
        if record := checkpoint.get(_KEY):
            networks = _rebuild_networks(record)
            prefix = record["value_prefix"]
            value_state = _select_by_prefix(state, prefix) if prefix else record["inherited_value"]
        else:
            networks = _rebuild_released_networks(_find_run_directory(source), state)
            value_state = _select_released_value(state)
        networks.backbone.load_state_dict(_select_by_prefix(state, _BACKBONE_PREFIX))
        if networks.value and value_state:
            networks.value.load_state_dict(value_state)
    return networks


def read_module_settings(checkpoint: Mapping[str, Any], source: CheckpointSource) -> dict[str, Any]:
    """The constructor's arguments, including those that a subclass stored with `save_hyperparameters`."""
    if record := checkpoint.get(_KEY):
        settings = record["module_settings"]
    else:
        settings = _read_released_settings(_find_run_directory(source))
    return {
        name: value
        for name, value in (dict(checkpoint.get("hyper_parameters", {})) | settings).items()
        if name not in ("backbone", "start_from") and not name.startswith("_")
    }


def read_learned_actions(checkpoint: Mapping[str, Any]) -> Iterable[str] | None:
    """The `learned_actions` of the checkpoint's backbone."""
    record = checkpoint.get(_KEY)
    return migrate_config(record["config"])["learned_actions"] if record else PAPER_VERBS


def _rebuild_networks(record: _Record) -> Networks:
    with tempfile.TemporaryDirectory() as directory:
        for name, content in record["assets"].items():
            if PurePath(name).anchor or ".." in PurePath(name).parts:
                raise Pix2ActError(f"an asset's path must be relative and without '..', got {name!r}")
            (path := Path(directory, name)).parent.mkdir(parents=True, exist_ok=True)
            content.numpy().tofile(path)
        return Networks.from_config(record["config"], Path(directory))


def _rebuild_released_networks(run_directory: Path, state: Mapping[str, Tensor]) -> Networks:
    if (run_directory / "agent").is_dir():
        return Networks.load(run_directory / "agent")
    backbone = _read_released_settings(run_directory)["backbone"]
    if not (backbone and backbone["class_path"].endswith(".CompactBackbone")):  # the others need their assets
        raise Pix2ActError(f"{run_directory / 'agent'} is missing; the run's `pix2act fit` command restores it")
    value_state = _select_released_value(state)
    value = ("separate" if _select_by_prefix(value_state, "encoder.") else "shared") if value_state else None
    config: Any = {"format_version": 1, "backbone": "compact", "settings": backbone["init_args"], "value": value}
    return Networks.from_config(config | {"grids": [], "fingerprints": []}, run_directory)


def _read_released_settings(run_directory: Path) -> dict[str, Any]:
    path = run_directory / "config.yaml"
    with add_error_context(f"cannot read {path}", (OSError, KeyError, TypeError, yaml.YAMLError)):
        return yaml.safe_load(path.read_bytes())["model"]["init_args"]


def _select_released_value(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return _select_by_prefix(state, "critic.value.") or _select_by_prefix(state, "value.")


def _find_run_directory(source: CheckpointSource) -> Path:
    """A checkpoint of the first release has no record. The files of its run describe the architecture."""
    if (
        isinstance(source, str | Path)
        and ((directory := Path(source).absolute().parent.parent) / "config.yaml").is_file()
    ):
        return directory
    raise Pix2ActError("it does not describe its networks, and is not in a run directory with a config.yaml")


def _select_by_prefix(state: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): tensor for key, tensor in state.items() if key.startswith(prefix)}
