"""Points as a reader would give them, against values that pandas works out. No trained weights take part."""

from datetime import date, timedelta
from itertools import product

import pandas as pd
import pytest

import engine
from engine.models.reader.compact import CompactEncoder
from engine.reader.filling import filled
from engine.reader.points import Filter, Guess, Point, Reading
from engine.reader.verdicts import estimate
from engine.text.template import Template

ROWS = product(range(2018, 2022), ("North", "South", "West"), ("Tea", "Coffee"))
SALES = pd.DataFrame(
    [(*own, 100 + (at * at * 37) % 397 + 60 * (own[0] - 2018), 2 + at % 5) for at, own in enumerate(ROWS)],
    columns=["Year", "Region", "Product", "Revenue", "Price"],
)
WIDE = SALES.pivot_table("Revenue", "Region", "Year", "sum").rename(columns=str).reset_index()
DAYS = pd.DataFrame({"Date": [date(2019, 1, 1) + timedelta(at) for at in range(730)]})
DAYS["Visits"] = [
    50 + at * 7 % 31 + 40 * (day.month == 8) + 9 * (day.weekday() == 5) for at, day in enumerate(DAYS.Date)
]
TABLES = {"long": SALES, "wide": WIDE, "days": DAYS}
BY_YEAR, BY_REGION = (SALES.groupby(key).Revenue.sum() for key in ("Year", "Region"))
CELLS = SALES.groupby(["Region", "Year"]).Revenue.sum()


class Told:
    """Stands in for the network: each anchor's word has these points, written with the terms' own texts."""

    name, vectors = "told", CompactEncoder().vectors

    def __init__(self, **points):
        self.points = points

    def read(self, scene):
        def term(text):
            return next(at for at, own in enumerate(scene.terms) if text in (own.text, own.kind, own.text.upper()))

        def filter_of(text):
            side = text[0] if text[0] in "+-" else "both"
            *tested, name = text.lstrip("+-").split("|")
            column = term(tested[1]) if tested[1:] else term("time") if scene.terms[term(name)].literal else 0
            return Filter(term(name), side, tested[0] if tested else "EQ", column)

        def guess(anchor, operation, *filters, chance=1.0, **parts):
            pointers = {name: term(own) for name, own in parts.items() if name in ("measure", "other", "by", "stated")}
            return Guess(Point(anchor, operation, filters=tuple(map(filter_of, filters)), **parts | pointers), chance)

        anchors = {token.text.strip("[]"): at for at, token in enumerate(scene.tokens)}
        told = {anchors[word]: own if isinstance(own, list) else [own] for word, own in self.points.items()}
        return Reading([[guess(at, *given, **parts) for given, parts in own] for at, own in sorted(told.items())], {})


def point(*given, **parts):
    return given, parts


def table(name):
    return engine.parse_table(TABLES[name].to_csv(index=False), "Revenue" if name == "wide" else "")


def value(name, words, told):
    return filled(table(name), Template.parse(f"[ENT] {words}"), Told(ent1=told)).slots[0].outcome.value


@pytest.mark.parametrize("layout", ["long", "wide"])
@pytest.mark.parametrize(
    ("words", "given", "parts", "wanted"),
    [
        ("South 2019", ("figure", "South", "2019"), {}, CELLS["South", 2019]),
        ("2019", ("figure", "2019"), {}, BY_YEAR[2019]),
        ("2019 2020", ("figure", "GEQ|2019", "LEQ|2020"), {"how": "total"}, BY_YEAR[2019] + BY_YEAR[2020]),
        ("a year", ("figure",), {"how": "avg", "by": "year"}, BY_YEAR.mean()),
        ("South 2019", ("share", "+South", "2019"), {}, 100 * CELLS["South", 2019] / BY_YEAR[2019]),
        ("2018 2021", ("growth", "+2021", "-2018"), {}, 100 * (BY_YEAR[2021] / BY_YEAR[2018] - 1)),
        ("change since 2019", ("difference", "-2019"), {}, BY_YEAR[2021] - BY_YEAR[2019]),
        ("change 2020", ("difference", "+2020", "-previous"), {}, BY_YEAR[2020] - BY_YEAR[2019]),
        ("West North", ("ratio", "+West", "-North"), {}, BY_REGION["West"] / BY_REGION["North"]),
        ("led", ("name",), {"by": "Region"}, BY_REGION.idxmax()),
        ("second", ("name",), {"by": "year", "low": True, "place": 2}, BY_YEAR.sort_values().index[1]),
        ("South", ("best", "South"), {"by": "year"}, CELLS["South"].max()),
        ("West", ("rank", "+West"), {"by": "Region"}, BY_REGION.rank(ascending=False)["West"]),
        ("top", ("topshare",), {"by": "Region", "place": 2}, 100 * BY_REGION.nlargest(2).sum() / BY_REGION.sum()),
        (
            "2019 2021",
            ("name", "+2021", "-2019"),
            {"by": "Region", "change": "pct"},
            (CELLS[:, 2021] / CELLS[:, 2019]).idxmax(),
        ),
        ("2019 2020", ("count", "+2020", "-2019"), {"by": "Region"}, (CELLS[:, 2020] > CELLS[:, 2019]).sum()),
    ],
)
def test_a_point_has_one_value_however_the_table_is_laid_out(layout, words, given, parts, wanted):
    measure = "Revenue" if layout == "long" else "spread"
    assert value(layout, words, point(*given, measure=measure, **parts)) == pytest.approx(wanted)


