"""What can be said without a measure: who won, who recurs, and which came first."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, groupby

import numpy as np

from engine.descriptions.finders.rankings import pair_fact, top_fact
from engine.descriptions.finders.survey import Survey, Weighted
from engine.descriptions.summaries.findings import Finding
from engine.descriptions.summaries.wording import ANSWERS, can_be_said
from engine.errors import SortieError
from engine.language.operators.printing import manner
from engine.language.syntax import Constant, Node, call
from engine.lexicon.concepts import word_list
from engine.phrasebook.doubts.claims import tangles
from engine.phrasebook.grammar.terms import term
from engine.profile.layout.roles import PLACINGS
from engine.profile.layout.timeline import TIME_WORDS
from engine.profile.naming.headers import headers
from engine.profile.naming.rows import ENTRY, is_a_contest, is_past, row_noun
from engine.profile.pivots import Field, added, cells_of
from engine.profile.profile import is_key
from engine.tables.choices import Role
from engine.tables.column import Column

_MOST_LOOK_UPS, _MOST_ANSWERS = 9, 12
# In a longer list, no one row is worth a sentence for being there.
_MOST_ROWS_LOOKED_UP = 200
_FEWEST_FOR_A_SHARE = 50
# A name that reads well before "'s".
_OWNER = re.compile(r"(?:[^\W\d][\w.-]* ){0,2}[^\W\d]+[^\W\ds]")
_CONTESTS = ("game", "match", "final", "tie", "race", "nomination", "fight")
_VERBAL = frozenset(("done", "passive"))
# A row is in, at, from or against these.
_WHEREABOUTS = frozenset(("?place", "?venue", "?country", "?opponent", "?language"))


def list_findings(survey: Survey) -> Iterator[Finding]:
    if survey.pivot.is_stacked:
        return
    for at, its in enumerate(survey.traits):
        if "leading" in its and survey.profile.shape != "series" and (entrants := survey.subject or _entrants(survey)):
            yield from _podium(survey, at, entrants)
        if at in added(survey.table):
            continue
        if "outcomes" in its:
            yield from _record(survey, at)
        if "question" in its:
            yield from _answers(survey, at)
        if "rank" in its and "leading" not in its and survey.subject and survey.profile.shape == "things":
            yield from _best_ranked(survey, at, survey.subject)
        if "winning" in its and at not in survey.profile.grain:
            yield from _winners(survey, at)
        is_a_career = survey.profile.shape == "series" or survey.noun == "result"
        if {"rank", "full"} <= its and is_a_career and survey.profile.time.axes and _is_a_standing(survey, at):
            yield from _best_place(survey, at)
        if {"leading", "full"} <= its and survey.noun == "result":
            yield from _victories(survey, at)
        if {"time", "full"} <= its and survey.profile.shape != "grid":
            yield from _dates(survey, at)
    for dimension in (*survey.dimensions, *survey.seldom_repeated):
        if dimension.position not in (*survey.profile.grain, *added(survey.table)) and dimension.field.name:
            yield from _recurring(survey, dimension)
    yield from _games(survey)
    yield from _successions(survey)
    yield from _constants(survey)
    yield from _replacements(survey)
    yield from _look_ups(survey)
    if survey.subject:
        yield from _terms(survey, survey.subject)
        # A noun from the title may be what the rows tell of, and not what they are.
        if (
            survey.noun == survey.subject.field.name
            and len(survey.table.columns[survey.subject.position].rows) == survey.table.data_row_count
        ):
            yield survey.finding("how_many", {"L": survey.subject.field}, 0.06, ["size"])


def _record(survey: Survey, at: int) -> Iterator[Finding]:
    field, axes = survey.field(at)._replace(role="category"), survey.profile.time.axes
    cells = cells_of(call("OUTCOMES", field.programme), survey.table)
    won = cells.codes == cells.column.code_of("win")
    if not won.any():
        return
    if survey.noun == "goal" or (won.sum() == 1 and len(won) > 30):
        return
    noun = survey.noun if survey.noun in _CONTESTS else ""
    if not noun and not any(its & {"?opponent", "scores", "home"} for its in survey.traits):
        return  # whatever was won, it may have been no game
    if not noun and axes and axes[0].step == "day" and not is_key([axes[0].column]):
        return  # a list of goals has a game once for each
    if not noun and survey.profile.shape == "things" and not axes and won.sum() < 2:
        return  # each team's last game, of which only the champion's was won
    if won.all():
        yield survey.finding("clean_sweep", {"X": field}, 0.95, ["record"], noun=noun)
        return
    yield survey.finding("record", {"X": field}, 0.95, ["record"], noun=noun)
    # A week without a game would cut a run short.
    if axes and len(cells.rows) == len(axes[0].column.rows) and is_key([axes[0].column]):
        in_time = won[np.argsort(axes[0].column.codes[cells.rows])]
        if 3 <= max(len(list(run)) for holds, run in groupby(in_time) if holds) < won.sum():
            yield survey.finding(
                "record_and_run", {"S": survey.time_field(axes[0]), "X": field}, 1, ["record"], noun=noun
            )


def _answers(survey: Survey, at: int) -> Iterator[Finding]:
    """A survey's first questions are its subject, and its last are about who answered."""
    column = survey.table.columns[at]
    sizes = np.bincount(column.codes[column.rows])
    if len(column.rows) >= 20 and 2 <= len(sizes) <= _MOST_ANSWERS and (sizes == sizes.max()).sum() == 1:
        answer = column.value(int((column.codes == sizes.argmax()).argmax()))
        field = survey.field(at)._replace(name=column.name, role="category")
        score = (1 - 0.4 * at / len(survey.traits)) * (1 if len(column.name) <= 100 else 0.7)
        yield survey.finding(
            "answers", {"C": field}, score, [("commonest", survey.field(at).name or at)], [answer], noun=""
        )


