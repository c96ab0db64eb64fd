"""Which wordings could cover which tokens, whatever they would mean. This only saves the reader time.

It heeds no condition on columns, so it lets through all that the reader would accept, and a little more.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from engine.phrasebook.book import book
from engine.phrasebook.branches import Stretch, branches, clauses, one_of
from engine.phrasebook.mentions import Mention
from engine.phrasebook.notation import Choice, Term, Tier, Words
from engine.phrasebook.terms import read_term, row_terms
from engine.phrasebook.traits import candidates
from engine.tables.table import Table, per_table

_NOTHING = Choice([])


class Prefilter:
    def __init__(
        self,
        keys: Sequence[str],
        hard: Sequence[int],
        mentions: Mapping[int, Sequence[Mention]],
        table: Table,
        furthest: Tier,
    ) -> None:
        """`keys` end with an empty one. `hard` gives each place's first token that cannot be passed over."""
        self._keys, self._hard, self._table, self._furthest = keys, hard, table, furthest
        self._mention_ends: dict[int, set[int]] = defaultdict(set)
        for start, found in mentions.items():
            self._mention_ends[hard[start]].update(hard[mention.end] for mention in found)
        self._known_ways: list[dict[Choice, list[tuple[int, int]]]] = [{} for _ in keys]
        self._known_ends: list[dict[Stretch, Collection[int]]] = [{} for _ in keys]

    def wordings(self) -> list[int]:
        """The places in `clauses` of those that could cover the whole sentence, with what may stand around them."""
        starts = self._after("opening", [self._hard[0]])
        starts |= self._after("scope_opening", starts)
        ways = [way for at in starts for way in self._ways(clauses(self._furthest)[0], at)]
        ends = {end for _, end in ways}
        last = {
            at for at in ends if self._hard[-1] in self._after("closing", {at} | self._after("scope_closing", [at]))
        }
        return sorted({number for number, end in ways if end in last})

    def sequences(self, choice: Choice, places: Iterable[int]) -> list[int]:
        """The places in `choice.sequences` of those that could begin at one of these tokens."""
        return sorted({number for at in places for number, _ in self._ways(choice, self._hard[at])})

    def columns(self, piece: Term, at: int) -> list[int]:
        """The columns that the variable can stand for, and whose words could begin here."""
        choice, positions = _columns_worded(self._table, piece)
        return [positions[number] for number in self.sequences(choice, [at])]

    def _after(self, phrase: str, places: Iterable[int]) -> set[int]:
        return {end for at in places for _, end in self._ways(book().phrases[phrase], at)}

    def _ways(self, choice: Choice, start: int) -> list[tuple[int, int]]:
        """Each sequence that fits from here, with where it ends."""
        found = self._known_ways[start].get(choice)
        if found is None:
            found, waiting = [], [(branches(choice, self._furthest), start)]
            for branch, at in waiting:
                if branch.finished:
                    found += [(number, at) for number in branch.finished]
                key, known = self._keys[at], self._known_ends[at]
                if key in branch.words:
                    waiting.append((branch.words[key], self._hard[at + 1]))
                stretches = branch.stretches | branch.opened_by[key] if key in branch.opened_by else branch.stretches
                for stretch, following in stretches.items():
                    if (ends := known.get(stretch)) is None:
                        ends = known[stretch] = self._ends(stretch, at)
                    for end in ends:
                        waiting.append((following, end))
            self._known_ways[start][choice] = found
        return found

    def _ends(self, stretch: Stretch, at: int) -> Collection[int]:
        if isinstance(stretch, Choice):
            ways = self._ways(stretch, at)
            return {end for _, end in ways} if ways else ()
        if not isinstance(stretch, Term) or stretch.variable == "nth":
            return self._mention_ends.get(at, ())
        if stretch.variable == "title":
            return self._ends(_title(self._table), at)
        if stretch.variable != "N":
            return self._ends(_columns_worded(self._table, stretch)[0], at)
        any_noun = [self._hard[at + 1]] if self._furthest == Tier.LOOSE and self._keys[at] else []
        return {*self._ends(row_terms(self._table)[stretch.form] or _NOTHING, at), *any_noun}


def _columns_worded(table: Table, piece: Term) -> tuple[Choice, list[int]]:
    """The wordings of all the columns that the variable can stand for as one choice, and each sequence's column."""
    known, kind = _worded(table), piece.variable[0]
    if (kind, piece.form) not in known:
        found = {at: wordings for at in candidates(table)[kind] if (wordings := read_term(table, at, piece.form))}
        known[kind, piece.form] = one_of(found.values()), list(found)
    return known[kind, piece.form]


@per_table
def _worded(table: Table) -> dict[tuple[str, str], tuple[Choice, list[int]]]:
    return {}


@per_table
def _title(table: Table) -> Choice:
    return Choice([[[Words.of(table.title)]]]) if table.title else _NOTHING
