"""The grammar run forwards: a template and its programmes, at random."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from engine.errors import SortieError
from engine.language.execution.choices import draw_choices
from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells, Result
from engine.language.syntax import Constant, Node, SlotRef, is_choice, rewrite, slots_used, topological_order
from engine.lexicon.numbers import CARDINALS, ORDINALS, ordinal
from engine.lexicon.times import MONTHS
from engine.lexicon.words import words_of
from engine.phrasebook.grammar.book import Family, Test, Wording, book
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
)
from engine.phrasebook.grammar.phrase import Phrase, Unbound
from engine.phrasebook.grammar.terms import row_terms, term
from engine.phrasebook.grammar.traits import candidates, has_trait
from engine.phrasebook.matching.literals import DATE_PARTS
from engine.phrasebook.meanings.meaning import Blank as Said
from engine.phrasebook.meanings.meaning import Meaning
from engine.profile.naming.headers import speak, with_article
from engine.profile.naming.rows import is_past
from engine.tables.table import Table
from engine.tables.values import Value, plain, rounded
from engine.text.template import without_slot_marks

# Stands for a blank until its value is known. No table's text holds these marks.
_BLANK = re.compile("\0([^\0]*)\0")
_LOW_SHARE = 0.35
_NEGATED_SHARE = 0.1
_DRAWS = 6
_WORDINGS_TRIED = 16

Written = tuple[str, Phrase]


@dataclass(frozen=True)
class Draft:
    family: Family
    template: str
    # In running order, with every free choice made.
    programmes: dict[str, Node]
    entities: dict[str, str]


@dataclass
class Writer:
    """At `Tier.WRITE` it writes for readers. Further out it writes as people type, to teach a model to read that."""

    table: Table
    random: Random
    furthest: Tier = Tier.WRITE
    # For a table with nothing better: columns with gaps, codes and notes may be written about too.
    any_column: bool = False
    # The tests that it may use, if not all of them.
    tests: Sequence[Test] = ()
    _wants_scope: bool = False
    _is_planned: bool = False

    def draft(self, family: Family, wording: Wording | None = None) -> Draft | None:
        """None if this try does not fit the table, or comes out false."""
        options = [wording] if wording else [found for found in family.wordings if found.tier <= self.furthest]
        if not options:
            return None
        self._wants_scope = self.random.random() < (max(family.scopes, 0.12) if self.furthest else family.scopes)
        place = self.random.choice((2, 2, 2, 3, 3, 4, 5) if self.furthest else (2, 2, 2, 3))
        tried = self.random.sample(options, min(len(options), 4))
        written = next(filter(None, (self._expand(found.pieces, Phrase(family, place=place)) for found in tried)), None)
        if written is None or (written := self._framed(*written)) is None:
            return None
        try:
            return self._filled(*written)
        except Unbound:
            return None

    def worded(self, family: Family, columns: Mapping[str, int], low: bool) -> Draft | None:
        """A finding about just these columns, by variable. Its free choices are left open, and nothing is run."""
        self._is_planned = True
        planned = Phrase(family, columns=tuple(columns.items()), low=low)
        needed = {name for name, variable in family.within.items() if variable in columns}
        needed |= {"when"} if "when" in family.slots and "S" in columns else set()
        for _ in range(_WORDINGS_TRIED):
            wordings = [own for own in family.wordings if own.tier == Tier.WRITE]
            self.random.shuffle(wordings)
            written = next(filter(None, (self._expand(own.pieces, planned) for own in wordings)), None)
            if written is None:
                return None
            if needed <= {name for name, _ in written[1].said}:
                text, names = written[0], {key: f"ENT{n}" for n, key in enumerate(_BLANK.findall(written[0]), 1)}
                trees = {own.key: own.tree for own in Meaning(written[1], self.table, names, "row").blanks}
                order = topological_order({key: slots_used(trees[key]) for key in names})
                programmes = {names[key]: _renamed(trees[key], names) for key in order}
                return Draft(family, tidy(_with_slots(text, names)), programmes, {})
        return None

    def _framed(self, text: str, phrase: Phrase) -> Written | None:
        frames = []
        if self._wants_scope and not _has_scope(phrase):
            closes = self.furthest and self.random.random() < 0.4
            frames = ["scope_closing" if closes else "scope_opening"]
            if not closes and ("," in text[: len(text) // 2] or " of any " in text):
                return None
        elif self.furthest and self.random.random() < 0.3:
            frames = [self.random.choice(("opening", "closing"))]
        for frame in frames:
            if (found := self._expand(Named(frame), phrase)) is None:
                return None
            text, phrase = (f"{found[0]} {text}" if frame.endswith("opening") else f"{text} {found[0]}"), found[1]
        return text, phrase

    def _expand(self, piece: Piece, phrase: Phrase) -> Written | None:
        match piece:
            case Words():
                return piece.text, phrase
            case Named():
                return self._expand(book().phrases[piece.phrase], phrase)
            case Choice():
                for option in self.random.sample(piece.options, len(piece.options)):
                    low = self.random.random() < _LOW_SHARE if phrase.low is None else phrase.low
                    turned = phrase._replace(low=low) if len(option) > 1 else phrase
                    if found := self._sequence(option[-1 if low else 0], turned):
                        return found
                return None
            case Mark():
                return ("", marked) if (marked := self._marked(piece.name, phrase)) else None
            case Requires():
                fitting = [
                    at for at in self._columns(piece.variable, phrase) if has_trait(self.table, at, piece.traits)
                ]
                return ("", self._bound(phrase, piece.variable, self.random.choice(fitting))) if fitting else None
            case Term():
                return self._term(piece, phrase)
            case Blank():
                source = phrase.rule.sources.get(piece.slot) if phrase.rule else None
                is_unplanned = self._is_planned and source and phrase.column(source) is None
                if is_unplanned or any(name == piece.slot for name, _ in phrase.said):
                    return None
                return f"\0{piece.slot}\0", phrase._replace(said=(*phrase.said, (piece.slot, piece.is_literal)))
        return self._part(piece, phrase)

    def _sequence(self, pieces: Sequence[Piece], phrase: Phrase) -> Written | None:
        text = ""
        for piece in pieces:
            if (found := self._expand(piece, phrase)) is None:
                return None
            text, phrase = text + found[0], found[1]
        return text, phrase

    def _marked(self, name: str, phrase: Phrase) -> Phrase | None:
        if name in TIER_MARKS:
            return phrase if TIER_MARKS[name] <= self.furthest else None
        if name in ("total", "average"):
            return None
        if name == "not":
            # A denied sentence has no one right value for its slots, but a denied test has.
            deniable = isinstance(phrase.rule, Test) and phrase.rule.negatable and not phrase.negated
            return phrase._replace(negated=True) if deniable and self.random.random() < _NEGATED_SHARE else None
        return phrase if self.furthest or (name == "past") == is_past(self.table) else None

    def _columns(self, variable: str, phrase: Phrase) -> list[int]:
        if (bound := phrase.column(variable)) is not None:
            return [bound]
        if self._is_planned:
            return []
        used = {at for used_in in (phrase, *(part for _, part in phrase.parts)) for _, at in used_in.columns}
        options = {at: tier for at, tier in candidates(self.table)[variable[0]].items() if at not in used}
        fit = [at for at, tier in options.items() if tier == Tier.WRITE]
        # Which column names the rows is never left to chance, since a template seldom says.
        anywhere = self.furthest and variable != "L" and (variable[0] in "XK" or self.random.random() < 0.15)
        return list(options) if anywhere or (self.any_column and (variable != "L" or not fit)) else fit

    def _bound(self, phrase: Phrase, variable: str, position: int) -> Phrase:
        return phrase if phrase.column(variable) is not None else phrase.with_column(variable, position, Tier.WRITE)

    def _term(self, piece: Term, phrase: Phrase) -> Written | None:
        if piece.variable == "title":
            return (without_slot_marks(self.table.title), phrase) if self.table.title else None
        if piece.variable == "nth":
            in_figures = self.furthest and self.random.random() < 0.4
            return ordinal(phrase.place) if in_figures else list(ORDINALS)[phrase.place - 1], phrase
        if piece.variable == "N":
            if self.furthest == Tier.LOOSE and self.random.random() < 0.3:
                noun = speak(self.random.choice(book().loose_nouns))
                return noun.plural if piece.form else noun.spoken, phrase
            return self._usual(row_terms(self.table)[piece.form], phrase)
        columns = self._columns(piece.variable, phrase)
        for position in self.random.sample(columns, min(len(columns), 8)):
            share = 0.93 if piece.form in ("before", "after") else 0.7
            wordings = term(self.table, position, piece.form)
            if found := self._usual(wordings, self._bound(phrase, piece.variable, position), share):
                return found
        return None

    def _usual(self, wordings: Choice | None, phrase: Phrase, share: float = 0.7) -> Written | None:
        """A table's own words are far more common than their variants."""
        if wordings is None:
            return None
        usual = self.random.random() < share and len(wordings.options[0]) == 1
        return (usual and self._sequence(wordings.options[0][0], phrase)) or self._expand(wordings, phrase)

    def _part(self, piece: Part, phrase: Phrase) -> Written | None:
        if piece.role == "scope" and (not self._wants_scope or _has_scope(phrase)):
            return None
        tests = [test for test in self.tests or book().tests if test.forms[piece.form]]
        weights = [test.weight * (8 if piece.role == "scope" and test.name == "category" else 1) for test in tests]
        for test in self.random.choices(tests, weights, k=4) if tests else ():
            if piece.role == "scope" and not self.furthest and test.name != "category":
                continue
            # The sentence's other columns are lent to the test, so that it takes new ones.
            blank = Phrase(test, parts=(("outer", phrase._replace(parts=())), *phrase.parts))
            for wording in self.random.sample(test.forms[piece.form], len(test.forms[piece.form])):
                if found := self._expand(wording.pieces, blank):
                    prefix = f"{piece.role}{len(phrase.parts)}."
                    text = _BLANK.sub(f"\0{prefix}\\1\0", found[0])
                    part = self._completed(found[1], [variable for variable, _ in test.conditions])
                    return part and (
                        text,
                        phrase._replace(parts=(*phrase.parts, (piece.role, part._replace(parts=())))),
                    )
        return None

    def _completed(self, phrase: Phrase, variables: Sequence[str | None]) -> Phrase | None:
        """With a column for each of these variables that no word bound."""
        for variable in variables:
            if variable and phrase.column(variable) is None:
                if not (columns := self._columns(variable, phrase)):
                    return None
                phrase = self._bound(phrase, variable, self.random.choice(columns))
        return phrase

    def _filled(self, text: str, phrase: Phrase) -> Draft | None:
        assert isinstance(phrase.rule, Family)
        complete = self._completed(phrase, [phrase.rule.sources.get(name) for name, _ in phrase.said])
        if complete is None:
            return None
        free = Meaning(complete, self.table)
        if free.level.doubt:
            return None
        literal_keys = {blank.key for blank in free.blanks if self._stays_as_words(blank)}
        meaning = Meaning(complete, self.table, {blank.key for blank in free.blanks} - literal_keys)
        trees = {blank.key: blank.tree for blank in meaning.blanks}
        trees = {key: trees[key] for key in topological_order({key: slots_used(tree) for key, tree in trees.items()})}
        for _ in range(_DRAWS):
            draw = draw_choices(self.table, trees, self.random, tries=12)
            if draw.awkwardness > (1 if self.furthest else 0):
                return None
            words = {b.key: self._literal(b, draw.results[b.key]) for b in meaning.blanks if b.key in literal_keys}
            if draft := self._draft(text, meaning, draw.programmes, words):
                return draft
        return None

    def _stays_as_words(self, blank: Said) -> bool:
        if blank.said or blank.name in DATE_PARTS:
            return True
        return bool(self.furthest) and self.random.random() < (0.75 if blank.is_free else 0.05)

    def _literal(self, blank: Said, value: Result) -> tuple[str, Constant]:
        """The words and the operand for an entity that stays in the template."""
        if not isinstance(value, Value):
            raise Unbound
        if blank.name in DATE_PARTS:
            return _date_part(blank.name, value.text)
        if value.type != "number":
            return without_slot_marks(" ".join(value.text.split())), Constant(value.text)
        amount = value.amount
        if not blank.is_free and value.text != plain(amount):
            return value.text, Constant(amount)
        if blank.name == "bound" and amount and self.random.random() < 0.7:
            amount = rounded(amount, self.random.choice((0, 1)) - amount.adjusted())
        spelt = [word for word, n in CARDINALS.items() if n == amount]
        if spelt and self.random.random() < 0.15:
            return spelt[0], Constant(amount)
        grouped = amount >= 3000 and self.random.random() < 0.4
        return f"{Decimal(plain(amount)):,f}" if grouped else plain(amount), Constant(amount)

    def _draft(
        self, text: str, meaning: Meaning, trees: dict[str, Node], words: dict[str, tuple[str, Constant]]
    ) -> Draft | None:
        names = {key: f"ENT{n}" for n, key in enumerate((k for k in _BLANK.findall(text) if k not in words), 1)}

        def renamed(node: Node) -> Node:
            if not isinstance(node, SlotRef):
                return node
            return words[node.name][1] if node.name in words else SlotRef(names[node.name])

        programmes = {names[key]: rewrite(tree, renamed) for key, tree in trees.items() if key in names}
        draw = draw_choices(self.table, programmes, self.random)
        entities = {name: result.text for name, result in draw.results.items() if isinstance(result, Value)}
        try:
            truths = [rewrite(tree, renamed) for tree in (meaning.given, meaning.claim) if tree]
            # A literal that was computed must still be what its programme gives, now that bounds are rounded.
            computed = [(key, rewrite(trees[key], renamed)) for key in words if not is_choice(trees[key])]
            if len(entities) < len(names) or not all(
                evaluate(tree, self.table, draw.results) is True for tree in truths
            ):
                return None
            for key, tree in computed:
                result = evaluate(tree, self.table, draw.results)
                result = result.single_value() if isinstance(result, Cells) else result
                if not isinstance(result, Value) or words[key][1].value not in (result.key, result.text):
                    return None
        except SortieError:
            return None
        text = _BLANK.sub(lambda blank: words[blank[1]][0] if blank[1] in words else f"[{names[blank[1]]}]", text)
        return Draft(meaning.family, tidy(text), programmes, entities)


def tidy(text: str) -> str:
    text = re.sub(r" (?=[,;:)])", "", " ".join(text.split()))
    text = re.sub(r"\ban? (?=“?(\w+))", lambda found: with_article(found[1]) + " ", text)
    return f"{text[0].upper()}{text[1:]}."


def _with_slots(text: str, names: Mapping[str, str]) -> str:
    return _BLANK.sub(lambda blank: f"[{names[blank[1]]}]", text)


def _renamed(tree: Node, names: Mapping[str, str]) -> Node:
    return rewrite(tree, lambda node: SlotRef(names[node.name]) if isinstance(node, SlotRef) else node)


def _has_scope(phrase: Phrase) -> bool:
    return any(role == "scope" for role, _ in phrase.parts)


def _date_part(name: str, date: str) -> tuple[str, Constant]:
    wanted = [word for word in words_of(date) if (word in MONTHS if name == "month" else re.fullmatch(r"\d{4}", word))]
    if not wanted:
        raise Unbound
    if name in ("year", "month"):
        return wanted[0].title(), Constant(wanted[0])
    return wanted[0], Constant(f"{int(wanted[0]) + (name == 'year_after')}-01-01")
