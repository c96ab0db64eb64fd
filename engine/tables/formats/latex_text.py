"""The text that LaTeX would print for a cell or a caption."""

import re
from functools import cache, lru_cache
from typing import Any

from engine.tables.formats.inline import lowered, one_line, raised
from engine.tables.formats.latex_source import arguments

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