def test_a_threshold_is_met_by_a_groups_total_and_a_price_is_averaged():
    told = point("count", "2021", "GT|Revenue|900", by="Region")
    assert value("long", "2021 900", told) == (CELLS[:, 2021] > 900).sum()
    assert value("long", "Tea", point("figure", "Tea", measure="Price")) == pytest.approx(SALES.Price[::2].mean())


def test_days_are_grouped_by_any_period():
    days = DAYS.set_index(pd.to_datetime(DAYS.Date)).Visits
    assert value("days", "Feb 2020", point("figure", "Feb 2020", measure="Visits")) == days["2020-02"].sum()
    assert value("days", "most", point("name", measure="Visits", by="mon")) == "August"
    assert value("days", "most", point("name", measure="Visits", by="weekday", how="avg")) == "Saturday"
    told = point("difference", "+August 2020", "-previous", measure="Visits")
    assert value("days", "change August 2020 on a year", told) == days["2020-08"].sum() - days["2019-08"].sum()


def test_one_gap_is_the_subject_of_another():
    told = Told(ent1=point("figure", "[ENT2]", measure="Revenue"), ent2=point("name", measure="Revenue", by="Region"))
    found = filled(table("long"), Template.parse("[ENT] is what [ENT] took."), told)
    assert (found.order, found.text) == (["ENT2", "ENT1"], f"{BY_REGION.max():,} is what {BY_REGION.idxmax()} took.")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("With takings of [ENT], [ENT] led.", BY_REGION.max()),
        ("Takings came to [ENT], and [ENT] led.", BY_REGION.sum()),
    ],
)
def test_only_a_phrase_that_opens_the_sentence_speaks_of_its_subject(words, expected):
    told = Told(ent1=point("figure", measure="Revenue"), ent2=point("name", measure="Revenue", by="Region"))
    assert filled(table("long"), Template.parse(words), told).slots[0].outcome.value == expected


def test_a_name_that_was_looked_up_in_one_row_is_counted_in_all():
    cups = engine.parse_table("Year,Winner\n2001,Ash\n2002,Elm\n2003,Ash\n2004,Ash")
    told = Told(ent1=point("which", "2003", by="Winner"), ent2=point("count", "2003", "[ENT1]"))
    found = filled(cups, Template.parse("In 2003 it went to [ENT], who has [ENT] wins."), told)
    assert [slot.outcome.value for slot in found.slots] == ["Ash", 3]


def test_a_gap_fails_with_the_nearest_readings_where_the_reader_is_torn():
    torn = [point("figure", "Tea", measure=name, chance=0.5) for name in ("Revenue", "Price")]
    found = filled(table("long"), Template.parse("Tea made [ENT]."), Told(ent1=torn))
    (slot,) = found.slots
    assert (found.status, slot.error.kind, slot.programme) == ("failed", "unsure", "")
    assert [engine.run(table("long"), own).value for own in slot.nearest][0] == SALES.Revenue[::2].sum()


@pytest.mark.parametrize(
    ("words", "told", "reason"),
    [
        ("[ENT] in 1999", point("figure", "1999", measure="Revenue"), "has no figure"),
        ("[ENT] in 1999", point("count", "1999"), "has no figures for 1999"),
        ("[ENT] for Tea in 2019", point("figure", "2019", measure="Revenue"), "“Tea”"),
        ("[ENT] in profit", point("lacks"), "does not seem to hold"),
    ],
)
def test_a_gap_fails_where_the_table_lacks_something_or_a_name_goes_unread(words, told, reason):
    assert reason in filled(table("long"), Template.parse(words), Told(ent1=told)).slots[0].error.message


