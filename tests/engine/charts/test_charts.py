import json
import math
from datetime import date, timedelta
from random import Random

import pytest

from engine import Check, SortieError, check, describe, fill, parse_table, run
from engine.charts.choosing import chart_of
from engine.charts.shapes import MOST_BARS, MOST_POINTS, MOST_SERIES
from engine.language.kinds import Cells
from engine.language.operators import OPERATORS
from engine.tables.values import Value
from ui.examples import examples
from ui.workflows.sentences.plots import plot

POWER = parse_table(
    "year,source,gen\n2020,Coal,50\n2020,Wind,10\n2020,Sun,2\n2021,Coal,40\n2021,Wind,25\n2021,Sun,3\n"
    "2022,Coal,30\n2022,Wind,45\n2022,Sun,9\n2023,Coal,20\n2023,Wind,44\n2023,Sun,12\n",
    names={"gen": "net generation"},
    units={"gen": "thousand MWh"},
)
SALES = parse_table(
    "Date,Region,Units,Revenue\n2024-01-05,North,2,$20\n2024-01-05,South,5,$60\n2024-01-19,North,1,$15\n"
    "2024-02-02,South,7,$70\n2024-02-02,South,3,$25\n2024-03-11,East,4,$40\n2024-04-12,North,6,$55\n"
    "2024-04-12,North,1,$5\n"
)
WIDE = parse_table(
    "Tax,2011,2012,2013,2014\nIncome,10,12,15,20\nCompany,8,6,7,4\nDuty,1,2,2,3\nTotal,19,20,24,27\n",
    "Receipts by tax ($ millions)",
)
ACROSS, HEADERS = "ACROSS(<2011>, <2014>)", "HEADERS(<2011>, <2014>)"
WIND, WINDS_YEARS = (f'SELECT(<{name}>, ARGWHERE(<source>, EQ("Wind")))' for name in ("gen", "year"))


def charted(table, *programmes):
    slots = {f"ENT{number}": programme for number, programme in enumerate(programmes, 1)}
    description = fill(table, f"Gulls like {' or '.join(f'[{name}]' for name in slots)}.", slots)
    assert description.status == "computed", [slot.error for slot in description.slots]
    return chart_of(description)


def shown(chart):
    """Each point, with a star if it is marked."""
    return " | ".join(
        f"{'*' * bool(point.mark)}{point.series} {point.label} {point.text}".replace("* ", "*").strip()
        for point in chart.points
    )


def generation(source, year):
    return f"SELECT(<gen>, ARGWHERE(SELECT(<year>, ARGWHERE(<source>, EQ({source}))), EQ({year})))"


@pytest.mark.parametrize(
    ("programmes", "kind", "title", "points"),
    [
        (
            ["SELECT(<Region>, ARGMAX(TOTAL_BY(<Revenue>, <Region>)))"],
            "bars",
            "Revenue by region",
            "*South $155 | North $95 | East $40",
        ),
        (
            ['TOTAL(SELECT(<Revenue>, ARGWHERE(<Region>, EQ("North"))))', "SHARE([ENT1], TOTAL(<Revenue>))"],
            "bars",
            "Revenue by region",
            "South $155 | *North $95 | East $40",
        ),
        (["MIN(TOTAL_BY(<Units>, <Region>))"], "bars", "Units by region", "*East 4 | North 10 | South 15"),
        (
            ['AVG(SELECT(<Units>, ARGWHERE(<Region>, EQ("South"))))'],
            "bars",
            "Average units by region",
            "*South 5 | East 4 | North 2.5",
        ),
        (['COUNT(FILTER(<Region>, EQ("South")))'], "bars", "Count by region", "North 4 | *South 3 | East 1"),
        (["MODE(<Region>)"], "bars", "Count by region", "*North 4 | South 3 | East 1"),
        (
            ["MAX(COUNT_BY(MONTHS(<Date>)))"],
            "columns",
            "Count by month",
            "*January 2024 3 | February 2024 2 | March 2024 1 | April 2024 2",
        ),
        (
            ['PRINTED(MAX(TOTAL_BY(<Revenue>, MONTHS(<Date>))), "$")'],
            "line",
            "Revenue by month",
            "*January 2024 $95 | *February 2024 $95 | March 2024 $40 | April 2024 $60",
        ),
        (
            ['MAX(TOTAL_BY(SELECT(<Revenue>, ARGWHERE(MONTHS(<Date>), EQ("January 2024"))), <Region>))'],
            "bars",
            "Revenue by region: January 2024",
            "*South $60 | North $35",
        ),
        (["TOTAL(<Revenue>)"], "bars", "Revenue by region", "South $155 | North $95 | East $40"),
    ],
)
def test_records_are_shown_in_the_groups_that_the_sentence_speaks_of(programmes, kind, title, points):
    chart = charted(SALES, *programmes)
    assert (chart.kind, chart.title, shown(chart)) == (kind, title, points)


