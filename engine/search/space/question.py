"""One slot to find a programme for, and what the words round it say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from engine.language.syntax import Node, SlotRef, number
from engine.lexicon.cues import PLACINGS, SECOND_PLACE
from engine.lexicon.numbers import CURRENCY_SIGNS, MULTIPLES, SCALES, is_ordinal
from engine.lexicon.words import fold, singular, words_of
from engine.profile.layout.roles import roles
from engine.profile.layout.timeline import timeline
from engine.profile.measures import measures
from engine.profile.naming.rows import row_noun
from engine.profile.profile import profile
from engine.search.space.fields import ENDS, Field, Mask
from engine.search.space.scopes import Space
from engine.text.figures import spoken_duration, spoken_fraction
from engine.text.forms import time_units

_FURTHEST_UNSAID_PLACE = 3
# More than it costs to call the name a free choice.
_WRONG_LEVEL = 5.0


class Draft(NamedTuple):
    """A programme before it has run."""

    # It grows with each part that the sentence gives no reason for, and falls with each word that is accounted for.
    cost: float
    # One meaning, rounded more and more. The first that gives the wanted words is taken.
    trees: Sequence[Node]


class Question:
    def __init__(self, space: Space, slot: str) -> None:
        self.space, self.slot = space, slot
        self.sentence, self.table = space.sentence, space.table
        # The words that the programme must give. None if any will do.
        self.wanted = self.sentence.stated.get(slot)
        self.at = self.sentence.place_of(slot)
        self.cues = self.sentence.cues | self._own_cues()
        self.operands = [operand for operand in self.sentence.operands if operand.node != SlotRef(slot)]
        self.places = [operand for operand in self.sentence.places if operand.node != SlotRef(slot)]
        self.scopes = space.scopes_for(slot)

    def cue_cost(self, cue: str, unsaid: float = 3.0) -> float:
        return -1.0 if cue in self.cues else unsaid

    def end_cost(self, cue: str, position: int) -> float:
        """For the "high" or "low" end of a column. The highest pick is the smallest number."""
        said = self.cues & {"high", "low"}
        if not said:
            return 1.0 if self.sentence.superlatives else 2.5
        is_placing = roles(self.table)[position] == "rank" or PLACINGS & set(
            words_of(self.table.columns[position].name)
        )
        near = max((self.sentence.nearness(position, at, at + 1) for at in self.sentence.superlatives), default=0)
        doubt = 1.5 * self.sentence.grounds.passes_over(position) - 0.6 * near
        return doubt + (-1 if cue in said else -0.8 if is_placing else 1.5)

    @cached_property
    def reads_as_count(self) -> bool:
        """As "3 teams", "3 of them" and "there were 3" do."""
        after = self.sentence.words[self.at + 1 : self.at + 3]
        return "count" in self.cues or any(word == "of" or singular(word) != word for word in after)

    @cached_property
    def follows_average(self) -> bool:
        return any(word.startswith(("averag", "mean")) for word in self.sentence.words[max(0, self.at - 8) : self.at])

    @cached_property
    def end_costs(self) -> dict[str, list[float]]:
        return {cue: [self.end_cost(cue, field.position) for field in self.space.ordered] for _, cue, _ in ENDS}

    @cached_property
    def word_before(self) -> str:
        """A currency sign is part of the figure."""
        before = [word for word in self.sentence.words[: self.at] if word not in CURRENCY_SIGNS]
        return before[-1] if before else ""

    @cached_property
    def is_percentage(self) -> bool:
        after = "".join(self.sentence.words[self.at + 1 : self.at + 3])
        return (self.wanted or "").endswith("%") or after.startswith(("%", "percent"))

    @cached_property
    def reads_as_amount(self) -> bool:
        before, after = ("".join(self.sentence.words[at : at + 1]) for at in (self.at - 1, self.at + 1))
        return self.is_percentage or before in CURRENCY_SIGNS or after in SCALES

    @cached_property
    def is_subject(self) -> bool:
        """Whether it opens a clause, or answers "the region with the most"."""
        before = [word for word in self.sentence.words[: self.at] if word != "the"]
        return not before or before[-1] == "," or (before[-1] in ("was", "is") and "with" in before)

    @cached_property
    def speaks_of_one_row(self) -> bool:
        steps = [axis.step for axis in timeline(self.table).axes[:1] if axis.step == "day"]
        return not {"single", row_noun(self.table).spoken, *steps}.isdisjoint(self.sentence.words)

    @cached_property
    def asks_a_place(self) -> bool:
        return "rank" in self.cues or is_ordinal(fold(self.wanted or "") or "?")

    def combining_cost(self, way: str, field: Field, rows: Mask) -> float:
        """For the TOTAL or AVG of a subject's rows. Unless the words say which, it is the way that the measure has."""
        cue = "total" if way == "TOTAL" else "average"
        measure = None if field.is_inside_text else measures(self.table).get(field.position)
        combine = measure.combine if measure else "unknown"
        if combine == "level":
            periods = (axis.column.codes[rows] for axis in timeline(self.table).axes[:1])
            combine = "average" if any(len(codes) and codes.min() < codes.max() for codes in periods) else "total"
        if combine == "unknown":
            return self.cue_cost(cue, 1.0 if way == "TOTAL" else 2.5)
        return self.cue_cost(cue, 3.0 if combine != cue else 1.5 if self.cues & {"total", "average"} else 0.0)

    def level_cost(self, shown: int, ranked: int) -> float:
        """For naming a group or a year by one row's extreme. "The South had the most" means its rows together."""
        known = profile(self.table)
        if ranked not in known.prominence or self.speaks_of_one_row:
            return 0
        if shown in known.time.positions:
            return _WRONG_LEVEL * (known.shape != "things")
        adds_up = known.measures[ranked].combine in ("total", "level")
        return _WRONG_LEVEL * (shown in known.dimensions and self.is_subject and (known.shape != "things" or adds_up))

    def places_for(self, ahead: int | None) -> Iterator[tuple[float, tuple[Node, ...]]]:
        """The cost and the argument of each place that a row with this many ahead of it holds. None allows any."""
        said = self.places
        if not ahead:
            yield 1.0 * bool(said), ()
        named = [place for place in said if ahead is None or place.value.amount == ahead + 1]
        if named:
            yield -1.0, (named[0].node,)
        elif ahead and ahead < _FURTHEST_UNSAID_PLACE:
            hinted = ahead == 1 and SECOND_PLACE.intersection(self.sentence.words)
            yield (0 if hinted else 2.5 + ahead / 2), (number(ahead + 1),)

    def beside_slot(self, position: int) -> float:
        return self.sentence.nearness(position, self.at, self.at + 1)

    def _own_cues(self) -> set[str]:
        words = self.wanted or ""
        # Beside two times of day, a duration is how far apart they are.
        if spoken_duration(words) and sum(len(units) > 1 for units in time_units(self.table)) > 1:
            return {"difference"}
        if spoken_fraction(words):
            return {"share", "ratio"}
        is_multiple = self.sentence.words[self.at + 1 : self.at + 2] in (["as"], ["what"])  # "twice as many"
        return {"ratio"} if is_multiple or fold(words) in MULTIPLES else set()