def _entrants(survey: Survey) -> Weighted | None:
    """In a race, one team may have several cars."""
    teams = [at for at, its in enumerate(survey.traits) if {"?team", "nameable"} <= its]
    if not teams or survey.profile.time.axes:
        return None
    return Weighted(teams[0], survey.field(teams[0])._replace(role="label"), 0.9)


def _podium(survey: Survey, at: int, things: Weighted) -> Iterator[Finding]:
    column, field = survey.table.columns[at], survey.field(at)
    rows, places = survey.figures(field.programme, things.field.programme)
    order = np.argsort(places, kind="stable")[:4]
    if places[order].tolist()[:1] != [1] or len(column.rows) < 4 or 1 in places[order[1:]]:
        return
    names = [survey.value(things.field, rows[place]) for place in order[:3]]
    fields = {"L": things.field, "R": field._replace(name=field.name or "position")}
    is_contested = is_a_contest(survey.table)
    if places[order].tolist()[:3] != [1, 2, 3] or 3 in places[order[3:]] or len({own.key for own in names}) < 3:
        if is_contested and not any(own.weight > 0.8 for own in survey.measures):
            yield survey.finding("winner", fields, 0.8 * things.weight, ["winner"], names[:1])
        return
    facts = [pair_fact(*names[:2]), ("three", *(name.key for name in names))]
    # A race is about who won it. Where the rows are ranked by a figure, that says more.
    score = 1 if is_contested and not any("?medals" in its for its in survey.traits) else 0.8
    if not is_contested:
        facts += [top_fact({"L": things.field, "M": own.field}, False) for own in survey.measures[:1]]
    yield survey.finding("finishers" if is_contested else "podium", fields, score * things.weight, facts, names)


