"""Everything needed to publish a study, with a report that fetches nothing.

No file holds a rater's name or id, or an excluded rater's ratings.
"""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from engine.metrics.analysis import Analysis, Scale
from engine.metrics.resampling import Estimate
from engine.spreadsheet import csv_bytes
from engine.studies.design import LOSS, TIE, Criterion
from engine.studies.ratings import Output, Rating
from engine.studies.report import figures, sections
from engine.studies.report.paper import STILL_OPEN, latex_table, methods
from engine.studies.report.results import Results, checker_verdicts
from engine.studies.report.sections import anonymiser

_CONTENTS = {
    "report.html": "All the results. Open it in a browser.",
    "methods.txt": "A paragraph for a paper. Add who the raters were and what they were paid.",
    "table.tex": "The main figures of each system, for LaTeX.",
    "ratings.csv": "A row for each rating and criterion. `sortie kappa ratings.csv` recomputes the figures.",
    "sentences.csv": "The table and the sentence behind each item and system.",
    "counts.csv": "How many raters gave each sentence each score.",
    "kappa.csv": "Means and agreement by criterion and system. A row with no system is for all of them.",
    "comparisons.csv": "The paired tests between systems.",
    "kappa.json": "The same figures, with the design.",
    "comments.csv": "Raters' comments. Known names are replaced, but read them before you publish them.",
    "marks.csv": "Each mark, by characters of the shown text from 0. Right values are as the raters typed them.",
    "errors.csv": "Errors by system and category. A row with no category is for all of them.",
    "choices.csv": "Which system each rater saw as A and as B, and which they preferred. A tie is empty.",
    "strengths.csv": "Each system's win rate against all the others, and its Bradley-Terry strength.",
}
_PAIRS = "Where the system is “X vs Y”, a score of 2 is a win for X, 1 a tie, and 0 a win for Y."

FORMAT = 1


