"""How far a report's figure may be from the value: near enough to be right, or too near to be called wrong."""

from decimal import Decimal

from engine.phrasebook.matching.literals import Literal
from engine.phrasebook.matching.mentions import Mention

_IN_WORDS, _HEDGED = Decimal("0.03"), Decimal("0.06")
# Powers of ten between a figure and its column, where the table does not say "thousands" or "per cent".
_UNSTATED_SCALES = (2, 3, 6, 9, 12)


def allowance(mention: Mention, written: Decimal) -> tuple[tuple[str, Decimal], tuple[str, Decimal]] | None:
    """The bounds within which "a third" or "nearly 5,000" is right. Other figures have none."""
    if written <= 0 or mention.relation not in ("EQ", "~") or not (mention.side or mention.is_in_words):
        return None
    margin = written * (_HEDGED if mention.relation == "~" else _IN_WORDS)
    if not mention.is_in_words:
        margin = min(margin, _last_digit(written))
    low = ("GT", written) if mention.side > 0 else ("GEQ", written - margin)
    return low, ("LT", written) if mention.side < 0 else ("LEQ", written + margin)


def is_on_the_edge(mention: Mention, written: Decimal, amount: Decimal) -> bool:
    """A third is not more than "a third", though it is more than 33.33."""
    return mention.relation != "EQ" and 0 < abs(amount - written) < Decimal("0.01")


def may_be_meant(mention: Mention, said: Literal, amount: Decimal, is_scaled: bool) -> bool:
    """Whether a writer who had this value may have written these words."""
    written = said.node.value
    assert isinstance(written, Decimal)
    if not written or not amount:
        return False
    ratio = abs(amount / written)
    if mention.relation not in ("EQ", "~"):
        is_far = not Decimal("0.01") < ratio < 100
        return (is_far and not is_scaled) or (mention.is_in_words and is_on_the_edge(mention, written, amount))
    if mention.is_in_words or mention.side:
        if Decimal("0.8") <= ratio <= Decimal("1.5" if mention.is_in_words else "1.2"):
            return True
    # It may be cut short, computed from rounded figures, or rounded to its noughts; and a loss has no sign.
    step = Decimal(1).scaleb(-said.digits)
    margin = max(step if amount % step else 0, _last_digit(written) / 2 if abs(written) >= 100 else 0)
    margin = max(margin, abs(written) / 5) if mention.relation == "~" else margin
    shifts = [0] if is_scaled else [0, *_UNSTATED_SCALES, *(-own for own in _UNSTATED_SCALES)]
    return any(
        abs(abs(amount).scaleb(shift) - abs(written)) <= max(margin, step / 2 if shift else 0) for shift in shifts
    )


def _last_digit(written: Decimal) -> Decimal:
    """100, for 5,200."""
    return Decimal(1).scaleb(int(written.normalize().as_tuple().exponent))
