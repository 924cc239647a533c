"""Loads a base model at a fixed revision, without running code from its repository."""

import hashlib
import math
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from transformers import AutoModelForImageTextToText, AutoTokenizer, PreTrainedConfig, ProcessorMixin
from transformers.models.auto.image_processing_auto import AutoImageProcessor
from transformers.utils import cached_file

from pix2act.errors import Pix2ActError
from pix2act.models.pretrained import locate_model, wrap_library_errors
from pix2act.models.vlm.families import FAMILIES

REVISION_LENGTH = 40  # of a commit hash


class BaseModel(NamedTuple):
    """`name` is a hub name or an absolute path. `revision` is a commit, or a digest of a directory's weights."""

    name: str
    revision: str
    model: Any
    tokenizer: Any
    image_processor: Any


def load_base_model(name: str, revision: str | None, dtype: torch.dtype) -> BaseModel:
    """The model in a local directory, or else under that name on the Hugging Face hub."""
    name, error_context = locate_model(name, "a vision-language model")
    with wrap_library_errors(error_context):
        if (directory := Path(name)).is_dir():
            name, digest = str(directory.absolute()), _compute_weights_digest(directory)
            if revision not in (None, digest):
                raise Pix2ActError(f"the weights in {name} have changed: their revision is {digest}, not {revision}")
            revision, options = digest, dict[str, Any]()
        else:
            revision = Path(str(cached_file(name, "config.json", revision=revision))).parent.name
            options = {"revision": revision}
        _check_config(name, PreTrainedConfig.get_config_dict(name, **options)[0])
    with wrap_library_errors(f"cannot load {name}"):
        tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
        # The tokenizer's own template may be for text alone.
        processor_config, _ = ProcessorMixin.get_processor_dict(name, **options)
        tokenizer.chat_template = processor_config.get("chat_template") or tokenizer.chat_template
        # One backend on every machine, so that an agent's input does not depend on whether torchvision is installed.
        image_processor = AutoImageProcessor.from_pretrained(name, backend="pil", trust_remote_code=False, **options)
        result: Any = AutoModelForImageTextToText.from_pretrained(
            name,
            dtype=dtype,
            trust_remote_code=False,
            use_safetensors=True,
            attn_implementation="sdpa",  # a config's own value can name a kernel to download and run
            output_loading_info=True,
            **options,
        )
    model, loading_info = result
    if missing_keys := sorted(loading_info["missing_keys"]):
        raise Pix2ActError(f"{name} is incomplete: it lacks weights such as {missing_keys[0]}")
    text_config = model.config.get_text_config()
    if layer_types := set(getattr(text_config, "layer_types", None) or ()) - {"full_attention"}:
        raise Pix2ActError(f"{name} is not supported: its language model has {min(layer_types)} layers")
    return BaseModel(name, revision, model, tokenizer, image_processor)


@torch.no_grad()
def randomize_weights(model: nn.Module) -> None:
    """Replaces every weight by a function of its name, so that an agent need not store the frozen ones."""
    for name, parameter in model.named_parameters():
        if parameter.ndim == 1:
            parameter.fill_(name.endswith("weight"))  # normalization scales are 1, and biases 0
        else:
            rng = np.random.RandomState(zlib.crc32(name.encode()))  # numpy guarantees this stream across versions
            bound = math.sqrt(3 / parameter[0].numel())
            parameter.copy_(torch.from_numpy(rng.uniform(-bound, bound, tuple(parameter.shape))))


def _check_config(name: str, config: dict[str, Any]) -> None:
    if (model_type := config.get("model_type")) not in FAMILIES:
        raise Pix2ActError(
            f"{name} is not supported: model_type must be one of {', '.join(FAMILIES)}, got {model_type!r}"
        )
    if any(section.get("quantization_config") for section in (config, config.get("text_config") or {})):
        raise Pix2ActError(f"{name} is not supported: it is quantized; use the model's unquantized release")


def _compute_weights_digest(directory: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(directory.glob("*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:REVISION_LENGTH]
