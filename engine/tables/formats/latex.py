"""LaTeX's tabular and its relatives, with booktabs, spanning cells and macros, and the text that they would print."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import takewhile
from typing import Any

from engine.errors import SortieError
from engine.tables.formats.book import Book, Span, fill_spans, marked_header, refusing
from engine.tables.formats.cell_texts import lowered, one_line, raised
from engine.tables.grids.limits import MAX_BYTES, MAX_COLUMNS, check_cells, check_extent
from engine.tables.grids.sheet import Grid, Sheet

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

# A percent sign right after a digit was meant as one, whatever TeX would make of it.
_COMMENT = re.compile(r"(\\.)|(?<!\d)%[^\r\n]*", re.DOTALL)
_BRACKETS = re.compile(r"\\.|[{}\])]", re.DOTALL)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\?.", re.DOTALL)
_SPACE = re.compile(r"\s*")
_CLOSING = {"{": "}", "[": "]", "(": ")"}
_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|providecommand|def)\*?\s*\{?\\([A-Za-z]+)\}?(?:\[(\d)\]|((?:#\d)*))")
_MACRO = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_LONGEST_ARGUMENT = 5000
_LONGEST_DEFINITION = 300
_EXPANSIONS = 3

# What prints nothing, by the arguments that go with it. Any others stay as groups.
_SILENT = {
    macro: kinds
    for kinds, macros in {
        "": "textbf textit textsc texttt textrm textsf textup textnormal textsl text emph underline uline ul mathbf"
        " mathit mathrm mathsf mathtt boldsymbol bm pmb boldmath bf it em sc tt rm sf bfseries itshape scshape ttfamily"
        " rmfamily sffamily normalfont mbox hbox fbox ensuremath tiny scriptsize footnotesize small normalsize large"
        " Large centering raggedright raggedleft arraybackslash displaystyle scriptstyle scriptscriptstyle textstyle"
        " left right xspace protect relax strut bigstrut hfill hfil noindent hl url operatorname selectfont",
        "[": "makecell thead shortstack footnotemark num numprint tablenum",
        "{": "label hspace vspace phantom hphantom vphantom href raisebox",
        "[{": "cellcolor color textcolor colorbox rotatebox scalebox parbox footnote tablefootnote",
        "[[{": "cite citep citet citealp citeyearpar parencite newcite shortcite",
        "{{": "resizebox fontsize",
        "[{{": "rule",
    }.items()
    for macro in macros.split()
}
_SIGNS = {
    "pm": "±",
    "textpm": "±",
    "percent": "%",
    "textminus": "−",
    "euro": "€",
    "newline": "\n",
    "par": "\n",
    **dict.fromkeys(("cmark", "checkmark", "Checkmark"), "✓"),
    **dict.fromkeys(("xmark", "XSolidBrush"), "✗"),
    "dag": "†",
    "dagger": "†",
    "ddag": "‡",
    "ddagger": "‡",
    "quad": " ",
    "qquad": " ",
    "linebreak": "\n",
    "\\": "\n",
    ",": " ",
    ";": " ",
    ":": " ",
    " ": " ",
    "!": "",
    "(": "",
    ")": "",
    "-": "",
    "/": "",
    **{sign: sign for sign in "%&$#_{}"},
}
_PIECE = re.compile(r"\\(?:([A-Za-z]+)\*?|(.))|[{}$^_~]|---?|``|''", re.DOTALL)
_PLAIN_SIGNS = {"{": "", "}": "", "~": " ", "--": "–", "---": "—", "``": "“", "''": "”"}
_ACCENTS = set("'`^\"~=.cvuHkrdb")
_DEEPEST = 8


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


def without_comments(source: str) -> str:
    return _COMMENT.sub(r"\1", source) if "%" in source else source


def arguments(source: str, at: int, kinds: str) -> tuple[list[str], int]:
    """The arguments from `at` on, and where they end. Of the `kinds`, { is needed, and [ and ( are optional."""
    found = []
    for kind in kinds:
        start = space.end() if (space := _SPACE.match(source, at)) else at
        if source.startswith(kind, start) and (end := _closing(source, start)):
            found.append(source[start + 1 : end - 1])
            at = end
        elif kind == "{" and (token := _TOKEN.match(source, start)):
            found.append(token[0])
            at = token.end()
        else:
            found.append("")
    return found, at


def _closing(source: str, start: int) -> int | None:
    depth, wanted = 0, _CLOSING[source[start]]
    if source.find(wanted, start, start + _LONGEST_ARGUMENT) < 0:
        return None
    for mark in _BRACKETS.finditer(source, start + 1, start + _LONGEST_ARGUMENT):
        if mark[0] == wanted and not depth:
            return mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return None


def expanded(source: str) -> str:
    """With the short macros that the file defines written out, such as \\ours or \\std{0.3}."""
    defined = {}
    for found in _DEFINITION.finditer(source):
        (default, body), _ = arguments(source, found.end(), "[{")
        if not default and len(body) < _LONGEST_DEFINITION:
            defined[found[1]] = int(found[2] or len(found[3] or "") // 2), body
    if not defined:
        return source
    source = _DEFINITION.sub("", source)
    for _ in range(_EXPANSIONS):
        parts, at, size = [], 0, 0
        while size < MAX_BYTES and (macro := _MACRO.search(source, at)):
            parts.append(source[at : macro.start()])
            count, body = defined.get(macro[1], (0, macro[0]))
            given, at = arguments(source, macro.end(), "{" * count)
            for number, argument in enumerate(given, 1):
                body = body[:_LONGEST_ARGUMENT].replace(f"#{number}", argument[:_LONGEST_DEFINITION])
            parts.append(body + "{}" * (macro[1] in defined))
            size += len(body)
        source = "".join(parts) + source[at:]
    return source


@lru_cache(maxsize=4096)
def latex_text(source: str) -> str:
    # A lone dollar sign opens no formula. Programs that write tables often leave it unescaped.
    has_formula = ("$" in source and source.replace("\\$", "").count("$") % 2 == 0) or "\\(" in source
    return one_line(_printed(" ".join(source.split()), has_formula or "\\ensuremath" in source, 0))


def _printed(source: str, has_formula: bool, depth: int) -> str:
    def inner(text: str) -> str:
        return _printed(text, has_formula, depth + 1) if depth < _DEEPEST else text

    parts, at, before = [], 0, ""
    while piece := _PIECE.search(source, at):
        parts.append(source[at : piece.start()])
        before = parts[-1].rstrip()[-1:] or before
        macro, mark, at = piece[1] or piece[2], piece[0], piece.end()
        if macro in ("textsuperscript", "tnote", "textsubscript") or (mark in "^_" and has_formula):
            (script,), at = arguments(source, at, "{")
            is_low = mark in ("_", "\\textsubscript")
            text = lowered(inner(script), before) if is_low else raised(inner(script))
        elif not macro:
            text = "" if mark == "$" and has_formula else _PLAIN_SIGNS.get(mark, mark)
        elif macro in _SILENT or macro in ("begin", "end"):
            kinds = _SILENT.get(macro, "{[{" if macro == "begin" and source.startswith("{tabular", at) else "{")
            text, at = "", arguments(source, at, kinds)[1]
        elif macro in _SIGNS:
            text = _SIGNS[macro]
        else:
            given: list[str] = []
            while source.startswith("{", at) or (macro in _ACCENTS and not given):
                (argument,), at = arguments(source, at, "{")
                given.append(inner(argument))
            text = _other_macro(macro, [argument for argument in given if argument], before)
        parts.append(text)
        before = text.rstrip()[-1:] or before
    return "".join(parts) + source[at:]


def _other_macro(macro: str, given: list[str], before: str) -> str:
    """An accent or a symbol, or else the author's own, which must not run two figures into one."""
    if macro in ("SI", "qty"):
        return " ".join(given)
    if macro in ("frac", "nicefrac", "sfrac", "tfrac"):
        return " " + "/".join(given)
    if (symbol := _symbol(macro, "".join(given[:1]))) is not None:
        return symbol + " ".join(given[1:])
    return lowered(" / ".join(given), before) if given else " " * before.isalnum() + macro


@lru_cache(maxsize=1024)
def _symbol(macro: str, argument: str) -> str | None:
    if not _converter().latex_context.get_macro_spec(macro):
        return None
    escaped = re.sub(r"([%&#{}$])", r"\\\1", argument.replace("\\", ""))
    return str(_converter().latex_to_text(f"\\{macro}{{{escaped}}}"))


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
