"""Who leads, by how much, and how the rest lie: among things, and among groups of rows."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from engine.descriptions.finders.survey import Figures, Survey, Weighted
from engine.descriptions.summaries.findings import Finding
from engine.language.syntax import call
from engine.lexicon.concepts import word_list
from engine.lexicon.words import STOP_WORDS, match_key
from engine.phrasebook.doubts.claims import tangles
from engine.phrasebook.grammar.terms import DEED
from engine.profile.naming.headers import headers, speak
from engine.profile.naming.rows import ENTRY, row_noun
from engine.profile.pivots import Field, cells_of
from engine.profile.profile import is_key
from engine.tables.column import Column, Floats
from engine.tables.values import Value

_SCORES = ("points", "wins", "losses", "draws", "games")
_TALLIES = frozenset(("?wins", "?losses", "?points"))
_SUMMED = ("flows", "money", "levels")
_MOST_TIED = 10
_VERDICTS = frozenset(
    "won lost win loss winner advanced eliminated qualified elected defeated passed failed pass fail".split()
)


def ranking_findings(survey: Survey) -> Iterator[Finding]:
    for measure in survey.measures:
        yield from _of_all_rows(survey, measure)
        if things := survey.subject:
            fields = {"L": things.field, "M": measure.field}
            figures = survey.figures(measure.field.programme, things.field.programme)
            if "cryptic" in survey.traits[measure.position] and len(survey.whole.columns) <= 3:
                yield from _without_its_name(survey, things, measure.field._replace(name=""), figures)
            noun = "" if survey.noun == "title" else None  # "the longest title" would be its name
            yield from _ranking(
                survey, fields, figures, measure.weight * things.weight, _low_is_best(survey, measure), noun
            )
        yield from _against(survey, measure)
        if not survey.subject or not is_key([survey.table.columns[survey.subject.position]]):
            yield from _extreme_rows(survey, measure)
    for dimension in survey.dimensions:
        for measure in (*survey.measures[:2], *filter(None, [survey.count])):
            yield from _among_groups(survey, dimension, measure)
    for first, second in combinations(survey.measures, 2):
        yield from _of_two_measures(survey, first, second)


def _ranking(
    survey: Survey,
    fields: Mapping[str, Field],
    figures: Figures,
    weight: float,
    low: bool = False,
    noun: str | None = None,
) -> Iterator[Finding]:
    """`fields` has S where the figures are those of the latest period."""
    count, measure = len(figures.rows), fields["M"]
    if count < (2 if fields["L"].role == "category" else 3) or not np.ptp(figures.amounts):
        return
    order = np.argsort(figures.amounts if low else -figures.amounts, kind="stable")
    amounts, (first, second, *_) = (
        figures.amounts[order],
        (survey.value(fields["L"], figures.rows[at]) for at in order[:2]),
    )
    top, bottom = top_fact(fields, low), top_fact(fields, not low)
    adds_up = measure.combine in ("total", "level") and amounts.min() >= 0 and not low
    concept = speak(measure.name).concept.name
    # Nobody asks what part of all the points a club took.
    is_shared = adds_up and concept not in _SCORES and measure.name != "total"
    is_latest = "S" in fields

    def found(kind: str, score: float, facts: list[object], names: list[Value], low: bool = low) -> Finding:
        return survey.finding(kind, fields, weight * score, facts, names, low, noun=noun)

    if amounts[0] == amounts[1]:
        if count > 3 and amounts[1] != amounts[2] and not is_latest and fields["L"].role == "label":
            yield survey.finding(
                "shared_lead", fields, 0.82 * weight, [top], [first, second], low, [first, second], noun
            )
        elif survey.noun and noun is None and 3 <= (tied := (amounts == amounts[0]).sum()) <= count / 2:
            is_a_ceiling = tied > _MOST_TIED or (measure.unit.is_percentage and amounts[0] in (1, 100))
            yield survey.finding(
                "crowded_lead", {"M": measure}, weight * (0.02 if is_a_ceiling else 0.5), [top], low=low
            )
        return
    is_second_clear = count == 2 or amounts[1] != amounts[2]
    weight *= 0.3 if low and not amounts[0] else 1  # "the fewest losses, with 0"
    yield found("leader", 0.85, [top], [first])
    if is_second_clear and (low or amounts[1]):
        yield found("leader_and_next", 0.92, [top, pair_fact(first, second)], [first, second])
    # Two of five is not worth a percentage.
    share = amounts[0] / amounts.sum() if is_shared and (amounts.sum() >= 10 or (amounts % 1).any()) else 0
    if (
        share >= max(0.08, 1.1 / count if fields["L"].role == "category" else 2.2 / count)
        and not measure.unit.is_percentage
    ):
        yield found("leader_share", 1, [top], [first])
    if is_latest or count < 3:
        return
    last, third = (survey.value(fields["L"], figures.rows[order[at]]) for at in (-1, 2))
    middle = float(np.median(amounts))
    is_raw = not re.search("median|average|mean", measure.name)
    if (
        count >= 8
        and is_raw
        and not low
        and amounts.min() >= 0
        and (middle >= 5 or (middle and (amounts % 1).any()))
        and concept not in _SCORES
        and 3 <= amounts[0] / middle < 15
    ):
        yield found("outlier", 0.6, [top], [first])
    is_counted = adds_up and not (amounts % 1).any() and amounts[0] < 1000
    if is_second_clear and not measure.unit.is_percentage and survey.value(measure, figures.rows[0]).type == "number":
        yield found(
            "leader_margin",
            0.94 if is_counted and concept not in ("losses", "draws", "faults", "") else 0.5,
            [top, pair_fact(first, second)],
            [first, second],
        )
    if is_second_clear:
        has_an_adjective = "est" in speak(measure.name).concept.wordings  # "the longest length"
        yield found("second_place", 0.08 if has_an_adjective else 0.2, [pair_fact(first, second)], [first, second])
    if is_shared and not measure.unit.is_percentage and count >= 7 and is_second_clear and amounts[2] != amounts[3]:
        are_apart = not any("," in name.text for name in (first, second, third))
        if (held := amounts[:3].sum() / amounts.sum()) >= max(0.25, min(0.6, 5 / count)):
            facts: list[object] = ["held", ("three", first.key, second.key, third.key)]
            yield found("top_three", (0.65 + 0.2 * held) * are_apart * (held >= 0.4), facts, [first, second, third])
            # "The top three" must not be others in the table's own ranking.
            is_ranked = any("leading" in its for its in survey.traits)
            is_whole = count == survey.table.data_row_count
            if survey.noun and noun is None and is_whole and (not is_ranked or order[:3].max() == 2):
                yield survey.finding("top_few", {"M": measure}, 0.55 * weight, facts[:1])
    if amounts[-1] != amounts[-2]:
        is_told = amounts[-1] != 0 and concept not in ("losses", "draws")  # a nought is as often no figure at all
        yield found(
            "leader",
            0.3 if not is_told else 0.5 if adds_up else 0.62,
            [bottom, ("extent", measure.name)],
            [last],
            not low,
        )
        yield found(
            "ends",
            0.55
            if adds_up or low or "est" in speak(measure.name).concept.wordings
            else 0.95
            if fields["L"].role == "category"
            else 0.9,
            [top, bottom, ("extent", measure.name)],
            [first, last],
            False,
        )
    for name in {third.key: third, last.key: last}.values() if fields["L"].role == "label" else ():
        score = 0.1 if name is third else 0.02
        yield survey.finding("figure_of", fields, score * weight, [(name.key, *top)], [name], False, [name], noun)


def _extreme_rows(survey: Survey, measure: Weighted) -> Iterator[Finding]:
    """Where no name is a row's own, the highest figure is still somebody's."""
    owners = [own for own in (survey.subject, *survey.dimensions) if own and "owner" in survey.traits[own.position]]
    # A surface or a method has no record of its own.
    owners = [own for own in owners if own is survey.subject or survey.traits[own.position] & {"agent", "label"}]
    is_a_course = survey.profile.shape in ("series", "grid") and survey.profile.time.axes
    if not owners or "unsummed" not in survey.traits[measure.position] or is_a_course:
        return
    # A table names its rows from the left, unless the profile knows better.
    owner = min(
        owners, key=lambda own: (own is not survey.subject, own.position not in survey.profile.grain, own.position)
    )
    fields = {"X": owner.field._replace(role="category"), "M": measure.field}
    if axes := survey.profile.time.axes:
        fields["S"] = survey.time_field(axes[0])
    rows, amounts = survey.figures(measure.field.programme, *(own.programme for own in fields.values()))
    for low, end in ((False, amounts.max()), (True, amounts.min())) if len(rows) > 4 else ():
        if len(row := rows[amounts == end]) == 1:
            score = (0.45 if low else 0.8) * measure.weight * min(1, 0.3 + owner.weight)
            score *= 0.4 if low and (amounts == amounts.max()).sum() > _MOST_TIED else 1  # a floor under a ceiling
            facts = [top_fact({"L": owner.field, "M": measure.field}, low), ("peak", measure.field.name, None, low)]
            yield survey.finding("extreme_row", fields, score, facts, [survey.value(owner.field, row[0])], low)


def _against(survey: Survey, measure: Weighted) -> Iterator[Finding]:
    """One side's record against each of its opponents."""
    opponents = [at for at, its in enumerate(survey.traits[:2]) if {"?opponent", "text"} <= its]
    if opponents and survey.traits[measure.position] & {"?wins", "?losses"}:
        field = survey.field(opponents[0])._replace(role="label")
        rows, amounts = survey.figures(measure.field.programme, field.programme)
        if is_key([survey.table.columns[opponents[0]]]) and len(row := rows[amounts == amounts.max()]) == 1:
            fields = {"L": field, "M": measure.field}
            yield survey.finding("most_against", fields, 0.85, [top_fact(fields, False)], [survey.value(field, row[0])])