def test_a_gap_that_is_surely_lacking_still_has_its_nearest_reading():
    told = Told(ent1=[point("lacks", chance=0.999), point("figure", measure="Revenue", chance=0.001)])
    (slot,) = filled(table("long"), Template.parse("[ENT] in profit"), told).slots
    assert (slot.error.kind, slot.nearest[0]) == ("lacking", "TOTAL(<Revenue>)")


def test_a_fall_that_is_a_rise_refutes_its_template():
    told = Told(ent1=point("growth", "+2021", "-2018", measure="Revenue", low=True))
    found = filled(table("long"), Template.parse("Takings slid [ENT]% over 2018 and 2021."), told)
    assert (found.status, found.proof.estimate) == ("refuted", True)


BUDGET = engine.parse_table(
    "Office,Spending,Share\nRoads,4186.9,0.4712\nParks,9,0.0135\nPolice,4578,0.5153", "Spending ($ thousand)"
)


@pytest.mark.parametrize(
    ("figure", "hedge", "measure", "verdict", "right"),
    [
        ("$4.19 million", "", "Spending", "supported", None),
        ("$4.2 million", "", "Spending", "supported", None),
        ("4,187", "", "Spending", "supported", None),
        ("4,200", "", "Spending", "supported", None),
        ("$4 million", "GT", "Spending", "supported", None),
        ("$4.3 million", "~", "Spending", "supported", None),
        ("$4.3 million", "", "Spending", "refuted", "4.19 million"),
        ("$5 million", "GT", "Spending", "refuted", None),
        ("4,286", "", "Spending", "refuted", "4,187"),
        ("€4.19 million", "", "Spending", "unknown", None),
        ("47%", "", "Share", "supported", None),
        ("half", "~", "Share", "supported", None),
        ("49.1%", "", "Share", "refuted", "47.1"),
    ],
)
def test_a_figure_is_as_exact_as_it_is_written_and_in_any_scale(figure, hedge, measure, verdict, right):
    anchor = figure.strip("$€%").split()[0]
    found = estimate(
        BUDGET, f"Roads got {figure}.", Told(**{anchor: point("figure", "Roads", measure=measure, hedge=hedge)})
    )
    assert (found.verdict, [own for _, own in found.corrections]) == (verdict, [right] if right else [])
    assert verdict == "unknown" or (found.estimate, found.outcome.value) == (True, verdict == "supported")


@pytest.mark.parametrize(("figure", "verdict"), [("4,578", "supported"), ("9", "unknown"), ("9,999", "refuted")])
def test_an_unlikely_reading_supports_only_a_figure_that_is_hard_to_hit(figure, verdict):
    chances = {"Roads": 0.82, "Police": 0.09, "Parks": 0.09}
    told = Told(**{figure: [point("figure", name, measure="Spending", chance=own) for name, own in chances.items()]})
    found = estimate(BUDGET, f"Roaded policed parking {figure}.", told)
    assert found.verdict == verdict
    assert [(own.holds, own.probability) for own in found.rivals][0] == (False, 0.82)


def test_a_whole_is_quoted_and_never_added_to_its_parts():
    ages = engine.parse_table(
        "Sex,Age,People\nWomen,All ages,70\nWomen,Young,30\nWomen,Old,41\nMen,All ages,55\nMen,Young,25\nMen,Old,30"
    )
    found = filled(ages, Template.parse("Women number [ENT]."), Told(ent1=point("figure", "Women", measure="People")))
    assert found.slots[0].outcome.value == 70


def test_the_biggest_loss_is_the_lowest_figure_with_or_without_its_sign():
    shops = engine.parse_table("Shop,Profit\nAsh,900\nElm,-4300\nFir,-20")
    for figure, verdict in (("4300", "supported"), ("900", "refuted")):
        told = Told(**{figure: point("best", measure="Profit")})
        assert estimate(shops, f"The biggest loss was {figure}.", told).verdict == verdict


