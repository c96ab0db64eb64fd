"""Who won: in a race, a season of games, a career or a roll of winners."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from engine.descriptions.finders.picking import at_the_top, commonest_of, first_and_last, sole_field
from engine.descriptions.finders.rankings import pair_fact, top_fact
from engine.descriptions.finders.survey import Survey, Weighted
from engine.descriptions.summaries.findings import Finding
from engine.descriptions.summaries.wording import ANSWERS
from engine.language.syntax import Constant, call
from engine.lexicon.concepts import word_list
from engine.phrasebook.doubts.claims import tangles
from engine.profile.layout.roles import PLACINGS
from engine.profile.layout.timeline import Axis
from engine.profile.naming.headers import headers
from engine.profile.naming.rows import is_a_contest
from engine.profile.pivots import added, cells_of
from engine.profile.profile import is_key
from engine.tables.column import RowIndices

_CONTESTS = ("game", "match", "final", "tie", "race", "nomination", "fight")


def contest_findings(survey: Survey) -> Iterator[Finding]:
    if survey.pivot.is_stacked:
        return
    for at, its in enumerate(survey.traits):
        if "leading" in its and survey.profile.shape != "series" and (entrants := survey.subject or _entrants(survey)):
            yield from _podium(survey, at, entrants)
            yield from _from_the_grid(survey, at, entrants)
        if at in added(survey.table):
            continue
        if "outcomes" in its:
            yield from _record(survey, at)
        if "rank" in its and "leading" not in its and survey.subject and survey.profile.shape == "things":
            yield from _best_ranked(survey, at, survey.subject)
        if "winning" in its and at not in survey.profile.grain:
            yield from _winners(survey, at)
        is_a_career = survey.profile.shape == "series" or survey.noun == "result"
        if {"rank", "full"} <= its and is_a_career and survey.profile.time.axes and _is_a_standing(survey, at):
            yield from _best_place(survey, at)
        if {"leading", "full"} <= its and survey.noun == "result":
            yield from _victories(survey, at)
        is_a_tally = "measure" in its and survey.field(at).name in ("laps", "points")
        if is_a_tally and survey.noun and is_a_contest(survey.table):
            yield from _field(survey, at)
    yield from _games(survey)
    yield from _season(survey)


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
    # A season's first win is news only if it was long in coming.
    in_time = won[np.argsort(axes[0].column.codes[cells.rows])] if axes else won
    if axes and won.sum() >= 2 and (noun == "nomination" or not in_time[:3].any()):
        fields = {"X": field, "S": survey.time_field(axes[0])}
        yield survey.finding("first_success", fields, 0.6, [("win", True)], low=True, noun=noun)
        if noun == "nomination" and np.ptp(axes[0].column.codes[cells.rows[won]]):
            yield survey.finding("first_success", fields, 0.45, [("win", False)], noun=noun)
    if axes and _can_have_runs(axes[0], len(cells.rows)):
        if 3 <= max(len(list(run)) for holds, run in groupby(in_time) if holds) < won.sum():
            yield survey.finding(
                "record_and_run", {"S": survey.time_field(axes[0]), "X": field}, 1, ["record"], noun=noun
            )


def _can_have_runs(axis: Axis, results: int) -> bool:
    """Each day or year has one result. A week without a game would cut a run short."""
    is_plain = axis.step == "day" or axis.column.type == "number"
    return is_plain and results == len(axis.column.rows) and is_key([axis.column])


def _in_time(rows: RowIndices, axis: Axis) -> RowIndices:
    return rows[np.argsort(axis.column.codes[rows], kind="stable")]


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
        if is_contested:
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
        best = at_the_top(survey, kind, fields, field.programme, 0.7 * things.weight, low=True)
        # The lowest place is the best.
        yield from (replace(own, low=False, facts=frozenset([(kind, own.names)])) for own in best)
    if is_a_standing:
        yield from _best_place_again(survey, at)
        places = survey.figures(field.programme).amounts
        if survey.noun in word_list("happenings") and 2 <= (places <= 10).sum() < survey.table.data_row_count:
            yield survey.finding("top_ten", survey.with_all_rows("R", field), 0.6, [("top ten", at)])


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
    if len(wins) >= 2 and axes and (event := sole_field(survey, "contest")):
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
    if (top := commonest_of(column)) and 2 <= top[1] < len(column.rows) and top[0].key not in ANSWERS:
        yield survey.finding("most_wins", {"C": field}, 0.9, [("commonest", field.name)], top[:1])
    if not ANSWERS.isdisjoint(column.words):
        return  # "draw" wins nothing
    if 3 <= len(column.words) < 0.9 * len(column.rows) and not tangles(column):
        yield survey.finding("different_winners", {"C": field}, 0.45, [("variety", field.name)])
    for axis in survey.profile.time.axes[:1]:
        fields = {"X": field, "S": survey.time_field(axis)}
        if _can_have_runs(axis, len(column.rows)):
            runs = [list(run) for _, run in groupby(_in_time(column.rows, axis), column.codes.__getitem__)]
            if 3 <= len(run := max(runs, key=len)) < len(column.rows):
                names, streak = [column.value(int(run[0]))], {"C": field, "S": fields["S"]}
                yield survey.finding("winning_run", streak, 0.68, [("run", at)], names, False, names)
        weight = 0.35 if axis.column.style.season else 1  # a season's last race is no news
        for low, score in ((False, 0.7), (True, 0.55)):
            for own in at_the_top(survey, "latest_holder", fields, axis.programme, score * weight, low):
                yield replace(own, facts=frozenset([("holder", at, low)]))


def _best_place(survey: Survey, at: int) -> Iterator[Finding]:
    field, when = survey.field(at), survey.time_field(survey.profile.time.axes[0])
    rows, places = survey.figures(field.programme, when.programme)
    yield from _best_place_again(survey, at)
    for low, score in ((False, 0.8), (True, 0.5)) if len(rows) > 2 else ():
        if (places == (end := places.max() if low else places.min())).sum() == 1:
            row, weight, facts = rows[places == end][0], survey.speakability(at), [("place", at, low)]
            fields, name = {"S": when, "R": field}, survey.value(when, row)
            yield survey.finding("best_place", fields, score * weight, facts, [name], low)
            if (event := sole_field(survey, "contest")) and row in cells_of(event.programme, survey.table).rows:
                names = [survey.value(event, row)]
                yield survey.finding("best_place_at", {"X": event, **fields}, 1.1 * score * weight, facts, names, low)


def _games(survey: Survey) -> Iterator[Finding]:
    result, score, opponent, home, away = (
        sole_field(survey, own) for own in ("outcomes", "scores", "?opponent", "home", "away")
    )
    margins = call("MARGINS", score.programme) if score else None
    if margins and score and result and opponent and (survey.profile.time.axes or survey.noun in _CONTESTS):
        fields = {"X": opponent, "X2": result._replace(name="result"), "X3": score._replace(name="score")}
        for kind, outcome, weight in (("biggest_win", "win", 0.85), ("heaviest_defeat", "loss", 0.7)):
            rows = call("ARGWHERE", call("OUTCOMES", result.programme), call("EQ", Constant(outcome)))
            yield from at_the_top(survey, kind, fields, call("SELECT", margins, rows), weight)
    elif margins and score and opponent and survey.noun in ("game", "match"):
        yield from at_the_top(
            survey, "widest_margin", {"X": opponent, "X3": score._replace(name="score")}, margins, 0.7
        )
    if margins and score and not result and survey.noun in ("game", "match"):
        if 2 <= (survey.figures(margins).amounts == 0).sum() < survey.table.data_row_count:
            yield survey.finding("drawn", {"X": score._replace(name="score")}, 0.6, ["record"])
    if home and away:
        if margins and score:
            yield from at_the_top(survey, "one_sided", {"X": home, "X2": away, "X3": score}, margins, 0.9)
        for measure in (own for own in survey.measures if "?attendance" in survey.traits[own.position]):
            fields = {"X": home, "X2": away, "M": measure.field}
            yield from at_the_top(survey, "peak_fixture", fields, measure.field.programme, 0.95)
            yield from at_the_top(survey, "peak_fixture", fields, measure.field.programme, 0.6, low=True)


def _from_the_grid(survey: Survey, at: int, things: Weighted) -> Iterator[Finding]:
    if not (grid := sole_field(survey, "starting", "rank")):
        return
    place = survey.field(at)._replace(name="position")
    fields, gains = {"L": things.field, "R": place, "R2": grid}, call("DIFF_EACH", grid.programme, place.programme)
    rows, starts = survey.figures(grid.programme, things.field.programme)
    finishers = survey.figures(place.programme).rows
    if len(np.intersect1d(rows, finishers)) == len(finishers) > 3 and survey.figures(gains).amounts.max() >= 3:
        yield from at_the_top(survey, "climber", fields, gains, 0.75 * things.weight)
    if len(pole := rows[starts == 1]) == 1 and pole[0] in finishers:
        yield survey.finding("from_pole", fields, 0.65 * things.weight, ["pole"], [survey.value(things.field, pole[0])])


def _field(survey: Survey, at: int) -> Iterator[Finding]:
    """How many went the distance, or scored."""
    field, is_of_laps = survey.field(at), "laps" in survey.traits[at]
    amounts = survey.figures(field.programme).amounts
    if 2 <= (amounts == amounts.max() if is_of_laps else amounts > 0).sum() < 0.9 * survey.table.data_row_count:
        kind = "full_distance" if is_of_laps else "scorers"
        yield survey.finding(
            kind, survey.with_all_rows("M", field), 0.62 if is_of_laps else 0.5, [kind, ("middle", field.name)]
        )


def _season(survey: Survey) -> Iterator[Finding]:
    """How a list of games, goals or fights began and ended."""
    opponent, record = sole_field(survey, "?opponent"), sole_field(survey, "running_record")
    for axis in survey.profile.time.axes[:1]:
        when = survey.time_field(axis)
        if record and axis.step == "day" and survey.noun in ("", "game", "match"):
            last = at_the_top(survey, "final_record", {"X": record, "S": when}, when.programme, 1)
            yield from (replace(own, score=0.72) for own in last)  # 10–4 is no name, but it reads well
        if opponent and survey.noun in (*_CONTESTS, "goal"):
            score = 0.33 if survey.noun in ("game", "match") else 0.55
            for own in first_and_last(survey, "first_opponent", opponent, when, score, ["succession", "period"]):
                yield replace(own, fields={"X": opponent, "S": when})