def test_a_change_over_time_is_its_own_series_line_in_the_printed_unit():
    chart = charted(POWER, "SELECT(<source>, 2)", generation("[ENT1]", "MIN(<year>)"), generation("[ENT1]", 2023))
    assert (chart.kind, chart.title, chart.x.title) == ("line", "Net generation by year: Wind", "Year")
    assert (chart.y.title, [point.y for point in chart.points]) == ("Net generation (MWh)", [1e4, 25e3, 45e3, 44e3])
    assert [(point.label, point.text) for point in chart.marked] == [("2020", "10,000 MWh"), ("2023", "44,000 MWh")]


def test_a_share_of_one_year_is_shown_among_that_years_parts():
    chart = charted(POWER, generation('"Wind"', 2021), "TOTAL(SELECT(<gen>, ARGWHERE(<year>, EQ(2021))))")
    assert chart.title == "Net generation by source: 2021"
    assert shown(chart) == "Coal 40,000 MWh | *Wind 25,000 MWh | Sun 3,000 MWh"


def test_the_highest_cell_of_a_grid_is_marked_on_one_line_of_several():
    chart = charted(POWER, "MIN(<gen>)")
    assert list(dict.fromkeys(point.series for point in chart.points)) == ["Sun", "Coal", "Wind"]
    assert [(point.series, point.label) for point in chart.marked] == [("Sun", "2020")]


def test_a_step_is_shown_among_the_steps_and_a_run_on_the_line():
    step = charted(POWER, f"MAX(CHANGES({WIND}, <year>))")
    assert (step.kind, shown(step)) == ("columns", "2021 15,000 MWh | *2022 20,000 MWh | 2023 -1,000 MWh")
    run = charted(POWER, f"STREAK(CHANGES({WIND}, <year>), {WINDS_YEARS}, GT(0))")
    assert (run.kind, len(run.points), [point.label for point in run.marked]) == ("line", 4, ["2021", "2022"])


def test_a_change_in_a_fraction_is_in_points():
    table = parse_table("Year,Rate\n2020,0.05\n2021,0.071\n2022,0.06\n", units={"Rate": "fraction"})
    assert shown(charted(table, "MAX(<Rate>)")) == "2020 5% | *2021 7.1% | 2022 6%"
    assert shown(charted(table, "MAX(CHANGES(<Rate>, <Year>))")) == "*2021 2.1 points | 2022 -1.1 points"


@pytest.mark.parametrize(
    ("programme", "title", "points"),
    [
        (
            f"MAX(GROWTH_BY({ACROSS}, <Tax>, {HEADERS}))",
            "Growth of receipts by tax: 2011 to 2014",
            "*Duty 200% | Income 100% | Company -50%",
        ),
        (
            "GROWTH(TOTAL(<2011>), TOTAL(<2014>))",
            "Receipts by year",
            "*2011 $19 million | 2012 $20 million | 2013 $24 million | *2014 $27 million",
        ),
        (
            f'MIN(SELECT({ACROSS}, ARGWHERE(<Tax>, EQ("Company"))))',
            "Receipts by year: Company",
            "2011 $8 million | 2012 $6 million | 2013 $7 million | *2014 $4 million",
        ),
        (
            "DIFF(SELECT(<2013>, ARGMAX(<2014>)), SELECT(<2011>, ARGMAX(<2014>)))",
            "Receipts by tax and year",
            None,
        ),
        (
            'DIFF(SELECT(<2013>, ARGWHERE(<Tax>, EQ("Duty"))), SELECT(<2011>, ARGWHERE(<Tax>, EQ("Duty"))))',
            "Receipts by year: Duty",
            "*2011 $1 million | 2012 $2 million | *2013 $2 million | 2014 $3 million",
        ),
    ],
)
def test_years_in_the_headers_are_a_time_axis_without_the_row_of_totals(programme, title, points):
    chart = charted(WIDE, programme)
    assert chart.title == title and "Total" not in shown(chart)
    assert points in (None, shown(chart))


