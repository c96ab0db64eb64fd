"""A table in the shape of SORTIE's Table 4: a row for each system, its main figures, and kappa."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from engine.metrics.analysis import Analysis, Scale
from engine.metrics.preferences import Preferences
from engine.metrics.resampling import LEVEL, Estimate
from engine.studies.report.figures import SHARE, is_share, mean_text, overlap_remark, two_places, with_interval
from engine.studies.report.methods import STILL_OPEN
from engine.studies.results import Results

_MISSING = "--"
_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    # Braces keep these from reading as the argument of the line break before them, or joining into a ligature.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "-": "-{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega"""
_SIGNS = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψω", _GREEK.split(), strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split(), strict=True)),
    **dict(zip("ςµ≤≥≠≈→∞", "varsigma mu leq geq neq approx to infty".split(), strict=True)),
}


def latex_table(results: Results) -> str:
    header, body = _pairs(results) if results.preferences else _scores(results)
    return framed(results.study.name, header, body, _caption(results, "".join(body)), str(results.counts))


def framed(title: str, header: Sequence[str], body: Sequence[str], caption: str, *comments: str) -> str:
    columns = len(header) - 1
    lines = [
        r"% Needs \usepackage{booktabs}. Outside Latin and Greek, pdfLaTeX shows code points: use XeLaTeX or LuaLaTeX.",
        *(f"% {comment}" for comment in comments),
        r"\begin{table*}",
        r"\centering",
        rf"\begin{{tabular}}{{l{'c' * columns}}}",
        r"\toprule",
        rf" & \multicolumn{{{columns}}}{{c}}{{{escaped(title)}}} \\",
        rf"\cmidrule(lr){{2-{columns + 1}}}",
        table_row(header),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{caption}}}",
        r"\label{tab:human-evaluation}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _scores(results: Results) -> tuple[list[str], list[str]]:
    analyses = list(results.criteria.values())
    names = [name + " (%)" * is_share(analysis.scale) for name, analysis in results.criteria.items()]
    names += [category.name for category in results.study.design.categories]
    frequencies = [each for each in results.errors.frequencies if each.category] if results.errors else []
    rows = [
        [
            escaped(system),
            *(mean_cell(analysis, system) for analysis in analyses),
            *(figure_cell(each.per_text.value) for each in frequencies if each.system == system),
            " / ".join(figure_cell(analysis.systems[system].kappa.value) for analysis in analyses),
        ]
        for system in results.study.systems
    ]
    return ["Model", *map(_stacked if results.errors else escaped, names), "Kappa"], [*map(table_row, rows)]


def _pairs(results: Results) -> tuple[list[str], list[str]]:
    criteria, systems = list(results.preferences.values()), results.study.systems

    def block(title: str, cell: Callable[[Preferences, str], str]) -> list[str]:
        rows = (table_row([escaped(system), *(cell(found, system) for found in criteria)]) for system in systems)
        return [table_row([rf"\multicolumn{{{len(criteria) + 1}}}{{l}}{{\emph{{{title}}}}}"]), *rows, r"\midrule"]

    def win_rate(found: Preferences, system: str) -> str:
        beats_all = sum(match.better == system for match in found.matches) == len(systems) - 1
        return _estimate(found.records[system].win_rate, SHARE) + r"\rlap{$^\dagger$}" * beats_all

    return ["Model", *map(escaped, results.criteria)], [
        *block(r"Win rate (\%)", win_rate),
        *block("Bradley-Terry strength", lambda found, system: _estimate(found.strengths[system])),
        table_row(["Kappa", *(_estimate(analysis.overall.kappa) for analysis in results.criteria.values())]),
    ]


def _stacked(heading: str) -> str:
    """On two lines, so that many columns fit the page."""
    words = [*map(escaped, heading.split())]
    lines = (" ".join(part) for part in (words[: len(words) // 2], words[len(words) // 2 :]) if part)
    return r"\shortstack{" + r"\\".join(lines) + "}"


def table_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def mean_cell(analysis: Analysis, system: str) -> str:
    if (mean := analysis.systems[system].mean.value) is None:
        return _MISSING
    means = [summary.mean.value for summary in analysis.systems.values() if summary.mean.value is not None]
    text, best = (mean_text(each, analysis.scale).removesuffix("%") for each in (mean, max(means)))
    if text != best or len(means) < 2:
        return text
    wins = sum(comparison.better == system for comparison in analysis.comparisons)
    return rf"\textbf{{{text}}}" + r"\rlap{$^\dagger$}" * (wins == len(analysis.systems) - 1)


def _estimate(found: Estimate, scale: Scale | None = None) -> str:
    return _MISSING if found.value is None else with_interval(found, scale).replace("%", "").replace("-", "$-$")


def figure_cell(value: float | None) -> str:
    return _MISSING if value is None else two_places(value).replace("-", "$-$")


def _caption(results: Results, body: str) -> str:
    counts = results.counts
    what = (
        f"{counts.exported:,} side-by-side choices"
        if results.preferences
        else f"the means of {counts.exported:,} ratings"
    )
    parts = [f"Human evaluation: {what}{' on each criterion' * (not results.errors)}"]
    parts[0] += f" ({counts.excluded:,} more were excluded)." if counts.excluded else "."
    if results.errors:
        parts.append(f"A category's column has a rater's mean number of marks in a {results.study.design.unit}.")
    if results.preferences:
        parts.append(r"A tie is half a win, strengths are log-odds, and brackets hold 95\% intervals by table.")
    parts += explained(list(results.criteria), body)
    if results.errors:
        parts.append(f"On whether a word is marked, it is {figure_cell(results.errors.on_words.kappa.value)}.")
    parts.append(overlap_remark(next(iter(results.criteria.values())).overall.agreement, results.study.design.units))
    if _MISSING in body:
        parts.append("A dash marks a figure that is undefined, for lack of ratings, overlap or variation.")
    return " ".join(filter(None, [*parts, counts.why_empty, "" if results.study.closed else STILL_OPEN]))


def explained(criteria: Sequence[str], body: str) -> list[str]:
    parts = []
    if r"\textbf" in body:
        parts.append("Bold marks the highest mean.")
    if r"\dagger" in body:
        parts.append(rf"$\dagger$: higher than every other system (paired permutation tests, Holm's $p < {LEVEL}$).")
    parts.append(f"Kappa is Fleiss' kappa for {' / '.join(map(escaped, criteria))}.")
    return parts


_ESCAPES |= {sign: f"$\\{name}$" for sign, name in _SIGNS.items()}
# LaTeX has no commands for Greek letters that look like Latin ones.
_ESCAPES |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)) | {"−": "$-$"}
_SET_AS_THEY_ARE = "ßæÆøØœŒłŁı–—‘’“”…×±°·£€"
_OGONEK = "\u0328"
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def escaped(text: str) -> str:
    letters = _BLANKS.sub(" ", unicodedata.normalize("NFC", text))
    return re.sub(r"-\{\}(?!-)", "-", "".join(map(_letter, letters)))


def _letter(letter: str) -> str:
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    parts = unicodedata.normalize("NFD", letter)
    is_accented = letter < "\u0180" and len(parts) > 1 and _OGONEK not in parts
    if letter.isascii() or is_accented or letter in _SET_AS_THEY_ARE:
        return letter
    bare = "".join(each for each in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(each))
    is_plain = all(each.isascii() or each in _ESCAPES for each in bare)
    stand_in = "".join(map(_letter, bare)) if is_plain else f"(U+{ord(letter):04X})"
    # Only the Unicode engines have \Umathchar.
    return rf"{{\ifdefined\Umathchar {letter}\else {stand_in}\fi}}"