def _without_its_name(survey: Survey, things: Weighted, measure: Field, figures: Figures) -> Iterator[Finding]:
    """Where a table is just a list of figures, their cryptic header need not be spoken."""
    for low, end in ((False, figures.amounts.max()), (True, figures.amounts.min())) if len(figures.rows) > 2 else ():
        if len(rows := figures.rows[figures.amounts == end]) == 1:
            fields, name = {"L": things.field, "M": measure}, survey.value(things.field, rows[0])
            fact = top_fact({**fields, "M": survey.measures[0].field}, low)
            yield survey.finding("ranks_highest", fields, (0.5 if low else 0.7) * things.weight, [fact], [name], low)


def top_fact(fields: Mapping[str, Field], low: bool) -> tuple[object, ...]:
    return "top", fields["L"].programme, fields["M"].name, low


def pair_fact(first: Value, second: Value) -> tuple[object, ...]:
    """That one is ahead of the other is said once, on however many measures it holds."""
    return "ahead", first.key, second.key


def _low_is_best(survey: Survey, measure: Weighted) -> bool:
    """As for a race's times, or wherever the rows are ranked from the lowest figure up."""
    if survey.is_raced(measure.position) or measure.field.name in word_list("unwanted"):
        return True
    amounts = survey.figures(measure.field.programme).amounts
    return any("leading" in its for its in survey.traits) and len(amounts) > 3 and (np.diff(amounts) < 0).mean() <= 0.05