def test_two_columns_of_one_row_stand_side_by_side():
    table = parse_table("Team,Wins,Losses\nOwls,7,2\nHares,3,6\n")
    wins, losses = (f'SELECT(<{name}>, ARGWHERE(<Team>, EQ("Hares")))' for name in ("Wins", "Losses"))
    chart = charted(table, f"DIFF({losses}, {wins})")
    assert (chart.title, shown(chart)) == ("Hares", "*Losses 6 | *Wins 3")


def test_a_correlation_is_a_scatter():
    chart = charted(SALES, "CORRELATION(<Units>, <Revenue>)")
    assert (chart.kind, chart.x.title, chart.y.title) == ("scatter", "Units", "Revenue ($)")
    assert [(point.x, point.y) for point in chart.points][:3] == [(2, 20), (5, 60), (1, 15)]


def test_results_are_counted_as_wins_and_losses():
    table = parse_table("Opponent,Result\nOwls,W 3-1\nHares,L 0-2\nMoles,W 2-0\n")
    assert shown(charted(table, 'COUNT(FILTER(OUTCOMES(<Result>), EQ("win")))')) == "*win 2 | loss 1"


TOWNS = parse_table(
    "Town,Shops\n" + "".join(f"Town {chr(65 + n // 26)}{chr(97 + n % 26)},{n + 1}\n" for n in range(200)), main="Shops"
)


def test_a_long_list_is_cut_around_its_subject_and_says_so():
    chart = charted(TOWNS, 'SELECT(<Shops>, ARGWHERE(<Town>, EQ("Town Ca")))')
    assert len(chart.points) <= MOST_BARS and [point.y for point in chart.points][-5:] == [192, None, 54, 53, 52]
    assert (chart.points[-4].label, chart.marked[0].y) == ("137 more", 53)
    assert chart.note == "12 of 200: the highest, and those around the subject."
    top = charted(TOWNS, "TOTAL(TOP(<Shops>, 3))")
    assert ([point.y for point in top.marked], top.note) == ([200, 199, 198], "The 12 highest of 200.")


def test_an_average_or_a_threshold_of_many_rows_is_a_histogram_that_counts_them_all():
    median = charted(TOWNS, "MEDIAN(<Shops>)")
    assert (median.kind, median.levels, sum(own.y for own in median.points)) == (
        "histogram",
        [(100.5, "Median: 100.5")],
        200,
    )
    above = charted(TOWNS, "COUNT(FILTER(<Shops>, GT(155)))")
    assert (above.levels[0].amount, sum(point.y for point in above.marked)) == (155, 45)


def test_a_long_line_is_thinned_and_keeps_its_subject_and_its_turns():
    days = [(date(2000, 1, 1) + timedelta(n), {777: 900, 3001: 1}.get(n, 50 + n % 7)) for n in range(5000)]
    table = parse_table("Date,Visits\n" + "".join(f"{day},{count}\n" for day, count in days))
    chart = charted(table, 'SELECT(<Visits>, ARGWHERE(<Date>, EQ("2004-02-03")))')
    assert len(chart.points) <= MOST_POINTS and "of 5,000 points" in chart.note
    assert [point.x for point in chart.marked] == ["2004-02-03"]
    assert {1, 900} < {point.y for point in chart.points}


def test_of_many_lines_the_subject_and_the_largest_are_kept():
    rows = "".join(
        f"{year},Shop {name},{size + year - 2020}\n"
        for year in range(2020, 2024)
        for size, name in enumerate("ABCDEFGHIJ")
    )
    chart = charted(parse_table(f"Year,Shop,Sales\n{rows}"), "MIN(<Sales>)")
    assert "".join(dict.fromkeys(point.series[-1] for point in chart.points)) == "AJIHGF"
    assert chart.note == f"{MOST_SERIES} of 10 lines: the subject, and the largest."


def test_seasons_stand_in_the_order_of_time():
    table = parse_table("Season,Goals\n2006–07,4\n2004–05,9\n2005–06,2\n2007–08,3\n")
    assert shown(charted(table, "MAX(<Goals>)")) == "*2004–05 9 | 2005–06 2 | 2006–07 4 | 2007–08 3"


def test_the_times_of_things_are_dots_and_their_terms_bars():
    table = parse_table("Mayor,From,To\nAda,1990,1994\nBen,1994,2005\nCy,2005,2008\n")
    first = charted(table, "SELECT(<Mayor>, ARGMIN(<From>))")
    assert (first.kind, shown(first)) == ("dots", "*Ada 1990 | Ben 1994 | Cy 2005")
    longest = charted(table, "SELECT(<Mayor>, ARGMAX(DIFF_EACH(<To>, <From>)))")
    assert shown(longest) == "*Ben 11 years | Ada 4 years | Cy 3 years"


