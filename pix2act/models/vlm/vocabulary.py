"""Lossless tokenization with a language model's byte-pair encoding, extended by one token for each coordinate."""

import json
from contextlib import suppress
from itertools import groupby
from typing import Any

from tokenizers.models import BPE
from transformers.convert_slow_tokenizer import bytes_to_unicode

from pix2act.errors import Pix2ActError
from pix2act.models.decoding.vocabulary import BYTE_PIECES, WORD_PATTERN, BaseVocabulary

_BYTE_BY_CHARACTER = {character: byte for byte, character in bytes_to_unicode().items()}
_BYTE_BY_PIECE = {piece: byte for byte, piece in enumerate(BYTE_PIECES)}


class BpeVocabulary(BaseVocabulary):
    """Applies the tokenizer's merges to whole characters, without its normalizer or its special tokens.

    Ordinary text gets the tokenizer's own ids. A character that has no token is encoded as single bytes.

    Args:
        tokenizer: a transformers tokenizer with a byte-level BPE model, or a SentencePiece one with byte fallback.
        text_token_count: the size of the model's output layer. Coordinate i is the token `text_token_count + i`.
        coordinate_count: the number of coordinate tokens.
    """

    def __init__(self, tokenizer: Any, text_token_count: int, coordinate_count: int) -> None:
        serialized = json.loads(tokenizer.backend_tokenizer.to_str())
        model = serialized["model"]
        if model["type"] != "BPE" or tokenizer.eos_token_id is None:
            raise Pix2ActError(f"the tokenizer must be BPE with an eos_token, got {model['type']}")
        self.end_token = tokenizer.eos_token_id
        self.text_token_count = text_token_count
        is_byte_level = "ByteLevel" in json.dumps(serialized["decoder"])
        special_tokens = {token["id"] for token in serialized["added_tokens"]} | {self.end_token}

        self._bytes = [b""] * text_token_count + [f" {index}".encode() for index in range(coordinate_count)]
        token_by_byte: dict[int, int] = {}
        text_by_piece: dict[str, str] = {}
        unused_tokens = []  # parts of characters, which merges of whole characters never produce
        for piece, token in sorted(model["vocab"].items(), key=lambda entry: entry[1]):
            if token in special_tokens:
                continue
            encoded = _decode_piece(piece, is_byte_level)
            if len(encoded) == 1:
                token_by_byte.setdefault(encoded[0], token)
            if piece not in _BYTE_BY_PIECE:
                with suppress(UnicodeDecodeError):
                    text_by_piece[piece] = encoded.decode()
            if len(encoded) == 1 or piece in text_by_piece:
                self._bytes[token] = encoded
            else:
                unused_tokens.append(token)

        missing_bytes = [byte for byte in range(256) if byte not in token_by_byte]  # SmolVLM's tokenizer lacks 21
        if len(missing_bytes) > len(unused_tokens):
            raise Pix2ActError(f"the tokenizer must have a token for every byte, but it lacks {len(missing_bytes)}")
        for byte, token in zip(missing_bytes, unused_tokens, strict=False):
            token_by_byte[byte], self._bytes[token] = token, bytes([byte])
        self.byte_tokens = [token_by_byte[byte] for byte in range(256)]

        self._token_by_text = {text: model["vocab"][piece] for piece, text in text_by_piece.items()}
        merges = [
            (text_by_piece[left], text_by_piece[right])
            for left, right in model["merges"]
            if {left, right, left + right} <= text_by_piece.keys()
        ]
        self._segmenter = BPE(self._token_by_text, merges)

    def encode(self, text: str) -> list[int]:
        tokens = []
        for word in WORD_PATTERN.findall(f" {text}"):
            for is_known, characters in groupby(word, self._token_by_text.__contains__):
                segment = "".join(characters)
                if is_known:
                    tokens += [token.id for token in self._segmenter.tokenize(segment)]
                else:
                    tokens += [self.byte_tokens[byte] for byte in segment.encode()]
        return tokens

    def encode_coordinate(self, coordinate: int) -> list[int]:
        return [self.text_token_count + coordinate]


def _decode_piece(piece: str, is_byte_level: bool) -> bytes:
    if is_byte_level:
        return bytes(_BYTE_BY_CHARACTER[character] for character in piece)
    return bytes([_BYTE_BY_PIECE[piece]]) if piece in _BYTE_BY_PIECE else piece.replace("▁", " ").encode()
