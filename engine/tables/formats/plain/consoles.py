"""Tables as R, Stata and pandas print them. One space may part their columns, so the header guides the cuts."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from engine.tables.cells.numbers import read_number
from engine.tables.formats.marks import left_out
from engine.tables.grids.limits import MAX_ROWS, check_extent
from engine.tables.grids.source import Grid, Sheet

_OPENING = 4000
_OPENING_LINES = 40
_LONGEST_LINE = 2000
_WORD = re.compile(r"`[^`]*`|\S+")
# As knitr and reprex mark what R printed.
_OUTPUT_MARK = re.compile(r"##(?: |$)|#>(?: |$)")
_TYPES = re.compile(r"(?: +<[^<> ]+>)+")
_RIGHT_ALIGNED_TYPES = ("<int>", "<dbl>", "<int64>")
_ROW_NUMBER = re.compile(r" *\d+:?(?= )")
_COEFFICIENTS = re.compile(r" +(?:Estimate +Std\. Error.*|\S.* Pr\(>[^ ]+\))")
_STATA_RULE = re.compile(r" *-+(?:\+-+)+")
_FRAME_SIZE = re.compile(r"(?:\[\d+ rows x \d+ columns\])?")
_SERIES_FOOT = re.compile(r"(?:Name: (.*?), )?(?:Length: \d+, )?dtype: \S+")
_MAY_BE_PRINT = re.compile(r"> *$|Pr\(>|Std\. Error|-\+-|\A\s*^ |^\S.*  $|dtype: ", re.MULTILINE)


def console_sheet(text: str, name: str) -> Sheet | None:
    """None unless the text is such a print. Rows keep the numbers of their lines."""
    opening = text[:_OPENING].replace("\r", "")
    if "\t" in opening or not _MAY_BE_PRINT.search(opening) or max(map(text.count, "\r\n")) > MAX_ROWS:
        return None
    padded = re.split(r"\r\n?|\n", text)
    if max(map(len, padded)) > _LONGEST_LINE:
        return None
    if all(_OUTPUT_MARK.match(line) for line in padded if line):
        padded = [line[3:] for line in padded]
    lines = [line.rstrip() for line in padded]
    for at, line in enumerate(lines[:_OPENING_LINES]):
        if at and _TYPES.fullmatch(line) and (sheet := _tibble(lines, at - 1, name)):
            return sheet
        if at and _STATA_RULE.fullmatch(line) and (sheet := _stata(lines, at - 1, name)):
            return sheet
        if _COEFFICIENTS.fullmatch(line) and (sheet := _coefficients(lines, at, name)):
            return sheet
    return _frame(lines, padded, name) or _series(lines, name)


def _tibble(lines: list[str], top: int, name: str) -> Sheet | None:
    """A tibble or a data.table: names, then types, then numbered rows."""
    shown = list(takewhile(lambda line: _ROW_NUMBER.match(line) or line.strip() == "---", lines[top + 2 :]))
    body = list(filter(_ROW_NUMBER.match, shown))
    if not body or not (number := _ROW_NUMBER.match(body[0])):
        return None
    gutters = _gutters([_WORD.sub(lambda word: "x" * len(word[0]), lines[top]), lines[top + 1], *body])
    cuts = []
    for before, after in pairwise([number, *_WORD.finditer(lines[top + 1])]):
        if not (between := [at for at in gutters if before.end() <= at < after.start()]):
            return None
        # Text has spaces of its own, on the side to which it is not aligned.
        is_right_aligned = before is number or number[0].endswith(":") or before[0] in _RIGHT_ALIGNED_TYPES
        cuts.append(between[0] if is_right_aligned else between[-1])
    names = [cell.strip("`") for cell in _cut(lines[top], cuts)]
    above = ["" if line.startswith(("#", ">")) else line for line in lines[:top]]
    notes = left_out("above the header", [line for line in lines[:top] if line not in above])
    notes.append(f"Left out: the types in row {top + 2}, and the rows' numbers.")
    rows = _rows(shown, cuts, name)
    rows = [row if _ROW_NUMBER.match(line) else ["…"] for line, row in zip(shown, rows, strict=True)]
    return _sheet([*above, *lines[top:]], top, [names, [], *rows], notes=notes)


def _coefficients(lines: list[str], top: int, name: str) -> Sheet | None:
    """Of a model's summary or its analysis of variance, in R. Stars follow the last named column."""
    body = list(takewhile(lambda line: line not in ("", "---") and "Signif. codes" not in line, lines[top + 1 :]))
    gutters = _gutters([lines[top], *body])
    before_names = [at for at in gutters if at < _indent(lines[top])]
    ends = _right_ends(lines[top], body)
    if not before_names or ends[-1:] != [len(lines[top])]:
        return None
    cuts = [0, before_names[-1], *ends]
    rows = _rows(body, cuts, name)
    names = [*_cut(lines[top], cuts)[:-1], "Signif." * any(row[-1] for row in rows)]
    return _sheet(lines, top, [names, *rows])


