"""LaTeX's tabular and its relatives, with booktabs, multicolumn, multirow and longtable."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from engine.errors import SortieError
from engine.tables.formats.book import Book, refusing
from engine.tables.formats.documents.latex_text import arguments, expanded, latex_text, without_comments
from engine.tables.formats.marks import Span, fill_spans, marked_header
from engine.tables.grids.limits import MAX_COLUMNS, check_cells, check_extent
from engine.tables.grids.source import Grid, Sheet

ENVIRONMENTS = r"tabular[*xy]?|longtable\*?|xltabular|supertabular|tabu|(?:long)?tblr|NiceTabular"
_WITH_WIDTH = ("tabular*", "tabularx", "tabulary", "xltabular")
_EDGE = re.compile(rf"\\(begin|end)\s*\{{({ENVIRONMENTS}|(?:sideways|wrap|sub)?table\*?)\}}|\\caption(of)?\*?(?!\w)")
_MARK = re.compile(r"\\(?:begin|end|tabularnewline)\b|\\\\\*?(?:\[[-\d. ]+[a-z]{2}\])?|\\.|[{}&]", re.DOTALL)
# What may stand before a row, by its arguments.
_BETWEEN_ROWS = {
    macro: kinds
    for kinds, macros in {
        "": "hline endfirsthead endhead endfoot endlastfoot morecmidrules pagebreak nopagebreak centering",
        "[": "toprule midrule bottomrule addlinespace hdashline",
        "[{": "rowcolor arrayrulecolor caption",
        "[({[": "cmidrule cline cdashline hhline Xhline noalign label",
        "{{{": "specialrule",
    }.items()
    for macro in macros.split()
}
_OPENING_MACRO = re.compile(r"\s*\\([A-Za-z]+)\*?")
_SPANNING = re.compile(r"\\multi(column|row(?:cell)?)\b\*?")
_FRACTION = re.compile(r"\d\.\d")


def open_latex(text: str, name: str) -> Book:
    """Rows that were copied without their environment are a table too."""
    check_cells(name, text.count("&"))
    source = expanded(without_comments(text))
    tables = list(_tables(source, name)) or [("", source)] * ("&" in source and "\\begin{document}" not in source)
    with refusing(name, "LaTeX"):
        captions = [latex_text(caption) for caption, _ in tables]
    bodies = (body for _, body in tables)
    return Book.of(name, [(c, partial(_sheet, body, c, name)) for c, body in zip(captions, bodies, strict=True)])


def _tables(source: str, name: str) -> Iterator[tuple[str, str]]:
    """Each outermost tabular's caption and body. A float's caption may stand above its table or below it."""
    bodies: list[str] = []
    caption, depth, start = "", 0, 0
    for edge in _EDGE.finditer(source):
        if not edge[1]:
            caption = arguments(source, edge.end(), "{[{" if edge[3] else "[{")[0][-1]
        elif not re.fullmatch(ENVIRONMENTS, edge[2]):
            yield from ((caption * (edge[1] == "end"), body) for body in bodies)
            bodies, caption = [], ""
        elif edge[1] == "begin":
            if not depth:
                start = arguments(source, edge.end(), "{[{" if edge[2] in _WITH_WIDTH else "[{")[1]
            depth += 1
        elif depth and not (depth := depth - 1):
            bodies.append(source[start : edge.start()])
            if edge[2].startswith(("long", "xl")):
                yield caption, bodies.pop()
                caption = ""
    if depth:
        raise SortieError("table", f"{name} has a \\begin{{tabular}} with no \\end. Is it cut short?")
    yield from ((caption * (len(bodies) == 1), body) for body in bodies)


def _sheet(body: str, caption: str, name: str) -> Sheet:
    rows: Grid = []
    header_rows, head = 0, 0
    for cells in _source_rows(body, name):
        while (macro := _OPENING_MACRO.match(cells[0])) and macro[1] in _BETWEEN_ROWS:
            cells[0] = cells[0][arguments(cells[0], macro.end(), _BETWEEN_ROWS[macro[1]])[1] :]
            if macro[1] == "midrule":
                header_rows = header_rows or len(rows)
            elif macro[1].startswith("end"):
                # Of a longtable's heads and feet, only the first head belongs to the table.
                head = head or len(rows) * macro[1].endswith("head")
                del rows[head:]
        if len(cells) > 1 or cells[0].strip():
            rows.append(cells)
            check_extent(name, len(rows), len(cells))
    with refusing(name, "LaTeX"):
        grid = _laid_out(rows, name)
    if grid and grid[-1][0].endswith(":") and len(set(grid[-1][1:])) == 1 and " " in grid[-1][1]:
        grid[-1][2:] = [""] * len(grid[-1][2:])  # "Note:" beside one spanning text, which is no column's value
    # A rule may also follow the first group of results.
    has_results = any(_FRACTION.match(cell) for row in grid[1:header_rows] for cell in row)
    header = () if has_results or header_rows == len(grid) else marked_header(grid, header_rows)
    return Sheet(grid=grid, caption=caption, marked_header=header)


def _source_rows(body: str, name: str) -> Iterator[list[str]]:
    cells: list[str] = []
    start = depth = 0
    for mark in _MARK.finditer(body):
        depth += (mark[0] in ("{", "\\begin")) - (mark[0] in ("}", "\\end"))
        if depth < 0:
            break
        if not depth and mark[0].startswith(("&", "\\\\", "\\tabularnewline")):
            cells.append(body[start : mark.start()])
            start = mark.end()
            if mark[0] != "&":
                yield cells
                cells = []
    if depth:
        raise SortieError("table", f"{name} has braces that do not match, after “{body[start:][:60].strip()}”.")
    yield [*cells, body[start:]]


def _laid_out(rows: Grid, name: str) -> Grid:
    grid: Grid = []
    spanning = []
    for top, cells in enumerate(rows):
        row: list[str] = []
        left = 0
        for cell in cells:
            source, across, down = _unspanned(cell)
            check_extent(name, len(rows), left + 1)
            row += [*[""] * (left - len(row)), latex_text(source)]
            if across > 1 or down != 1:
                spanning.append((top, left, across, down))
            left += across
        grid.append(row)
    spans = []
    for top, left, across, down in spanning:
        # The count is one of printed lines, and may run past the cells that were left empty for it.
        others = range(top + 1, min(top + down, len(grid))) if down > 0 else range(top - 1, max(top + down, -1), -1)
        covered = [top, *takewhile(lambda at: not any(grid[at][left : left + 1]), others)]  # noqa: B023
        first = grid[min(covered)]
        first += [""] * (left + 1 - len(first))
        first[left] = grid[top][left]
        spans.append(Span(min(covered), left, max(covered) + 1, left + across))
    return fill_spans(grid, spans, name, amounts_once=False)


def _unspanned(cell: str) -> tuple[str, int, int]:
    """The cell's source, and the columns and rows that it spans. Negative rows lie above it."""
    across = down = 1
    for _ in range(2):
        if found := _SPANNING.search(cell):
            kinds = {"column": "{{", "row": "[{[{[", "rowcell": "{["}[found[1]]
            given, end = arguments(cell, found.end(), kinds)
            number = re.match(r"\s*(-?\d{1,9})", given[kinds.index("{")])
            count = int(number[1]) if number else 1
            across, down = (min(max(count, 1), MAX_COLUMNS), down) if found[1] == "column" else (across, count)
            cell = cell[: found.start()] + cell[end:]
    return cell, across, down
