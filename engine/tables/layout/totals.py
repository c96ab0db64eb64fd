"""Rows that sum up others, by each kind of evidence, the surest first.

Some are worked out at a table's foot: a mean, tax, a balance. Others are wholes that their indents, labels or places
give away, and whose figures need only agree, as rates never add up. `sums` has those that only add up.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby, takewhile

import numpy as np

from engine.lexicon.concepts import countries
from engine.lexicon.times import CELL_MONTHS
from engine.tables.cells import WORD, YEAR, filled, shape
from engine.tables.column import ABSENT, Column, Floats, figures_of, floats, read_as
from engine.tables.grids.sheet import Rows
from engine.tables.layout.outline import EVERYTHING, Outline
from engine.tables.layout.sums import MOST_COLUMNS, MOST_ROWS, crossed_rows, summed_rows
from engine.tables.values import fold

# The footers of a budget, a survey's export and a classifier's report, which no figure in the table gives.
_LEFT = re.compile(
    r"balance (?:due|owing|remaining)|amount (?:due|payable)|left ?over|(?:percent(?:age)?|%|share) of total"
)
_OPENINGS = (("answered", "skipped"), ("accuracy", "macro avg"))
_STATISTIC = re.compile(r"\b(?:sum|average|avg|mean|median)\b\.?")
# These add up to the last total as an ordinary row would, so only their names tell them from one.
_CHARGE = re.compile(r"(?:\w+ ){0,2}(?:vat|tax|gst|shipping|delivery|postage|discount|tip|gratuity|charge|total)\b.*")
_MOST_ROWS, _MOST_STEPS = 10, 5
_SAMPLE = 40
# The odds against chance, in powers of ten.
_SURE = 4

PLACES = re.compile(
    r"\b(?:provinc|territor|jurisdiction|states?\b|region|cit(?:y|ies)|metropolitan|count(?:y|ies)|geograph|area|locat)"
)
# Shorter words in capitals are initials.
_SHOUTED = re.compile(r"[A-Z][A-Z &-]{4,}")
_SPAN = re.compile(
    r"(?:age[ds]? )?(\d{1,4})(?:(?: to | ?[-–] ?)(\d{1,4}))?(?: years?)?"
    r"( ?\+| (?:and|or) (?:over|older|more|above|up))?(?: years)?"
)
_YEAR_OR_PART = re.compile(rf"((?:19|20)\d\d)(?:[ -]?(q[1-4])|[ -]({'|'.join(CELL_MONTHS)}))?")
_MOST_SPANS = 200


def find_totals(outline: Outline, columns: Sequence[Column], known: Sequence[int]) -> tuple[list[int], list[int]]:
    """The summary rows besides the `known`, and the rows for which that is a guess, either way."""
    body, own = outline.body, columns[len(outline.levels) :]

    def others(*skipped: Collection[int]) -> Sequence[int]:
        if not any(skipped):
            return range(len(body))
        return list(np.delete(np.arange(len(body)), [row for rows in skipped for row in rows]).tolist())

    found = outlined_summaries(own, outline.parents, outline.of_which) if outline.parents else set()
    found.update(spanning_rows(columns[: len(outline.levels) + 3], own) if not found else ())
    found.update(crossed_rows(columns, others(known, found)))
    if len(body) <= MOST_ROWS and (data := others(known, found)):
        groups = [level.texts for level in outline.levels if level.kind == "group" and outline.headings]
        found.update(edge_wholes(own, data, groups[0] if groups else ()))
    verdicts = summed_rows(body.columns, own, data := others(known, found))
    sums = [row for row, verdict in verdicts.items() if verdict != "perhaps data"]
    guesses = sorted(row for row, verdict in verdicts.items() if verdict != "total")
    if len(body) <= MOST_ROWS and not (found or sums or outline.levels) and (likely := likely_wholes(own, data)):
        # Sums that could be chance are believed where the labels single out the same rows.
        if guesses[1:] and guesses == likely:
            sums, guesses = likely, []
        elif not (guesses or {*known} - {*outline.headings}):
            sums = guesses = likely
    if len(body) <= MOST_ROWS and not (found or sums) and (longer := longer_periods(own[0], data)):
        sums = guesses = longer
    footer = footer_rows(body, own, {*known, *sums} - {*guesses, *outline.headings}) if len(body) > 3 else []
    return sorted({*sums, *footer, *found} - {*known}), [row for row in guesses if row not in footer]


def footer_rows(body: Rows, columns: Sequence[Column], known: Collection[int]) -> list[int]:
    """`known` are the totals that have been found already."""
    labels = {at: _label(body[at]) for at in range(max(2, len(body) - _MOST_ROWS + 1), len(body))}
    worded = {at for at, label in labels.items() if _LEFT.fullmatch(label) or _STATISTIC.fullmatch(label)}
    worded |= {row for at in labels if (labels[at], labels.get(at + 1)) in _OPENINGS for row in (at, at + 1)}
    found = set(takewhile(lambda at: at in worded or at in known, reversed(labels)))
    if 2 in found and len(found & worded) > 1:
        found = set()  # the statistics are the data
    named = {
        at for at, label in labels.items() if _STATISTIC.search(label) or (body[1][0] and not (label or body[at][0]))
    }
    found.update(_statistics(columns, list(labels), named - {*known}, known))
    for total in (at for at in labels if at in known and len(set(filled(body[at]))) > 1):
        below = range(total + 1, len(body))
        # An invoice's lines have names in the first column, and what follows their total has none.
        is_aside = bool(body[0][0]) and not body[total][0] and not any(body[at][0] for at in below)
        is_closing = "total" in labels[total] and (total == min(known) or len(body) - 1 in known)
        is_charged = is_closing and all(at in known or at in worded or _CHARGE.fullmatch(labels[at]) for at in below)
        if is_aside or is_charged or _is_split_again(columns, total, [at for at in below if at not in known]):
            found.update(below)
        elif {*known} == {total}:  # one that heads its group is the sum of the rows below it too
            found.update(_worked_out(body, columns, total))
    return [len(body) - 1] if not found and _counts_marks(body) else sorted(found)


def _statistics(columns: Sequence[Column], rows: Sequence[int], named: set[int], known: Collection[int]) -> range:
    """The last `rows`, if each is a statistic of all above them. It takes a name, or a mean in many digits."""
    numbers = [own for own in columns if own.type in ("number", "duration") and own.amounts][:MOST_COLUMNS]
    if not numbers or (rows[-1] > MOST_ROWS and not named):
        return range(0)
    figures, found = figures_of(numbers, ("number", "duration")), range(0)
    figures[list(known)] = np.nan
    is_given, cells = np.isfinite(figures), np.nan_to_num(figures)
    digits = np.array([[_last_digit(column, row) for column in numbers] for row in rows])
    for start in reversed(rows):
        counts, units = is_given[:start].sum(0), digits[start - rows[0] :]
        slack = 0.51 * units + 1e-9 * np.abs(cells[start:])
        is_mean = np.abs(cells[:start].sum(0) / np.maximum(counts, 1) - figures[start:]) <= slack
        new = [row - start for row in named if row >= start and row not in found]
        if not (new or (is_mean.any() and not found)) or not (counts > 1).any():
            continue
        described = _described(np.where(counts > 1, figures[:start], 0))
        # By statistic, row and column, and then by statistic and row.
        fits = np.abs(described[:, None] - figures[start:]) <= slack
        is_one = fits.sum(2) >= 0.75 * is_given[start:].sum(1)
        odds = (np.log10(np.maximum(2 * described[-1] / units, 1)) * is_mean).sum(1) * is_one[0]
        is_shown = (is_one & fits.any(2))[:3, new].any() or (not found and odds.max() >= _SURE)
        if is_shown and is_one.any(0).all() and is_given[start].any():
            found = range(start, len(figures))
    return found


def _described(figures: Floats) -> Floats:
    """By statistic and column, from the mean, the sum and the median to the standard deviation."""
    count, deviation = np.isfinite(figures).sum(0), np.nanstd(figures, 0, ddof=1)
    low, high = np.nanmin(figures, 0), np.nanmax(figures, 0)
    named = [np.nanmean(figures, 0), np.nansum(figures, 0), np.nanmedian(figures, 0)]
    spreads = [high - low, np.nanstd(figures, 0), deviation**2, deviation / np.sqrt(count), deviation]
    return np.array([*named, low, high, count, *spreads])


def _last_digit(column: Column, row: int) -> float:
    is_figure = 0 <= column.codes[row] < len(column.amounts)
    return 10.0 ** min(0, int(column.value(row).amount.as_tuple().exponent)) if is_figure else 1


def _is_split_again(columns: Sequence[Column], total: int, below: Sequence[int]) -> bool:
    """The rows below a total add up to it as those above do, as a career does by season and again by team."""
    agreeing = []
    for column in (own for own in columns[:_SAMPLE] if own.type == "number" and len(below) > 1):
        if isinstance(stated := read_as("number", column.texts[total], column.style), Decimal) and stated:
            figures = np.nan_to_num(floats(column))
            sums = np.array([figures[:total].sum(), figures[list(below)].sum()])
            agreeing += [len(stated.as_tuple().digits)] * bool(np.allclose(sums, float(stated), rtol=1e-9))
    return len(agreeing) > 1 and sum(agreeing) > 4


def _worked_out(body: Rows, columns: Sequence[Column], total: int) -> range:
    """The rows that lead from a total to a later figure, as a deposit does to the balance, with that figure's."""
    for column in reversed([column for column in columns if column.type == "number"]):
        amounts = [read_as("number", column.texts[row], column.style) for row in range(total, len(body))[:_MOST_STEPS]]
        if isinstance(start := amounts[0], Decimal) and start:
            reached = {start}
            for count, amount in enumerate(amounts[1:], 1):
                amount = abs(amount) if isinstance(amount, Decimal) else Decimal(0)
                if count > 1 and amount and amount != start and amount in map(abs, reached):
                    return range(total, total + count + 1)
                reached = {own + sign * amount for own in reached for sign in (1, -1)}
            break
    return range(0)


