"""What can be said without a measure: who recurs, and which came first."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.descriptions.finders.picking import at_the_top, can_be_in, commonest_of, first_and_last, sole_field
from engine.descriptions.finders.rankings import top_fact
from engine.descriptions.finders.survey import Survey, Weighted
from engine.descriptions.summaries.findings import Finding
from engine.descriptions.summaries.wording import ANSWERS
from engine.language.operators.printing import manner
from engine.language.syntax import call
from engine.lexicon.concepts import word_list
from engine.lexicon.words import fold
from engine.phrasebook.doubts.claims import tangles
from engine.phrasebook.grammar.terms import term
from engine.profile.layout.timeline import TIME_WORDS
from engine.profile.naming.headers import headers
from engine.profile.naming.rows import row_noun
from engine.profile.pivots import added, cells_of

_MOST_ANSWERS, _MOST_CREDITED = 12, 1000
_BETWEEN_NAMES = re.compile(r" *(?:[,/;&\n]| and ) *")
_FEWEST_FOR_A_SHARE = 50


def list_findings(survey: Survey) -> Iterator[Finding]:
    if survey.pivot.is_stacked:
        return
    for at, its in enumerate(survey.traits):
        if "decades" in its:
            yield from _decades(survey, at)
        if at in added(survey.table):
            continue
        if "text" in its and its.isdisjoint(("subject", "note", "place", "?venue", "question", "?opponent")):
            yield from _credits(survey, at)
        if "question" in its:
            yield from _answers(survey, at)
        if {"time", "full"} <= its and survey.profile.shape != "grid":
            yield from _dates(survey, at)
    # In a grid, how often a name recurs says only how many periods there are.
    is_a_grid = survey.profile.shape == "grid" and not survey.noun
    for dimension in () if is_a_grid else (*survey.dimensions, *survey.seldom_repeated):
        is_own = dimension.position in (*survey.profile.grain, *added(survey.table))
        if not is_own and dimension.field.name not in ("", survey.noun):
            yield from _recurring(survey, dimension)
    yield from _successions(survey)
    yield from _constants(survey)
    yield from _replacements(survey)
    if survey.subject:
        yield from _terms(survey, survey.subject)
        # A noun from the title may be what the rows tell of, and not what they are.
        names = survey.table.columns[survey.subject.position]
        # A second line in most cells is a translation or a title. In a few, it may be a second name.
        lined = sum("\n" in names.texts[row].strip() for row in names.rows[:_MOST_CREDITED].tolist())
        is_one_each = len(names.rows) == survey.table.data_row_count and not 0 < 2 * lined < len(names.rows)
        if survey.noun == survey.subject.field.name and is_one_each:
            yield survey.finding("how_many", {"L": survey.subject.field}, 0.06, ["size"])


def _answers(survey: Survey, at: int) -> Iterator[Finding]:
    """A survey's first questions are its subject, and its last are about who answered."""
    column = survey.table.columns[at]
    if len(column.rows) >= 20 and 2 <= len(column.words) <= _MOST_ANSWERS and (top := commonest_of(column)):
        field = survey.field(at)._replace(name=column.name, role="category")
        score = (1 - 0.4 * at / len(survey.traits)) * (1 if len(column.name) <= 100 else 0.7)
        score *= 0.2 if re.match(r"What is your \w+\?", column.name) else 1
        facts = [("commonest", survey.field(at).name or at)]
        yield survey.finding("answers", {"C": field}, score, facts, top[:1], noun="")


def _successions(survey: Survey) -> Iterator[Finding]:
    """Where each period has its host or its coach."""
    is_a_tour = survey.profile.shape == "records" and survey.is_short and not survey.noun
    if not (survey.profile.shape == "series" or (is_a_tour and survey.profile.time.axes)):
        return
    when = survey.time_field(survey.profile.time.axes[0])
    for at, its in enumerate(survey.traits):
        if {"text", "nameable", "full"} <= its and not its & {"winning", "note", "constant", "period", "outcomes"}:
            if headers(survey.table)[at].form == "noun" and not survey.is_minor(at) and at not in added(survey.table):
                is_held = its & {"?venue", "?place", "done"} or survey.field(at).name in word_list("people")
                holder = survey.field(at)._replace(role="category")
                is_held = is_held and when.name != "date" and survey.noun != "result"  # a career has no hosts
                score = survey.speakability(at) * (0.4 if is_held else 0.27 if "?opponent" in its else 0.14)
                score *= 0.3 if "category" in its and not is_held and "?opponent" not in its else 1  # kinds recur
                for own in first_and_last(survey, "first_and_latest", holder, when, score, ["succession"]):
                    yield replace(own, fields={"X": holder, "S": when})