def _is_a_standing(survey: Survey, at: int) -> bool:
    """The 1st edition is not the best one, and whoever starts first has won nothing."""
    is_named = not PLACINGS.isdisjoint(survey.field(at).name.split()[-1:]) and survey.speakability(at) > 0.5
    is_named = is_named and not survey.field(at).name.startswith(("highest ", "best ", "top "))
    return is_named and survey.table.columns[at].amounts[0] >= 1


def _best_ranked(survey: Survey, at: int, things: Weighted) -> Iterator[Finding]:
    field, is_a_pick = survey.field(at), "picked" in survey.traits[at]
    is_a_standing = _is_a_standing(survey, at)
    if is_a_pick or is_a_standing:
        kind, fields = "first_pick" if is_a_pick else "best_ranked", {"L": things.field, "R": field}
        best = _at_the_top(survey, kind, fields, field.programme, 0.7 * things.weight, low=True)
        # The lowest place is the best.
        yield from (replace(own, low=False, facts=frozenset([(kind, own.names)])) for own in best)
    if is_a_standing:
        yield from _best_place_again(survey, at)


def _best_place_again(survey: Survey, at: int) -> Iterator[Finding]:
    field = survey.field(at)
    places = survey.figures(field.programme).amounts
    if len(places) > 3 and 2 <= (places == places.min()).sum() < len(places):
        yield survey.finding("best_place_again", {"R": field}, 0.68 * survey.speakability(at), [("place", at, False)])


def _victories(survey: Survey, at: int) -> Iterator[Finding]:
    field, axes = survey.field(at), survey.profile.time.axes
    rows, places = survey.figures(field.programme)
    wins, medals = rows[places == 1], int((places <= 3).sum())
    if 2 <= len(wins) < len(places):
        yield survey.finding("victories", {"R": field}, 0.8, [("place", at, False)])
    if max(1, len(wins)) < medals < len(places):
        yield survey.finding("top_finishes", {"R": field}, 0.7, ["medals"])
    if len(wins) >= 2 and axes and (event := _only(survey, "contest")):
        when = survey.time_field(axes[0])
        wins = np.intersect1d(wins, survey.figures(when.programme, event.programme).rows)
        times = axes[0].column.codes[wins]
        for low, score in ((True, 0.75), (False, 0.6)) if len(wins) >= 2 else ():
            if len(row := wins[times == (times.min() if low else times.max())]) == 1:
                fields, names = {"X": event, "S": when, "R": field}, [survey.value(event, row[0])]
                yield survey.finding("first_victory", fields, score, [("win", low)], names, low)


def _winners(survey: Survey, at: int) -> Iterator[Finding]:
    column, field = survey.table.columns[at], survey.field(at)._replace(role="category")
    if headers(survey.table)[at].form != "noun" or len(column.rows) < 4 or len(column.words) < 2:
        return
    if not ANSWERS.isdisjoint(column.words):
        return  # "draw" wins nothing
    sizes = np.bincount(column.codes[column.rows])
    if 2 <= sizes.max() < len(column.rows) and (sizes == sizes.max()).sum() == 1:
        name = column.value(int((column.codes == sizes.argmax()).argmax()))
        yield survey.finding("most_wins", {"C": field}, 0.9, [("commonest", field.name)], [name])
    for axis in survey.profile.time.axes[:1]:
        fields = {"X": field, "S": survey.time_field(axis)}
        weight = 0.35 if axis.column.style.season else 1  # a season's last race is no news
        for low, score in ((False, 0.7), (True, 0.55)):
            for own in _at_the_top(survey, "latest_holder", fields, axis.programme, score * weight, low):
                yield replace(own, facts=frozenset([("holder", at, low)]))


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
                holder = Weighted(at, survey.field(at)._replace(role="category"), survey.speakability(at))
                is_held = is_held and when.name != "date" and survey.noun != "result"  # a career has no hosts
                score = 0.4 if is_held else 0.17 if "?opponent" in its else 0.08
                for own in _first_and_last(survey, "first_and_latest", holder, when, score, ["succession"]):
                    yield replace(own, fields={"X": holder.field, "S": when})


