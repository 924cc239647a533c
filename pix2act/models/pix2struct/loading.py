"""Creates a Pix2Struct from a pre-trained checkpoint, from random weights, or from a saved agent."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoTokenizer, Pix2StructConfig, Pix2StructForConditionalGeneration, PreTrainedConfig

from pix2act.errors import Pix2ActError
from pix2act.models.decoding.vocabulary import Vocabulary, create_local_vocabulary
from pix2act.models.pretrained import locate_model, wrap_library_errors
from pix2act.system.files import write_text

HEAD_WIDTH = 32
_ARCHITECTURE_FILE = "pix2struct.json"
_POSITION_EMBEDDING_STD = 0.5  # at transformers' own scale, pixels dominate positions and a small model learns slowly

# Only these are taken from a file. Other entries of a transformers config can name code to fetch and run.
_COMMON_FIELDS = ("hidden_size", "d_kv", "d_ff", "dense_act_fn", "dropout_rate")
_ALLOWED_FIELDS = {
    "vision_config": (
        *_COMMON_FIELDS,
        *("num_hidden_layers", "num_attention_heads", "attention_dropout", "layer_norm_eps"),
        *("patch_embed_hidden_size", "seq_len"),
    ),
    "text_config": (
        *_COMMON_FIELDS,
        *("num_layers", "num_heads", "layer_norm_epsilon", "vocab_size", "decoder_start_token_id"),
        *("relative_attention_num_buckets", "relative_attention_max_distance"),
    ),
}


class LoadedModel(NamedTuple):
    model: Any  # a Pix2StructForConditionalGeneration
    vocabulary: Vocabulary


def load_pretrained(name: str, dropout: float | None = None) -> LoadedModel:
    """The model and tokenizer in a local directory, or else under that name on the Hugging Face hub."""
    name, error_context = locate_model(name, "a Pix2Struct")
    with wrap_library_errors(error_context):
        config_dict, _ = PreTrainedConfig.get_config_dict(name)
        if (model_type := config_dict.get("model_type")) != "pix2struct":
            raise Pix2ActError(f"{name} is not a Pix2Struct: its model_type is {model_type!r}")
        vocabulary = _read_tokenizer(name)
        config = _create_config(config_dict, dropout)
        loaded: Any = Pix2StructForConditionalGeneration.from_pretrained(
            name, config=config, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
        model, loading_info = loaded
        if missing := sorted(loading_info["missing_keys"]):
            raise Pix2ActError(f"{name} is not a complete Pix2Struct: it lacks weights such as {missing[0]}")
        if len(vocabulary) > model.decoder.config.vocab_size:  # the tokenizer had no byte pieces
            model.decoder.resize_token_embeddings(len(vocabulary))
    return LoadedModel(model, vocabulary)


def create_random_model(width: int, depth: int, decoder_depth: int, dropout: float | None = None) -> LoadedModel:
    """Random weights, and a vocabulary made for actions."""
    if width < HEAD_WIDTH or width % HEAD_WIDTH:
        raise Pix2ActError(f"width must be a positive multiple of {HEAD_WIDTH}, got {width}")
    if min(depth, decoder_depth) < 1:
        raise Pix2ActError(f"depth and decoder_depth must be >= 1, got {depth} and {decoder_depth}")
    vocabulary, head_count = create_local_vocabulary(), width // HEAD_WIDTH
    common_fields = {"hidden_size": width, "d_kv": HEAD_WIDTH, "d_ff": 2 * width, "dropout_rate": 0.0}
    config_dict = {
        "vision_config": common_fields
        | {"num_hidden_layers": depth, "num_attention_heads": head_count, "seq_len": 512},
        "text_config": common_fields
        | {"num_layers": decoder_depth, "num_heads": head_count, "vocab_size": len(vocabulary)},
    }
    model = Pix2StructForConditionalGeneration(_create_config(config_dict, dropout))
    for embedding in (model.encoder.embeddings.row_embedder, model.encoder.embeddings.column_embedder):
        torch.nn.init.normal_(embedding.weight, std=_POSITION_EMBEDDING_STD)
    return LoadedModel(model, vocabulary)


def load_architecture(directory: Path) -> LoadedModel:
    """The model that `save_architecture` stored, with uninitialized weights."""
    saved = json.loads((directory / _ARCHITECTURE_FILE).read_bytes())
    with wrap_library_errors(f"{directory / _ARCHITECTURE_FILE} is damaged"):
        with torch.device("meta"):  # initializing 282M parameters takes longer than loading them
            model = Pix2StructForConditionalGeneration(_create_config(saved["architecture"]))
        model.to_empty(device="cpu").tie_weights()
        fields = saved["vocabulary"]
        return LoadedModel(model, Vocabulary(fields["pieces"], fields["special"], fields["end"]))


def save_architecture(directory: Path, model: Any, vocabulary: Vocabulary) -> None:
    saved = {
        "architecture": _extract_architecture(model.config.to_dict()),
        "vocabulary": {"end": vocabulary.end_token, "special": vocabulary.special_tokens, "pieces": vocabulary.pieces},
    }
    write_text(directory / _ARCHITECTURE_FILE, json.dumps(saved) + "\n")


def _extract_architecture(config_dict: dict[str, Any]) -> dict[str, Any]:
    sections = {
        section: {name: value for name, value in config_dict[section].items() if name in names}
        for section, names in _ALLOWED_FIELDS.items()
    }
    return sections | {"tie_word_embeddings": config_dict.get("tie_word_embeddings", False)}


def _create_config(config_dict: dict[str, Any], dropout: float | None = None) -> Pix2StructConfig:
    """`dropout`, unless None, replaces every dropout probability in `config_dict`."""
    architecture = _extract_architecture(config_dict)
    architecture["text_config"]["is_decoder"] = True  # some checkpoints set False, which disables the causal mask
    for section in _ALLOWED_FIELDS:
        if architecture[section].get("dense_act_fn", "gelu_new") == "gelu_new":
            architecture[section]["dense_act_fn"] = "gelu_pytorch_tanh"  # the same function, in one kernel, not eight
    if dropout is not None:
        architecture["vision_config"] |= {"dropout_rate": dropout, "attention_dropout": dropout}
        architecture["text_config"]["dropout_rate"] = dropout
    return Pix2StructConfig(**architecture)


def _read_tokenizer(name: str) -> Vocabulary:
    tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    serialized = json.loads(tokenizer.backend_tokenizer.to_str())
    model, special_tokens = serialized["model"], {token["id"] for token in serialized["added_tokens"]}
    # Without its files, transformers creates a default tokenizer that has almost only special tokens.
    if model["type"] != "Unigram" or len(model["vocab"]) <= len(special_tokens) + 1:
        raise Pix2ActError(f"{name} is not a complete Pix2Struct: it has no SentencePiece tokenizer")
    placeholders = [("", 0.0)] * (len(tokenizer) - len(model["vocab"]))  # added tokens keep their ids
    return Vocabulary([*model["vocab"], *placeholders], special_tokens, tokenizer.eos_token_id)
