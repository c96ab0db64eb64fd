"""The tables of results about criteria, pairs, error spans, coverage, raters and sentences, without raters' names."""

import re
from collections.abc import Callable, Iterator, Sequence

from engine.display import counted
from engine.metrics.agreement import Matching
from engine.metrics.analysis import Analysis
from engine.metrics.preferences import Preferences, Record
from engine.metrics.resampling import LEVEL
from engine.studies.design import LOSS, WIN
from engine.studies.ratings import Output
from engine.studies.report.figures import (
    SHARE,
    Row,
    Section,
    agreement_cells,
    comparisons_section,
    finding,
    p_text,
    percent,
    remarks,
    said_once,
    scores_section,
    two_places,
    with_interval,
)
from engine.studies.report.marks import Errors
from engine.studies.report.results import Results, Standing, StatusVerdicts, Votes, checker_verdicts

PAIRS_METHOD = (
    "A tie counts as half a win, in win rates and in Bradley-Terry strengths, which are maximum-likelihood log-odds "
    "with a mean of zero. Agreement is on whether the system listed earlier won, tied or lost."
)
_SHARED = "[name]"
# These identify nobody, and replacing them would garble "failed 2 checks in a row".
_TRIVIAL = re.compile(r"[A-Za-z]?|\d{1,3}")
# Names that are also everyday words, which are taken for the name only with a capital.
_EVERYDAY = """
    amber angel april art ash august autumn baker basil bell bill brook brown bud buck carol chance chase chip
    clay cliff cook crystal daisy dale dawn day dean do don dot drew duke earl faith fern field ford frank gay gene glen
    grace grant gray green grey guy hall hazel he heather hill holly hope hunter iris ivy jack jade jean joy june
    king lane lily long love ma major man march mark mason max may miles min miss no norm olive page park pat
    pearl penny pierce poppy price rain ray reed rich river rob robin rock rod rose ruby rusty sandy sky so song
    sterling stone sue summer sun sunny ten to victor violet wade ward west white will win winter wood you young
    annotator first judge me one other pilot rater second test tester third three two worker
"""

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


def criterion_sections(results: Results, name: str) -> list[Section]:
    analysis = results.criteria[name]
    if results.preferences:
        return preference_sections(results.preferences[name], analysis)
    return [scores_section(analysis, results.study.design.units), comparisons_section(analysis)]


def coverage_section(results: Results) -> Section:
    design = results.study.design
    rows: list[Row] = [
        {
            "System": each.system,
            design.units.capitalize(): each.sentences,
            "Rated at all": each.started,
            "Fully rated": each.complete,
            "Ratings": each.ratings,
            "Still missing": each.missing,
        }
        for each in results.coverage
    ]
    note = f"Ratings wanted for each {design.unit}: {design.raters}. Excluded raters do not count."
    return Section("Coverage by system", rows, [note])


def raters_section(results: Results, named: bool) -> Section:
    """Only the owner's page is `named`."""
    rows = []
    for standing in results.raters:
        rater = standing.rater
        row: Row = {"Rater": rater.name, "In exports": standing.alias} if named else {"Rater": standing.alias}
        row["Rated"] = f"{standing.rated:,} of {rater.assigned:,}"
        if results.study.design.checks:
            row["Checks passed"] = f"{rater.checks_passed} of {rater.checks_answered}"
        row["Median seconds"] = None if standing.median_seconds is None else round(standing.median_seconds, 1)
        states = ["excluded"] * (standing.excluded is not None) + ["timed out"] * rater.timed_out
        row["Remarks"] = "; ".join(states + standing.doubts)
        rows.append(row)
    return Section("Raters", rows)


