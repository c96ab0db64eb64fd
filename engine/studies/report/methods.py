"""A methods paragraph: the design, and what really happened."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from engine.counting import counted
from engine.metrics.resampling import EXACT_UP_TO, PERMUTATIONS, RESAMPLES
from engine.studies.design import ERROR_FREE, Criterion, Design, unit_of
from engine.studies.report import sections, spans
from engine.studies.report.figures import PAIRED_MEANS, overlap_remark, percent, two_places, with_interval
from engine.studies.report.sections import anonymiser
from engine.studies.results import Results
from engine.studies.results.tally import Standing

STILL_OPEN = "The study was still open when this was written, so these figures may change."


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
        f"{'Each of ' * (len(study.systems) > 1)}{counted(len(study.systems), 'system')} ({_listed(study.systems)}) "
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
        yield f"Each rater was also offered up to {_listed(offered)}, which no result counts."


def _task(design: Design) -> str:
    if design.protocol == "pairs":
        questions = _listed(f"{each.name} (“{each.question}”)" for each in design.criteria)
        return (
            f"Raters saw a table and two {unit_of(design.length, plural=True)} at a time, on sides drawn at random for "
            f"each rater and pair, and chose the better one or a tie for {questions}."
        )
    saw = f"Raters saw a table and one {design.unit} at a time"
    if design.protocol == "scores":
        return f"{saw}, and scored {_listed(map(_described, design.criteria))}."
    categories = _listed(each.name + f" (“{each.description}”)" * bool(each.description) for each in design.categories)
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
    reasons = _listed(f"{count:,} {words}" for words, count in why.items() if count)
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
    yield from spans.methods(results)


def _described(criterion: Criterion) -> str:
    scale = ", ".join(f"{score} = {label}" for score, label in zip(criterion.scores, criterion.labels, strict=True))
    return f"{criterion.name} (“{criterion.question}” {scale})"


def _listed(names: Iterable[str]) -> str:
    *first, last = [*names] or [""]
    return f"{', '.join(first)} and {last}" if first else last
