"""The settings that a run was trained with, in a form that can be compared across versions and directories."""

import copy
import hashlib
import pkgutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml
from jsonargparse import ArgumentParser

from pix2act.data.store import EpisodeStore
from pix2act.envs.registry import resolve_tasks
from pix2act.envs.stored_names import match_stored_task
from pix2act.errors import Pix2ActError
from pix2act.models.backbone import AnyBackbone
from pix2act.models.optimization.settings import Optimization
from pix2act.models.serialization import get_agent_directory
from pix2act.training.settings import restore_value

_SECTIONS = ("trainer", "search", "search.tree", "model.optimization")
_BACKBONE = "model.backbone"


@dataclass
class RunSettings:
    """A run's config, with what its paths referred to when it was parsed.

    Attributes:
        config: the content of config.yaml.
        identities: by setting name, a value that does not change when the project is moved.
        backbone: the instantiated backbone's settings by dotted name, for comparison with `backbone: null`.
    """

    config: dict[str, Any]
    identities: dict[str, Any] = field(default_factory=dict)
    backbone: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_config(cls, config: dict[str, Any], backbone: AnyBackbone | None = None) -> Self:
        settings = cls(config)
        for name, value in settings.get_values().items():
            if value and name in _IDENTIFIERS:
                settings.identities[name] = _IDENTIFIERS[name](restore_value(value))
        if backbone:
            settings.backbone = {f"{_BACKBONE}.{name}": value for name, value in backbone.get_settings().items()}
            settings.backbone[_BACKBONE] = f"{type(backbone).__module__}.{type(backbone).__qualname__}"
        return settings

    def get_values(self) -> dict[str, Any]:
        """Each setting by its command-line name. The value of a setting that selects a class is the class path."""
        return {name: parent[key] for name, parent, key in _walk_settings(_expand_config(self.config))}

    def replace_values(self, values: dict[str, Any]) -> dict[str, Any]:
        """A copy of `config` with `values`, which are by command-line name."""
        config = copy.deepcopy(self.config)
        for name, parent, key in _walk_settings(config):
            parent[key] = values.get(name, parent[key])
        return config

    def find_changes(self, previous: RunSettings, parser: ArgumentParser) -> dict[str, tuple[Any, Any]]:
        """The previous and current value of each setting that differs. One that `previous` lacks had its default."""
        old, new = previous.get_values(), self.get_values()
        if previous.backbone and (old.get(_BACKBONE) is None) != (new.get(_BACKBONE) is None):
            old, new = (
                {name: value for name, value in values.items() if not name.startswith(_BACKBONE)} | backbone
                for values, backbone in ((old, previous.backbone), (new, self.backbone))
            )
            new = dict.fromkeys(previous.backbone) | new  # `Backbone.get_settings` may omit a default
        changed_classes = [name for name in ("model", "data", _BACKBONE) if not _is_same_class(old, new, name)]
        if changed_classes:  # their parameters are not comparable
            return {name: (old.get(name), new.get(name)) for name in changed_classes}
        if missing_names := new.keys() - old.keys():
            old = self._get_defaults(missing_names, parser) | old
        return {
            name: (old.get(name), value)
            for name, value in new.items()
            if name not in ("out", "model", "data", _BACKBONE)
            and not self._is_same_value(previous, name, old.get(name), value)
        }

    def _is_same_value(self, previous: RunSettings, name: str, old: Any, new: Any) -> bool:
        if not (old and new and name in _IDENTIFIERS):
            return bool(old == new)
        old_identity = previous.identities.get(name)
        if name.endswith((".tasks", ".demonstrations")) or (old != new and old_identity is not None):
            return bool(old_identity == self.identities[name])
        # Without an identity, the previous path no longer exists, and only its last component can be compared.
        return _get_base_names(old) == _get_base_names(new)

    def _get_defaults(self, names: set[str], parser: ArgumentParser) -> dict[str, Any]:
        config = _expand_config(self.config)
        for name, parent, key in list(_walk_settings(config)):
            if name in names and key != "class_path":
                del parent[key]
        parsed = parser.dump(parser.parse_object(config), skip_unset=False)
        return RunSettings(yaml.safe_load(parsed)).get_values()


def _expand_config(config: dict[str, Any]) -> dict[str, Any]:
    """A copy in which `optimization: null` is replaced by the defaults that it stands for."""
    config = copy.deepcopy(config)
    if (arguments := config["model"].get("init_args", {})).get("optimization", {}) is None:
        arguments["optimization"] = asdict(Optimization())
    return config


def _walk_settings(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each setting's command-line name, the mapping that holds it, and its key there."""
    for key, value in section.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict) and "class_path" in value:
            yield name, value, "class_path"
            yield from _walk_settings(value.get("init_args", {}), f"{name}.")
            yield from _walk_settings(value.get("dict_kwargs", {}), f"{name}.")
        elif isinstance(value, dict) and name in _SECTIONS:
            yield from _walk_settings(value, f"{name}.")
        else:
            yield name, section, key


def _is_same_class(old: dict[str, Any], new: dict[str, Any], name: str) -> bool:
    return bool(_resolve_class(old.get(name)) == _resolve_class(new.get(name)))


def _resolve_class(class_path: str | None) -> Any:
    """The class, or else `class_path`. A stored run must not cause the import of a module outside this package."""
    module = (class_path or "").rpartition(".")[0]
    if class_path and (module in sys.modules or module.startswith(("pix2act.models.", "pix2act.data."))):
        try:
            return pkgutil.resolve_name(class_path)
        except ImportError, AttributeError, ValueError:
            pass
    return class_path


def _get_base_names(paths: str | list[str]) -> list[str]:
    return [Path(path).name for path in ([paths] if isinstance(paths, str) else paths)]


def _identify_tasks(tasks: str) -> list[str]:
    try:
        return sorted(map(str, resolve_tasks(tasks)))
    except Pix2ActError:  # a task file has been moved
        if "," not in tasks:
            return [match_stored_task(tasks if ":" in tasks else str(Path(tasks).absolute()))]
        # A part that is neither a task nor a task file is the start of a path with a comma.
        names = {name for part in tasks.split(",") if part.strip() for name in _identify_tasks(part.strip())}
        return sorted(name for name in names if not Path(name).is_absolute())


def _identify_counts(counts: int | dict[str, int]) -> int | dict[str, int]:
    if isinstance(counts, int):
        return counts
    return {task: count for key, count in counts.items() for task in _identify_tasks(key)}


def _identify_weights(directory: Path) -> str | None:
    digests = []
    for path in sorted([*directory.glob("*.safetensors"), *directory.glob("*.bin")]):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return ",".join(digests) or None


def _identify_agent(name: str) -> str | None:
    try:
        return _identify_weights(get_agent_directory(name))
    except Pix2ActError:
        return None


def _identify_pretrained(name: str) -> str | None:
    return _identify_weights(Path(name)) or (None if name.startswith(("/", ".")) else name)


def _identify_stores(directories: list[str]) -> list[str] | None:
    return sorted(path.name for name in directories for path in EpisodeStore(Path(name)).list_shard_paths()) or None


_IDENTIFIERS: dict[str, Callable[[Any], Any]] = {
    "data.tasks": _identify_tasks,
    "search.tasks": _identify_tasks,
    "data.folders": _identify_stores,
    "data.html": _get_base_names,
    "data.demonstrations": _identify_counts,
    "model.start_from": _identify_agent,
    "model.backbone.pretrained": _identify_pretrained,
}