def _label(row: Sequence[str]) -> str:
    """An invoice keeps it beside the amount, far from the first column."""
    return next((fold(cell).rstrip(":") for cell in row[:_SAMPLE] if shape(cell) == WORD), "")


def _counts_marks(body: Rows) -> bool:
    """The last row gives the number of marks in columns that have nothing else, as under a register."""
    if len(body) > _SAMPLE * 10:
        return False
    figures = [texts for texts in body.columns if re.fullmatch("[0-9]{1,3}", texts[-1])]
    counted = [texts for texts in figures if {shape(cell) for cell in texts[:-1]} <= {WORD, ""}]
    return len(counted) > 1 and len(counted) == len(figures) and all(int(t[-1]) < len(body) for t in counted)


def may_hold(figures: Floats, row: int, parts: Sequence[int], share: float = 0.9) -> bool:
    """Whether a row's rates lie among those of the parts, and its counts come up to this share of their sum."""
    own, others = figures[row], figures[list(parts)]
    compared = np.isfinite(own) & (np.isfinite(others).sum(0) > 1)
    if not compared.any():
        return False
    own, others = own[compared], others[:, compared]
    is_enough = (own <= np.nanmax(others, 0)) | (own >= share * np.nansum(others, 0))
    return bool((is_enough & (own >= np.nanmin(others, 0))).mean() >= 0.75)


