"""Sentences with slots."""

from __future__ import annotations

import re
from dataclasses import dataclass

from engine.errors import SortieError

MAX_SLOTS = 12
MAX_CHARACTERS = 600
_SLOT = re.compile(r"\[\s*ENT\s*(\d*)\s*\]", re.IGNORECASE)


@dataclass(frozen=True)
class Template:
    """`text` has slots [ENT1], [ENT2], … numbered from the left. One slot may stand in several places."""

    text: str

    @classmethod
    def parse(cls, typed: str) -> Template:
        """Accepts bare [ENT] and any numbering."""
        if len(typed) > MAX_CHARACTERS:
            raise SortieError("limit", f"A template has at most {MAX_CHARACTERS} characters.")
        numbers: dict[str, int] = {}

        def renumber(slot: re.Match[str]) -> str:
            return f"[ENT{numbers.setdefault(slot[1] or f'at {slot.start()}', len(numbers) + 1)}]"

        text = _SLOT.sub(renumber, " ".join(typed.split()))
        if broken := re.search(r"\[\s*ENT\d*\b.{0,10}", _SLOT.sub("", text), re.IGNORECASE):
            raise SortieError("template", f"A slot is written [ENT] or [ENT1], not “{broken[0]}”.")
        if not numbers:
            raise SortieError("template", "A template needs a slot: write [ENT] where a name or number belongs.")
        if len(numbers) > MAX_SLOTS:
            raise SortieError("limit", f"A template has at most {MAX_SLOTS} slots.")
        return cls(text)

    @property
    def slots(self) -> list[str]:
        return list(dict.fromkeys(f"ENT{number}" for number in _SLOT.findall(self.text)))

    def pieces(self) -> list[tuple[str, str | None]]:
        """(text, None) for words, and (text, name) for slots."""
        parts = _SLOT.split(self.text)
        pieces = [(f"[ENT{part}]", f"ENT{part}") if at % 2 else (part, None) for at, part in enumerate(parts)]
        return [piece for piece in pieces if piece[0]]


def without_slot_marks(text: str) -> str:
    """Keeps a sentence or header that happens to hold "[ENT]" from being taken for a slot."""
    return _SLOT.sub(lambda slot: f"({slot[0][1:-1]})", text)
