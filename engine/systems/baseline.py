"""Systems in which no trained network takes part, as their sentences say: the phrasebook, and one fixed pattern."""

from collections.abc import Iterator, Sequence
from random import Random

from engine.descriptions.description import Description, Slot, fill
from engine.descriptions.sampling import Candidates, FreeText, SampledSentence
from engine.descriptions.summaries.findings import Finding, Worded
from engine.errors import SortieError
from engine.language.execution.choices import draw_choices
from engine.language.syntax import Node, SlotRef, is_choice, rewrite, slots_used, topological_order
from engine.models.catalogue import PATTERN, PHRASEBOOK
from engine.phrasebook.grammar.book import book
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.grammar.phrase import Phrase, Unbound
from engine.phrasebook.matching.reader import read_clause
from engine.phrasebook.meanings.claims import stated
from engine.phrasebook.meanings.levels import level_of
from engine.phrasebook.meanings.meaning import Meaning
from engine.phrasebook.writer import Writer
from engine.profile.pivots import pivots
from engine.tables.table import Table
from engine.text.template import Template, without_slot_marks

_TRIES_AN_ATTEMPT = 6
_MOST_READINGS = 12
_DRAWS = 4


class Phrasebook:
    name = PHRASEBOOK

    def attempts(self, table: Table, count: int, random: Random) -> list[Description]:
        families = [family for family in book().families if family.is_written]
        found: list[Description] = []
        for writer, most in ((Writer(table, random), count), (Writer(table, random, any_column=True), count * 5 // 4)):
            for family in random.choices(families, [family.weight for family in families], k=count * _TRIES_AN_ATTEMPT):
                if len(found) < most and (draft := writer.draft(family)) and draft.programmes:
                    found.append(fill(table, draft.template, draft.programmes, list(draft.programmes), self.name))
        return found

    def say(self, findings: Sequence[Finding], random: Random) -> list[list[Worded]]:
        drafts = (Writer(own.pivot.table, random).worded(own.family, own.variables, own.low) for own in findings)
        return [[Worded(draft.template, draft.programmes, self.name)] if draft else [] for draft in drafts]

    def fillings(self, table: Table, template: Template, seed: int) -> Iterator[Description]:
        """Every slot fails unless the template reads as one of the phrasebook's wordings."""
        random = Random(seed)
        readings = _readings(template, table, Tier.READ) or _readings(template, table, Tier.LOOSE)
        # A free choice can make nearly any sentence true, so a reading that computes its slots is the likelier one.
        readings.sort(key=lambda reading: (sum(map(is_choice, reading[1].values())), reading[0]))
        for _, trees in readings[:_MOST_READINGS]:
            for _ in range(_DRAWS if any(map(is_choice, trees.values())) else 1):
                yield fill(table, template.text, draw_choices(table, trees, random).programmes, list(trees), self.name)
        if not readings:
            error = SortieError("template", "The phrasebook cannot read this wording. The trained model may.")
            slots = [Slot(name, "", error=error) for name in template.slots]
            yield Description(template.text, template.slots, slots, self.name)


def _readings(template: Template, table: Table, furthest: Tier) -> list[tuple[Tier, dict[str, Node]]]:
    return [
        (phrase.tier, {name: pivot.written_out(tree) for name, tree in trees.items()})
        for pivot in pivots(table)
        for phrase in read_clause(template.text, pivot.table, furthest)
        for trees in _programmes(phrase, pivot.table)
    ]


def _programmes(phrase: Phrase, table: Table) -> Iterator[dict[str, Node]]:
    """The slots' programmes in running order, if the phrase has a meaning."""
    try:
        picked = {name for name, said in phrase.said if said.slot}
        blanks = Meaning(phrase, table, picked, level_of(phrase, table).ways[0]).blanks
        trees = {blank.key: blank.tree for blank in blanks}
        names: dict[str, Node] = {
            blank.key: SlotRef(blank.said.slot) if blank.said.slot else stated(blank, trees, table).node
            for blank in blanks
        }
    except Unbound:
        return
    programmes = {
        blank.said.slot: rewrite(blank.tree, lambda node: names[node.name] if isinstance(node, SlotRef) else node)
        for blank in blanks
        if blank.said.slot
    }
    if len(programmes) == sum(bool(blank.said.slot) for blank in blanks):
        order = topological_order({name: slots_used(tree) for name, tree in programmes.items()})
        yield {name: programmes[name] for name in order}


class Pattern(FreeText):
    """One fixed sentence, which is seldom true and scores nearly as well in BLEU as trained systems do."""

    name = PATTERN

    def draw(
        self, tables: Sequence[Table], count: int, seeds: Sequence[int], explains: bool = False
    ) -> list[Candidates]:
        return [Candidates([SampledSentence(Description(_sentence(table), [], [], self.name))]) for table in tables]


def _sentence(table: Table) -> str:
    where = f" in the {table.title}" if table.title else ""
    return without_slot_marks(f"{table.columns[0].texts[0]} had the highest {table.columns[-1].name}{where}.")