def _replacements(survey: Survey) -> Iterator[Finding]:
    """The first and the last in a list of vacancies."""
    if (old := _only(survey, "outgoing")) and (new := _only(survey, "incoming")):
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
            noun = survey.noun if "linked" not in its or "done" in its or _can_be_in(survey.noun, its) else ""
            score = (0.3 if noun or survey.profile.shape == "series" else 0.1) * survey.speakability(at)
            yield survey.finding("all_alike", fields, score, ["alike"], [name], noun=noun)


def _dates(survey: Survey, at: int) -> Iterator[Finding]:
    field, its, things = survey.field(at), survey.traits[at], survey.subject
    if things and {"start", "office"} <= its:
        field = field._replace(name=field.name or "start date")
        yield from _first_and_last(survey, "first_in_office", things, field, 0.68, [("dates", at)])
    if survey.table.columns[at].style.season and "unsorted" in its:
        return
    if not its & {"plain", "passive"}:
        if things and term(survey.table, at, "done"):
            yield from _first_and_last(survey, "first_to_act", things, field, 0.6, [("dates", at)])
            if survey.noun:
                yield survey.finding("period_covered", {"T": field}, 0.25, [("dates", at), "period"])
        return
    fact = [("dates", at)]
    is_dated = "dating" in its or "passive" in its or survey.noun == "result"
    if survey.noun and is_dated and "?birth" not in its:
        yield survey.finding("period_covered", {"T": field}, 0.2, [*fact, "period"])
    # An opponent is not early or late.
    if things and not any("outcomes" in own for own in survey.traits):
        # A film or a laureate is early. A place is not.
        is_early = survey.noun in word_list("happenings") or (survey.noun in word_list("people") and at == 0)
        is_early = is_early and things.field.name in (survey.noun, "name", "title")
        score = 0.68 if "plain" not in its else 0.5 if is_early else 0.12
        if both := list(_first_and_last(survey, "first_and_last", things, field, score, fact)):
            yield from both
            return
        for low in (True, False):
            score = (0.58 if "plain" not in its else 0.45 if is_early else 0.1) * things.weight * (1 if low else 0.9)
            yield from _at_the_top(survey, "earliest", {"L": things.field, "T": field}, field.programme, score, low)


def _first_and_last(
    survey: Survey, kind: str, things: Weighted, when: Field, score: float, facts: Iterable[object]
) -> Iterator[Finding]:
    rows, times = survey.figures(when.programme, things.field.programme)
    if len(rows) >= 3 and (times == times.min()).sum() == (times == times.max()).sum() == 1:
        names = [survey.value(things.field, rows[end]) for end in (times.argmin(), times.argmax())]
        if names[0].key != names[1].key:
            facts = [*facts, ("first and last", names[0].key)]
            yield survey.finding(kind, {"L": things.field, "T": when}, score * things.weight, facts, names)


