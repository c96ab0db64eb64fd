"""Which wordings could cover which tokens, whatever they would mean. This only saves the reader time.

It heeds no condition on columns, so it lets through all that the reader would accept, and a little more.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from engine.phrasebook.grammar.book import Family, Test, Wording, book
from engine.phrasebook.grammar.notation import TIER_MARKS, Blank, Choice, Mark, Named, Part, Piece, Term, Tier, Words
from engine.phrasebook.grammar.terms import read_term, row_terms, title_terms
from engine.phrasebook.grammar.traits import candidates
from engine.phrasebook.matching.mentions import Mention
from engine.tables.table import Table, per_table

# What takes any number of words.
Stretch = Choice | Term | Blank
_ANY_BLANK = Blank("")


@dataclass(eq=False, slots=True)
class Branch:
    # The sequences that end here, by their places in `Choice.sequences`.
    finished: list[int] = field(default_factory=list)
    words: dict[str, Branch] = field(default_factory=dict)
    stretches: dict[Stretch, Branch] = field(default_factory=dict)
    # Stretches that begin with one of a few words are kept apart, under each of those.
    opened_by: dict[str, dict[Stretch, Branch]] = field(default_factory=dict)


def branches(choice: Choice, furthest: Tier) -> Branch:
    root: Branch | None = choice.memo.get(furthest)
    if root is None:
        root = Branch()
        for number, (sequence, _) in enumerate(choice.sequences):
            _add(root, number, sequence, furthest)
        choice.memo[furthest] = root  # only now, since another thread may look
    return root


def one_of(choices: Iterable[Choice]) -> Choice:
    return Choice([[[choice]] for choice in choices])


@cache
def clauses(furthest: Tier, reported: bool = False) -> tuple[Choice, list[tuple[Family, Wording]]]:
    """Every wording of a clause as one choice, and what each of its sequences is."""
    families = book().reports if reported else (*book().findings.values(), *book().families)
    found = [(f, w) for f in families for w in f.wordings if w.tier <= furthest]
    return one_of(wording.pieces for _, wording in found), found


@cache
def parts(form: str) -> tuple[Choice, list[tuple[Test, Wording]]]:
    """The same for one form of the tests."""
    found = [(test, wording) for test in (*book().tests, *book().pickers) for wording in test.forms.get(form, ())]
    return one_of(wording.pieces for _, wording in found), found


def _add(branch: Branch, number: int, sequence: Sequence[Piece], furthest: Tier) -> None:
    if len(sequence) == 1 and isinstance(sequence[0], Choice):
        for inner, _ in sequence[0].sequences:
            _add(branch, number, inner, furthest)
        return
    if any(isinstance(piece, Mark) and TIER_MARKS.get(piece.name, Tier.WRITE) > furthest for piece in sequence):
        return
    for piece in sequence:
        if isinstance(piece, Words):
            for key in piece.keys:
                branch = branch.words.get(key) or branch.words.setdefault(key, Branch())
        elif stretch := _stretch(piece):
            homes = [branch.opened_by.setdefault(key, {}) for key in _first_words(stretch, furthest)]
            homes = homes or [branch.stretches]
            branch = homes[0].get(stretch) or Branch()
            for home in homes:
                home[stretch] = branch
    branch.finished.append(number)


def _first_words(stretch: Stretch, furthest: Tier) -> list[str]:
    """Empty if it may begin with other words too, or take none."""
    root = branches(stretch, furthest) if isinstance(stretch, Choice) else None
    return [*root.words, *root.opened_by] if root and not (root.stretches or root.finished) else []


def _stretch(piece: Piece) -> Stretch | None:
    if isinstance(piece, Named):
        return book().phrases[piece.phrase]
    if isinstance(piece, Part):
        return parts(piece.form)[0]
    if isinstance(piece, Blank):
        return _ANY_BLANK
    return piece if isinstance(piece, (Choice, Term)) else None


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

    def wordings(self, reported: bool) -> list[int]:
        """The places in `clauses` of those that could cover the whole sentence, with what may stand around them."""
        starts = self._after("opening", [self._hard[0]])
        starts |= set() if reported else self._after("scope_opening", starts)
        ways = [way for at in starts for way in self._ways(clauses(self._furthest, reported)[0], at)]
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
        if not isinstance(stretch, Term) or stretch.variable in ("nth", "few"):
            return self._mention_ends.get(at, ())
        if stretch.variable == "title":
            return self._ends(title_terms(self._table)[stretch.form] or _NOTHING, at)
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
