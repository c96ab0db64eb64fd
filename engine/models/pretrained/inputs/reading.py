"""The tokens that a model reads, and where the slots and the operands are among them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from engine.errors import SortieError, Span
from engine.models.common.scene import Operand, Scene
from engine.models.pretrained.inputs.cutting import cut_to_fit
from engine.models.pretrained.inputs.linearisation import Passage
from engine.models.pretrained.inputs.tokeniser import Tokeniser, Tokens
from engine.models.pretrained.settings import Settings
from engine.phrasebook.grammar.book import LOGIC_TYPES
from engine.tables.table import Table

# The most that a written template has, with its end.
TEMPLATE_TOKENS = 96
# One token for BART and GPT-2. Beam search divides by length, and so would favour a slot that took several.
_TERSE_SLOT = "ENT"
_SLOT = re.compile(r"\[ENT\d+\]")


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
                operands.append(words_at(scene, operand.mention.start, operand.mention.end, template[0]))
            else:
                assert operand.position is not None
                cell = _cell(scene, operand, passage)
                operands.append(cell or passage.names[operand.position])
                if operand.row is not None and not cell:
                    cut_cells[at] = scene.table.columns[operand.position].texts[operand.row]
        return Reading(
            self._framed(tokens.ids),
            self._range(tokens, template),
            [self._range(tokens, words_at(scene, at, at + 1, template[0])) for at in scene.slot_tokens],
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


def words_at(scene: Scene, first: int, end: int, offset: int = 0) -> Span:
    """The characters of these words of a template that starts at `offset`."""
    return offset + scene.links.tokens[first].start, offset + scene.links.tokens[end - 1].end


def _cell(scene: Scene, operand: Operand, passage: Passage) -> Span | None:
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
