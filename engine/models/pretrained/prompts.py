"""From a table and a template to the tokens that a language model reads, and where each slot and operand is."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from engine.errors import SortieError, Span
from engine.models.common.scene import Operand, Scene
from engine.models.pretrained.settings import Settings
from engine.phrasebook.grammar.book import LOGIC_TYPES
from engine.tables.table import Table

LONGEST_CELL = 100
_LONGEST_TITLE = 200

# The most that a written template has, with its end.
TEMPLATE_TOKENS = 96
# One token for BART and GPT-2. Beam search divides by length, and so would favour a slot that took several.
_TERSE_SLOT = "ENT"
_SLOT = re.compile(r"\[ENT\d+\]")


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
    """Whatever a cell holds, it never becomes one of the model's special tokens.

    It sets nothing after it is made, so that threads can share it.
    """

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


@dataclass
class Passage:
    text: str = ""
    # By position: where each column's name first stands.
    names: dict[int, Span] = field(default_factory=dict)
    # By position and row.
    cells: dict[tuple[int, int], Span] = field(default_factory=dict)

    def add(self, before: str, words: str) -> Span:
        """Returns the place of `words`."""
        start = len(self.text) + len(before)
        self.text += before + words
        return start, len(self.text)


def linearise(table: Table, columns: Sequence[int], rows: Sequence[int], terse: bool = False) -> Passage:
    """In the words of the paper's B.1, or as a terse grid. Rows keep their numbers. With none, columns are listed."""
    if terse:
        return _grid(table, columns, rows)
    passage = Passage("Given the table")
    if title := _on_one_line(table.title[:_LONGEST_TITLE]):
        passage.add(" titled ", title)
    for at, row in enumerate(rows):
        passage.text += ";" if at else ","
        _add_row(passage, table, columns, row)
    for at, position in enumerate([] if rows else columns):
        name = _on_one_line(table.columns[position].name)
        passage.names[position] = passage.add(", " if at else ", the columns are ", name)
    passage.text += ". Start Describing: "
    return passage


def _row_text(table: Table, columns: Sequence[int], row: int, terse: bool) -> str:
    """What one row adds to a passage."""
    passage = Passage("" if terse else ";")
    (_add_grid_row if terse else _add_row)(passage, table, columns, row)
    return passage.text


def _grid(table: Table, columns: Sequence[int], rows: Sequence[int]) -> Passage:
    passage = Passage(" " + _on_one_line(table.title[:_LONGEST_TITLE]))
    for at, position in enumerate(columns):
        passage.names[position] = passage.add(" | " if at else " : ", _on_one_line(table.columns[position].name))
    for row in rows:
        _add_grid_row(passage, table, columns, row)
    passage.text += " => "
    return passage


def _add_grid_row(passage: Passage, table: Table, columns: Sequence[int], row: int) -> None:
    for at, position in enumerate(columns):
        passage.cells[position, row] = passage.add(" | " if at else " ; ", _cell(table, position, row))


def _add_row(passage: Passage, table: Table, columns: Sequence[int], row: int) -> None:
    passage.text += f" in row {row + 1}"
    for position in columns:
        passage.names.setdefault(position, passage.add(", the ", _on_one_line(table.columns[position].name)))
        passage.cells[position, row] = passage.add(" is ", _cell(table, position, row))


def _cell(table: Table, position: int, row: int) -> str:
    return _on_one_line(table.columns[position].texts[row][:LONGEST_CELL]) or "empty"


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def cut_to_fit(scene: Scene, context: int, count_tokens: Callable[[str], int], terse: bool = False) -> Passage:
    """Takes whole rows until one does not fit. If none does, the columns' names are kept, however long they are.

    Programmes still run on all rows.
    """
    table, columns = scene.table, scene.columns
    rows: list[int] = []
    used = count_tokens(linearise(table, columns, [], terse).text.rstrip()) if terse else 0
    for row in _by_preference(scene):
        used += count_tokens(_row_text(table, columns, row, terse))
        if used > context:
            break
        rows.append(row)
    # The title and the closing words need room too.
    while True:
        passage = linearise(table, columns, sorted(rows), terse)
        if not rows or count_tokens(passage.text.rstrip()) <= context:
            return passage
        rows.pop()


def _by_preference(scene: Scene) -> Iterator[int]:
    """Rows that the template names, then those that hold one of its numbers or dates, then the rest from the top."""
    mentions = sorted(scene.links.mentions, key=lambda mention: mention.kind != "cell")
    named = dict.fromkeys(row for mention in mentions for row in mention.rows)
    return chain(named, (row for row in range(scene.table.row_count) if row not in named))