def _of_all_rows(survey: Survey, measure: Weighted) -> Iterator[Finding]:
    field, shape, its = measure.field, survey.profile.shape, survey.traits[measure.position]
    fields, name = {"M": field}, field.name
    if not name or survey.pivot.is_stacked or len((column := survey.table.columns[measure.position]).rows) < 3:
        return
    is_whole = len(column.rows) == survey.table.data_row_count and not column.words
    if "additive" in its and is_whole and not name.startswith("total") and not field.unit.is_percentage:
        # The sum of every club's points tells nothing, and that of every shop's revenue does.
        is_telling = field.unit.currency or any(not word_list(own).isdisjoint(match_key(name)) for own in _SUMMED)
        score = (1 if shape == "records" else 0.66 if shape == "things" else 0.5) if is_telling else 0.3
        score = score if is_telling or survey.noun else 0.2
        score = 0.4 if shape == "series" and "count" in its and not is_telling else score  # a career's tally
        score = 0.6 if its & {"?medals", "?goals", "?votes"} else 0.15 if its & _TALLIES else score
        score *= bool(is_telling) or column.amounts[0] >= 0
        # Elections in a series have no votes "between them".
        noun = "" if shape == "series" and survey.noun != "game" else None
        yield survey.finding("grand_total", fields, score * measure.weight, ["total"], noun=noun)
    if "duration" in its and is_whole and survey.noun in ("song", "track"):
        yield survey.finding("grand_total", fields, 0.5 * measure.weight, ["total"])
    if its & {"?medals", "?goals", "?wins"} and is_whole and shape == "things" and survey.noun:
        if 0.2 <= (survey.figures(field.programme).amounts == 0).mean() <= 0.8 and survey.table.data_row_count >= 10:
            yield survey.finding("with_none", fields, 0.5 * measure.weight, ["none"])
    signs, is_a_noun = np.sign(survey.figures(field.programme).amounts), speak(name).form == "noun"
    if is_whole and is_a_noun and shape == "things" and survey.noun and min((signs < 0).sum(), (signs > 0).sum()) > 1:
        is_rarer = bool(signs.sum() > 0)
        yield survey.finding("above_nought", fields, 0.5 * measure.weight, ["above"], low=is_rarer)
    if "raw" in its and is_whole and shape != "grid":
        # In a league, one club's win is another's loss.
        is_foregone = its & _TALLIES and any("?losses" in own for own in survey.traits)
        is_foregone = is_foregone or survey.is_raced(measure.position)
        score = (
            0.62
            if "?attendance" in its
            else 0.2
            if "count" in its and survey.figures(field.programme).amounts.mean() < 10 or is_foregone
            else 0.42
        )
        score *= 0.4 if DEED.fullmatch(name) or "?votes" in its else 1  # "averaged 90 passengers handled each"
        yield survey.finding("mean", fields, score * measure.weight, [("middle", name)])
        if survey.noun == "state":  # which the capital is not
            yield survey.finding("mean", fields, 0.9 * score * measure.weight, [("middle", name)], noun="")
    if len(column.rows) >= 5 and shape != "grid":
        score = 0.6 if shape == "records" and field.combine != "total" else 0.3
        amounts = survey.figures(field.programme).amounts
        score *= (0.5 if survey.subject else 1) * (0.3 if np.median(amounts) in (amounts.min(), amounts.max()) else 1)
        score *= 0.1 if name in word_list("aggregates") else 1  # the percentage of what?
        facts = [("middle", name), ("extent", name), *(("peak", name, None, low) for low in (False, True))]
        yield survey.finding("span_of_figures", fields, score * measure.weight, facts)


