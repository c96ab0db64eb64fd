"""What a report says of a study of error spans. For any other study, all of it is empty."""

from collections.abc import Iterator

from engine.display import counted
from engine.metrics.agreement import Matching
from engine.studies.report.figures import SHARE, Row, Section, agreement_cells, said_once, with_interval
from engine.studies.report.sections import verdict_rows
from engine.studies.results import Results
from engine.studies.results.errors import Errors
from engine.studies.results.tally import checker_verdicts

_MATCHINGS: dict[Matching, str] = {
    "overlap": "A word in common",
    "words": "The same words",
    "words_and_category": "The same words and category",
}
_CHECKER = {
    "precision": "The share of its refutations that are wrong texts",
    "recall": "The share of wrong texts that it refutes",
    "accuracy": "The share of its verdicts that the raters bear out",
    "coverage": "The share of texts that it supports or refutes",
}


def error_sections(results: Results) -> list[Section]:
    if not (found := results.errors):
        return []
    return [_frequencies(found, results.study.design.unit), _on_words(found), _on_spans(found)]


def checker_sections(results: Results) -> list[Section]:
    verdicts = checker_verdicts(results.study, results.tally)
    if not results.errors or not verdicts:
        return []
    note = "Its verdicts, estimates among them, were stored before anyone rated, and no rater saw them."
    scores = {name.capitalize(): (_CHECKER[name], each) for name, each in results.errors.checker.items()}
    rows: list[Row] = [
        {"Figure": name, "Value [95% CI]": with_interval(each, SHARE), "Meaning": meaning}
        for name, (meaning, each) in scores.items()
    ]
    wrong = "Wrong means that more than half of the raters marked an error of any category. Ties are left out."
    reasons = said_once({name: [each.reason] for name, (_, each) in scores.items()})
    return [
        Section("Our checker against the raters", verdict_rows(results, "Its verdict", verdicts), [note]),
        Section("Our checker's scores", rows, [wrong, *reasons]),
    ]


def marked_texts(results: Results) -> list[dict[str, object]]:
    """For each text with a mark: its runs with the share of raters who marked each, and lines about them."""
    return [
        {
            "pieces": list(text.pieces()),
            "notes": "\n".join([f"{text.output.system}, on {text.output.table}", *text.described()]),
        }
        for text in (results.errors.marked if results.errors else [])
    ]


def methods(results: Results) -> Iterator[str]:
    if not (found := results.errors):
        return
    marks = sum(each.marks for each in found.frequencies if each.category is None)
    yield f"The raters made {counted(marks, 'mark')}."
    if found.on_words.kappa.value is not None:
        yield (
            f"With each word as an item, Fleiss' kappa was {with_interval(found.on_words.kappa)} for whether it was "
            f"marked, and {with_interval(found.on_categories.kappa)} for its category or none."
        )
    if found.span_f1["overlap"].value is not None:
        overlap, words, both = map(with_interval, found.span_f1.values())
        yield (
            f"Span F1, pooled over every two raters of a text with marks matched one to one, was {overlap} for a word "
            f"in common, {words} for the same words, and {both} for the same words and category."
        )
    if found.checker["coverage"].value is not None:
        precision, recall = (with_interval(found.checker[name], SHARE) for name in ("precision", "recall"))
        yield (
            "Sortie's checker gave its verdicts beforehand, and no rater saw them. For finding the texts that most "
            f"raters marked, without ties, the precision of its refutations was {precision} and their recall {recall}."
        )


def _frequencies(found: Errors, unit: str) -> Section:
    rows: list[Row] = [
        {
            "System": each.system,
            "Category": each.category or "All categories",
            "Marks": each.marks,
            f"Marks per {unit} [95% CI]": with_interval(each.per_text),
            "Agreed errors": each.agreed,
        }
        for each in found.frequencies
    ]
    note = (
        f"Marks are totals over all raters, and marks per {unit} are one rater's mean. An agreed error is a run "
        "of words that more than half of their raters marked, under its commonest category."
    )
    reasons: dict[str, list[str]] = {}
    for each in found.frequencies:
        reasons.setdefault(each.system, []).append(each.per_text.reason if each.marks or not each.category else "")
    return Section("Errors by system and category", rows, [note, *said_once(reasons)])


def _on_words(found: Errors) -> Section:
    groups = [("Marked or not", found.on_words), ("Which category", found.on_categories)]
    groups += [(f"{name} or not", summary) for name, summary in found.on_each_category.items() if summary.mean.value]
    rows: list[Row] = [{"Question": name, **agreement_cells(summary, is_ordered=False)} for name, summary in groups]
    note = (
        f"Each of the {found.on_words.agreement.shared_items:,} words with two or more ratings is an item. "
        "Most words are unmarked, which keeps raw agreement and AC1 high."
    )
    return Section("Agreement on words", rows, [note, *said_once({name: [each.kappa.reason] for name, each in groups})])


def _on_spans(found: Errors) -> Section:
    figures = {_MATCHINGS[how]: each for how, each in found.span_f1.items()}
    rows: list[Row] = [{"Two marks match with": name, "F1 [95% CI]": with_interval(f1)} for name, f1 in figures.items()]
    note = "The share of marks that another rater of the text matched, one to one, pooled over every two raters."
    return Section("Agreement on spans", rows, [note, *said_once({name: [f1.reason] for name, f1 in figures.items()})])