def _replacements(survey: Survey) -> Iterator[Finding]:
    """The first and the last in a list of vacancies."""
    if (old := sole_field(survey, "outgoing")) and (new := sole_field(survey, "incoming")):
        left, came = (cells_of(own.programme, survey.table).rows for own in (old, new))
        rows = np.intersect1d(left, came).tolist()
        for row in {*rows[:1], *rows[-1:]}:
            names = [survey.value(old, row), survey.value(new, row)]
            score = 0.3 if " " in names[0].text else 0  # "Vacant" was replaced by nobody
            yield survey.finding("replaced", {"X2": old, "X": new}, score, [("look-up", row)], names, False, names[:1])


def _constants(survey: Survey) -> Iterator[Finding]:
    for at, (column, its) in enumerate(zip(survey.table.columns, survey.traits, strict=True)):
        is_named = headers(survey.table)[at].form == "noun" or "done" in its
        if {"constant", "text", "nameable"} <= its and is_named and len(column.rows) == survey.table.data_row_count > 3:
            fields, name = {"C": survey.field(at)._replace(role="category")}, column.value(int(column.rows[0]))
            noun = survey.noun if "linked" not in its or "done" in its or can_be_in(survey.noun, its) else ""
            score = (0.3 if noun or survey.profile.shape == "series" else 0.1) * survey.speakability(at)
            yield survey.finding("all_alike", fields, score, ["alike"], [name], noun=noun)


def _dates(survey: Survey, at: int) -> Iterator[Finding]:
    field, its, things = survey.field(at), survey.traits[at], survey.subject
    if things and {"start", "office"} <= its:
        field = field._replace(name=field.name or "start date")
        yield from first_and_last(survey, "first_in_office", things.field, field, 0.68 * things.weight, [("dates", at)])
    if survey.table.columns[at].style.season and "unsorted" in its:
        return
    if not its & {"plain", "passive"}:
        if things and term(survey.table, at, "done"):
            yield from first_and_last(survey, "first_to_act", things.field, field, 0.6 * things.weight, [("dates", at)])
            if survey.noun:
                yield survey.finding("period_covered", {"T": field}, 0.32, [("dates", at), "period"])
        return
    fact = [("dates", at)]
    is_dated = "dating" in its or "passive" in its or survey.noun == "result"
    if survey.noun and is_dated and "?birth" not in its:
        # A film "dates from" its year. A game hardly does, and nothing from a day.
        is_stiff = "plain" in its and ("day" in its or survey.noun in ("result", "game", "match", "final", "race"))
        score = 0.11 if is_stiff else 0.3
        yield survey.finding("period_covered", {"T": field}, score, [*fact, "period"])
    # An opponent is not early or late.
    if things and field.name.startswith("first ") and "passive" in its:
        return  # nobody is "the last to be first elected"
    if things and not any("outcomes" in own for own in survey.traits):
        # A film or a laureate is early. A place is not.
        is_early = survey.noun in word_list("happenings") or (survey.noun in word_list("people") and at == 0)
        is_early = is_early and things.field.name in (survey.noun, "name", "title")
        is_early = is_early or things.field.name in word_list("happenings")
        score = 0.68 if "plain" not in its else 0.5 if is_early else 0.2
        if both := list(first_and_last(survey, "first_and_last", things.field, field, score * things.weight, fact)):
            yield from both
            return
        for low in (True, False):
            score = (0.58 if "plain" not in its else 0.45 if is_early else 0.14) * things.weight * (1 if low else 0.9)
            yield from at_the_top(survey, "earliest", {"L": things.field, "T": field}, field.programme, score, low)


