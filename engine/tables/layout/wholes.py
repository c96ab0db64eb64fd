"""Wholes that their indents, labels or places give away. Their figures need only agree, as rates never add up."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, takewhile

import numpy as np

from engine.lexicon.concepts import countries
from engine.lexicon.times import CELL_MONTHS
from engine.lexicon.words import fold
from engine.tables.cells import YEAR, shape
from engine.tables.column import ABSENT, Column, Floats, figures_of
from engine.tables.layout.outline import EVERYTHING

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