def export_files(results: Results) -> dict[str, bytes]:
    """Each file's content, by its name."""
    made = {
        "report.html": _encoded(html_report(results)),
        "methods.txt": _encoded(methods(results) + "\n"),
        "table.tex": _encoded(latex_table(results)),
        "ratings.csv": ratings_csv(results),
        "sentences.csv": sentences_csv(results),
        "counts.csv": counts_csv(results),
        "kappa.csv": kappa_csv(results.criteria),
        "comparisons.csv": comparisons_csv(results),
        "kappa.json": kappa_json(results),
        "comments.csv": comments_csv(results),
        "marks.csv": marks_csv(results),
        "errors.csv": errors_csv(results),
        "choices.csv": choices_csv(results),
        "strengths.csv": strengths_csv(results),
    }
    files = {name: content for name, content in made.items() if content is not None}
    return {"README.txt": _encoded(_readme(results, files)), **files}


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def _readme(results: Results, files: Mapping[str, bytes]) -> str:
    counts = results.counts
    paragraphs = [
        f"{results.study.name}\nA human evaluation, exported by Sortie in format {FORMAT}.",
        f"{counts}\nRows in ratings.csv: {counts.exported * len(results.criteria):,}.",
        counts.why_empty,
        "" if results.study.closed else STILL_OPEN,
        "\n".join(f"{name:<17}{_CONTENTS[name]}" for name in files),
        _PAIRS if results.preferences else "",
        "In the CSV files, text that a spreadsheet would run as a formula has an apostrophe in front.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


class Dot(NamedTuple):
    """A mean and its interval, in percent of the way along the scale."""

    system: str
    text: str
    mean: float
    low: float
    high: float


def html_report(results: Results) -> str:
    study = results.study
    criteria = [_criterion(results, criterion) for criterion in study.design.criteria]
    return template().render(
        study=study,
        counts=results.counts,
        warnings=list(filter(None, [results.counts.why_empty, "" if study.closed else STILL_OPEN])),
        methods=methods(results),
        criteria=criteria if results.counts.exported else [],
        errors=sections.error_sections(results) if results.counts.exported else [],
        marked=sections.marked_texts(results),
        collection=[
            sections.coverage_section(results),
            sections.raters_section(results, named=False),
            sections.against_rest_section(results, named=False),
            sections.exclusions_section(results, named=False),
        ],
        sentences=[
            *sections.checker_sections(results),
            sections.verification_section(results),
            sections.splits_section(results),
            sections.wrong_section(results),
        ],
    )


def _criterion(results: Results, criterion: Criterion) -> dict[str, object]:
    if found := results.preferences.get(criterion.name):
        figure, ends = "win rate", ["Always loses", "Always wins"]
        dots = placed_dots({system: record.win_rate for system, record in found.records.items()}, figures.SHARE)
    else:
        analysis = results.criteria[criterion.name]
        figure, ends = "mean", [f"{criterion.scores[end]} {criterion.labels[end]}" for end in (0, -1)]
        dots = placed_dots({system: summary.mean for system, summary in analysis.systems.items()}, analysis.scale)
    tables = sections.criterion_sections(results, criterion.name)
    return {"criterion": criterion, "figure": figure, "ends": ends, "dots": list(dots), "sections": tables}


def placed_dots(estimates: Mapping[str, Estimate], scale: Scale) -> Iterator[Dot]:
    values = scale.values or (0, 1)
    for system, each in estimates.items():
        if (mean := each.value) is not None:
            points = (mean, *(each.interval or (mean, mean)))
            places = (round(100 * (point - values[0]) / (values[-1] - values[0]), 2) for point in points)
            yield Dot(system, figures.mean_text(mean, scale), *places)


@cache
def template() -> Template:
    loader = PackageLoader("engine.studies.report", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.get_template("page.html")


def ratings_csv(results: Results) -> bytes:
    # With its scale beside each score, `sortie kappa` needs no option to give the same AC1.
    scales = [(name, " ".join(analysis.scale.labels)) for name, analysis in results.criteria.items()]
    rows = (
        (results.items[output.table], output.group, alias, name, score, scale, seconds)
        for output, alias, rating in _exported(results)
        for seconds in [None if rating.seconds is None else round(rating.seconds, 1)]
        for (name, scale), score in zip(scales, rating.scores, strict=True)
    )
    return csv_bytes(["item", "system", "rater", "criterion", "score", "scale", "seconds"], rows)


def choices_csv(results: Results) -> bytes | None:
    rows = [
        (results.items[output.table], alias, name, *sides, None if score == TIE else sides[score == LOSS])
        for output, alias, rating in _exported(results)
        if output.rival
        for sides in [(output.system, output.rival.system)[:: -1 if rating.is_swapped else 1]]
        for name, score in zip(results.criteria, rating.pressed, strict=True)
    ]
    header = ["item", "rater", "criterion", "shown_as_a", "shown_as_b", "preferred"]
    return csv_bytes(header, rows) if results.preferences else None


def marks_csv(results: Results) -> bytes | None:
    categories = results.study.design.categories
    rows = (
        (
            results.items[output.table],
            output.system,
            alias,
            start,
            end,
            output.seen[start:end],
            categories[at].name,
            right,
        )
        for output, alias, rating in _exported(results)
        for start, end, at, right in rating.marks
    )
    header = ["item", "system", "rater", "start", "end", "words", "category", "right_value"]
    return csv_bytes(header, rows) if results.errors else None


def errors_csv(results: Results) -> bytes | None:
    return records_csv([each.to_json() for each in results.errors.frequencies]) if results.errors else None


def strengths_csv(results: Results) -> bytes | None:
    return records_csv(
        [
            {"criterion": name, "system": system, **figures}
            for name, found in results.preferences.items()
            for system, figures in found.to_json()["systems"].items()
        ]
    )


def sentences_csv(results: Results) -> bytes:
    texts = {(text.table, text.system): text for each in results.study.outputs for text in (each, each.rival) if text}
    checker = ["checker"] * bool(results.errors)
    rows = (
        (results.items[each.table], each.system, each.table, each.sentence, each.seen, each.status)
        + (each.verdict,) * len(checker)
        for each in texts.values()
    )
    return csv_bytes(["item", "system", "table", "sentence", "shown", "status", *checker], rows)


def comments_csv(results: Results) -> bytes:
    anonymised = anonymiser(results)
    rows = (
        (results.items[output.table], output.group, alias, anonymised(rating.comment))
        for output, alias, rating in _exported(results)
        if rating.comment
    )
    return csv_bytes(["item", "system", "rater", "comment"], rows)


def counts_csv(results: Results) -> bytes:
    """A cell is empty where the criterion has no such score."""
    criteria, rows = results.study.design.criteria, []
    scores = sorted({score for criterion in criteria for score in criterion.scores})
    for criterion, counts in zip(criteria, results.tally.counts, strict=True):
        for output, row in zip(results.study.outputs, counts.astype(int).tolist(), strict=True):
            given = dict(zip(criterion.scores, row, strict=True))
            rows.append((results.items[output.table], output.group, criterion.name, *map(given.get, scores)))
    return csv_bytes(["item", "system", "criterion", *(f"count_{score}" for score in scores)], rows)


def kappa_csv(criteria: Mapping[str, Analysis]) -> bytes | None:
    """The row with no system is for all of them."""
    rows = [
        {"criterion": name, "system": system, **summary.to_json()}
        for name, analysis in criteria.items()
        for system, summary in [(None, analysis.overall), *analysis.systems.items()]
    ]
    return records_csv(rows)


def comparisons_csv(results: Results) -> bytes | None:
    rows = [
        {"criterion": name, **comparison.to_json()}
        for name, analysis in results.criteria.items()
        for comparison in (results.preferences[name].matches if results.preferences else analysis.comparisons)
    ]
    return records_csv(rows)


def kappa_json(results: Results) -> bytes:
    study = results.study
    design = study.design.to_json()
    if design["crowd"]:
        del design["crowd"]["completion_code"]  # whoever has it can claim payment
    content: dict[str, Any] = {
        "format": FORMAT,
        "study": study.name,
        "closed": study.closed,
        "counts": results.counts.to_json(),
        "reason": results.counts.why_empty or None,
        "criteria": {name: analysis.to_json() for name, analysis in results.criteria.items()},
        "coverage": [asdict(each) for each in results.coverage],
        "verification": [asdict(each) for each in results.verdicts],
        "design": design,
        "sample": {
            "source": study.source,
            "eligible_tables": study.population,
            "selection": study.selection,
            "notes": list(study.notes),
        },
    }
    if results.errors:
        verdicts = [asdict(each) for each in checker_verdicts(study, results.tally)]
        content["spans"] = {**results.errors.to_json(), "checker_verdicts": verdicts}
    if results.preferences:
        content["pairs"] = {name: found.to_json() for name, found in results.preferences.items()}
    return json.dumps(content, indent=1, allow_nan=False).encode() + b"\n"


def records_csv(rows: Sequence[Mapping[str, Any]]) -> bytes | None:
    return csv_bytes(list(rows[0]), (row.values() for row in rows)) if rows else None


def _exported(results: Results) -> Iterator[tuple[Output, str, Rating]]:
    """By output and then by rater, so that the same ratings give the same file."""
    study, tally = results.study, results.tally
    places = zip(tally.output.tolist(), tally.rater.tolist(), range(len(study.ratings)), strict=True)
    for output, rater, at in sorted(places):
        if (standing := results.raters[rater]).excluded is None:
            yield study.outputs[output], standing.alias, study.ratings[at]