def _recurring(survey: Survey, dimension: Weighted) -> Iterator[Finding]:
    column, its = survey.table.columns[dimension.position], survey.traits[dimension.position]
    field = dimension.field._replace(role="category")
    sizes, rows, fields = np.bincount(column.codes[column.rows]), survey.table.data_row_count, {"C": field}
    kinds, most, weight = int((sizes > 0).sum()), int(sizes.max()), dimension.weight
    weight *= 1 - 0.25 * max((own.weight for own in survey.measures), default=0)
    is_full = len(column.rows) == rows
    noun = survey.noun if is_full else ""
    if "done" in its and noun in word_list("people"):
        if top := commonest_of(column):  # riders are not made by Honda
            yield survey.finding("commonest_among", fields, 0.6 * weight, [("commonest", field.name)], top[:1])
        return
    is_a_noun = headers(survey.table)[dimension.position].form == "noun"
    if not is_a_noun and not ("done" in its and noun):
        return  # "the most common held at"
    if not TIME_WORDS.isdisjoint(field.name.split()[-1:]) and ("proper" not in its or field.name.endswith("date")):
        return  # dates that were read as text
    if "winning" in its and not ANSWERS.isdisjoint(column.words):
        return  # "draw" is no winner
    if most >= 2 and (top := commonest_of(column)):
        commonest = top[0]
        lead = most * kinds / len(column.rows) - 1
        score = weight * min(1, 0.25 + 1.5 * lead) * (1 if most >= 3 else 0.5) * (1 if is_full else 0.8)
        score *= 1 if most >= 5 or 6 * most >= rows else 0.5 if 15 * most >= rows else 0.05  # 3 of 40 is chance
        facts: list[object] = [("commonest", field.name)]
        facts += [top_fact({"L": field, "M": survey.count.field}, False)] if survey.count else []
        period = row_noun(survey.table)
        is_located = noun and manner(column) != "common" and can_be_in(noun, its)
        # A race is at a stadium, and not at Oban, Scotland.
        is_located = is_located and not ("?venue" in its and "," in commonest.text)
        score *= 0.5 if survey.noun == "result" and its & {"?venue", "?place"} else 1
        if is_full and period.spoken in TIME_WORDS and "done" not in its:
            yield survey.finding("commonest_in_time", fields, 0.8 * score, facts, [commonest], noun=period.spoken)
        elif is_located and 2 * most <= rows:
            yield survey.finding("commonest_place", fields, 0.8 * score, facts, [commonest])
        has_a_share = noun and not its & {"done", "proper"} and _FEWEST_FOR_A_SHARE <= rows <= 10 * most
        kind = "commonest_share" if has_a_share else "commonest"
        merit = 0.9 if "done" in its else 0.75 if noun else 0.6 * (most > 2)
        merit *= 0.5 if not noun and 10 * most < rows else 1
        # "The most common gender" and "the most common candidate" give way to other words for the same fact.
        merit *= 0.5 if "predicate" in its or (noun and "agent" in its and "done" not in its) else 1
        yield survey.finding(kind, fields, score * merit, facts, [commonest], noun=noun)
        _, second, third = np.sort(np.append(sizes, [0, 0]))[::-1][:3]
        if survey.noun and second > max(third, 1) and not its & {"done", "proper", "predicate"} and not tangles(column):
            names = [commonest, column.value(int((column.codes == np.flatnonzero(sizes == second)[0]).argmax()))]
            yield survey.finding("commonest_and_next", fields, 0.72 * score, facts, names)
        if 2 * most > rows and noun and (is_located or "done" in its):
            yield survey.finding("most_of", fields, 0.95 * score, facts, [commonest])
        elif 2 * most > rows and "predicate" in its and (noun in word_list("people") or (noun and "?sex" in its)):
            yield survey.finding("most_are", fields, 0.95 * score, facts, [commonest])
    elif (sizes == most).sum() == 2 and most >= 2 and kinds > 3 and is_a_noun:
        pair = [column.value(int((column.codes == code).argmax())) for code in np.flatnonzero(sizes == most)]
        score = weight * (0.62 if most >= 3 else 0.25 * bool(survey.noun)) * (1 if survey.noun else 0.7)
        yield survey.finding("commonest_pair", fields, score, [("commonest", field.name)], pair, False, pair)
    if 3 <= kinds < rows and "winning" not in its and is_full and is_a_noun and not tangles(column):
        is_placed = its & {"origin", "place"} and "fitting" in its and "demonym" not in its
        noun = survey.noun if is_placed and not ("origin" in its and survey.noun in word_list("happenings")) else ""
        is_telling = its & {"?country", "?school", "?team"} or field.name == "state"
        score = 0.5 if noun and is_telling and 4 <= kinds <= 0.7 * rows else 0.15
        score *= 0.4 if not noun and kinds <= 5 and commonest_of(column) else 1  # the commonest of a few says it all
        yield survey.finding("variety", fields, score * weight, [("variety", field.name)], noun=noun)
    if (things := survey.subject) and is_full and not tangles(column) and (alone := np.flatnonzero(sizes == 1)).size:
        row = int((column.codes == alone[0]).argmax())
        if survey.table.columns[things.position].codes[row] >= 0:
            names = [survey.value(things.field, row), column.value(row)]
            score = weight * things.weight * (0.62 if len(alone) == 1 and kinds <= 3 and rows >= 6 else 0.15)
            score *= (1 if "linked" in its else 0.3) * (1 if survey.noun else 0.4)  # "the only one whose type is"
            yield survey.finding(
                "only_one", {"L": things.field, **fields}, score, [("only", field.name)], names, False, names[1:]
            )


