"""What fills a blank only in the English of reports: "nearly 5,000", "a third", "twice" and "Mar. 2020"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from engine.lexicon.cues import ABOUT, relations_before
from engine.lexicon.numbers import CARDINALS, PARTS
from engine.lexicon.words import Token
from engine.phrasebook.matching.mentions import Mention, find_mentions
from engine.profile.layout.timeline import timeline
from engine.tables.table import Table
from engine.text.figures import spoken_fraction, spoken_period

_SIDES = {
    **dict.fromkeys(("nearly", "almost", "just under", "just below", "slightly less than", "a little under"), -1),
    **dict.fromkeys(("just over", "just above", "slightly more than", "slightly over", "a little over"), 1),
}
_MULTIPLES = {"twice": "2", "double": "2", "triple": "3", "half": "0.5"}
_MULTIPLIED = {"doubled": "2", "tripled": "3", "trebled": "3", "quadrupled": "4", "halved": "0.5"}
_TURNED = {"GT": "LT", "LT": "GT", "GEQ": "LEQ", "LEQ": "GEQ"}
_LONGEST_PERIOD = 5


def reported_mentions(text: str, tokens: Sequence[Token], table: Table) -> dict[int, list[Mention]]:
    """With all the others, by their first token."""
    found, words = find_mentions(text, tokens, table), [token.text for token in tokens]
    plain = [own for mentions in found.values() for own in mentions if own.amount is not None and own.relation == "EQ"]
    worded = [*_in_words(text, tokens), *_times(plain, words)]
    added = [*worded, *_periods(text, tokens, table)]
    for mention in worded:
        for start, relation in relations_before(words, mention.start):
            added.append(
                replace(mention, start=start, relation=relation, is_in_words=mention.is_in_words and relation != "EQ")
            )
    for mention in (*plain, *worded):
        for start in range(max(0, mention.start - 4), mention.start):
            if side := _SIDES.get(" ".join(words[start : mention.start])):
                added.append(replace(mention, start=start, relation=ABOUT, side=side))
    for mention in added:
        # What more than halved is less than half.
        if mention.text.lower() == "halved":
            mention = replace(mention, relation=_TURNED.get(mention.relation, mention.relation), side=-mention.side)
        found[mention.start].append(mention)
    # "Just over 5" is not "just" and then "over 5".
    hedged = {(own.start + 1, own.end) for own in added if own.side and words[own.start] == "just"}
    return {start: [own for own in found[start] if (start, own.end) not in hedged] for start in found}


def _in_words(text: str, tokens: Sequence[Token]) -> Iterator[Mention]:
    def mention(start: int, end: int, amount: Decimal, unit: str) -> Mention:
        written = text[tokens[start].start : tokens[end - 1].end]
        return Mention(start, end, written, amount=amount, units=frozenset([unit]), is_in_words=True)

    for at, token in enumerate(tokens):
        for unit, known in (("multiple", _MULTIPLES), ("multiplied", _MULTIPLIED)):
            if token.text in known:
                yield mention(at, at + 1, Decimal(known[token.text]), unit)
        if token.text.endswith("fold") and token.text[:-4] in CARDINALS:
            yield mention(at, at + 1, Decimal(CARDINALS[token.text[:-4]]), "multiple")
        for start in range(max(0, at - 2), at + 1) if token.text.removesuffix("s") in PARTS else ():
            if fraction := spoken_fraction(text[tokens[start].start : token.end]):
                yield mention(start, at + 1, round(Decimal(100 * fraction[0]) / fraction[1], 2), "%")


def _times(numbers: Sequence[Mention], words: Sequence[str]) -> Iterator[Mention]:
    """ "Three times" is as rough as "twice", and "3.1 times" is a figure like any other."""
    for own in (own for own in numbers if not (own.units or own.scale or own.is_ordinal)):
        for after in (["times"], ["x"], ["fold"], ["-", "fold"]):
            if list(words[own.end : own.end + len(after)]) == after:
                end, units = own.end + len(after), frozenset(["multiple"])
                yield replace(own, end=end, cells={}, units=units, is_in_words=own.text.isalpha())


def _periods(text: str, tokens: Sequence[Token], table: Table) -> Iterator[Mention]:
    for end in (at + 1 for at, token in enumerate(tokens) if re.fullmatch(r"\d{4}", token.text)):
        for start in range(max(0, end - _LONGEST_PERIOD), end - 1):
            written = text[tokens[start].start : tokens[end - 1].end]
            if (period := spoken_period(re.sub(r"(?i)^the ", "", written))) is None:
                continue
            for axis in timeline(table).axes:
                code = axis.column.code_of(Decimal(period.first.toordinal()))
                if code is not None and axis.step == {1: "month", 3: "quarter"}.get(len(period.months)):
                    cells = {table.position(axis.name): int((axis.column.codes == code).argmax())}
                    yield Mention(start, end, written, cells, is_date=True)
