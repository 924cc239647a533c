"""An agent's networks, and their directory on disk: JSON settings and safetensors, so loading runs no code."""

import copy
import hashlib
import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, cast

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from pix2act.actions import Grid
from pix2act.data.action_space import PAPER_VERBS
from pix2act.errors import Pix2ActError, add_error_context
from pix2act.models.backbone import AnyBackbone, Encoding
from pix2act.models.extended_layers import get_extra_parameters
from pix2act.models.registry import BACKBONES, get_backbone_name
from pix2act.system.files import write_atomically, write_text

FORMAT_VERSION = 2
SHIPPED = "shipped"
_CONFIG_FILE, _WEIGHTS_FILE = "config.json", "model.safetensors"


class AgentConfig(TypedDict):
    """The content of config.json."""

    format_version: int
    backbone: str
    settings: dict[str, Any]
    value: Literal["separate", "shared"] | None
    grids: list[Any]
    fingerprints: list[str]
    learned_actions: list[str] | None
    last_page_size: list[int] | None


class ValueNetwork(nn.Module):
    """Predicts a frame's surrogate return, from an encoder of its own or from the policy's encoding."""

    def __init__(self, backbone: AnyBackbone, separate: bool) -> None:
        """If `separate`, the encoder starts as a copy of `backbone`'s."""
        super().__init__()
        self.encoder = copy.deepcopy(backbone) if separate else None
        if self.encoder:
            self.encoder.drop_heads()
        width = backbone.width
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, batch: Any, shared: Encoding | None) -> Tensor:
        """[frames] values for the backbone's own `batch`. `shared` is the policy's encoding of it."""
        encoding = self.encoder.encode(batch) if self.encoder else shared
        assert encoding is not None
        return self.head(encoding.summary)[:, 0].float()


class Networks(nn.Module):
    """A policy backbone, an optional value network, and the properties of their training frames.

    Attributes:
        grids: the pages' sizes and buckets.
        fingerprints: the browsers and fonts that rendered them.
        last_page_size: the most common (width, height) of the latest training run's frames, if known.
    """

    def __init__(
        self,
        backbone: AnyBackbone,
        value: ValueNetwork | None = None,
        grids: Iterable[Grid] = (),
        fingerprints: Iterable[str] = (),
        last_page_size: tuple[int, int] | None = None,
        learned_actions: Iterable[str] | None = None,
    ) -> None:
        """`learned_actions`, if given, replaces the backbone's."""
        super().__init__()
        if learned_actions is not None:
            backbone.learned_actions = frozenset(learned_actions)
        self.last_page_size = last_page_size
        self.backbone = backbone
        self.value = value
        self.grids = set(grids)
        self.fingerprints = set(fingerprints)

    @classmethod
    def from_config(cls, config: AgentConfig, directory: Path) -> Self:
        """The architecture with initial weights. `directory` holds the backbone's assets."""
        config = migrate_config(config)
        with add_error_context("the agent's backbone comes from a plug-in that is not installed or imported"):
            backbone_class = BACKBONES.get_entry(config["backbone"])
        with torch.random.fork_rng(devices=[]):  # the initial weights are discarded, so they must not advance the RNG
            backbone = backbone_class.rebuild(config["settings"], directory)
            value = ValueNetwork(backbone, config["value"] == "separate") if config["value"] else None
        grids = [Grid.from_stored_fields(fields, directory) for fields in config["grids"]]
        return cls(backbone, value, grids, config["fingerprints"], get_page_size(config), config["learned_actions"])

    def get_config(self) -> AgentConfig:
        learned_actions = self.backbone.learned_actions
        return {
            "format_version": FORMAT_VERSION,
            "backbone": get_backbone_name(self.backbone),
            "settings": json.loads(json.dumps(self.backbone.get_settings())),
            "value": None if self.value is None else "separate" if self.value.encoder else "shared",
            "grids": sorted(grid.get_stored_fields() for grid in self.grids),
            "fingerprints": sorted(self.fingerprints),
            "learned_actions": None if learned_actions is None else sorted(learned_actions),
            "last_page_size": list(self.last_page_size) if self.last_page_size else None,
        }

    def compute_digest(self) -> str:
        """Equal for networks with the same settings, action space and weights. Migration does not change it."""
        digest = hashlib.sha256(json.dumps(self.backbone.get_settings(), sort_keys=True).encode())
        extra_features = self.backbone.action_space.extra_features
        digest.update(" ".join(sorted(extra_features)).encode())
        unused_keys = () if extra_features else get_extra_parameters(self)
        for key, tensor in self.state_dict().items():
            if key not in unused_keys:
                digest.update(tensor.cpu().contiguous().view(-1).view(torch.uint8).numpy().data)
        return digest.hexdigest()[:16]

    def save(self, directory: Path, half: bool = False) -> None:
        """Writes the directory. `half` stores 16-bit weights, at half the size."""
        config = self.get_config()
        weights = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in self.state_dict().items()}
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise Pix2ActError(f"some weights are not finite, so {directory} is left as it was")
        if half:
            weights = {name: tensor.half() if tensor.ndim > 1 else tensor for name, tensor in weights.items()}
        with write_atomically(directory / _WEIGHTS_FILE) as temporary_path:
            temporary_path.write_bytes(safetensors.torch.save(weights))
        self.backbone.save_assets(directory)
        write_text(directory / _CONFIG_FILE, json.dumps(config, indent=2) + "\n")

    @classmethod
    def load(cls, name: str | Path = SHIPPED) -> Self:
        """Reads an agent's directory, or a run's directory that holds one, or the shipped agent."""
        directory = get_agent_directory(name)
        try:
            networks = cls.from_config(_read_config(directory), directory)
            networks.load_state_dict(safetensors.torch.load_file(directory / _WEIGHTS_FILE))
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            cause = f"no entry {error}" if isinstance(error, KeyError) else " ".join(str(error).split())[:200]
            raise Pix2ActError(f"{directory} is damaged or is not an agent: {cause}") from error
        return networks


def migrate_config(config: Mapping[str, Any]) -> AgentConfig:
    """`config` in the current format. A backbone migrates its own weights as it loads them."""
    if config["format_version"] == 1:
        grids = config["grids"]
        config = {
            **config,
            "format_version": 2,
            "learned_actions": sorted(PAPER_VERBS),
            "last_page_size": list(grids[0][:2]) if len(grids) == 1 else None,
        }
    return cast(AgentConfig, config)


def get_page_size(config: AgentConfig) -> tuple[int, int] | None:
    if config["last_page_size"] is None:
        return None
    width, height = config["last_page_size"]
    return int(width), int(height)


def get_agent_directory(name: str | Path) -> Path:
    directory = Path(str(files("pix2act") / "weights")) if name == SHIPPED else Path(name).expanduser()
    for candidate in (directory, directory / "agent"):
        if (candidate / _CONFIG_FILE).is_file():
            return candidate
    raise Pix2ActError(f"{directory} is not an agent's directory: it has no {_CONFIG_FILE}")


def _read_config(directory: Path) -> AgentConfig:
    config = json.loads((directory / _CONFIG_FILE).read_bytes())
    if (version := config["format_version"]) not in range(1, FORMAT_VERSION + 1):
        raise Pix2ActError(f"{directory} has format version {version}, and this pix2act reads 1 to {FORMAT_VERSION}")
    return config