def _terms(survey: Survey, things: Weighted) -> Iterator[Finding]:
    if "holder" in survey.traits[things.position] and (top := commonest_of(survey.table.columns[things.position])):
        yield survey.finding("most_terms", {"C": things.field._replace(role="category")}, 0.6, ["terms"], top[:1])
    start, end = sole_field(survey, "start", "time"), sole_field(survey, "end", "time")
    if (
        start
        and end
        and start != end
        and len({cells_of(own.programme, survey.table).column.type for own in (start, end)}) == 1
    ):
        fields, lengths = {"L": things.field, "T": start, "T2": end}, call("DIFF_EACH", end.programme, start.programme)
        is_held = any({"start", "office"} <= its for its in survey.traits)
        is_open = len(survey.figures(lengths).rows) < survey.table.data_row_count or survey.noun == "term"
        kind = "completed_term" if is_held and is_open else "longest_term"
        yield from at_the_top(survey, kind, fields, lengths, 0.88 * things.weight)
        if cells_of(start.programme, survey.table).column.type == "date":  # whole years cannot tell the shortest
            yield from at_the_top(survey, kind, fields, lengths, 0.6 * things.weight, low=True)
        if is_held:
            rows = survey.figures(start.programme, things.field.programme).rows
            rows = np.intersect1d(rows, survey.figures(end.programme).rows).tolist()
            for row in {*rows[:1], *rows[-1:]}:
                name = survey.value(things.field, row)
                yield survey.finding("term_of", fields, 0.16, [("look-up", row)], [name], False, [name])


def _credits(survey: Survey, at: int) -> Iterator[Finding]:
    """Where cells list several names, the name that the most of them have."""
    column, header, is_done = survey.table.columns[at], headers(survey.table)[at], "done" in survey.traits[at]
    if (
        len(column.rows) > _MOST_CREDITED
        or survey.is_minor(at)
        or not (header.form == "noun" or is_done and survey.noun)
    ):
        return
    cells = [{fold(own) for own in _BETWEEN_NAMES.split(column.texts[row])} for row in column.rows.tolist()]
    counts = Counter(name for names in cells for name in names)
    (name, most), *others = counts.most_common(2) or [("", 0)]
    code = column.code_of(name)
    if most < max(3, len(cells) / 6) or code is None or (column.codes == code).sum() == most or not others:
        return
    # "Action" is not what "Action-adventure" lists, and "Jr." is nobody.
    if any(name in other != name or len(other) < 4 for other in counts) or len(column.rows) == most:
        return
    if not is_done and not (header.familiar and 4 * sum(len(names) > 1 for names in cells) >= len(cells)):
        return
    names, field = [column.value(int((column.codes == code).argmax()))], survey.field(at)._replace(role="category")
    score = 0.6 if is_done else 0.42 * survey.speakability(at)
    noun = "" if is_done and survey.noun in word_list("people") else None
    yield survey.finding(
        "credited", survey.with_all_rows("C", field), score, [("commonest", field.name)], names, False, names, noun
    )


def _decades(survey: Survey, at: int) -> Iterator[Finding]:
    column = survey.table.columns[at]
    # A bridge dates from the year in which it was built, and a boat not from that of its record.
    is_its_own = survey.profile.shape == "records" or not any({"time", "plain"} <= its for its in survey.traits)
    is_its_own = (is_its_own and survey.noun not in ("", *word_list("people"))) or survey.noun in word_list(
        "happenings"
    )
    if is_its_own and (top := commonest_of(column)) and top[1] >= 3:
        yield survey.finding("commonest_decade", {"C": survey.field(at)}, 0.5, ["decade"], top[:1])
