"""SORTIE as the paper runs it. It has learnt no findings, so of each it is given only the columns."""

from collections.abc import Sequence
from dataclasses import replace

from engine.descriptions.finders import findings_of
from engine.descriptions.sampling import Candidates, SampledSentence, Sampler
from engine.descriptions.summaries.planning import columns_of, page_of, plan
from engine.models.describers.sortie import Sortie
from engine.models.generators.blocks.words import as_a_sentence
from engine.tables.table import Table

# One beam search gives several templates, of which the later ones are mostly the first again.
_FROM_A_SEARCH = 3


class Unplanned(Sortie, Sampler):
    """Its sentences are its own, verified or not. The phrasebook would stand in for nearly all that had to be."""

    def draw(
        self, tables: Sequence[Table], count: int, seeds: Sequence[int], explains: bool = False
    ) -> list[Candidates]:
        return [self._candidates(table, count, seed) for table, seed in zip(tables, seeds, strict=True)]

    def _candidates(self, table: Table, count: int, seed: int) -> Candidates:
        views = _given_columns(table, max(1, count // 2), seed)
        found = self.likeliest_of(views, "logicnlg", _FROM_A_SEARCH)
        in_turn = [own[place] for place in range(_FROM_A_SEARCH) for own in found if place < len(own)]
        written = (SampledSentence(replace(own, template=as_a_sentence(own.template)).on(table)) for own in in_turn)
        return Candidates([own for own in written if not own.is_garbled][:count])


def _given_columns(table: Table, count: int, seed: int) -> list[Table]:
    findings = findings_of(table)
    # A study's seed is any number, and there are fewer pages than findings.
    planned = plan(page_of(findings, count, seed % max(1, len(findings))), 2 * count, is_choosy=False)
    named = dict.fromkeys(tuple(own.name for own in table.columns if own.name in columns_of(one)) for one in planned)
    return [table.with_columns(names) for names in named if names][:count] or [table]
