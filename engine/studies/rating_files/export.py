"""A study's export for a file of ratings. The file tells of no design, and raters are numbered."""

import json
from collections import Counter
from dataclasses import replace

from engine.metrics.analysis import Analysis
from engine.spreadsheet import csv_bytes
from engine.studies.rating_files.reader import FileResults
from engine.studies.report import figures, paper
from engine.studies.report.export import kappa_csv, placed_dots, records_csv, template
from engine.studies.report.paper import escaped

_ALL = "All"
_METHOD = (
    "Fleiss' kappa follows Gwet's generalisation to unequal numbers of ratings. The 95% intervals are from bootstrap "
    "resamples of items, and hold the raters fixed."
)


def by_system(analysis: Analysis) -> Analysis:
    """A file without systems has one group."""
    return analysis if analysis.systems else replace(analysis, systems={_ALL: analysis.overall})


def score_counts(found: FileResults, name: str) -> dict[str, list[int]]:
    """How often each system was given each score."""
    analysis, times = found.criteria[name], Counter[tuple[str, str]]()
    for score in found.scores[name]:
        times[score.system if analysis.systems else _ALL, score.label] += score.times
    return {system: [times[system, each] for each in analysis.scale.labels] for system in by_system(analysis).systems}


def methods(found: FileResults) -> str:
    agreement = (
        f"For {name}, Fleiss' kappa is {figures.with_interval(analysis.overall.kappa)}, and raw agreement "
        f"{figures.percent(analysis.overall.agreement.raw_agreement.value)}."
        for name, analysis in found.criteria.items()
    )
    return " ".join(["We analysed these ratings.", *found.read, *agreement, _METHOD])


def export_files(found: FileResults, title: str, command: str) -> dict[str, bytes]:
    """Each file's content, by its name. `command` reads the original file in the same way."""
    how = [f"{title}\nA file of ratings, analysed by Sortie.", "\n".join([*found.read, *found.notes]), command]
    how.append("Raters are R1, R2 and so on. This file may name their columns, so read it before you publish it.")
    pairs = [{"criterion": name, **pair.to_json()} for name, it in found.criteria.items() for pair in it.comparisons]
    stated = {key: value for key, value in found.to_json().items() if key != "notes"}
    texts = {
        "README.txt": "\n\n".join(how),
        "report.html": _report(found, title),
        "methods.txt": methods(found),
        "table.tex": _latex(found, title),
        "kappa.json": json.dumps(stated, indent=1, allow_nan=False),
    }
    tables = {
        "ratings.csv": _ratings(found),
        "kappa.csv": kappa_csv(found.criteria),
        "comparisons.csv": records_csv(pairs),
    }
    files = {name: f"{text.rstrip()}\n".encode(errors="replace") for name, text in texts.items()}
    return files | {name: content for name, content in tables.items() if content}


def _ratings(found: FileResults) -> bytes | None:
    """Counts do not say who gave what."""
    if found.raters is None:
        return None
    raters = dict.fromkeys(score.rater for scores in found.scores.values() for score in scores)
    aliases = {rater: f"R{number}" for number, rater in enumerate(raters, 1)}
    rows = (
        (
            score.item,
            score.system,
            aliases[score.rater],
            name,
            score.label,
            ";".join(scale.labels) if scale.values else "",
        )
        for name, scores in found.scores.items()
        for scale in [found.criteria[name].scale]
        for score in scores
    )
    return csv_bytes(["item", "system", "rater", "criterion", "score", "scale"], rows)


def _report(found: FileResults, title: str) -> str:
    criteria = [
        {
            "criterion": {"name": name, "question": ""},
            "figure": "mean",
            "dots": list(placed_dots({system: it.mean for system, it in by_system(analysis).systems.items()}, scale))
            if len(scale.values or ()) > 1
            else [],
            "ends": [scale.labels[0], scale.labels[-1]],
            "sections": [figures.scores_section(analysis, "items"), figures.comparisons_section(analysis)],
        }
        for name, analysis in found.criteria.items()
        for scale in [analysis.scale]
    ]
    return template().render(
        study={"name": title}, warnings=[], criteria=criteria, errors=[], is_file=True, methods=methods(found)
    )


def _latex(found: FileResults, title: str) -> str:
    criteria = {name: by_system(analysis) for name, analysis in found.criteria.items()}
    header = [escaped(name + " (%)" * figures.is_share(analysis.scale)) for name, analysis in criteria.items()]
    rows = [
        [
            escaped(system),
            *(
                paper.mean_cell(each, system) if system in each.systems else paper.figure_cell(None)
                for each in criteria.values()
            ),
            " / ".join(
                paper.figure_cell(each.systems[system].kappa.value if system in each.systems else None)
                for each in criteria.values()
            ),
        ]
        for system in dict.fromkeys(system for analysis in criteria.values() for system in analysis.systems)
    ]
    body = [*map(paper.table_row, rows)]
    caption = ["Human evaluation: mean ratings.", *paper.explained(list(criteria), "".join(body))]
    return paper.framed(title, ["Model", *header, "Kappa"], body, " ".join(caption))
