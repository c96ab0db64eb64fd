"""Values that no cell holds, and how they are written."""

from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal

from engine.lexicon.words import fold as fold
from engine.tables.cells import NO_UNIT as NO_UNIT
from engine.tables.cells import Unit as Unit
from engine.tables.column import CellType as CellType
from engine.tables.column import Key as Key
from engine.tables.column import Value as Value

# Up to here a whole number may be a year, which takes no comma.
_LATEST_YEAR = 2100
ARITHMETIC = Context(prec=60, rounding=ROUND_HALF_UP, Emax=300, Emin=-300)


def text_value(text: str) -> Value:
    return Value("text", fold(text), text)


def rounded(amount: Decimal, digits: int) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-digits), context=ARITHMETIC)


def plain(amount: Decimal) -> str:
    """Digits with no exponent and no trailing zeros."""
    digits = f"{amount:f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def computed(cell_type: CellType, amount: Decimal, unit: Unit = NO_UNIT, digits: int | None = None) -> Value:
    """A value that no cell holds. Only its text is rounded, to `digits` or to what a reader can take in."""
    if cell_type == "date":
        day = date.fromordinal(int(amount))
        return Value("date", amount, day.isoformat())
    if digits is None:
        digits = max(2, 2 - amount.adjusted()) if amount else 0
        digits = 3 if cell_type == "duration" else digits
    shown = abs(amount) if amount.adjusted() + digits > 50 else rounded(abs(amount), digits)
    sign = "-" if amount < 0 and shown else ""
    if cell_type == "duration":
        return Value("duration", amount, sign + _clock(shown))
    shown = Decimal(plain(shown))
    if unit[0] and shown.as_tuple().exponent == -1:
        shown = rounded(shown, 2)  # $3.50, not $3.5
    figures = f"{shown:,f}" if shown > _LATEST_YEAR or unit[0] else f"{shown:f}"
    return Value("number", amount, f"{sign}{unit[0]}{figures}{unit[1]}", unit)


def _clock(seconds: Decimal) -> str:
    whole = int(seconds)
    fraction = plain(seconds - whole)[1:]
    hours, minutes = divmod(whole // 60, 60)
    lead = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{lead}:{whole % 60:02}{fraction}"
