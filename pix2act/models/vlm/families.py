"""The supported model families, and how each one takes a frame as a single square image.

transformers' processor classes are not used, since most need torchvision for their video input.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from pix2act.episodes import Pixels
from pix2act.errors import Pix2ActError

_QWEN_IMAGE_SIZE = 448  # these models have no native size; this is a multiple of both 28 and 32


class ImageFormat(NamedTuple):
    """A square image of `size` pixels a side, which takes `token_count` placeholder tokens in the prompt.

    Attributes:
        options: for the image processor, so that it neither resizes, crops nor splits the image.
        template: the text around the placeholder tokens.
    """

    size: int
    token_count: int
    options: dict[str, Any]
    template: str = "{}"


@dataclass(frozen=True)
class FrameProcessor:
    """Resizes a frame to `image_format`. Nothing is cropped, and every frame has the same prompt."""

    image_processor: Any
    image_format: ImageFormat

    def __call__(self, pixels: Pixels) -> dict[str, Tensor]:
        """The arguments of the model's `get_image_features`."""
        size, _, options, _ = self.image_format
        image = Image.fromarray(pixels).resize((size, size), Image.Resampling.LANCZOS)
        inputs = self.image_processor([image], return_tensors="pt", do_resize=False, **options)
        return {name: value for name, value in inputs.items() if name in ("pixel_values", "image_grid_thw")}


def _get_idefics3_format(config: Any, image_size: int | None) -> ImageFormat:
    token_size = config.vision_config.patch_size * config.scale_factor
    size = _check_multiple(image_size, token_size) if image_size else config.vision_config.image_size
    options = {"do_image_splitting": False, "max_image_size": {"longest_edge": size}}
    template = "<fake_token_around_image><global-img>{}<fake_token_around_image>"
    return ImageFormat(size, (size // token_size) ** 2, options, template)


def _get_llava_format(config: Any, image_size: int | None) -> ImageFormat:
    tower = config.vision_config
    if tower.model_type not in ("clip_vision_model", "siglip_vision_model"):
        raise Pix2ActError(f"a llava model's vision tower must be CLIP or SigLIP, got {tower.model_type!r}")
    if image_size not in (None, tower.image_size):
        raise Pix2ActError(f"image_size must be {tower.image_size} or null for this llava model, got {image_size}")
    has_class_token = tower.model_type == "clip_vision_model"
    drops_first_token = config.vision_feature_select_strategy == "default"
    token_count = (tower.image_size // tower.patch_size) ** 2 + has_class_token - drops_first_token
    return ImageFormat(tower.image_size, token_count, {"do_center_crop": False})


def _get_qwen_format(config: Any, image_size: int | None) -> ImageFormat:
    token_size = config.vision_config.patch_size * config.vision_config.spatial_merge_size
    size = _check_multiple(image_size or _QWEN_IMAGE_SIZE, token_size)
    return ImageFormat(size, (size // token_size) ** 2, {})


def _check_multiple(image_size: int, token_size: int) -> int:
    if image_size % token_size:
        raise Pix2ActError(f"image_size must be a multiple of {token_size} for this model, got {image_size}")
    return image_size


# By `model_type`. In each, image features replace placeholder tokens in the input of a causal language model.
FAMILIES: dict[str, Callable[[Any, int | None], ImageFormat]] = {
    **dict.fromkeys(("idefics3", "smolvlm"), _get_idefics3_format),
    "llava": _get_llava_format,
    **dict.fromkeys(("qwen2_vl", "qwen2_5_vl", "qwen3_vl"), _get_qwen_format),
}


def tokenize_prompt(model: Any, tokenizer: Any, frames: FrameProcessor, prompt: str) -> tuple[Tensor, Tensor]:
    """The tokens [length] of a user's turn with an image and `prompt`, and their positions [..., 1, length]."""
    if special_tokens := [token for token in tokenizer.get_added_vocab() if token in prompt]:
        raise Pix2ActError(f"prompt must not contain a special token, got {special_tokens[0]!r}")
    image_format, image_token_id = frames.image_format, model.config.image_token_id
    image_token = tokenizer.convert_ids_to_tokens(image_token_id)
    if tokenizer.chat_template:
        message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
        text = tokenizer.apply_chat_template([message], add_generation_prompt=True, tokenize=False)
    else:
        text = f"{image_token}{prompt}\n"
    text = text.replace(image_token, image_format.template.format(image_token * image_format.token_count))
    has_bos_token = bool(tokenizer.bos_token) and text.startswith(tokenizer.bos_token)
    tokens = torch.tensor(tokenizer.encode(text, add_special_tokens=not has_bos_token))
    is_image = tokens == image_token_id
    if is_image.sum() != image_format.token_count or is_image[-1]:
        raise Pix2ActError(f"the model's chat template must contain {image_token} once, followed by text")
    if not hasattr(model, "get_rope_index"):
        return tokens, torch.arange(len(tokens))[None]
    grid = frames(np.zeros((1, 1, 3), np.uint8))["image_grid_thw"]
    positions, _ = model.get_rope_index(tokens[None], image_grid_thw=grid, mm_token_type_ids=is_image[None].int())
    return tokens, positions  # multimodal rotary embeddings have three positions: time, row and column