def outlined_summaries(
    columns: Sequence[Column], parents: Mapping[int, Sequence[int]], of_which: Sequence[int]
) -> set[int]:
    """Of a parent and the rows under it, the side that is no data.

    That is the parent, unless the rows are only some of it: the table would then lose the rest of it.
    """
    wholes, details, figures = set[int](), set(of_which), figures_of(columns)
    above = {row: parent for parent, rows in parents.items() for row in rows}
    tops = [row for row in np.flatnonzero(np.isfinite(figures).any(1)).tolist() if row not in above]
    for parent, parts in sorted(parents.items()):
        has_peers = len(parents[above[parent]] if parent in above else tops) > 1
        compared = np.nan_to_num(figures[parent]) != 0
        own, sums = figures[parent, compared], figures[list(parts)].sum(0)[compared]
        falls_short = compared.any() and ((sums >= 0) & (sums < 0.95 * own)).all()
        is_alone = len(parts) == 1 and (sums != own).any()
        if parent in details or details.issuperset(parts) or (has_peers and (falls_short or is_alone)):
            details.update(parts)
        else:
            wholes.add(parent)
    return wholes | details


def spanning_rows(labels: Sequence[Column], columns: Sequence[Column]) -> set[int]:
    """Rows whose range of ages or years is filled by others, as "15 and over" is by "15 to 64" and "65+"."""
    found = set[int]()
    for column in (own for own in labels if own.words and len(own.words) + len(own.amounts) <= _MOST_SPANS):
        rows = column.first_rows.tolist()
        spans = {row: span for row in rows if (span := _span(fold(column.texts[row])))}
        # Scores run backwards as often, and a season has two years.
        for row, (start, end) in spans.items() if len(spans) >= 0.7 * len(rows) else ():
            parts = sorted(
                (own for own in spans if start <= spans[own][0] <= spans[own][1] <= end), key=spans.__getitem__
            )
            parts = [own for own in parts if spans[own] != (start, end)]
            reached = {start - 1}
            for low, high in map(spans.__getitem__, parts):
                reached |= {high} if low - 1 in reached else set()
            if end > start + 1 and end in reached:
                if may_hold(figures_of(columns, besides=column), row, parts):
                    found.update(np.flatnonzero(column.codes == column.codes[row]).tolist())
    return found


