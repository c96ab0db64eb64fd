"""The CSV and JSON files of an export. Excluded raters' ratings are in none of them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from engine.spreadsheet import csv_bytes
from engine.studies.design import LOSS, TIE
from engine.studies.ratings import Output, Rating
from engine.studies.report.sections import anonymiser
from engine.studies.results import Results
from engine.studies.results.tally import checker_verdicts

FORMAT = 1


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


def kappa_csv(results: Results) -> bytes | None:
    """The row with no system is for all of them."""
    rows = [
        {"criterion": name, "system": system, **summary.to_json()}
        for name, analysis in results.criteria.items()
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
