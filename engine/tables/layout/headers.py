"""How many rows the header has, from none to six, and the names that they give."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.lexicon.concepts import concept_of
from engine.tables.cells import WORD, YEAR, Row, filled, is_gap, read_number, shape
from engine.tables.values import fold

SAMPLE = 40
_MAX_GUESSED_ROWS = 6
_LONGEST_UNIT = 11
_WORDS_AFTER_A_YEAR = re.compile(r"(?:[12]\d{3} )?[^\W\d_]{3}")
# What stands in for a result, and so names no column.
_NO_RESULT = re.compile(r"dn[fsq]|ds?q|ret|wd|cancell?ed|postponed|absent|pending|closed", re.IGNORECASE)

_HEADING_WORDS = frozenset(
    "name id country nation region state city town team club player athlete item product model method system category"
    " type group class title label year month date age size branch company metric measure dataset task total sum"
    " average mean note remark comment description rank position result score opponent venue location place role"
    " number code status event time format genre director season episode party notes winner source value round".split()
)
_LETTERS = re.compile(r"[^\W\d_]+")
_DIGITS = re.compile(r"\d+")
_LONG_CELL = 45


class Depth(NamedTuple):
    rows: int
    # Whether the first row could as well be the other of header and data.
    is_guess: bool = False


def header_depth(rows: Sequence[Row]) -> Depth:
    """`rows` begins at the top of the table, and all are equally wide."""
    depth = 1
    while depth < min(_MAX_GUESSED_ROWS, len(rows) - 1):
        below = rows[depth + 1 : depth + SAMPLE]
        is_tier = _is_lower_tier(rows[:depth], rows[depth], below)
        if is_tier is None:
            is_tier = depth < 3 and continues_header(rows[depth - 1], rows[depth], below)
        if not is_tier:
            break
        depth += 1
    if depth > 1 or len(rows) < 2:
        return Depth(depth)
    top, others = rows[0], rows[1:SAMPLE]
    if others[1:] and others[0][0] == top[0] != others[1][0] and len(set(filled(others[0][1:]))) == 1 and len(top) > 2:
        others = others[1:]  # a line across the figures, beside the corner
    below = [row for row in others if not repeats_names(row, top) and list(row) != list(top)]
    found = _first_row(top, below or others)
    if found.rows and len(top) > 1 and (likeness := data_likeness(top, below)) >= 0.5:
        is_data = likeness >= 2 and not _is_heading_word(top[0])
        return Depth(0, is_guess=likeness < 3) if is_data else Depth(1, is_guess=True)
    return found


def figure_columns(rows: Sequence[Row]) -> list[int]:
    return [at for at in range(len(rows[0]) if rows else 0) if _figure_shapes(rows, at)]


def _is_lower_tier(header: Sequence[Row], row: Row, below: Sequence[Row]) -> bool | None:
    """Whether the row is more of the header, where merged cells and the figures below tell. None where they do not."""
    upper, corner = header[-1], next((own[0] for own in header if own[0]), "")
    data = [own for own in below if own[0] not in ("", corner) and len(set(filled(own))) > 1] or below
    shapes = {at: found for at in range(1, len(row)) if row[at] and (found := _figure_shapes(data, at))}
    # A heading that is merged downwards stands in each of its rows.
    is_tall = row[0] == upper[0] and (
        below[-1][0] != corner and is_heading(corner) if row[0] else any(row[at] == upper[at] for at in shapes)
    )
    cells = [at for at in range(1, len(row)) if row[at] and not (is_tall and row[at] == upper[at])]
    if not cells:
        return (is_tall and (list(row) != list(upper) or not below[0][0] or below[0][0] == corner)) or None
    if corner and row[0] and not is_tall:
        return None
    parents = _spread(upper, row)
    is_split = any(parents[at] == parents[at - 1] != "" and row[at] != row[at - 1] for at in cells)
    is_unlabelled = is_tall or not row[0]
    if is_unlabelled and len(set(filled(row[1:]))) == 1 and cells[0] <= min(shapes, default=1):
        # One text across all the figures heads the rows below it, unless the columns are yet to be named.
        is_parent = len(below) > 1 and len(set(filled(below[0][1:]))) > 1
        return is_parent and bool(_is_lower_tier([*header, row], below[0], below[1:]))
    if is_tall and row[0] and (is_split or len(header) > 1 or not shapes):
        return True
    named = [at for at in shapes if shape(row[at]) in (WORD, YEAR) and not is_no_result(row[at])]
    named = [at for at in named if shape(row[at]) not in shapes[at] or _are_years_in_turn(row[1:])]
    alike = [at for at in shapes if shape(row[at]) in shapes[at] and at not in named]
    # Short units under a plain header are no part of its names.
    is_long = not row[0] and any(len(row[at]) > _LONGEST_UNIT for at in named)
    has_spans = is_tall or is_split or (not row[0] and len(header) > 1)
    return True if named and not alike and (has_spans or (is_long and len(named) == len(cells))) else None


def is_heading(cell: str) -> bool:
    """Words, though they may begin with a figure, as "2016 dollars" does."""
    return shape(cell) == WORD or (shape(cell) != "date" and _WORDS_AFTER_A_YEAR.match(cell) is not None)


def _are_years_in_turn(row: Row) -> bool:
    years = [int(cell[:4]) for cell in row if shape(cell) == YEAR]
    return len(years) == len(filled(row)) > 1 and all(0 < abs(b - a) <= 20 for a, b in pairwise(years))


def header_tiers(header: Sequence[Row]) -> list[list[str]]:
    """Its rows, with each parent over all of its columns."""
    tiers = [list(row) for row in header]
    for at in range(len(tiers) - 1):
        tiers[at] = _spread(tiers[at], tiers[at + 1], tiers[at - 1] if at else None)
    return tiers


def column_names(header: Sequence[Row], width: int) -> list[str]:
    """Each column's cells, parents first, made distinct."""
    tiers = header_tiers(header)
    names = [
        " ".join(" ".join(dict.fromkeys(filled([tier[at] for tier in tiers]))).split()) or f"column {at + 1}"
        for at in range(width)
    ]
    given = {fold(name) for name in names}
    taken: set[str] = set()
    copies: dict[str, int] = {}
    for position, name in enumerate(names):
        copy = copies.get(name, 1)
        while fold(names[position]) in taken or (copy > 1 and fold(names[position]) in given):
            copy += 1
            names[position] = f"{name} ({copy})"
        taken.add(fold(names[position]))
        copies[name] = copy
    return names


