"""The grammar run backwards: every way in which it accounts for all the words of one clause."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from engine.language.syntax import ColumnRef, Node, SlotRef, walk
from engine.lexicon.numbers import has_fraction
from engine.lexicon.words import STOP_WORDS, tokenise
from engine.phrasebook.grammar.book import Family, Test, book
from engine.phrasebook.grammar.notation import (
    TIER_MARKS,
    Blank,
    Choice,
    Mark,
    Named,
    Part,
    Piece,
    Requires,
    Term,
    Tier,
    Words,
    softness,
    word_key,
)
from engine.phrasebook.grammar.phrase import Phrase, Way
from engine.phrasebook.grammar.terms import column_words, read_term, row_terms, title_terms
from engine.phrasebook.grammar.traits import candidates, has_trait
from engine.phrasebook.matching.mentions import Mention, find_mentions
from engine.phrasebook.matching.prefilter import Prefilter, clauses, parts
from engine.phrasebook.matching.reported_mentions import reported_mentions
from engine.profile.layout.roles import roles
from engine.profile.pivots import tally
from engine.tables.table import Table

# A place among the tokens, and what was understood up to it.
State = tuple[int, Phrase]
# More than this means that many columns share a name. The sentence is then left unread.
_MOST_STATES = 2000
# These traits choose among wordings of one meaning, so a sentence that ignores them is still read.
_MATTERS_OF_STYLE = frozenset(
    "count !count mass !mass label raw fitting !fitting bare group unsorted dating category !category adjective "
    "!adjective counted !counted summed !summed bare_name !bare_name office !office place !place linked !linked "
    "agent !agent sized !sized long !long origin !origin done !done proper !proper".split()
)
# A column with one of these needs no words to name it.
_EVIDENT = frozenset("nameless cryptic outcomes scores leading picked start end starting concluded decades".split())


class _TooAmbiguous(Exception):
    pass


def read_clause(text: str, table: Table, furthest: Tier = Tier.READ, reported: bool = False) -> list[Phrase]:
    """By the wordings of reports if `reported`, and otherwise by all the others."""
    try:
        return _Reader(text, table, furthest, reported).phrases()
    except _TooAmbiguous:
        return []


class _Reader:
    def __init__(self, text: str, table: Table, furthest: Tier, reported: bool) -> None:
        self.table, self.furthest, self.reported = table, furthest, reported
        tokens = tokenise(text)
        self.words = [*(token.text for token in tokens), ""]
        self.keys = [word and word_key(word) for word in self.words]
        self.end = len(tokens)
        # For each place, the first token from there that cannot be passed over.
        self.hard = [self.end] * (self.end + 1)
        for at, soft in reversed(list(enumerate(softness(self.words[:-1])))):
            self.hard[at] = self.hard[at + 1] if soft else at
        self.mentions = (reported_mentions if reported else find_mentions)(text, tokens, table)
        self._parts: dict[tuple[str, int], list[State]] = {}
        self._possible = Prefilter(self.keys, self.hard, self.mentions, table, furthest)

    def phrases(self) -> list[Phrase]:
        if not (possible := self._possible.wordings(self.reported)):
            return []
        opened = self.match(Named("opening"), [(0, Phrase(place=1 if self.reported else 2))])
        opened += [] if self.reported else self.match(Named("scope_opening"), opened)
        found: dict[Phrase, None] = {}
        for number in possible:
            family, wording = clauses(self.furthest, self.reported)[1][number]
            begun = _at_tier([(at, phrase._replace(rule=family)) for at, phrase in opened], wording.tier)
            states = self.match(wording.pieces, begun)
            states += self.match(Named("scope_closing"), [own for own in states if self._may_narrow(own[0], family)])
            for at, phrase in self.match(Named("closing"), states):
                if self.hard[at] == self.end and (family.negatable or not phrase.negated):
                    found |= dict.fromkeys(self._completed(phrase))
        return list(found)

    def _may_narrow(self, at: int, family: Family) -> bool:
        """ "Ely was the opponent once, on 4 May" does not count within that day."""
        return not self.reported and not (family.logic == "count" and "," in self.words[at : self.hard[at]])

    def match(self, piece: Piece, states: list[State]) -> list[State]:
        if not states:
            return []
        if isinstance(piece, Words):
            return [found for state in states if (found := self._words(piece, *state))]
        if isinstance(piece, Choice):
            return self._choice(piece, states)
        if isinstance(piece, Named):
            return self._choice(book().phrases[piece.phrase], states)
        if isinstance(piece, Mark):
            if piece.name == "not":
                return [(at, phrase._replace(negated=True)) for at, phrase in states if not phrase.negated]
            if piece.name[0] == "+":
                return [(at, phrase._replace(notes=phrase.notes | {piece.name[1:]})) for at, phrase in states]
            if piece.name in ("total", "average"):
                way: Way = "total" if piece.name == "total" else "average"
                return [(at, phrase._replace(way=way)) for at, phrase in states if phrase.way in (None, way)]
            tier = TIER_MARKS.get(piece.name, Tier.WRITE)
            return _at_tier(states, tier) if tier <= self.furthest else []
        if isinstance(piece, Requires):
            return [found for state in states if (found := self._requires(piece, *state))]
        if isinstance(piece, Term):
            return [found for state in states for found in self._term(piece, *state)]
        if isinstance(piece, Blank):
            return [found for state in states for found in self._blank(piece, *state)]
        return [found for state in states for found in self._part(piece, *state)]

    def _choice(self, choice: Choice, states: list[State]) -> list[State]:
        best: dict[State, State] = {}
        for number in self._possible.sequences(choice, {at for at, _ in states}):
            (sequence, low), going = choice.sequences[number], states
            if low is not None:
                going = [(at, phrase._replace(low=low)) for at, phrase in states if phrase.low in (None, low)]
            for piece in sequence:
                if not (going := self.match(piece, going)):
                    break
            for at, phrase in going:
                key = at, phrase._replace(tier=Tier.WRITE) if phrase.tier else phrase
                if key not in best or phrase.tier < best[key][1].tier:
                    best[key] = at, phrase
        if len(best) > _MOST_STATES:
            raise _TooAmbiguous
        return list(best.values())

    def _words(self, piece: Words, at: int, phrase: Phrase) -> State | None:
        for word, key in zip(piece.words, piece.keys, strict=True):
            at = self.hard[at]
            if self.keys[at] != key:
                return None
            if self.words[at] != word and key != "a" and not phrase.tier:
                phrase = phrase._replace(tier=Tier.READ)  # another tense or number than the phrasebook would write
            at += 1
        return at, phrase

    def _requires(self, piece: Requires, at: int, phrase: Phrase) -> State | None:
        position = phrase.column(piece.variable)
        if position is None:
            return at, phrase._replace(pending=(*phrase.pending, piece))
        return (at, met) if (met := self._meeting(phrase, position, [piece])) else None

    def _meeting(self, phrase: Phrase, position: int, conditions: Sequence[Requires]) -> Phrase | None:
        unmet = [condition for condition in conditions if not has_trait(self.table, position, condition.traits)]
        if not all(_MATTERS_OF_STYLE.issuperset(condition.traits) for condition in unmet):
            return None
        return phrase._replace(tier=max(phrase.tier, Tier.READ)) if unmet else phrase

    def _term(self, piece: Term, at: int, phrase: Phrase) -> list[State]:
        variable, state = piece.variable, [(at, phrase)]
        if variable == "title":
            return self.match(words, state) if (words := title_terms(self.table)[piece.form]) else []
        if variable in ("nth", "few"):
            places = [m for m in self.mentions.get(self.hard[at], ()) if m.end == m.start + 1 and not m.units]
            amounts = {m.end: m.amount for m in places if m.is_ordinal == (variable == "nth") and m.amount}
            return [(end, phrase._replace(place=int(n))) for end, n in amounts.items() if n > 1 and not has_fraction(n)]
        if variable == "N":
            nouns = row_terms(self.table)[piece.form]
            state = [(at, phrase._replace(names_a_row=True))] if not piece.form else state
            return (self.match(nouns, state) if nouns else []) or self._any_noun(at, phrase)
        bound = phrase.column(variable)
        found = []
        for position in self._possible.columns(piece, at) if bound is None else [bound]:
            wordings = read_term(self.table, position, piece.form)
            taken = phrase if bound is not None else self._bound(phrase, variable, position)
            if wordings and taken and not (position == tally(self.table) and self._is_of_a_size(at)):
                found += self.match(wordings, [(at, taken)])
        return found

    def _is_of_a_size(self, at: int) -> bool:
        """ "The highest donations" may be amounts, where "the most donations" are rows."""
        before = self.words[self.hard[at] - 1]
        is_sized = before.endswith(("est", "er")) and not before.startswith("few") or before == "top"
        return is_sized and roles(self.table).count("measure") > 1

    def _bound(self, phrase: Phrase, variable: str, position: int) -> Phrase | None:
        # One cell may hold both an outcome and its score.
        is_a_score = any(own.variable == variable and "scores" in own.traits for own in phrase.pending)
        if any(position == other for _, other in phrase.columns) and not is_a_score:
            return None
        met = self._meeting(phrase, position, [waiting for waiting in phrase.pending if waiting.variable == variable])
        pending = tuple(waiting for waiting in phrase.pending if waiting.variable != variable)
        # A plan chooses its own columns, and is read back only for its words.
        tier = candidates(self.table)[variable[0]][position] if self.furthest else Tier.WRITE
        return met and met.with_column(variable, position, tier)._replace(pending=pending)

    def _any_noun(self, at: int, phrase: Phrase) -> list[State]:
        """A word that means nothing else may be what the rows are: "laptops", in a table of models."""
        at = self.hard[at]
        word = self.keys[at]
        strict = self.furthest < Tier.LOOSE or (isinstance(phrase.rule, Family) and phrase.rule.known_noun)
        if strict or not word.isalpha() or at in self.mentions:
            return []
        known = word in STOP_WORDS or word in column_words(self.table) or word.endswith(("est", "ly"))
        return [] if known else [(at + 1, phrase._replace(tier=Tier.LOOSE))]

    def _blank(self, piece: Blank, at: int, phrase: Phrase) -> Iterator[State]:
        if any(name == piece.slot for name, _ in phrase.said):
            return
        source = phrase.rule.sources.get(piece.slot) if phrase.rule else None
        position = phrase.column(source or "")
        for start in range(at, self.hard[at] + 1):
            for mention in self.mentions.get(start, ()):
                if self._may_hold(mention, source, position):
                    yield mention.end, phrase._replace(said=(*phrase.said, (piece.slot, mention)))

    def _may_hold(self, mention: Mention, source: str | None, position: int | None) -> bool:
        if mention.slot or (source and position is None):
            return True
        if position is not None and (position in mention.cells or self.table.columns[position].type == "text"):
            return position in mention.cells
        return mention.amount is not None or (mention.is_date and source is not None)

    def _part(self, piece: Part, at: int, phrase: Phrase) -> Iterator[State]:
        if (piece.form, at) not in self._parts:
            choice, tests = parts(piece.form)
            self._parts[piece.form, at] = [
                (end, complete)
                for test, wording in (tests[number] for number in self._possible.sequences(choice, [at]))
                for end, part in self.match(wording.pieces, [(at, Phrase(test))])
                if test.negatable or not part.negated
                for complete in self._completed(part)
            ]
        for end, part in self._parts[piece.form, at]:
            plain = part._replace(tier=Tier.WRITE)
            yield end, phrase._replace(parts=(*phrase.parts, (piece.role, plain)), tier=max(phrase.tier, part.tier))

    def _completed(self, phrase: Phrase) -> Iterator[Phrase]:
        """With a column for each variable that no word named, where the sentence points to one in another way."""
        unbound = [variable for variable in _variables(phrase) if phrase.column(variable) is None]
        options = [[at for at in candidates(self.table)[v[0]] if self._points_to(phrase, v, at)] for v in unbound]
        for positions in product(*options):
            complete: Phrase | None = phrase
            for variable, position in zip(unbound, positions, strict=True):
                complete = complete and self._bound(complete, variable, position)
            if complete:
                yield complete

    def _points_to(self, phrase: Phrase, variable: str, position: int) -> bool:
        assert phrase.rule
        mentions = [mention for name, mention in phrase.said if phrase.rule.sources.get(name) == variable]
        traits = {trait for waiting in phrase.pending if waiting.variable == variable for trait in waiting.traits}
        if evident := traits & _EVIDENT:
            return has_trait(self.table, position, evident)
        if self.table.columns[position].type == "text":
            return bool(mentions) and all(position in mention.cells or mention.slot for mention in mentions)
        if "united" in traits:
            return any(mention.units or (position in mention.cells and mention.amount is None) for mention in mentions)
        # Only a series has times to change between.
        return variable == "S" or any(trait in ("sole", "only") or trait[0] == "?" for trait in traits)


def _at_tier(states: list[State], tier: Tier) -> list[State]:
    return [(at, phrase if phrase.tier >= tier else phrase._replace(tier=tier)) for at, phrase in states]


def _variables(phrase: Phrase) -> list[str]:
    rule = phrase.rule
    assert rule
    trees: list[Node] = [rule.slots[name] for name, _ in phrase.said if name in rule.slots]
    if isinstance(rule, Test):
        trees += [node for variable, tree in rule.conditions for node in (ColumnRef(variable), tree)]
    elif isinstance(rule, Family) and rule.claim:
        trees.append(rule.claim)
    found = dict.fromkeys(waiting.variable for waiting in phrase.pending)
    while trees:
        for node in walk(trees.pop()):
            if isinstance(node, ColumnRef) and node.name not in ("ALL", "TESTED", "TIME"):
                found[node.name] = None
            elif isinstance(node, SlotRef) and node.name.lower() in rule.slots:
                trees.append(rule.slots[node.name.lower()])
    return [variable for variable in found if not (variable == "M" and "borrows" in phrase.notes)]
