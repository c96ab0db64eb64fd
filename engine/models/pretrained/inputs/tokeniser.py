"""Text to tokens and back. Whatever a cell holds, it never becomes one of the model's special tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from engine.errors import Span


class Tokens(NamedTuple):
    ids: list[int]
    # Each one's range of characters.
    starts: list[int]
    ends: list[int]

    def covering(self, characters: Span) -> Span:
        """The range of tokens that overlap these characters."""
        return bisect_right(self.ends, characters[0]), bisect_left(self.starts, characters[1])

    def replace(self, characters: Span, ids: list[int]) -> None:
        first, end = self.covering(characters)
        self.ids[first:end] = ids
        self.starts[first:end], self.ends[first:end] = ([side] * len(ids) for side in characters)


class Tokeniser:
    """Sets nothing after it is made, so that threads can share it."""

    def __init__(self, description: str) -> None:
        """`description` is the content of a tokenizer.json."""
        try:
            self._tokenizer = Tokenizer.from_str(description)
        except Exception as error:  # tokenizers raises nothing narrower
            raise ValueError(f"its tokenizer cannot be read: {error}") from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        self.special = {at for at, token in self._tokenizer.get_added_tokens_decoder().items() if token.special}
        framed = self._tokenizer.encode("a")
        inside = [at for at, is_special in enumerate(framed.special_tokens_mask) if not is_special]
        if not inside:
            raise ValueError("its tokenizer is missing or empty")
        # What the model expects around a text.
        self.opening: list[int] = framed.ids[: inside[0]]
        self.closing: list[int] = framed.ids[inside[-1] + 1 :]

    def save(self, path: Path) -> None:
        path.write_text(self._tokenizer.to_str(), encoding="utf-8")

    def encode(self, text: str) -> Tokens:
        """Without the opening and the closing."""
        text = text.encode(errors="replace").decode()  # half a surrogate pair is refused
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        tokens = Tokens([], [], [])
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            for piece in self._spelt(text[start:end]) if token in self.special else (token,):
                tokens.ids.append(piece)
                tokens.starts.append(start)
                tokens.ends.append(end)
        return tokens

    def _spelt(self, text: str) -> list[int]:
        """T5's own vocabulary holds "</s>", so that it is found even when special tokens are not looked for."""
        return [token.id for character in text.strip() for token in self._tokenizer.model.tokenize(character)]

    def count(self, text: str) -> int:
        return len(self.encode(text).ids)

    def decode(self, ids: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(list(ids), skip_special_tokens=True)
        return text.strip()