def _recurring(survey: Survey, dimension: Weighted) -> Iterator[Finding]:
    column, its = survey.table.columns[dimension.position], survey.traits[dimension.position]
    field = dimension.field._replace(role="category")
    sizes, rows, fields = np.bincount(column.codes[column.rows]), survey.table.data_row_count, {"C": field}
    kinds, most, weight = int((sizes > 0).sum()), int(sizes.max()), dimension.weight
    weight *= 1 - 0.25 * max((own.weight for own in survey.measures), default=0)
    is_full = len(column.rows) == rows
    # Riders are not made by Honda.
    noun = survey.noun if is_full and not ("done" in its and survey.noun in word_list("people")) else ""
    is_a_noun = headers(survey.table)[dimension.position].form == "noun"
    if not is_a_noun and not ("done" in its and noun):
        return  # "the most common held at"
    if not TIME_WORDS.isdisjoint(field.name.split()[-1:]) and "proper" not in its:
        return  # dates that were read as text
    if "winning" in its and not ANSWERS.isdisjoint(column.words):
        return  # "draw" is no winner
    if (sizes == most).sum() == 1 and most >= 2:
        commonest = column.value(int((column.codes == sizes.argmax()).argmax()))
        lead = most * kinds / len(column.rows) - 1
        score = weight * min(1, 0.25 + 1.5 * lead) * (1 if most >= 3 else 0.5) * (1 if is_full else 0.8)
        score *= 0.6 if most < 5 and 8 * most < rows else 1  # 3 of 40 is chance
        facts: list[object] = [("commonest", field.name)]
        facts += [top_fact({"L": field, "M": survey.count.field}, False)] if survey.count else []
        period = row_noun(survey.table)
        is_located = noun and manner(column) != "common" and _can_be_in(noun, its)
        # A race is at a stadium, and not at Oban, Scotland.
        is_located = is_located and not ("?venue" in its and "," in commonest.text)
        score *= 0.5 if survey.noun == "result" and its & {"?venue", "?place"} else 1
        if is_full and not survey.noun and period is not ENTRY and "done" not in its:
            yield survey.finding("commonest_in_time", fields, 0.8 * score, facts, [commonest], noun=period.spoken)
        elif is_located and 2 * most <= rows:
            yield survey.finding("commonest_place", fields, 0.8 * score, facts, [commonest])
        has_a_share = noun and not its & {"done", "proper"} and _FEWEST_FOR_A_SHARE <= rows <= 10 * most
        kind = "commonest_share" if has_a_share else "commonest"
        merit = 0.9 if "done" in its else 0.75 if noun else 0.6 * (most > 2)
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
    if 3 <= kinds < rows and field.name != survey.noun and is_full and is_a_noun and not tangles(column):
        is_placed = its & {"origin", "place"} and "fitting" in its and "demonym" not in its
        noun = survey.noun if is_placed else ""
        is_telling = its & {"?country", "?school", "?team"} or field.name == "state"
        score = 0.5 if noun and is_telling and 4 <= kinds <= 0.7 * rows else 0.15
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


def _can_be_in(noun: str, its: frozenset[str]) -> bool:
    """A player is from a country, and a race is in a town."""
    is_personal = noun in word_list("people")
    return bool(its & _WHEREABOUTS) and "demonym" not in its and ("?country" in its) == is_personal


def _best_place(survey: Survey, at: int) -> Iterator[Finding]:
    field, when = survey.field(at), survey.time_field(survey.profile.time.axes[0])
    rows, places = survey.figures(field.programme, when.programme)
    yield from _best_place_again(survey, at)
    for low, score in ((False, 0.8), (True, 0.5)) if len(rows) > 2 else ():
        if (places == (end := places.max() if low else places.min())).sum() == 1:
            row, weight, facts = rows[places == end][0], survey.speakability(at), [("place", at, low)]
            fields, name = {"S": when, "R": field}, survey.value(when, row)
            yield survey.finding("best_place", fields, score * weight, facts, [name], low)
            if (event := _only(survey, "contest")) and row in cells_of(event.programme, survey.table).rows:
                names = [survey.value(event, row)]
                yield survey.finding("best_place_at", {"X": event, **fields}, 1.1 * score * weight, facts, names, low)