def test_a_word_that_names_the_measure_picks_no_rows_too():
    votes = engine.parse_table("Ward,Ash,Elm,Winner\nNorth,700,200,Ash\nSouth,100,450,Elm\nWest,300,250,Ash")
    told = Told(ent1=point("figure", "member", measure="Ash", how="avg", hedge="~"))
    assert filled(votes, Template.parse("Ash drew about [ENT] votes."), told).slots[0].nearest[0] == "TOTAL(<Ash>)"


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [("Tea got 9,999.", "refuted"), ("Tea got 999,999.", "unknown"), ("Tea revenue was 999,999.", "refuted")],
)
def test_a_figure_that_is_far_off_is_refuted_only_if_its_measure_is_named(sentence, verdict):
    told = Told(**{sentence.split()[-1][:-1]: point("figure", "Tea", measure="Revenue")})
    assert estimate(table("long"), sentence, told).verdict == verdict


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("[ENT]% for Tea", point("figure", "Tea", measure="Revenue")),
        ("[ENT] over 70 billion", point("count", "GT|Revenue|70 billion")),
        ("[ENT] led", point("name", measure="Revenue", by="Revenue")),
    ],
)
def test_a_gap_fails_where_the_measure_does_not_suit_the_words(words, told):
    assert filled(table("long"), Template.parse(words), Told(ent1=told)).status == "failed"


def test_a_name_of_which_nothing_was_read_supports_nothing():
    told = Told(tea=point("which", by="Product", stated="Tea"))
    assert estimate(table("long"), "Tea flopped.", told).verdict == "unknown"


def test_weekdays_are_ranked_where_a_column_only_names_them():
    bills = engine.parse_table("Day,Bill\nThur,10\nSat,30\nSat,25\nSun,40\nThur,12\nSun,5\nSat,8")
    told = Told(ent1=point("name", measure="rows", by="weekday"))
    assert filled(bills, Template.parse("[ENT] was busiest."), told).slots[0].outcome.value == "Sat"


TIERS = engine.parse_table(
    "Group,Cycling,Walking\nWomen,,\n  15 to 24 years,31.4,62.0\n  25 to 64 years,18.9,55.3\n"
    "Men,,\n  15 to 24 years,44.7,48.1\n  25 to 64 years,27.5,39.6",
    "Ways to work, 2021",
)


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("27.5% were cycling", "supported"),
        ("24.1% were cycling", "refuted"),
        ("48.1% were cycling", "refuted"),
        ("27.5% were cycling in 1990", "unknown"),
    ],
)
def test_in_tiers_a_figure_is_found_by_its_path_though_the_network_points_elsewhere(words, verdict):
    astray = point("figure", "Women", measure="Walking", chance=0.2)
    found = estimate(TIERS, f"Among men aged 25 to 64 years, {words}.", Told(**{words[:4]: astray, "25": astray}))
    assert found.verdict == verdict
    assert verdict == "unknown" or [own.value for own in found.marks] == ["27.5"]


GAMES = engine.parse_table(
    "Week,Opponent,Result,Crowd,Position\n1,Ash,W 24-10,900,4\n2,Elm,L 7-31,400,6\n3,Fir,W 17-3,650,2\n4,Ash,L 0-9,70,5"
)


@pytest.mark.parametrize(
    ("sentence", "anchor", "told"),
    [
        ("Week 2 had the largest crowd, against Elm.", "2", point("name", "Elm", measure="Crowd", by="Week")),
        ("They won 3 and lost the rest.", "3", point("figure", measure="Week")),
        ("The highest score was 31.", "31", point("best", measure="Result")),
        ("Fir drew 250 more than the rest did.", "250", point("figure", "Fir", measure="Crowd")),
    ],
)
def test_a_reading_that_nobody_would_mean_gives_no_verdict(sentence, anchor, told):
    given, parts = told
    stated = {"stated": anchor} if given[0] == "name" else {}
    assert estimate(GAMES, sentence, Told(**{anchor: (given, parts | stated)})).verdict == "unknown"


@pytest.mark.parametrize(("word", "verdict"), [("higher", "supported"), ("lower", "refuted")])
def test_the_higher_position_is_the_smaller_number(word, verdict):
    told = Told(**{word: point("more", "+Fir", "-Elm", measure="Position", low=word == "lower")})
    assert estimate(GAMES, f"The position was {word} after Fir than after Elm.", told).verdict == verdict


def test_wins_are_counted_by_the_letter_that_opens_a_score():
    for figure, verdict in (("2", "supported"), ("3", "refuted")):
        assert estimate(GAMES, f"They won {figure}.", Told(**{figure: point("count", "w")})).verdict == verdict