def _among_groups(survey: Survey, dimension: Weighted, measure: Weighted) -> Iterator[Finding]:
    key, shape, time = dimension.field, survey.profile.shape, survey.profile.time
    column = survey.table.columns[dimension.position]
    if tangles(column):
        return  # nothing could be proved of its groups
    weight, combine = dimension.weight * measure.weight, measure.field.combine
    sizes = np.bincount(column.codes[column.rows])
    sizes = sizes[sizes > 0]
    noun = key.name if key.role == "category" else ""
    if shape == "grid" and time.axes and (combine == "level" or time.axes[0].step in ("year", "season")):
        when = survey.time_field(time.axes[0])
        if is_key([column, time.axes[0].column]):
            field = measure.field
        elif combine in ("total", "level"):
            field = survey.combined(measure, call("PAIRS", key.programme, when.programme))
        else:
            return
        rows, amounts = survey.figures(field.programme, key.programme, when.programme)
        latest = time.axes[0].column.codes[rows] == time.axes[0].column.codes.max()
        fields = {"S": when, "L": key, "M": field}
        yield from _ranking(survey, fields, Figures(rows[latest], amounts[latest]), weight, noun="")
        return
    if sizes.max() < 2 or len(sizes) > 0.7 * len(column.rows):
        return
    is_counted, is_agent = measure is survey.count, "agent" in survey.traits[dimension.position]
    if is_counted and (not is_agent or survey.noun in ("person", "term")):
        return  # it is said as the commonest
    if "predicate" in survey.traits[dimension.position] or (is_counted and survey.noun in ("race", "game", "match")):
        return  # "Republican" and "female" have nothing, and the races of a team are those that it won
    if not is_counted and match_key(key.name)[-1:] == match_key(measure.field.name)[-1:]:
        return  # "the most counties of any county"
    if not is_counted and _is_decided_by(column, key, measure.field):
        return  # of course those who won had more of the vote
    if "owner" not in survey.traits[dimension.position] and len(column.rows) < 200:
        return  # a player's caps are not those of the first opponent
    # In a short list of things, nobody adds up the points of those that share a language.
    is_a_list = shape == "things" or bool(survey.traits[measure.position] & _TALLIES)
    is_a_list = is_a_list or bool(measure.field.unit.name and shape == "records")
    weight *= 1 if is_agent or len(column.rows) > 50 else 0.35 if is_a_list else 0.7
    adds_up = combine == "total" or (combine == "level" and (shape == "things" or not time.axes))
    averaged = not adds_up or (shape == "series" and not is_counted)
    if averaged and (combine == "unknown" and not measure.field.name or np.median(sizes) < 3 or sizes.min() < 2):
        return
    has_gaps = len(survey.figures(measure.field.programme).rows) < survey.table.data_row_count
    if has_gaps and not averaged and "count" not in survey.traits[measure.position]:
        return  # a blank count may be none, but no total of other amounts can be proved
    field = survey.combined(measure, key.programme, averaged, says_total=shape == "things")
    figures = survey.figures(field.programme)
    if averaged:
        spread = survey.figures(measure.field.programme).amounts.std()
        surprise = min(1, 0.3 + 0.5 * np.ptp(figures.amounts) / spread) * (
            1 if "raw" in survey.traits[measure.position] else 0.85
        )
        weight *= surprise * (0.95 if len(column.rows) >= 30 else 0.7)
    elif (total := figures.amounts.sum()) > 0:
        lead = figures.amounts.max() * len(figures.rows) / total - 1
        weight *= (
            min(1, 0.2 + 2 * lead) * (0.9 if figures.amounts.max() >= 3 else 0.4)
            if is_counted
            else min(1, 0.75 + 2 * lead)
        )
        weight *= 0.8 if shape == "things" and not is_counted else 1
    yield from _ranking(survey, {"L": key, "M": field}, figures, weight, noun=noun)


