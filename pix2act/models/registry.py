"""The registry of backbones. An agent's directory stores a registered name, never an import path."""

import json
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from pix2act.errors import Pix2ActError, add_error_context
from pix2act.models.backbone import AnyBackbone
from pix2act.registry import Registry

_BUILT_IN_NAMES = ("compact", "pix2struct", "vlm")

BACKBONES = Registry[type[AnyBackbone]]("backbone", [f"pix2act.models.{name}" for name in _BUILT_IN_NAMES])


def register_backbone[T: type[AnyBackbone]](name: str) -> Callable[[T], T]:
    """A class decorator. `name` is stored in the config.json of each agent with this backbone."""

    def register_class(backbone_class: T) -> T:
        if name in _BUILT_IN_NAMES:  # or its module, which is imported on demand, would be shadowed
            import_module(f"pix2act.models.{name}")
        BACKBONES.register(name, backbone_class)
        backbone_class.name = name
        return backbone_class

    return register_class


def get_backbone_name(backbone: AnyBackbone) -> str:
    """The name to store `backbone` under. Raises `Pix2ActError` unless loading would recreate its exact class."""
    backbone_class, registered_class = type(backbone), None
    with suppress(Pix2ActError, AttributeError):
        registered_class = BACKBONES.get_entry(backbone.name)
    if repr(registered_class) != repr(backbone_class):  # by name, since a notebook cell may have run twice
        raise Pix2ActError(
            f"{backbone_class.__name__} is not a registered backbone, so its agent could not be loaded; "
            'decorate this class with @pix2act.register_backbone("NAME")'
        )
    with add_error_context(f"{backbone_class.__name__}.get_settings must return JSON values", (TypeError, ValueError)):
        json.dumps(backbone.get_settings())
    return backbone.name