def _games(survey: Survey) -> Iterator[Finding]:
    result, score, opponent, home, away = (
        _only(survey, own) for own in ("outcomes", "scores", "?opponent", "home", "away")
    )
    margins = call("MARGINS", score.programme) if score else None
    if margins and score and result and opponent and (survey.profile.time.axes or survey.noun in _CONTESTS):
        fields = {"X": opponent, "X2": result._replace(name="result"), "X3": score._replace(name="score")}
        for kind, outcome, weight in (("biggest_win", "win", 0.85), ("heaviest_defeat", "loss", 0.7)):
            rows = call("ARGWHERE", call("OUTCOMES", result.programme), call("EQ", Constant(outcome)))
            yield from _at_the_top(survey, kind, fields, call("SELECT", margins, rows), weight)
    elif margins and score and opponent and survey.noun in ("game", "match"):
        yield from _at_the_top(
            survey, "widest_margin", {"X": opponent, "X3": score._replace(name="score")}, margins, 0.7
        )
    if home and away:
        if margins and score:
            yield from _at_the_top(survey, "one_sided", {"X": home, "X2": away, "X3": score}, margins, 0.9)
        for measure in (own for own in survey.measures if "?attendance" in survey.traits[own.position]):
            fields = {"X": home, "X2": away, "M": measure.field}
            yield from _at_the_top(survey, "peak_fixture", fields, measure.field.programme, 0.95)
            yield from _at_the_top(survey, "peak_fixture", fields, measure.field.programme, 0.6, low=True)


def _terms(survey: Survey, things: Weighted) -> Iterator[Finding]:
    start, end = _only(survey, "start", "time"), _only(survey, "end", "time")
    if (
        start
        and end
        and start != end
        and len({cells_of(own.programme, survey.table).column.type for own in (start, end)}) == 1
    ):
        fields, lengths = {"L": things.field, "T": start, "T2": end}, call("DIFF_EACH", end.programme, start.programme)
        yield from _at_the_top(survey, "longest_term", fields, lengths, 0.88 * things.weight)
        yield from _at_the_top(survey, "longest_term", fields, lengths, 0.6 * things.weight, low=True)
        if any({"start", "office"} <= its for its in survey.traits):
            rows = survey.figures(start.programme, things.field.programme).rows
            rows = np.intersect1d(rows, survey.figures(end.programme).rows).tolist()
            for row in {*rows[:1], *rows[-1:]}:
                name = survey.value(things.field, row)
                yield survey.finding("term_of", fields, 0.16, [("look-up", row)], [name], False, [name])


def _only(survey: Survey, trait: str, role: Role = "category") -> Field | None:
    found = [at for at, its in enumerate(survey.traits) if trait in its and at not in added(survey.table)]
    if len(found) != 1:
        return None
    field = survey.field(found[0])._replace(role=role)
    return field._replace(name=f"{trait} date") if role == "time" and not field.name else field  # "From" and "To"


def _at_the_top(
    survey: Survey, kind: str, fields: Mapping[str, Field], figures: Node, score: float, low: bool = False
) -> Iterator[Finding]:
    """A finding about the one row that has the highest of these figures, which its first field names."""
    first = next(iter(fields.values()))
    with suppress(SortieError):  # no row has a figure
        rows, amounts = survey.figures(figures, first.programme)
        if len(rows) > 1 and (is_end := amounts == (amounts.min() if low else amounts.max())).sum() == 1:
            facts = [(kind, low), *([("peak", fields["M"].name, None, low)] if "M" in fields else ())]
            yield survey.finding(kind, fields, score, facts, [survey.value(first, rows[is_end][0])], low)


def _singles(column: Column) -> int:
    """How many of its values stand in one row only."""
    return int((np.bincount(column.codes[column.rows]) == 1).sum())


def _look_ups(survey: Survey) -> Iterator[Finding]:
    """The least that can be said, for a table that offers nothing better: of its first rows, or of its latest."""
    table, time = survey.table, survey.profile.time
    if table.data_row_count > _MOST_ROWS_LOOKED_UP:
        return
    places = [
        at for at, its in enumerate(survey.traits[:2]) if its & {"owner", "occasion"} and is_key([table.columns[at]])
    ]
    named = [at for at, its in enumerate(survey.traits) if {"text", "nameable"} <= its]
    places += [at for at in named if _singles(table.columns[at]) > 2]
    keys = [("S", survey.time_field(axis), time.positions) for axis in time.axes[:1]]
    if things := survey.subject:
        keys.insert(0 if things.weight == 1 else len(keys), ("L", things.field, (things.position,)))
    keys += [("L", survey.field(at), (at,)) for at in places if not any(at in own for *_, own in keys)]
    # The second serves where nothing can be proved by the first.
    for weight, (variable, key, own) in zip((1, 0.03), keys, strict=False):
        yield from (replace(it, score=it.score * weight) for it in _looked_up(survey, variable, key, set(own)))