GOLF = engine.parse_table(
    "Place,Player,Country,Eagles,Date\n1,Ash,Wales,3,2 May 2020\nT2,Elm,Spain,3,3 May 2020\n"
    "T2,Fir,Spain,0,9 May 2020\n4,Oak,Chile,0,9 May 2020\n5,Yew,Kenya,0,12 May 2020"
)


@pytest.mark.parametrize(
    ("sentence", "told", "verdict"),
    [
        ("3 players had no eagles.", {"3": point("count", "EQ|Eagles|no")}, "supported"),
        ("4 players did not get any eagles.", {"4": point("count", "EQ|Eagles|any")}, "refuted"),
        ("2 players tied for second.", {"2": point("count", "EQ|Place|second")}, "supported"),
        ("In May 2020 Spain had 2 players.", {"2": point("count", "Spain")}, "supported"),
        ("In June 2020 Spain had 2 players.", {"2": point("count", "Spain")}, "unknown"),
        ("Ash had the most eagles.", {"ash": point("name", measure="Eagles", by="Player", stated="Ash")}, "unknown"),
        (
            "Ash and Elm had the most eagles.",
            {own.lower(): point("name", measure="Eagles", by="Player", stated=own) for own in ("Ash", "Elm")},
            "supported",
        ),
    ],
)
def test_zeros_shared_places_ties_and_times_that_leave_out_no_row(sentence, told, verdict):
    assert estimate(GOLF, sentence, Told(**told)).verdict == verdict


def test_of_several_things_said_of_a_name_the_one_that_its_row_lacks_is_corrected():
    told = Told(oak=point("which", "Kenya", "9 May 2020", by="Player", stated="Oak"))
    found = estimate(GOLF, "Oak played for Kenya on 9 May 2020.", told)
    assert (found.verdict, found.corrections) == ("refuted", [("Kenya", "Chile")])


def test_the_words_of_one_clause_are_not_spare_in_the_other():
    teams = engine.parse_table(
        "Club,Ground\nNorth Marsh Rovers,Upper Mill Lane\nEast Quay Wanderers,Old Salt Park\nAsh,Elm Road"
    )
    told = Told(
        upper=point("which", "North Marsh Rovers", by="Ground", stated="Upper Mill Lane"),
        old=point("which", "East Quay Wanderers", by="Ground", stated="Old Salt Park"),
    )
    sentence = "North Marsh Rovers use Upper Mill Lane, and East Quay Wanderers use Old Salt Park."
    assert estimate(teams, sentence, told).verdict == "supported"


SQUAD = engine.parse_table(
    "Player,Role,Born,Time\nAsh,Guard,1990-03-01,12\nElm,Guard / Forward,1994-07-09,30\nFir,Centre,1988-01-20,7\n"
    "Oak,Centre,1991-05-05,9"
)


@pytest.mark.parametrize(
    ("sentence", "told", "verdict"),
    [
        (
            "Elm is the youngest.",
            {"elm": point("name", measure="Born", by="Player", stated="Elm", low=True)},
            "supported",
        ),
        ("2 are a Guard.", {"2": point("count", "Guard")}, "unknown"),
        ("3 are a Centre.", {"3": point("count", "Centre")}, "refuted"),
        ("Centre is listed 2 times.", {"2": point("count", "Centre")}, "supported"),
        ("2 of the 4 of them play Centre.", {"2": point("count", "Centre"), "4": point("count")}, "supported"),
    ],
)
def test_ages_names_in_lists_and_words_that_only_count(sentence, told, verdict):
    assert estimate(SQUAD, sentence, Told(**told)).verdict == verdict


def test_each_name_of_a_list_takes_the_next_place():
    told = Told(**{f"ent{at}": point("name", measure="Revenue", by="Region", low=True) for at in (1, 2, 3)})
    found = filled(table("long"), Template.parse("Takings were lowest in [ENT], [ENT] and [ENT]."), told)
    assert [slot.outcome.value for slot in found.slots] == list(BY_REGION.sort_values().index)


@pytest.mark.parametrize(
    ("sentence", "told"),
    [
        ("North will pass South by 2025.", {"2025": point("difference", "+North", "-South", measure="Revenue")}),
        (
            "Cakes made 22% of revenue in the North.",
            {"22": point("share", "North", measure="Revenue", other="Revenue")},
        ),
    ],
)
def test_a_year_is_no_difference_and_a_whole_has_no_share(sentence, told):
    assert estimate(table("long"), sentence, Told(**told)).verdict == "unknown"