def _span(label: str) -> tuple[float, float] | None:
    if not (found := _SPAN.fullmatch(label)) or (found[2] and int(found[2]) <= int(found[1])):
        return None
    return float(found[1]), np.inf if found[3] else float(found[2] or found[1])


def edge_wholes(columns: Sequence[Column], data: Sequence[int], groups: Sequence[str]) -> list[int]:
    """The first or last rows that hold the rest. `groups` has each row's outermost heading.

    One is the only row outside the headings. Others are "All ages", and the one country in a list of places.
    """
    labels, figures, found = columns[0], figures_of(columns), list[int]()
    alone = [row for row in data if groups and groups[row] == labels.texts[row]]
    if alone in ([data[0]], [data[-1]]) and may_hold(figures, alone[0], [*{*data} - {*alone}], share=0):
        found, data = alone, [row for row in data if row not in alone]
    named = countries().intersection(labels.words) if PLACES.search(fold(labels.name)) else frozenset()
    for _, run in groupby(data, lambda row: groups[row] if groups else ""):
        rows = list(run)
        ends = {row: 0.9 for row in rows if len(named) == 1 and len(rows) > 3 and fold(labels.texts[row]) in named}
        for before, texts in ((columns[:at], own.texts) for at, own in enumerate(columns[:3]) if own.type == "text"):
            hinted = [row for row in rows if EVERYTHING.match(fold(texts[row]))]
            # Capitals make a name of it, as in "All Saints", and a bare "All" may be a kind.
            if len(hinted) == 1 and " " in (label := texts[hinted[0]]) and not label.istitle():
                if len({texts[row] for row in rows}) == len(rows) and not _lies_within(before, hinted[0], rows):
                    ends[hinted[0]] = 1.1 if "total" in label.lower() else 0.9  # one near the sum is left to `sums`
        for row in ends.keys() & {rows[0], rows[-1]}:
            found += [row] * may_hold(figures, row, [*{*rows} - {row}], ends[row])
    return found


