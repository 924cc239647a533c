"""Selects the weights to train, and keeps the others out of agents and checkpoints."""

from collections.abc import Collection
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor, nn
lazy from peft import LoraConfig, inject_adapter_in_model

from pix2act.errors import Pix2ActError
from pix2act.models.vlm.loading import REVISION_LENGTH

_RANDOM_SUFFIX = " with random_weights"
_IDENTITY_KEY = "base_identity"


def check_peft_installed() -> None:
    if not find_spec("peft"):
        raise Pix2ActError(
            "LoRA needs the package peft: run `pip install 'pix2act[vlm]'`, or train all weights with lora_rank null"
        )


def select_trained_weights(model: Any, lora_rank: int | None, train_vision: bool) -> None:
    """Adds LoRA to `model`'s linear layers, or unfreezes it if `lora_rank` is None. Trained weights become fp32."""
    trained = model.base_model if train_vision else model.get_decoder()
    model.requires_grad_(False)
    if lora_rank is None:
        trained.requires_grad_(True)
        model.get_output_embeddings().requires_grad_(True)
    else:
        layers = {layer for layer in trained.modules() if isinstance(layer, nn.Linear)}
        names = [name for name, layer in model.named_modules() if layer in layers]
        inject_adapter_in_model(LoraConfig(r=lora_rank, lora_alpha=2 * lora_rank, target_modules=names), model)
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.data = parameter.data.float()


def omit_frozen_weights(module: nn.Module, revision: str, is_random: bool) -> None:
    """Makes `module`'s `state_dict` hold the identity of the base model in place of the weights that are now frozen."""
    identity = (revision + _RANDOM_SUFFIX * is_random).ljust(REVISION_LENGTH + len(_RANDOM_SUFFIX))
    module.register_buffer(_IDENTITY_KEY, torch.tensor(list(identity.encode()), dtype=torch.uint8))
    parameters = module.named_parameters(remove_duplicate=False)
    hooks = _StateHooks({name for name, parameter in parameters if not parameter.requires_grad})
    module._register_state_dict_hook(hooks.remove_frozen)  # the public method sets an attribute, which a method refuses
    module.register_load_state_dict_pre_hook(hooks.insert_frozen)


class _StateHooks:
    def __init__(self, frozen_names: Collection[str]) -> None:
        self._frozen_names = frozen_names

    def remove_frozen(self, module: nn.Module, state: dict[str, Tensor], prefix: str, _: object) -> None:
        for name in self._frozen_names:
            state.pop(prefix + name, None)

    def insert_frozen(self, module: nn.Module, state: dict[str, Tensor], prefix: str, *_: object) -> None:
        """Lets strict loading pass: each frozen weight is loaded from itself."""
        if (stored := state.get(prefix + _IDENTITY_KEY)) is None:
            return
        old, new = (bytes(tensor.tolist()).decode().strip() for tensor in (stored, module.get_buffer(_IDENTITY_KEY)))
        if old != new:
            raise Pix2ActError(
                f"the stored weights were trained on the base model's revision {old}, but it is now {new}; "
                "use the same pretrained, revision and random_weights"
            )
        for name, parameter in module.named_parameters(remove_duplicate=False):
            if name in self._frozen_names:
                if prefix + name in state:
                    raise Pix2ActError(f"the stored weights include {name}; use the same lora_rank and train_vision")
                state[prefix + name] = parameter