def _spread(upper: Row, lower: Row, above: Row | None = None) -> list[str]:
    """Repeats each parent over the blanks to its right, which is how a merged cell is saved as CSV."""
    spread = list(upper)
    if any(left and left == right for left, right in pairwise(upper)):
        return spread  # merged cells are repeated here, so a blank is a blank
    for at in range(1, len(upper)):
        is_parent = lower[at - 1] not in ("", spread[at - 1])
        if not upper[at] and lower[at] and is_parent and (above is None or above[at] == above[at - 1]):
            spread[at] = spread[at - 1]
    return spread


def is_no_result(cell: str) -> bool:
    return _NO_RESULT.fullmatch(cell) is not None


def _figure_shapes(below: Sequence[Row], at: int) -> set[str]:
    """The shapes in a column of figures, and none for a column of words."""
    shapes = Counter(found for row in below if (found := shape(row[at])))
    return set(shapes) - {WORD} if shapes[WORD] <= 0.3 * shapes.total() else set()


def continues_header(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Whether `lower` names the parts of `upper`'s columns."""
    if not below or len(set(filled(lower))) < 2 or list(upper) == list(lower):
        return False
    if len(set(filled(upper))) == 1 and (upper[0] or _is_centred_title(upper, lower)):
        return False
    parents = _spread(upper, lower)
    split = {
        at
        for left, right in pairwise(range(len(upper)))
        if parents[left] == parents[right] != "" and lower[left] and lower[right] and lower[left] != lower[right]
        for at in (left, right)
    }
    whole = [at for at in range(len(upper)) if at not in split]
    # A heading that is two rows tall is repeated, or leaves one of the rows blank.
    repeated = [at for at in whole if upper[at] == lower[at] != "" and all(row[at] != upper[at] for row in below[:3])]
    tall = [at for at in whole if at in repeated or not upper[at] or (not lower[at] and below[0][at])]
    if not split and not repeated:
        return False

    named, like_data = 0, 0
    for at, cell in enumerate(lower):
        if at not in repeated and (found := shape(cell)) and (shapes := _figure_shapes(below, at)):
            is_alike = found in shapes or is_no_result(cell) or (found not in (WORD, YEAR) and at not in split)
            named, like_data = named + (not is_alike), like_data + is_alike
    if repeated and len(tall) == len(whole) and split:
        return True  # even where the parts are called 1, 2 and 3
    if like_data:
        return False
    if not split:
        return named > 0 or len(repeated) * 2 > len(upper)
    # A label and its value, such as "Region, North", also stand above blanks.
    if len(filled(upper)) == 2 and upper[0] and upper[1] and lower[0] and len(set(lower)) == len(lower):
        return False
    if named:
        return len(tall) == len(whole) or named > 1
    # Among words alone, the signs are tall headings on every side, or the same parts under several parents.
    parts = [lower[at] for at in split]
    return len(tall) == len(whole) and (any(upper[at] for at in tall) or len(set(parts)) * 2 <= len(parts))


def _is_centred_title(upper: Row, lower: Row) -> bool:
    """One cell is a parent only where it stands over the second column, beside the row labels."""
    return len(filled(upper)) == 1 and (not upper[1] or len(lower) < 3 or upper[1].count(" ") > 2)


def _first_row(top: Row, below: Sequence[Row]) -> Depth:
    """A header, unless it looks like the rows below it."""
    shapes = [_figure_shapes(below, at) for at in range(len(top))]
    figures = [at for at, cell in enumerate(top) if shapes[at] and shape(cell)]
    labels = [at for at in range(len(top)) if not shapes[at]]
    recurring = [at for at in labels if top[at] and any(row[at] == top[at] for row in below)]
    if len(top) == 1 and not any(shapes):
        # Above a list of words, a heading is set apart by its case or known by its meaning.
        is_alike = all(_case(row[0]) == _case(top[0]) for row in below) and shape(top[0]) == WORD and len(below) > 2
        return Depth(1, is_guess=is_alike and data_likeness(top, below) >= 0 and not concept_of(fold(top[0])).name)
    if not figures:
        if any(shapes) or len(top) < 2 or len(recurring) * 2 < len(top) or list(below[0]) == list(top):
            return Depth(1)
        return Depth(0) if len(recurring) * 2 > len(top) else Depth(1, is_guess=True)

    # Amounts of four digits may look like years, but they do not follow each other as years do.
    in_turn = [_are_years_in_turn([row[at] for at in figures]) for row in (top, *below)]
    if in_turn[0] and not any(in_turn[1:]) and not recurring:
        return Depth(1)
    odd = [at for at in figures if shape(top[at]) not in shapes[at]]
    # 1950 is a year or an amount, and an amount among years is no heading either.
    names = [at for at in odd if {shape(top[at])} | (shapes[at] - {YEAR, "number"}) not in ({YEAR}, {"number"})]
    if len(names) * 3 > len(figures) or (names and len(odd) * 2 > len(figures)):
        return Depth(1)
    if recurring:
        return Depth(0)
    if len(figures) > 1 and all(_is_whole_above_fractions(top, below, at) for at in figures if at not in names):
        return Depth(1)
    has_corner = not top[0] and all(row[0] for row in below if any(map(str.isdigit, row[-1][:1])))
    if has_corner or any(_is_heading_word(top[at]) for at in (*labels, *names)):
        return Depth(1)
    amounts = _amounts(top, figures)
    steps = {after - before for before, after in pairwise(amounts)}
    if all(shape(top[at]) == YEAR for at in figures) and len(odd) == len(figures):
        others = [amount for row in below for amount in _amounts(row, figures)]
        return Depth(1, is_guess=len(figures) == 1 and bool(others) and min(others) / 2 < amounts[0] < max(others) * 2)
    if len(amounts) > 2 and steps == {1} and (amounts[0] in (0, 1) or shape(top[figures[0]]) == YEAR):
        return Depth(1, is_guess=amounts[0] == 1 and not labels)
    # Doses or sizes across the top rise, which the rows below them seldom all do.
    rises = [_rises(_amounts(row, figures)) for row in (top, *below)]
    is_scale = len(amounts) > 2 and rises[0] and sum(rises[1:]) * 2 < len(below)
    return Depth(1, is_guess=True) if names and rises[0] else Depth(0, is_guess=is_scale)


def _is_heading_word(cell: str) -> bool:
    """Such as "Teams" or "user_id"."""
    word = re.split("[_/]", fold(cell))[-1]
    return not _HEADING_WORDS.isdisjoint((word, word.removesuffix("s")))


def _case(cell: str) -> tuple[bool, bool]:
    return cell[:1].isupper(), cell.isupper()


def repeats_names(row: Row, names: Row) -> bool:
    """The header again, with a few cells changed for a new section."""
    if len(row) < 3 or row[0] != names[0]:
        return False
    changed = [cell for cell, name in zip(row, names, strict=True) if cell != name]
    return len(changed) * 2 < len(row) and shape(row[0]) == WORD and not any(cell[:1].isdigit() for cell in changed)


def _is_whole_above_fractions(top: Row, below: Sequence[Row], at: int) -> bool:
    return top[at].isdigit() and all("." in row[at] for row in below if shape(row[at]))


def _amounts(row: Row, columns: Sequence[int]) -> list[float]:
    return [float(number.amount) for at in columns if (number := read_number(row[at]))]


def _rises(amounts: Sequence[float]) -> bool:
    return all(before < after for before, after in pairwise(amounts))


def data_likeness(top: Row, below: Sequence[Row]) -> float:
    """About the number of cells that are like those below them, less the number that read as headings."""
    return sum(_likeness(fold(cell), [fold(row[at]) for row in below if row[at]]) for at, cell in enumerate(top))


def _likeness(cell: str, column: Sequence[str]) -> float:
    column = [text[:200] for text in column if not is_gap(text)]
    if is_gap(cell) or not column:
        return 0
    words = set(_LETTERS.findall(cell))
    is_heading = len(cell.split()) < 4 and any(word.removesuffix("s") in _HEADING_WORDS for word in words)
    if cell in column:
        if shape(cell) == WORD and sum(shape(text) == WORD for text in column) < 0.3 * len(column):
            return 0  # a header that is repeated above a new section
        is_link = len(cell.split()) == 1 and column.count(cell) > 0.7 * len(column)  # "Report" above every "Report"
        return 0.25 if is_link else 1 if column.count(cell) > 1 or not is_heading else 0
    with_digits = sum(map(bool, map(_DIGITS.search, column))) / len(column)
    if _DIGITS.search(cell) and words and with_digits >= 0.5:
        is_alike = _pattern(cell) in map(_pattern, column) or any(
            words & set(_LETTERS.findall(text)) for text in column
        )
        return 1 if is_alike and not is_heading else 0
    if _DIGITS.search(cell):
        is_alike = not words and shape(cell) != YEAR and _pattern(cell) in map(_pattern, column)
        return 0.5 if is_alike and not cell.isdigit() else 0
    if is_heading:
        return -1 if len(words) == 1 else -0.5
    if with_digits > 0.8:
        return -0.75
    # "Round" heads "Round 1", whereas "Monaco Grand Prix" is one of a kind with "Belgian Grand Prix".
    sharing = sum(len(words & set(_LETTERS.findall(text))) > 1 for text in column)
    is_long = len(cell) > _LONG_CELL and any(len(text) > _LONG_CELL for text in column)
    return 0.75 if sharing or is_long else 0


def _pattern(text: str) -> str:
    return _DIGITS.sub("9", _LETTERS.sub("a", text))
