"""Loads weights that were saved in format 1: under former submodule names, and without the extra actions' rows."""

from collections.abc import Mapping

from torch import Tensor, nn

from pix2act.models.compact.layers.encoder import Encoder
from pix2act.models.extended_layers import add_extra_parameters

# By the parent's current path, relative to the backbone: each child's former and current name.
_RENAMED_SUBMODULES = {
    "": {
        "kind": "action_type_head",
        "pointer": "pointer_head",
        "speller": "text_decoder",
        "read_norm": "stem_norm",
        "parsing": "parsing_heads",
    },
    "encoder.": {
        "place": "position_embedding",
        "tally": "count_head",
        "tallied": "count_projection",
        "thoughts": "summary_layers",
    },
    "encoder.stem.": {
        "strokes": "patch_conv",
        "strokes_norm": "patch_norm",
        "cell": "cell_conv",
        "around": "neighbor_conv",
        "around_norm": "neighbor_norm",
        "narrow": "bottleneck",
        "along": "row_conv",
        "mix": "mlp",
    },
    "encoder.summary_layers.*.": {"found": "attention_output", "gated": "up_projection"},
    "pointer_head.": {"quarters": "quadrant_logits", "axes": "axis_weights"},
    "parsing_heads.": {"read_norm": "stem_norm"},
    "text_decoder.": {"token": "token_embedding", "place": "position_embedding", "copier": "copy_attention"},
    "text_decoder.layers.*.": {
        "own": "self_attention_input",
        "own_output": "self_attention_output",
        "query": "cross_attention_query",
        "memory": "cross_attention_key_value",
        "memory_output": "cross_attention_output",
    },
    "text_decoder.copy_attention.": {
        "cell": "cell_projection",
        "slot": "slot_embedding",
        "following": "next_glyph_projection",
        "trust": "copy_gate",
    },
}


def migrate_state_dict(backbone: nn.Module, state_dict: dict[str, Tensor], prefix: str, *_: object) -> None:
    """A `load_state_dict` pre-hook that renames and completes the keys under `prefix` in place.

    A key that `backbone` has is never renamed, since a subclass may use a former name for a submodule of its own.
    """
    current_keys = backbone.state_dict().keys()
    for key in [key.removeprefix(prefix) for key in state_dict if key.startswith(prefix)]:
        if key not in current_keys:
            state_dict[prefix + _migrate_key(key)] = state_dict.pop(prefix + key)
    add_extra_parameters(backbone, state_dict, prefix)


def migrate_nested_backbones(module: nn.Module, state_dict: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A copy of `state_dict` with the keys that `module.load_state_dict` would use, to compare without loading."""
    migrated = dict(state_dict)
    for path, child in module.named_modules(remove_duplicate=False):
        if isinstance(getattr(child, "encoder", None), Encoder):
            migrate_state_dict(child, migrated, path and f"{path}.")
    return migrated


def _migrate_key(key: str) -> str:
    names, parent = [], ""
    for former_name in key.split("."):
        names.append(name := _RENAMED_SUBMODULES.get(parent, {}).get(former_name, former_name))
        parent += "*." if name.isdigit() else f"{name}."
    return ".".join(names)
