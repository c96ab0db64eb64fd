"""Columns lined up with spaces: from a terminal or a PDF, typed as a list, or printed by R, Stata or pandas."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from engine.tables.cells import WORD, YEAR, read_number, shape
from engine.tables.formats.book import left_out
from engine.tables.formats.delimited import SEPARATORS
from engine.tables.grids.limits import MAX_ROWS, check_extent
from engine.tables.grids.sheet import Grid, Sheet

_GAP = re.compile(r" {2,}")
_FIELD = re.compile(r'"([^"]*)"|(\S+)')
_RULER = re.compile(r" *[-=]{2,}(?: +[-=]+)+ *")
_LABELLED = re.compile(r"[^\W\d][\w. ]{0,30}: ")
_SAMPLE = 200
_LONGEST_LINE = 2000

_BULLET = r"(?:(?:[-*•–]|\d{1,3}[.)]) +)?"
_ITEM = re.compile(rf"{_BULLET}(\S.*)(?: [-–—=]|:) +(\S.*)")
_SEPARATED = re.compile(r"[;|\t]|,(?![ \d])|(?<!\d),\d")
_LONGEST_ITEM = 200
_FEWEST_ITEMS = 3

_OPENING = 4000
_OPENING_LINES = 40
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


def aligned_grid(text: str, name: str) -> Grid | None:
    """None unless the text has such columns."""
    opening = [line.rstrip() for line in text[:100_000].splitlines()[:_SAMPLE] if line.strip()]
    if len(opening) < 2 or max(map(len, opening)) > _LONGEST_LINE:
        return None
    if starts := _ruled_starts(opening):
        lines = _lines_within_limits(text, name, len(starts))
        return [[] if _RULER.fullmatch(line) else _cut_or_split(line.rstrip(), starts) for line in lines]
    gapped = [line for line in opening if _GAP.search(line.strip())]
    if len(gapped) * 2 > len(opening):
        if _is_padded(opening, gapped[0]):
            return None
        starts = _column_starts(_without_notes(gapped))
        grid = [_cut_or_split(line.rstrip(), starts) for line in _lines_within_limits(text, name, len(starts))]
        # R parts its names with one space, and gives the rows' labels none.
        names, top = opening[0].split(), next(at for at, row in enumerate(grid) if any(row))
        if opening[0].startswith(" ") and len(names) == len(starts) - 1 > 1 and _end_alike(*opening[:2]):
            grid[top] = ["", *names]
        return grid
    if any(all(mark in line for line in opening) for mark in SEPARATORS):
        return None
    words = list(map(_words, opening))
    if len(words) > 2 and len(words[0]) > 1 and all(len(row) == len(words[0]) for row in words[:-1]):
        # Names, addresses and dates have single spaces too.
        figures = [all(shape(row[at]) != WORD for row in words[1:-1]) for at in range(len(words[0]))]
        if figures[-1] and (len(figures) > 2 or '"' in opening[0]) and all(shape(line) != "date" for line in opening):
            return list(map(_words, _lines_within_limits(text, name, len(figures))))
    return None


def _ruled_starts(lines: list[str]) -> list[int]:
    """Database shells rule each column under its name. That holds where names and cells lean to opposite sides."""
    for header, ruler in pairwise(lines[:_OPENING_LINES]):
        if _RULER.fullmatch(ruler):
            starts = [0, *(dashes.start() for dashes in list(_FIELD.finditer(ruler))[1:])]
            if all(_cut(header, starts)[1:]) and not any(header[at - 1].strip() for at in starts[1:]):
                return starts
    return []


def _end_alike(header: str, row: str) -> bool:
    return {word.end() for word in _FIELD.finditer(header)} <= {word.end() for word in _FIELD.finditer(row)}


def _is_padded(lines: list[str], first_gapped: str) -> bool:
    """Whether a separator runs through the text, and the gaps only pad it or lie within cells."""
    start = lines.index(first_gapped)
    for mark in SEPARATORS:
        if all(mark in line for line in lines[start:]):
            if f"{mark}  " in first_gapped or f"  {mark}" in first_gapped or (start and mark in lines[start - 1]):
                return True
    return False


def _without_notes(lines: list[str]) -> list[str]:
    """A line such as "Source:  …" at the foot runs across the gutters, and would hide them."""
    rows = list(takewhile(lambda line: not _LABELLED.match(line), lines))
    return rows if len(rows) * 2 > len(lines) and all(map(_LABELLED.match, lines[len(rows) :])) else lines


def _lines_within_limits(text: str, name: str, width: int) -> list[str]:
    check_extent(name, max(text.count("\n"), text.count("\r")), width)
    return re.split(r"\r\n?|\n", text)


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _FIELD.findall(line)]


def _column_starts(lines: list[str]) -> list[int]:
    """A column begins after a gutter that is blank in every line, and wider than a space in some."""
    width = max(map(len, lines))
    padded = [line.ljust(width + 1) for line in lines]
    inked = "".join(" " if all(line[at] == " " for line in padded) else "x" for at in range(width))
    blocks = list(re.finditer("x+", inked))
    return [0] + [
        after.start()
        for before, after in pairwise(blocks)
        if after.start() > before.end() + 1
        or any(_is_wide(line, before.span(), after.span()) for line in padded)
        or _are_figures_before_text(padded, before.span(), after.span())
        or _are_row_numbers([line[: before.end()].strip() for line in padded])
    ]


def _are_row_numbers(cells: list[str]) -> bool:
    """R prints them under no name, and one space from the first column."""
    return len(cells) > 2 and not cells[0] and all(map(str.isdigit, cells[1:]))


def _are_figures_before_text(lines: list[str], before: tuple[int, int], after: tuple[int, int]) -> bool:
    """As `df` and `ps` print them: named figures set to the right, one space from named text set to the left."""
    left, right = ([line[slice(*span)] for line in lines] for span in (before, after))
    if any(cell.endswith(" ") for cell in left) or any(cell.startswith(" ") for cell in right):
        return False
    pairs = [(figure.strip(), text.strip()) for figure, text in zip(left[1:], right[1:], strict=True)]
    is_ragged = len({len(cell.strip()) for cell in left}) > 1
    # A day and its month, or an amount and its unit, are one cell.
    are_one = all(shape(" ".join(pair)).startswith(("number", "date")) for pair in pairs)
    are_unlike = all(shape(figure) != WORD and shape(text) in ("", WORD) for figure, text in pairs)
    return is_ragged and are_unlike and not are_one


def _is_wide(line: str, before: tuple[int, int], after: tuple[int, int]) -> bool:
    """Whether the line has ink on both sides of the gutter, and more than one space between."""
    left, right = line[slice(*before)], line[slice(*after)]
    return bool(left.strip() and right.strip()) and "  " in line[before[1] - 1 : after[0] + 1]


def _cut_or_split(line: str, starts: list[int]) -> list[str]:
    """A line that is not lined up with the others, such as a title, is cut at its own gaps."""
    if len(starts) == 1 or any(line[at - 1 : at].strip() for at in starts[1:]):
        return _GAP.split(line.strip())
    return [line[start:end].strip() for start, end in pairwise([*starts, len(line)])]


def listed_grid(text: str, name: str) -> Grid | None:
    """None unless most lines are such items. The others are a title, a heading or an item with no figure."""
    opening = [line.strip() for line in text[:50_000].splitlines()[:_SAMPLE] if line.strip()]
    if any(len(line) > _LONGEST_ITEM or _SEPARATED.search(line) for line in opening):
        return None
    rows = list(map(_item_cells, opening))
    if any("  " in row[0] or (len(row) == 1 and "," in row[0]) for row in rows):
        return None  # a table whose last cells have dashes
    # "2019 - 2020" and "3 - 1" are one value each, and so is "Block - 2" among other blocks.
    names = {row[0] for row in rows if len(row) == 2 and shape(row[0]) == WORD and _is_amount(row[1])}
    if len(names) < _FEWEST_ITEMS or len(names) * 2 <= len(rows):
        return None
    return [_item_cells(line.strip()) for line in _lines_within_limits(text, name, 2)]


def _item_cells(line: str) -> list[str]:
    item = _ITEM.fullmatch(line) if len(line) <= _LONGEST_ITEM else None
    return [item[1].strip(), item[2]] if item else [line]


def _is_amount(cell: str) -> bool:
    return shape(cell).startswith(("number", "duration", YEAR))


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
