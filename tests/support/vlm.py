"""Tiny vision-language models with random weights, saved in the hub's format."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers.models.qwen2_vl.image_processing_pil_qwen2_vl import Qwen2VLImageProcessorPil

from pix2act.models.decoding.vocabulary import BYTE_PIECES
from pix2act.models.vlm import VisionLanguageBackbone

SPECIAL_TOKENS = ["<s>", "</s>", "<image>", "<fake_token_around_image>", "<global-img>", "<end_of_utterance>"]
SETTINGS = {"lora_rank": 4, "image_size": 64, "max_text_tokens": 8}
_CORPUS = [" click keys key scroll done begin_drag ab abc bc 12 é né €€ 中文 </ s> Action?"]
_CHAT_TEMPLATE = (
    "<s>User:{% for item in messages[0].content %}{{ '<image>' if item.type == 'image' else item.text }}{% endfor %}"
    "{% if add_generation_prompt %} Assistant:{% endif %}"
)
_LAYERS = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}


def create_tokenizer(is_byte_level=True):
    """A BPE tokenizer like GPT-2's, or else like Llama 2's."""
    tokenizer = Tokenizer(models.BPE(byte_fallback=not is_byte_level))
    if is_byte_level:
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = sorted(set(pre_tokenizers.ByteLevel.alphabet()) - {"ñ"})  # without 0xF1, like SmolVLM's
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.decoder = decoders.Metaspace()
        alphabet = list(map(chr, range(33, 127)))
    byte_pieces = () if is_byte_level else BYTE_PIECES
    trainer = trainers.BpeTrainer(
        special_tokens=[*SPECIAL_TOKENS, *byte_pieces], initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(_CORPUS, trainer)
    trained = Tokenizer(tokenizer.model)  # in which the byte pieces are ordinary tokens
    trained.pre_tokenizer, trained.decoder = tokenizer.pre_tokenizer, tokenizer.decoder
    trained.add_special_tokens(SPECIAL_TOKENS)
    return transformers.TokenizersBackend(tokenizer_object=trained, bos_token="<s>", eos_token="</s>")


def save_tiny_model(directory, family, seed=0):
    torch.manual_seed(seed)
    tokenizer = create_tokenizer(is_byte_level=family != "llava")
    tokenizer.chat_template = _CHAT_TEMPLATE
    text_config = _LAYERS | {"num_key_value_heads": 1, "vocab_size": len(tokenizer) + 3, "initializer_range": 0.2}
    text_config |= {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 1}
    vision_config = _LAYERS | {"image_size": 64, "patch_size": 16}
    fields = {"image_token_id": SPECIAL_TOKENS.index("<image>")}
    if family in ("idefics3", "smolvlm"):
        fields |= {"scale_factor": 2, "pad_token_id": 1}
        image_processor = transformers.Idefics3ImageProcessorPil()
    elif family == "llava":
        fields = {"image_token_index": fields["image_token_id"]}
        image_processor = transformers.CLIPImageProcessorPil()
    else:
        text_config |= {"head_dim": 16, "rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]}}
        vision_config = {"depth": 2, "hidden_size": 32, "num_heads": 2, "patch_size": 16} | {
            "qwen2_vl": {"embed_dim": 32},
            "qwen2_5_vl": {"intermediate_size": 48, "out_hidden_size": 32, "fullatt_block_indexes": [1]},
            "qwen3_vl": {"intermediate_size": 48, "out_hidden_size": 32, "deepstack_visual_indexes": [0]},
        }[family]
        image_processor = Qwen2VLImageProcessorPil(patch_size=16)
    config = transformers.AutoConfig.for_model(family, text_config=text_config, vision_config=vision_config, **fields)
    for component in (transformers.AutoModelForImageTextToText.from_config(config), tokenizer, image_processor):
        component.save_pretrained(directory)
    return str(directory)


def create_backbone(directory, **settings):
    """In eval mode, with random adapters and coordinate embeddings, as if it had been trained."""
    torch.manual_seed(0)
    backbone = VisionLanguageBackbone(directory, **SETTINGS | settings)
    for name, parameter in backbone.named_parameters():
        if "lora_B" in name or "coordinate_output" in name:
            torch.nn.init.normal_(parameter, std=0.3)
    return backbone.eval()
