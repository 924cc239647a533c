"""Lossless tokenization: what the grammar requires, and an implementation for SentencePiece's unigram models."""

import re
import string
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence

from tokenizers.models import Unigram

from pix2act.actions import PAPER_MODIFIERS, PAPER_NAMED_KEYS, PAPER_POINTER_TYPES, Key, Keys, Scroll
from pix2act.episodes import ELEMENT_KINDS

Piece = tuple[str, float]  # as SentencePiece writes it, with its log-probability

_SPACE = "▁"
BYTE_PIECES = tuple(f"<0x{byte:02X}>" for byte in range(256))
WORD_PATTERN = re.compile(" [^ ]*")
_LOCAL_NUMBER_COUNT = 256


class BaseVocabulary(ABC):
    """Every text has exactly one tokenization, and a prefix of it that ends with a character is also one.

    Attributes:
        end_token: the id that ends a text.
        byte_tokens: the id of each of the 256 bytes.
    """

    end_token: int
    byte_tokens: list[int]
    _bytes: list[bytes]  # by token; empty for a token that decodes to no text

    def __len__(self) -> int:
        return len(self._bytes)

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """The tokens of a space and then `text`. Words are tokenized independently."""

    def encode_coordinate(self, coordinate: int) -> list[int]:
        """The tokens of a pointer action's x or y, which decode to a space and its digits."""
        return self.encode(str(coordinate))

    def decode_bytes(self, tokens: Sequence[int]) -> bytes:
        """The UTF-8 bytes of `tokens`, with the leading space. They may end inside a character."""
        return b"".join(self._bytes[token] for token in tokens)

    def decode(self, tokens: Sequence[int]) -> str:
        return self.decode_bytes(tokens).decode().removeprefix(" ")


class Vocabulary(BaseVocabulary):
    """A SentencePiece vocabulary in which every text has exactly one tokenization.

    T5's tokenizer folds Unicode, merges spaces, drops unknown characters and reads `</s>` in a text as the end. This
    splits words by the same pieces and scores, but changes no character, and encodes unknown ones as bytes.

    Args:
        pieces: in the order of their ids. Byte pieces are appended if they are missing.
        special_tokens: the ids that decode to no text.
        end_token: the id that ends a text.
    """

    def __init__(self, pieces: Iterable[Piece], special_tokens: Collection[int], end_token: int) -> None:
        self.pieces = [(piece, score) for piece, score in pieces]
        known_pieces = {piece for piece, _ in self.pieces}
        self.pieces += [(piece, 0.0) for piece in BYTE_PIECES if piece not in known_pieces]
        self.special_tokens = sorted(special_tokens)
        self.end_token = end_token

        token_by_piece = {piece: token for token, (piece, _) in enumerate(self.pieces)}
        self.byte_tokens = [token_by_piece[piece] for piece in BYTE_PIECES]
        reserved = {*special_tokens, *self.byte_tokens}
        # No text holds a NUL, so the segmenter never finds a reserved piece in one.
        texts = [
            (f"\0{token}" if token in reserved else piece.replace(_SPACE, " "), score)
            for token, (piece, score) in enumerate(self.pieces)
        ]
        self._segmenter = Unigram(texts, unk_id=end_token)
        self._bytes = [b"" if token in reserved else text.encode() for token, (text, _) in enumerate(texts)]
        for byte, token in enumerate(self.byte_tokens):
            self._bytes[token] = bytes([byte])

    def encode(self, text: str) -> list[int]:
        tokens = []
        for word in WORD_PATTERN.findall(f" {text}"):
            for segment in self._segmenter.tokenize(word):
                is_known = self._bytes[segment.id]
                tokens += [segment.id] if is_known else [self.byte_tokens[byte] for byte in segment.value.encode()]
        return tokens


def create_local_vocabulary() -> Vocabulary:
    """For a model with no pre-trained tokenizer: a token for each paper verb and key, number, tag and character.

    Other words are spelled in characters. The size is fixed, since a run that resumes must match its checkpoint.
    """
    characters = string.ascii_letters + string.digits + string.punctuation
    words = [
        *(action_type.verb for action_type in PAPER_POINTER_TYPES),
        *(Scroll.verb, Key.verb, Keys.verb),
        *PAPER_NAMED_KEYS,
        *PAPER_MODIFIERS,
        *map(str, range(_LOCAL_NUMBER_COUNT)),
        *(tag for kind in ELEMENT_KINDS for tag in (f"<{kind}>", f"</{kind}>")),
        *characters,
        "",
    ]
    special_tokens = ["<pad>", "</s>", "<unk>"]
    pieces = dict.fromkeys([*special_tokens, *(_SPACE + word for word in words), *characters], -1.0)
    return Vocabulary(pieces.items(), range(len(special_tokens)), end_token=1)
