"""What goes into a paper: a methods paragraph on what really happened, and a table shaped like SORTIE's Table 4."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from engine.display import counted, joined
from engine.metrics.analysis import Analysis, Scale
from engine.metrics.preferences import Preferences
from engine.metrics.resampling import EXACT_UP_TO, LEVEL, PERMUTATIONS, RESAMPLES, Estimate
from engine.studies.design import ERROR_FREE, Criterion, Design, unit_of
from engine.studies.report import sections
from engine.studies.report.figures import (
    PAIRED_MEANS,
    SHARE,
    is_share,
    mean_text,
    overlap_remark,
    percent,
    two_places,
    with_interval,
)
from engine.studies.report.results import Results, Standing
from engine.studies.report.sections import anonymiser

STILL_OPEN = "The study was still open when this was written, so these figures may change."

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


def methods(results: Results) -> str:
    parts = [*_design(results), *_collection(results)]
    if results.counts.exported:
        parts += _statistics(results)
    return " ".join(filter(None, parts if results.study.closed else [*parts, STILL_OPEN]))


def _design(results: Results) -> Iterator[str]:
    study, design = results.study, results.study.design
    text = unit_of(design.length)
    tables, source = len(results.items), f" from {study.source}" if study.source else ""
    if study.population == tables:
        yield f"We used {'all' if tables > 1 else 'the'} {counted(tables, 'eligible table')}{source}."
    else:
        sample = f"{tables:,} of {study.population:,} eligible tables" if study.population else counted(tables, "table")
        yield f"We sampled {sample}{source} at random (seed {design.seed})."
    yield (
        f"{'Each of ' * (len(study.systems) > 1)}{counted(len(study.systems), 'system')} ({joined(study.systems)}) "
        f"was judged on one {text} about each table{' against each other system' * bool(results.preferences)}, "
        f"{design.counted(len(study.outputs))} in all."
    )
    yield study.selection
    yield from study.notes
    yield _task(design)
    yield (
        f"They were not told which system wrote a {text}, the order was shuffled for each rater, and case and "
        f"tokenisation were {'normalised' if design.normalise else 'left as written'}."
    )
    if design.crowd:
        yield (
            f"The design asked for {counted(design.raters, 'rating')} of each {design.unit}, from crowd raters who "
            f"each rated at most {design.crowd.quota:,}."
        )
    else:
        yield f"The design asked a panel of {counted(design.raters, 'rater')} to rate every {design.unit}."
    extras = [
        (design.practice, f"practice {'sentence' if design.unit == 'sentence' else 'item'}"),
        (design.checks, "attention check"),
    ]
    if offered := [counted(count, noun) for count, noun in extras if count]:
        yield f"Each rater was also offered up to {joined(offered)}, which no result counts."


def _task(design: Design) -> str:
    if design.protocol == "pairs":
        questions = joined(f"{each.name} (“{each.question}”)" for each in design.criteria)
        return (
            f"Raters saw a table and two {unit_of(design.length, plural=True)} at a time, on sides drawn at random for "
            f"each rater and pair, and chose the better one or a tie for {questions}."
        )
    saw = f"Raters saw a table and one {design.unit} at a time"
    if design.protocol == "scores":
        return f"{saw}, and scored {joined(map(_described, design.criteria))}."
    categories = joined(each.name + f" (“{each.description}”)" * bool(each.description) for each in design.categories)
    return (
        f"{saw}, and marked the words of each error or said that there was none. Marks did not overlap, could carry "
        f"the right value, and each had one of these categories: {categories}. A rating with no mark counts as "
        f"{ERROR_FREE.name}."
    )


def _collection(results: Results) -> Iterator[str]:
    study, counts = results.study, results.counts
    active = [standing for standing in results.raters if standing.rated]
    if active:
        gave = f"In all, {counted(len(active), 'rater')} gave {counted(counts.stored, 'rating')} on each criterion"
        yield "; ".join(filter(None, [gave, _shortfalls(results, active)])) + "."
    if answered := sum(rater.checks_answered for rater in study.raters):
        passed = sum(rater.checks_passed for rater in study.raters)
        made = (
            "a true text beside a false and garbled copy" if results.preferences else "sentences made false on purpose"
        )
        yield f"They passed {passed:,} of {counted(answered, 'attention check')} ({made})."
    if excluded := [standing for standing in active if standing.excluded is not None]:
        anonymised = anonymiser(results)
        reasons = dict.fromkeys(anonymised(standing.excluded or "no reason given").rstrip(".") for standing in excluded)
        yield (
            f"We excluded {counted(len(excluded), 'rater')} with {counted(counts.excluded, 'rating')} "
            f"({'; '.join(reasons)}), which leaves {counts.exported:,}."
        )
    elif active:
        yield "No rating was excluded."
    if not counts.exported:
        yield counts.why_empty
        return
    sizes = results.tally.sizes
    fewest, most, unrated = int(sizes[sizes > 0].min()), int(sizes.max()), int((sizes == 0).sum())
    each = counted(most, "rating") if fewest == most else f"between {fewest} and {most} ratings"
    yield f"Every {study.design.unit} has {each}{f', apart from {unrated:,} with none' if unrated else ''}."
    times = [rating.seconds for rating in study.ratings if rating.rater not in study.excluded]
    if known := [seconds for seconds in times if seconds is not None]:
        yield f"The median time on a {study.design.unit} was {median(known):.1f} seconds."


def _shortfalls(results: Results, active: Sequence[Standing]) -> str:
    unfinished = [standing for standing in active if standing.rated < standing.rater.assigned]
    if not (crowd := results.study.design.crowd):
        return f"{len(unfinished):,} did not finish" if unfinished else ""
    quota = min(crowd.quota, len(results.study.outputs))
    timed_out = sum(standing.rater.timed_out for standing in unfinished)
    why = {
        "timed out": timed_out,
        "did not finish": len(unfinished) - timed_out,
        "finished a smaller share, since no more was left": sum(
            standing.rated == standing.rater.assigned < quota for standing in active
        ),
    }
    reasons = joined(f"{count:,} {words}" for words, count in why.items() if count)
    return f"{sum(why.values()):,} rated fewer than the quota ({reasons})" if reasons else ""


def _statistics(results: Results) -> Iterator[str]:
    yield (
        f"Intervals are 95% expanded percentile intervals from {RESAMPLES:,} bootstrap resamples of whole tables, "
        "with the raters held fixed."
    )
    if results.preferences:
        yield sections.PAIRS_METHOD
    if len(results.study.systems) > 1:
        tested = "wins less losses" if results.preferences else "mean scores"
        yield (
            f"Systems were compared by two-sided paired permutation tests on their {tested} for each table "
            f"({PERMUTATIONS:,} sign flips, or all of them for up to {EXACT_UP_TO} tables that differ), "
            "with Holm's correction within each criterion."
        )
    sizes = results.tally.sizes
    if len(set(sizes[sizes > 0].tolist())) > 1:
        yield "Fleiss' kappa is generalised to unequal numbers of ratings, following Gwet."
        yield overlap_remark(next(iter(results.criteria.values())).overall.agreement, results.study.design.units)
    if len(results.study.systems) > 1 and len(set(sizes.tolist())) > 1 and not results.preferences:
        yield PAIRED_MEANS
    for name, analysis in results.criteria.items():
        overall, found = analysis.overall, analysis.overall.agreement
        if overall.kappa.value is None:
            raw = f" Raw agreement was {percent(found.raw_agreement.value)}." if found.shared_items else ""
            yield f"Fleiss' kappa for {name} is undefined. {overall.kappa.reason}{raw}"
        else:
            yield (
                f"For {name}, Fleiss' kappa was {with_interval(overall.kappa)} ({overall.reading}), "
                f"raw agreement {percent(found.raw_agreement.value)}, "
                f"Krippendorff's ordinal alpha {two_places(found.alpha_ordinal.value)} "
                f"and Gwet's AC1 {two_places(found.gwet_ac1.value)}."
            )
            yield found.reason
    yield sections.side_remark(results)
    yield from sections.span_methods(results)


def _described(criterion: Criterion) -> str:
    scale = ", ".join(f"{score} = {label}" for score, label in zip(criterion.scores, criterion.labels, strict=True))
    return f"{criterion.name} (“{criterion.question}” {scale})"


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