def _lies_within(columns: Sequence[Column], row: int, rows: Sequence[int]) -> bool:
    """A row that has one of several years, or is in one of several groups, does not hold the others."""
    for column in (own for own in columns if own.codes[row] != ABSENT):
        alike = int((column.codes[list(rows)] == column.codes[row]).sum())
        if alike < len(rows) and (alike > 1 or all(shape(column.texts[at]) in (YEAR, "date") for at in rows)):
            return True
    return False


def likely_wholes(columns: Sequence[Column], data: Sequence[int]) -> list[int]:
    """Rows that are written as wholes often are, and whose figures agree. That may yet be chance."""
    figures = figures_of(columns, besides=columns[0])  # the first is a name or a serial number
    for column in columns[:2] if len(data) > 4 else ():
        for holds in (_is_numbered_under, _is_shouted_over):
            groups = dict(_groups(column.texts, data, holds))
            # Headings begin near the top. Further down, a few names in capitals are initials or models.
            is_early = holds is _is_numbered_under or not groups.keys().isdisjoint(data[: 2 + len(data) // 5])
            if len(groups) > 1 and is_early and all(may_hold(figures, whole, parts) for whole, parts in groups.items()):
                return list(groups)
    names = [column.texts for column in columns[:3] if column.type == "text" and len(column.words) == len(data)]
    for row, rest in ((data[-1], data[:-1]), (data[0], data[1:])) if names and len(data) > 4 else ():
        # A country beside some of its regions is above their sum. So is a giant, so it takes another sign.
        others = figures[list(rest)]
        above = others[:, (figures[row] > np.nansum(others, 0)) & (np.nansum(others, 0) > 1000) & ~(others < 0).any(0)]
        is_numberless = columns[0].codes[row] == ABSENT and len(columns[0].rows) == len(rest)
        is_shouted = any([at for at in data if _SHOUTED.fullmatch(texts[at])] == [row] for texts in names)
        is_out_of_turn = (
            row > rest[0] and 1 < len(above.T) < len(others.T) and (np.diff(above, axis=0) < 0).any(0).all()
        )
        if above.size and (is_numberless or is_shouted or is_out_of_turn) and may_hold(figures, row, rest):
            return [row]
    return []


def longer_periods(labels: Column, data: Sequence[int]) -> list[int]:
    """The years and quarters in a list that has their quarters or months too, wherever those stand."""
    periods = {}
    for row in data if labels.type == "text" else ():
        if not (found := _YEAR_OR_PART.fullmatch(fold(labels.texts[row]))):
            return []
        periods[row] = found[1], 2 if found[3] in CELL_MONTHS else int(bool(found[2]))
    shortest = dict(sorted(periods.values()))
    return [row for row, (year, rank) in periods.items() if rank < shortest[year]]


def _groups(
    labels: Sequence[str], data: Sequence[int], holds: Callable[[str, str], bool]
) -> Iterator[tuple[int, list[int]]]:
    """Each row with the run of several rows below it that its label holds."""
    for at, row in enumerate(data):
        if len(parts := list(takewhile(lambda part: holds(labels[row], labels[part]), data[at + 1 :]))) > 1:  # noqa: B023
            yield row, parts


def _is_numbered_under(whole: str, part: str) -> bool:
    """As "1.2 Mining" is under "1 Goods", and "2022 Q1" under "2022"."""
    code = whole.partition(" ")[0].rstrip(".")
    return code[:1].isdigit() and part.startswith((f"{code}.", f"{whole} ")) and part[len(code) + 1 :].strip("0 ") != ""


def _is_shouted_over(whole: str, part: str) -> bool:
    return _SHOUTED.fullmatch(whole) is not None and not _SHOUTED.fullmatch(part)