def against_rest_section(results: Results, named: bool) -> Section:
    rows: list[Row] = [
        {
            "Rater": standing.rater.name if named else standing.alias,
            "Criterion": criterion,
            "Agreement with the rest": percent(against.agreement),
            **({} if results.preferences else {"Leniency": two_places(against.leniency, signed=True)}),
            "κ with them": "excluded" if standing.excluded is not None else two_places(analysis.overall.kappa.value),
            "κ without them": two_places(against.kappa_without.value),
        }
        for criterion, analysis in results.criteria.items()
        for standing in results.raters
        if (against := standing.criteria[criterion]).agreement is not None
    ]
    leniency = f"Leniency is their score less the others' mean on the same {results.study.design.units}. "
    note = f"{leniency * (not results.preferences)}The rest are the raters not excluded."
    undefined: dict[str, list[str]] = {}
    for standing in results.raters:
        for criterion, against in standing.criteria.items():
            if against.agreement is not None and against.kappa_without.value is None:
                who = standing.rater.name if named else standing.alias
                undefined.setdefault(against.kappa_without.reason, []).append(f"{who} ({criterion})")
    reasons = [f"κ is undefined without {', '.join(whom)}. {reason}" for reason, whom in undefined.items()]
    return Section("Each rater against the rest", rows, [note, *reasons])


def exclusions_section(results: Results, named: bool) -> Section:
    aliases = {standing.rater.name: standing.alias for standing in results.raters}
    shown: Callable[[str], str] = str if named else anonymiser(results)
    rows: list[Row] = [
        {
            "When (UTC)": f"{entry.at:%Y-%m-%d %H:%M}",
            "Rater": entry.rater if named else aliases[entry.rater],
            "Decision": "excluded" if entry.excluded else "taken back",
            "Reason": shown(entry.reason),
        }
        for entry in results.study.exclusions
    ]
    return Section("Record of exclusions", rows)


def verdict_rows(results: Results, heading: str, verdicts: Sequence[StatusVerdicts]) -> list[Row]:
    return [
        {
            heading: each.status,
            f"{results.study.design.units.capitalize()} rated": each.sentences,
            "Not wrong": each.accepted,
            "Tied": each.tied,
            "Wrong": each.wrong,
            "Share wrong": percent(each.wrong / each.sentences),
        }
        for each in verdicts
    ]


def verification_section(results: Results) -> Section:
    rows = verdict_rows(results, "Our status", results.verdicts)
    note = (
        "The status was set before anyone rated. Raters should find no verified sentence wrong, and every refuted one. "
        "Computed and unchecked promise neither."
    )
    return Section("Our verification against the raters", rows, [note])


def splits_section(results: Results) -> Section:
    units, rows = results.study.design.units, _sentence_rows(results.splits, with_criterion=True)
    order = " A is by the system that is named first, whichever side a rater saw it on." * bool(results.preferences)
    note = f"The {units} whose scores lie furthest apart.{order}"
    return Section(f"{units.capitalize()} that split the raters", rows, [note])


def wrong_section(results: Results) -> Section:
    notes = []
    if criterion := results.study.design.correctness:
        labels = " or ".join(f"“{criterion.labels[criterion.scores.index(score)]}”" for score in criterion.wrong)
        notes.append(f"More than half of their raters answered {labels} for {criterion.name}.")
    title = f"{results.study.design.units.capitalize()} rated wrong"
    return Section(title, _sentence_rows(results.wrong, with_criterion=False), notes)


def comments_section(results: Results) -> Section:
    """For the owner's page only."""
    outputs = {output.id: output for output in results.study.outputs}
    rows: list[Row] = [
        {"Comment": rating.comment, "Rater": rating.rater, **_texts(seen), "System": seen.group}
        for rating in results.study.ratings
        if rating.comment and (output := outputs[rating.output])
        # A comment on a pair speaks of A and B as its rater saw them.
        for seen in [output.rival._replace(rival=output) if output.rival and rating.is_swapped else output]
    ]
    return Section("Comments", rows)


def _texts(output: Output) -> Row:
    return {"A": output.sentence, "B": output.rival.sentence} if output.rival else {"Sentence": output.sentence}


def _sentence_rows(sentences: Sequence[Votes], with_criterion: bool) -> list[Row]:
    return [
        {
            **_texts(votes.output),
            **({"Criterion": votes.criterion.name} if with_criterion else {}),
            "Votes": ", ".join(
                f"{count} × {label}" for label, count in zip(votes.criterion.labels, votes.counts, strict=True) if count
            ),
            "System": votes.output.group,
            **({} if votes.output.rival else {"Our status": votes.output.status}),
            "Table": votes.output.table,
        }
        for votes in sentences
    ]