def _stata(lines: list[str], top: int, name: str) -> Sheet | None:
    """Bars part the labels and the totals from the figures, among which there are only spaces."""
    if not any("  " in part.strip() for part in lines[top].split("|")[1:]):
        return None  # a bar for each column, as from a database shell
    bars = [at for at, mark in enumerate(lines[top + 1]) if mark == "+"]

    def is_row(line: str) -> bool:
        return all(line[at : at + 1] == "|" for at in bars)

    def unbarred(line: str) -> str:
        return "".join(" " if at in bars else mark for at, mark in enumerate(line)) if is_row(line) else ""

    below = takewhile(lambda line: is_row(line) or _STATA_RULE.fullmatch(line), lines[top + 1 :])
    header, body = unbarred(lines[top]), list(map(unbarred, below))
    gutters = _gutters(body)
    ends = [at for at in gutters if at > bars[0] + 1 and at - 1 not in gutters]
    if len(ends) <= len(bars):
        return None
    rows = _rows(body, [0, bars[0], *ends[:-1]], name)
    names = [header[: bars[0]].strip(), *[""] * len(ends)]
    for word in _WORD.finditer(header, bars[0]):
        column = 1 + sum(end <= word.start() for end in ends[:-1])
        names[column] = f"{names[column]} {word[0]}".strip()
    # A row with no label holds the percentages of the counts above it.
    are_figures = all(row[0] and (cell == "." or read_number(cell)) for row in rows for cell in row[1:] if cell)
    if not are_figures or not all(names[1:]):
        return None
    return _sheet([*(line.replace("|", " ") for line in lines[:top]), *lines[top:]], top, [names, *rows])


def _frame(lines: list[str], padded: list[str], name: str) -> Sheet | None:
    """A pandas frame whose index has names, which stand on a line below those of the columns."""
    top = next((at for at, line in enumerate(lines) if line), 0)
    named = next((at for at in range(top + 1, min(top + 4, len(lines))) if lines[at][:1].strip()), None)
    if named is None:
        return None
    header, index, body = lines[top:named], lines[named], list(takewhile(bool, lines[named + 1 :]))
    width = len(header[-1])
    # A pivot names its columns' level in the corner. Only the padding then tells the index from a subheading.
    corner = header[-1][: len(index)].strip() and header[-1].split("  ")[0]
    if len(index) >= width or len(body) < 2 or any(len(line) != width for line in body):
        return None
    if corner and len(padded[named]) != width:
        return None
    if not all(map(_FRAME_SIZE.fullmatch, lines[named + 1 + len(body) :])):
        return None
    ends = [end for end in _right_ends(header[-1], body) if end > max(len(index), len(corner))]
    first_name = len(corner) + _indent(header[-1][len(corner) :])
    edges = [at for at in _gutters([*header, *body]) if len(index) <= at < first_name]
    if not edges or ends[-1:] != [width] or (corner and len(ends) < 2):
        return None
    starts = _index_starts(index, body)
    # Labels and text may both have spaces, so the widest gap parts them.
    cuts = [*starts, _widest(edges), *ends[:-1]]
    rows = _with_outer_labels(_rows(body, cuts, name), len(starts))
    if not all(map(all, rows)) or any(line[at : at + 1].strip() for line in header for at in cuts[len(starts) :]):
        return None
    names = [[""] * len(starts) + _cut(line, cuts)[len(starts) :] for line in header]
    names[-1][: len(starts)] = _cut(index, starts)
    notes = [f"Row {named + 1} names the rows' labels.", *left_out("in the header's corner", [corner])]
    return _sheet(lines, top, [*names, [], *rows], len(names), notes)