class Reading(NamedTuple):
    ids: list[int]
    # Ranges of tokens.
    template: Span
    slots: list[Span]
    operands: list[Span]
    # By operand, the text of each cell whose row was cut. Its range is that of its column's name.
    cut_cells: dict[int, str]


@dataclass(frozen=True)
class Reader:
    tokeniser: Tokeniser
    settings: Settings
    # The most tokens that the model can read at once.
    positions: int

    def prompt(self, table: Table, style: str) -> list[int]:
        """What a template is written from. Nothing in it depends on the template."""
        asked = f"{style.capitalize()}. " if self.settings.logic_types and style in LOGIC_TYPES else ""
        reserved = self.tokeniser.count(asked) + TEMPLATE_TOKENS
        passage = self._passage(Scene.of(table, ""), reserved, self.settings.context)
        return self._framed(self.tokeniser.encode(asked + passage.text.rstrip()).ids)

    def spelt(self, template: str) -> str:
        """As the model writes it. A slot is "[ENT]" (B.1), and keeps its number only if it stands in several places."""
        text = _SLOT.sub(lambda slot: slot[0] if template.count(slot[0]) > 1 else "[ENT]", template)
        if not self.settings.terse:
            return text
        return re.sub(r"(\w?)\[ENT\]", lambda slot: slot[0] if slot[1] else _TERSE_SLOT, text)

    def unspelt(self, written: str) -> str:
        return re.sub(rf"(?<![\w\[]){_TERSE_SLOT}(?![A-Z])", "[ENT]", written) if self.settings.terse else written

    def read(self, scene: Scene) -> Reading:
        """The table and then the template (3.3)."""
        context = self.settings.filling_context or self.settings.context
        passage = self._passage(scene, self.tokeniser.count(f" {scene.links.text}"), context)
        template = passage.add("", scene.links.text)
        tokens = self.tokeniser.encode(passage.text)
        for slot in _SLOT.finditer(scene.links.text) if self.settings.terse else ():
            place = template[0] + slot.start(), template[0] + slot.end()
            tokens.replace(place, self.tokeniser.encode(f" {_TERSE_SLOT}").ids)
        operands, cut_cells = [], {}
        for at, operand in enumerate(scene.operands):
            if operand.mention:
                operands.append(_words_at(scene, operand.mention.start, operand.mention.end, template[0]))
            else:
                assert operand.position is not None
                cell = _cell_span(scene, operand, passage)
                operands.append(cell or passage.names[operand.position])
                if operand.row is not None and not cell:
                    cut_cells[at] = scene.table.columns[operand.position].texts[operand.row]
        return Reading(
            self._framed(tokens.ids),
            self._range(tokens, template),
            [self._range(tokens, _words_at(scene, at, at + 1, template[0])) for at in scene.slot_tokens],
            [self._range(tokens, span) for span in operands],
            cut_cells,
        )

    def _passage(self, scene: Scene, reserved: int, context: int) -> Passage:
        room = self.positions - reserved - len(self._framed([]))
        passage = cut_to_fit(scene, min(context, room), self.tokeniser.count, self.settings.terse)
        if not passage.cells and self.tokeniser.count(passage.text.rstrip()) > room:
            raise SortieError(
                "limit",
                f"The title, the columns' names and the template take more than this model's {self.positions} tokens. "
                "Choose fewer columns, or shorten their names.",
            )
        return passage

    def _framed(self, ids: list[int]) -> list[int]:
        return self.tokeniser.opening + ids + self.tokeniser.closing

    def _range(self, tokens: Tokens, characters: Span) -> Span:
        """Characters that the tokenizer drops are stood for by the token before them."""
        first, end = tokens.covering(characters)
        return len(self.tokeniser.opening) + min(first, end - 1), len(self.tokeniser.opening) + end


def _words_at(scene: Scene, first: int, end: int, offset: int) -> Span:
    """The characters of these words of a template that starts at `offset`."""
    return offset + scene.links.tokens[first].start, offset + scene.links.tokens[end - 1].end


def _cell_span(scene: Scene, operand: Operand, passage: Passage) -> Span | None:
    """The first cell in the passage that has the operand's value."""
    if operand.position is None or operand.row is None:
        return None
    codes = scene.table.columns[operand.position].codes
    places = (
        span
        for (position, row), span in passage.cells.items()
        if position == operand.position and codes[row] == codes[operand.row]
    )
    return next(places, None)