def preference_sections(found: Preferences, analysis: Analysis) -> list[Section]:
    return [_strengths(found), _matches(found), _agreement(analysis)]


def side_remark(results: Results) -> str:
    """Whether raters lean to one side of the screen."""
    study = results.study
    if not results.preferences:
        return ""
    pressed = [score for rating in study.ratings if rating.rater not in study.excluded for score in rating.pressed]
    if not (decided := pressed.count(WIN) + pressed.count(LOSS)):
        return "Every choice was a tie."
    share = percent(pressed.count(WIN) / decided)
    return f"Of the {len(pressed):,} choices, {decided:,} were not ties, and the text on the left won {share} of those."


def _strengths(found: Preferences) -> Section:
    rows: list[Row] = [
        {"System": system, **_cells(record), "Bradley-Terry strength [95% CI]": with_interval(found.strengths[system])}
        for system, record in found.records.items()
    ]
    note = (
        "Against all the other systems, with a tie as half a win. Strengths are log-odds: a system that is stronger "
        "by 1 is expected to win 73% of its comparisons with the other."
    )
    reasons = {system: [each.win_rate.reason, found.strengths[system].reason] for system, each in found.records.items()}
    return Section("Win rates and strengths", rows, [note, *said_once(reasons)])


def _matches(found: Preferences) -> Section:
    rows: list[Row] = [
        {
            "First": match.first,
            "Second": match.second,
            "Tables": match.record.tables,
            **_cells(match.record),
            "p": p_text(match.p),
            "p (Holm)": p_text(match.p_holm),
            "Finding": finding(match.better, match.record.tables, "preferred"),
        }
        for match in found.matches
    ]
    note = (
        f"The first system's results, with permutation tests by table. A system is preferred where Holm's p is under "
        f"{LEVEL}. No clear difference does not show that two systems are equal."
    )
    reasons = {f"{match.first} vs {match.second}": [match.record.win_rate.reason] for match in found.matches}
    return Section("Head to head", rows, [note, *said_once(reasons)])


def _agreement(analysis: Analysis) -> Section:
    groups = [*analysis.systems.items(), *[("All pairs", analysis.overall)] * (len(analysis.systems) > 1)]
    rows: list[Row] = [
        {"Systems": name, "Ratings": summary.agreement.ratings, **agreement_cells(summary)} for name, summary in groups
    ]
    return Section("Agreement", rows, remarks(groups, "pairs"))


def _cells(record: Record) -> Row:
    win_rate = with_interval(record.win_rate, SHARE)
    return {"Win rate [95% CI]": win_rate, "Wins": record.wins, "Ties": record.ties, "Losses": record.losses}


def anonymiser(results: Results) -> Callable[[str], str]:
    """Puts a rater's alias for their name in any case, and for a capitalised word of it as the name spells it.

    "Will Ng" and "Will" go in "Will was late" and stay in "it will do".
    """
    replacements = _replacements(results.raters)
    # Only Latin letters and digits join on to a name: other scripts may put no space round one.
    pattern = rf"(?<![A-Za-z0-9])(?:{'|'.join(f'({each})' for each in replacements)})(?![A-Za-z0-9])"
    aliases = list(replacements.values())

    def anonymised(text: str) -> str:
        return re.sub(pattern, lambda found: aliases[(found.lastindex or 1) - 1], text) if aliases else text

    return anonymised


def _replacements(standings: Sequence[Standing]) -> dict[str, str]:
    """The alias for each pattern, with whole names first and the longest of those first."""
    names, words = {}, dict[str, str]()
    for standing in sorted(standings, key=lambda each: -len(each.rater.name)):
        if (name := standing.rater.name).lower() in _EVERYDAY.split():
            names[f"{name.capitalize()}|{name.upper()}"] = standing.alias
        elif not _TRIVIAL.fullmatch(name):
            names[f"(?i:{re.escape(name)})"] = standing.alias
        for word in set(re.findall(r"\b[^\W\d_]{2,}\b", name)):
            if not word.islower():
                words[word] = _SHARED if word in words else standing.alias
    return names | words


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


def span_methods(results: Results) -> Iterator[str]:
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