def _series(lines: list[str], name: str) -> Sheet | None:
    """A pandas series. Its own name is at the foot, and its index may have names."""
    printed = [line for line in lines if line]
    if len(printed) < 3 or not (foot := _SERIES_FOOT.fullmatch(printed[-1])):
        return None
    index, *body = printed[:-1]
    if len(index) == len(body[0]) and "  " in index:  # no names, but a row
        rows = [re.split(" {3,}", line, maxsplit=1) for line in printed[:-1]]
        return _sheet(["", *lines], 0, [["", foot[1] or "value"], *rows]) if lines[0] else None
    edges = [at for at in _gutters(body) if len(index) <= at < len(body[0])]
    if not edges or index.startswith(" ") or any(len(line) != len(body[0]) for line in body):
        return None
    starts = _index_starts(index, body)
    rows = _rows(body, [*starts, _widest(edges)], name)
    names = [*_cut(index, starts), foot[1] or ""]
    return _sheet(lines, lines.index(index), [names, *_with_outer_labels(rows, len(starts))])


def _index_starts(index: str, body: Sequence[str]) -> list[int]:
    gutters = _gutters(body)
    later = [word.start() for word in _WORD.finditer(index)][1:]
    return [0, *(at for at in later if at - 1 in gutters and body[0][at : at + 1].strip())]


def _with_outer_labels(rows: Grid, levels: int) -> Grid:
    """pandas prints an outer label only where it changes."""
    for above, row in pairwise(rows):
        for at in range(levels - 1):
            row[at] = row[at] or above[at]
    return rows


def _sheet(lines: list[str], top: int, rows: Grid, depth: int = 1, notes: Sequence[str] = ()) -> Sheet:
    """`rows` stand for the lines from `top` on, and the first `depth` are the header."""
    return Sheet(
        grid=[*([" ".join(line.split())] for line in lines[:top]), *rows],
        marked_header=tuple(range(top + 1, top + depth + 1)),
        notes=[*notes, *left_out("below the table", lines[top + len(rows) :])],
    )


def _gutters(lines: Sequence[str]) -> list[int]:
    """The places that are blank in every line, up to the one after the longest."""
    inked = {at for line in lines for at, mark in enumerate(line) if mark != " "}
    return [at for at in range(max(inked, default=0) + 2) if at not in inked]


def _right_ends(header: str, body: Sequence[str]) -> list[int]:
    """Where a name and the cells below it end together. The space in "Std. Error" is no such place."""
    gutters = _gutters(body)
    return [end for word in _WORD.finditer(header) if (end := word.end()) in gutters and end - 1 not in gutters]


def _widest(places: list[int]) -> int:
    """Where the longest run of neighbouring places begins."""
    breaks = [at for at, (before, after) in enumerate(pairwise(places), 1) if after > before + 1]
    return max((places[start:end] for start, end in pairwise([0, *breaks, len(places)])), key=len)[0]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _rows(lines: Sequence[str], starts: Sequence[int], name: str) -> Grid:
    check_extent(name, len(lines), len(starts))
    return [_cut(line, starts) for line in lines]


def _cut(line: str, starts: Sequence[int]) -> list[str]:
    return [line[start:end].strip() for start, end in pairwise([*starts, _LONGEST_LINE])]
