"""Word meanings from a pre-trained sentence encoder. They are training labels; an agent never runs the encoder."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
lazy from transformers import AutoModel, AutoTokenizer

from pix2act.data.examples import MEANING_WIDTH, WordVectors
from pix2act.data.store import EpisodeStore
from pix2act.errors import add_error_context
from pix2act.system.files import write_atomically
from pix2act.wording.lexicon import list_captions, list_icon_meanings

_WORD_PATTERN = re.compile(r"[a-z]{2,}")
_MAX_INSTRUCTION_WORDS = 1200  # a small network has to memorize each
_MIN_COUNT = 8
_MAX_FRACTION = 0.05  # of the instructions; a more frequent word is part of a template
_BATCH_SIZE = 256


def get_word_vector_path(directory: Path, encoder_name: str) -> Path:
    return directory / f"word-vectors-{Path(encoder_name).name}.npz"


def write_word_vectors(path: Path, encoder_name: str, directories: Iterable[Path]) -> None:
    """Encodes the interface lexicon, and the common words of the instructions stored in `directories`."""
    words = sorted(_list_lexicon_words() | _list_instruction_words(directories))
    embeddings = _encode_texts(words, encoder_name)
    left, singular_values, _ = np.linalg.svd(embeddings - embeddings.mean(0), full_matrices=False)
    components = (left * singular_values)[:, :MEANING_WIDTH]
    vectors = np.pad(components, ((0, 0), (0, MEANING_WIDTH - components.shape[1])))
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, words=words, vectors=vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@lru_cache(maxsize=4)
def read_word_vectors(path: Path) -> WordVectors:
    with np.load(path) as arrays:
        return dict(zip(arrays["words"].tolist(), arrays["vectors"].astype(np.float16), strict=True))


def _list_lexicon_words() -> set[str]:
    meanings = list_icon_meanings()
    phrases = [*list_captions(), *(name for meaning in meanings for name in meaning.names)]
    return {*_WORD_PATTERN.findall(" ".join(phrases).lower()), *(meaning.key.lower() for meaning in meanings)}


def _list_instruction_words(directories: Iterable[Path]) -> set[str]:
    instructions = {
        instruction
        for directory in directories
        for instruction in EpisodeStore(directory).read_table()["instruction"].unique().drop_null().to_pylist()
    }
    counts = Counter(word for instruction in instructions for word in set(_WORD_PATTERN.findall(instruction.lower())))
    ranking = sorted(counts, key=lambda word: (-counts[word], word))
    common = [word for word in ranking if _MIN_COUNT <= counts[word] <= _MAX_FRACTION * len(instructions)]
    return set(common[:_MAX_INSTRUCTION_WORDS])


@torch.no_grad()
def _encode_texts(texts: Sequence[str], encoder_name: str) -> NDArray[np.float32]:
    """[texts, width] the mean of each text's token embeddings."""
    with add_error_context(f"cannot load data.sentence_encoder {encoder_name}", (OSError, ValueError)):
        tokenizer, model = AutoTokenizer.from_pretrained(encoder_name), AutoModel.from_pretrained(encoder_name)
    embeddings = []
    for start in range(0, len(texts), _BATCH_SIZE):
        inputs = tokenizer(texts[start : start + _BATCH_SIZE], padding=True, return_tensors="pt")
        mask = inputs["attention_mask"][..., None]
        embeddings.append((model(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1))
    return torch.cat(embeddings).float().numpy()