def _is_decided_by(column: Column, key: Field, measure: Field) -> bool:
    """Its cells are verdicts, on the very contest that the figures are of or on what is scored."""
    is_scored = measure.unit.is_percentage or speak(measure.name).concept.name in ("votes", "points", "score")
    is_of_it = not set(match_key(key.name)).isdisjoint(match_key(measure.name))
    return (is_scored or is_of_it) and not _VERDICTS.isdisjoint(column.words)


def _of_two_measures(survey: Survey, first: Weighted, second: Weighted) -> Iterator[Finding]:
    one, other = first.field, second.field
    rows, xs = survey.figures(one.programme, other.programme)
    others = survey.figures(other.programme, one.programme)
    if len(rows) < 4 or not np.array_equal(rows, others.rows) or not (one.name and other.name):
        return
    ys, weight = others.amounts, (first.weight + second.weight) / 2
    things = survey.subject
    is_sole = (xs == xs.max()).sum() == (ys == ys.max()).sum() == 1
    if (
        things
        and is_sole
        and xs.argmax() == ys.argmax()
        and not any(_low_is_best(survey, own) for own in (first, second))
    ):
        if (
            rows[xs.argmax()] in cells_of(things.field.programme, survey.table).rows
            and second.weight > 0.55
            and (one.name.split()[-1] != other.name.split()[-1] or "?medals" in survey.traits[first.position])
            and not any("adjective" in survey.traits[own.position] for own in (first, second))
        ):
            facts = [top_fact({"L": things.field, "M": own}, False) for own in (one, other)]
            leader, fields = survey.value(things.field, rows[xs.argmax()]), {"L": things.field, "M": one, "M2": other}
            yield survey.finding("double_leader", fields, 1.25 * weight * things.weight, facts, [leader])
    yield from _one_above_the_other(survey, first, second, xs - ys)
    # Two totals go together because both follow size, and two measures of one name because they are one.
    words = [set(match_key(headers(survey.table)[own.position].spoken)) - STOP_WORDS for own in (first, second)]
    are_sizes = all(
        own.field.combine in ("total", "level") or "count" in survey.traits[own.position] for own in (first, second)
    )
    is_foregone = words[0] & words[1] or are_sizes
    are_clear = all(survey.speakability(own.position) > 0.7 for own in (first, second))
    if len(rows) >= 20 and are_clear and not is_foregone and xs.std() and ys.std() and survey.profile.shape != "grid":
        if 0.5 <= abs(r := float(np.corrcoef(xs, ys)[0, 1])) <= 0.9:
            score = (0.35 + 0.4 * abs(r)) * min(first.weight, second.weight)
            yield survey.finding("correlation", {"M": one, "M2": other}, score, [(one.name, other.name)], low=r < 0)