def test_a_rank_over_time_has_the_best_at_the_top_and_a_mere_ranking_no_chart():
    chart = charted(parse_table("Year,Position\n2001,4\n2002,1\n2003,7\n"), "SELECT(<Year>, ARGMIN(<Position>))")
    assert (chart.kind, chart.y.is_reversed, shown(chart)) == ("line", True, "2001 4 | *2002 1 | 2003 7")
    assert charted(parse_table("Rank,Crew\n1,Ash\n2,Elm\n3,Oak\n"), "SELECT(<Crew>, ARGMIN(<Rank>))") is None


def test_a_subject_that_was_named_on_the_way_is_marked_too():
    chart = charted(SALES, 'COUNT(FILTER(<Region>, EQ("North")))', "NTH_MAX(COUNT_BY(<Region>), 2)")
    assert shown(chart) == "*North 4 | *South 3 | East 1"


def test_a_refuted_sentence_marks_what_it_names_beside_what_the_table_gives(orchards):
    chart = chart_of(check(orchards, "Ash Farm has the highest yield."))
    assert {point.label: point.mark for point in chart.points if point.mark} == {
        "Cold Comfort": "subject",
        "Ash Farm": "stated",
    }


def test_the_chart_is_of_what_the_words_claim_and_follows_an_edit(orchards):
    best = fill(orchards, "[ENT1] has the highest yield.", {"ENT1": "SELECT(<Orchard>, 1)"})
    assert chart_of(best).title == "Yield by orchard"
    free = fill(orchards, "Gulls like [ENT1].", {"ENT1": "SELECT(<Orchard>, ARGMAX(<Yield>))"})
    assert [point.label for point in chart_of(free).marked] == ["Cold Comfort"]
    edited = free.edited(orchards, {"ENT1": "SELECT(<Orchard>, ARGMIN(<Yield>))"})
    assert [point.label for point in chart_of(edited).marked] == ["Elm Rise"]
    assert chart_of(free.edited(orchards, {"ENT1": "MAX("})) is None


@pytest.mark.parametrize(
    "programme",
    ["COUNT(<Orchard>)", "SELECT(<Valley>, 2)", 'SELECT(<Valley>, ARGWHERE(<Orchard>, EQ("Elm Rise")))', "SUM(1, 2)"],
)
def test_no_chart_where_none_would_show_the_claim(orchards, programme):
    assert charted(orchards, programme) is None


@pytest.mark.parametrize("title", examples())
def test_a_summary_of_each_example_has_charts(title):
    charts = [chart_of(description) for description in describe(examples()[title], model="phrasebook")]
    assert sum(chart is not None for chart in charts) >= 3


def any_programme(random, table, kind, depth):
    """Of the right kinds throughout. Many fail all the same, as a person's do."""
    column = random.choice(table.columns)
    if kind is Cells and table is WIDE and random.random() < 0.4:
        return random.choice([ACROSS, HEADERS])
    if kind in (Cells, Value) and (depth < 1 or random.random() < 0.3):
        cell = random.choice(["1", "2", "0", json.dumps(random.choice(column.texts))])
        return f"<{column.name}>" if kind is Cells else cell
    giving = [
        own for named in OPERATORS.values() for own in named if own.gives is kind or (kind, own.gives) == (Value, Cells)
    ]
    operator = random.choice(
        [own for own in giving if depth > 0 or all(bool not in one.kinds for one in own.parameters)]
    )
    arguments = (any_programme(random, table, random.choice(own.kinds), depth - 1) for own in operator.parameters)
    return f"{operator.name}({', '.join(arguments)})"


def test_whatever_runs_has_a_sound_chart_or_none():
    random, kinds = Random(0), set()
    odd = parse_table(
        "Who,Day,Time,Score,Rank\nAl,,1:02,4,1\nAl,2 May,0:59,void,2\n,9 May,,-3,\nCy,9 May,1:30,0,3\nDi,1 June,,4,4"
    )
    for _ in range(6000):
        table = random.choice([POWER, SALES, WIDE, odd])
        programme = any_programme(random, table, random.choice([Value, Value, bool]), random.randint(1, 3))
        try:
            outcome = run(table, programme)
        except SortieError:
            continue
        if chart := chart_of(Check("", "unknown", outcome.tree, outcome)):
            assert len(chart.points) > 1 and all(math.isfinite(point.y or 0) for point in chart.points), programme
            kinds.add(plot(chart)["data"] and chart.kind)
    assert kinds >= {"bars", "line", "columns", "scatter"}
