"""Everything needed to publish a study, with a report that fetches nothing. No file holds a rater's name or id."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from engine.metrics.analysis import Scale
from engine.metrics.resampling import Estimate
from engine.studies.design import Criterion
from engine.studies.report import data_files, figures, sections, spans
from engine.studies.report.paper import STILL_OPEN, latex_table, methods
from engine.studies.results import Results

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


def export_files(results: Results) -> dict[str, bytes]:
    """Each file's content, by its name."""
    made = {
        "report.html": _encoded(html_report(results)),
        "methods.txt": _encoded(methods(results) + "\n"),
        "table.tex": _encoded(latex_table(results)),
        "ratings.csv": data_files.ratings_csv(results),
        "sentences.csv": data_files.sentences_csv(results),
        "counts.csv": data_files.counts_csv(results),
        "kappa.csv": data_files.kappa_csv(results),
        "comparisons.csv": data_files.comparisons_csv(results),
        "kappa.json": data_files.kappa_json(results),
        "comments.csv": data_files.comments_csv(results),
        "marks.csv": data_files.marks_csv(results),
        "errors.csv": data_files.errors_csv(results),
        "choices.csv": data_files.choices_csv(results),
        "strengths.csv": data_files.strengths_csv(results),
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
        f"{results.study.name}\nA human evaluation, exported by Sortie in format {data_files.FORMAT}.",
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
        errors=spans.error_sections(results) if results.counts.exported else [],
        marked=spans.marked_texts(results),
        collection=[
            sections.coverage_section(results),
            sections.raters_section(results, named=False),
            sections.against_rest_section(results, named=False),
            sections.exclusions_section(results, named=False),
        ],
        sentences=[
            *spans.checker_sections(results),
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