def _one_above_the_other(survey: Survey, first: Weighted, second: Weighted, gaps: Floats) -> Iterator[Finding]:
    """Wins and losses, or two sides' figures of one kind, row by row."""
    noun, names = row_noun(survey.table), [own.field.name for own in (first, second)]
    if noun is ENTRY or len(gaps) < max(5, survey.table.data_row_count) or min(first.weight, second.weight) <= 0.5:
        return
    if (gaps < 0).sum() > (gaps > 0).sum() and names != ["wins", "losses"] or names == ["losses", "wins"]:
        first, second, gaps = second, first, -gaps
    one, other = (match_key(name) for name in names)
    sizes = sorted(survey.figures(own.field.programme).amounts.mean() for own in (first, second))
    are_sides = len(one) == len(other) > 1 and (one[1:] == other[1:] or one[:-1] == other[:-1] == ("level", "of"))
    are_sides = are_sides and word_list("aggregates").isdisjoint({*one} ^ {*other}) and "total" not in (*one, *other)
    are_sides = are_sides and first.field.unit == second.field.unit and sizes[1] < 2 * sizes[0]
    if (are_sides or {*names} == {"wins", "losses"}) and abs(first.position - second.position) <= 2 and gaps.max() > 0:
        kind, fields = "always_above" if gaps.min() > 0 else "often_above", {"M": first.field, "M2": second.field}
        yield survey.finding(kind, fields, 0.7 * min(first.weight, second.weight), ["above"], noun=noun.spoken)