def _looked_up(survey: Survey, variable: str, key: Field, own: set[int]) -> Iterator[Finding]:
    table = survey.table
    names = cells_of(key.programme, table)
    rows = names.rows[np.bincount(names.codes)[names.codes] == 1]
    rows = rows[np.argsort(-names.column.codes[rows])] if variable == "S" else rows
    places = [at for at, its in enumerate(survey.traits) if at not in own | added(table) and its & {"text", "time"}]
    places = [at for at in places if not survey.traits[at] & {"note", "flag"} and survey.field(at).name]
    places = [at for at in places if not table.columns[at].doubt]
    # One time says nothing of another, and a town does not date from the year in which it was the host.
    is_dated = variable == "L" and survey.noun in word_list("happenings")
    places = [at for at in places if not {"time", "plain"} <= survey.traits[at] or is_dated]
    places = [at for at in places if variable == "L" or "time" not in survey.traits[at]]
    places = [at for at in places if headers(table)[at].form != "plural" or variable == "L"]
    places = [at for at in places if not ANSWERS.issuperset(table.columns[at].words or [""])]
    places = [at for at in places if survey.is_short or survey.speakability(at) > 0.5 or survey.traits[at] & _VERBAL]
    merits = {
        at: max(0.15, survey.speakability(at))
        * (0.1 if survey.traits[at] & {"constant", "demonym", "outcomes"} else 1)
        * len(table.columns[at].rows)
        / table.data_row_count
        * (1 if "nameable" in survey.traits[at] else 0.5)
        * (0.4 if headers(table)[at].form == "plural" else 1)
        + 0.3 * bool(survey.traits[at] & {"done", "passive", "?country", "?place"})
        + 1.5 * ("winning" in survey.traits[at] and variable == "L")
        for at in places
    }
    # "The via for Ash" is the last resort of a table that has nothing else.
    merits |= {at: 0.005 for at in places if headers(table)[at].form == "other" and not term(table, at, "done")}
    places, found, told = sorted(places, key=lambda at: -merits[at])[:3], 0, set[object]()
    for row, at in zip(rows[: 4 * _MOST_LOOK_UPS].tolist(), cycle(places)):
        column, field, its = table.columns[at], survey.field(at), survey.traits[at]
        if found < _MOST_LOOK_UPS and column.codes[row] >= 0 and column.texts[row] != names.column.texts[row]:
            said = [names.column.value(row), column.value(row)]
            found += all(map(can_be_said, said))
            fields = {variable: key, "X": field if field.role == "time" else field._replace(role="category")}
            kind, score = (
                ("attribute", 0.1) if variable == "L" else ("attribute_then", 0.19 if row == rows[0] else 0.12)
            )
            is_located = _can_be_in(survey.noun, its) and "?opponent" not in its
            is_located = is_located and bool(survey.noun or not is_past(table))
            if variable == "L" and not its & {"time", "done", "winning"} and not is_located:
                is_owned = headers(table)[at].form == "noun" and _OWNER.fullmatch(said[0].text)
                kind = "own_attribute" if is_owned else kind
                score *= 0.3 if "linked" in its and not is_owned else 1
            score *= 0.3 if (at, said[1].key) in told else 1
            told.add((at, said[1].key))
            yield survey.finding(kind, fields, score * merits[at], [("look-up", row)], said, False, said[:1])
