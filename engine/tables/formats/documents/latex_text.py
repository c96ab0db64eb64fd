"""LaTeX's source, with its comments, arguments and macros, and the text that it would print."""

import re
from functools import cache, lru_cache
from typing import Any

from engine.tables.formats.documents.inline import lowered, one_line, raised
from engine.tables.grids.limits import MAX_BYTES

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
