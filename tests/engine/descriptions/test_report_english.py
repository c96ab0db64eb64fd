"""What an editor would strike from a summary, or miss in it."""

import pytest

from engine import describe, parse_table
from engine.factcheck.proof import prove
from engine.profile.naming.headers import headers
from engine.profile.naming.rows import row_noun

NAMES = "Ash Bay Cob Dun Elm Fen Gad Hob Ivy Jet Kip Lea".split()


def said(text, title=None, n=5):
    found = describe(parse_table(text, title), n, model="phrasebook")
    assert {own.status for own in found} == {"verified"}
    return [own.text for own in found]


def rows(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=False))])


def season(*opponents):
    results = ["W 31–3", "L 10–24", "W 20–17", "L 7–9", "W 14–10"]
    return rows("Date,Opponent,Result", [f"{n} May 2021" for n in range(1, 6)], opponents, results)


def test_nicknames_take_an_article_and_lose_their_marks():
    found = said(season("at Oban Otters", "#4 Wick Wolves", "Oban Otters", "Ayr Giants", "at Troon Bears"))
    assert "The biggest win came against the Oban Otters, by a margin of 28." in found
    assert "The heaviest defeat came against the Wick Wolves, by a margin of 14." in found


def test_a_plural_among_singular_clubs_takes_none():
    found = said(season("Oban Rovers", "Wick United", "Ayr City", "Troon", "Largs Athletic"))
    assert "The biggest win came against Oban Rovers, by a margin of 28." in found


def test_a_nickname_has_a_plural_verb():
    (first, *_) = said("Team,Payroll\nOban Otters,90\nWick Wolves,70\nAyr Giants,65")
    assert first.startswith("The Oban Otters have the highest payroll")


def test_another_name_is_not_proved_by_how_it_is_printed():
    table = parse_table(season("at Oban Otters", "Wick Wolves", "Oban Otters", "Ayr Giants", "Troon Bears"))
    assert prove(table, "The biggest win came against the Ayr Giants, by a margin of 28.").verdict == "refuted"


@pytest.mark.parametrize(
    ("header", "name", "opening"),
    [
        ("Event", "Harbour Cup", "The Harbour Cup "),
        ("School", "University of Ayr", "The University of Ayr "),
        ("Film", "Harbour Cup", "Harbour Cup "),
        ("Nation", "Chad (CHA)", "Chad has "),
    ],
)
def test_a_name_is_printed_as_a_report_has_it(header, name, opening):
    assert said(f"{header},Visitors\n{name},900\nBay,50\nCob,40")[0].startswith(opening)


def test_a_race_leads_with_its_finishers_though_many_retired():
    places = [1, 2, 3, 4, *["Ret"] * 6]
    found = said(rows("Pos,Driver,Laps,Grid", places, NAMES, [60, 60, 59, 58, 40, 33, 21, 9, 5, 0], range(10, 0, -1)))
    assert found[0] == "Ash finished first, ahead of Bay and Cob."
    assert not any("grid" in own for own in found)


def test_a_medal_table_is_about_gold_and_its_medals_are_won():
    gold, silver, bronze = (
        [9, 4, 3, 2, 1, 1, 0, 0, 0, 0],
        [2, 8, 1, 1, 3, 0, 4, 2, 1, 0],
        [1, 1, 7, 2, 0, 1, 0, 1, 1, 3],
    )
    totals = map(sum, zip(gold, silver, bronze, strict=True))
    found = said(rows("Rank,Nation,Gold,Silver,Bronze,Total", range(1, 11), NAMES, gold, silver, bronze, totals))
    assert "Ash won the most gold medals, with nine, or 45% of the total." in found
    assert not any("silver" in own or "bronze" in own for own in found)
    assert sum("Ash" in own and "Bay" in own for own in found) == 1


def test_the_best_defence_conceded_the_fewest():
    table = rows("Team,Won,Lost,GF,GA", NAMES, [9, 7, 4, 2], [1, 3, 6, 8], [30, 33, 20, 11], [14, 9, 25, 46])
    assert any(own.startswith("Bay conceded the fewest goals, with nine") for own in said(table, n=8))


def test_a_career_gives_its_wins_and_its_medals():
    events, places = ["Harbour Cup", "Coast Open", "Island Games"] * 2, ["5th", "1st", "2nd", "9th", "1st", "3rd"]
    found = said(rows("Year,Competition,Venue,Position", range(2001, 2007), events, NAMES, places))
    assert {
        "Two of the six results were first-place finishes.",
        "The first win came at the Coast Open in 2002.",
        "Four of the six results were top-three finishes.",
    } <= set(found)
    assert not any("date from" in own for own in found)


def test_a_roll_of_winners_gives_the_most_frequent_and_the_latest():
    found = said(rows("Year,Champion", range(2001, 2007), ["Ash", "Bay", "Ash", "Cob", "Ash", "Dun"]))
    assert found[:2] == [
        "The most frequent champion was Ash, with three wins out of six.",
        "The most recent champion was Dun, in 2006.",
    ]


def test_a_draw_wins_nothing():
    found = said(rows("Year,Winner", range(2001, 2007), ["draw", "Bay", "draw", "Cob", "draw", "Dun"]), n=9)
    assert not any("wins" in own or "any other winner" in own for own in found)


def test_a_draft_gives_its_first_player_and_not_his_team():
    table = rows("Pick,Team,Player", [14, 15, 16, 17], NAMES[4:], NAMES)
    assert said(table)[0] == "Ash was the highest pick, at number 14."


def test_a_list_of_goals_has_no_record_of_games():
    days = ["1 May 2020", "1 May 2020", "1 May 2020", "8 June 2020", "9 July 2020"]
    table = rows("Date,Opponent,Result", days, ["Chad"] * 3 + ["Peru", "Fiji"], ["Won"] * 3 + ["Lost", "Won"])
    assert not any("games" in own for own in said(table, n=20))


def test_a_place_that_recurs_is_an_ordinal():
    found = said(rows("Year,Position", range(2001, 2007), [4, 2, 9, 2, 5, 7]))
    assert {"The best position, 2nd, was reached on two occasions.", "The worst position, 9th, came in 2003."} <= set(
        found
    )


def test_a_lead_that_many_share_is_counted():
    assert "Three farms tie for the most cows, with nine each." in said(rows("Farm,Cows", NAMES, [9, 9, 9, 5, 4, 3, 1]))


def test_a_cryptic_header_is_not_spoken_where_it_need_not_be():
    assert said(rows("Town,qlx", NAMES, [3.5, 9.1, 4.4, 1.2]))[:2] == [
        "Bay ranks highest, at 9.1.",
        "Dun ranks lowest, at 1.2.",
    ]
    both = said(rows("Town,qlx,Visitors", NAMES, [9.1, 4.4, 3.5, 2.2, 1.2], [50, 900, 70, 30, 45]), n=3)
    assert not any("qlx" in own for own in both)


@pytest.mark.parametrize(
    ("header", "cell", "spoken"),
    [
        ("crimerate", "4.5", "crime rate"),
        ("tot_emp", "450", "total employment"),
        ("Votes (%)", "4.5", "percentage of votes"),
        ("Conf. %", "4.5", "conference percentage"),
        ("Peak chart positions UK", "4", "UK chart position"),
        ("U.S. viewers (millions)", "4.5", "US viewers"),
    ],
)
def test_a_header_is_spelt_out(header, cell, spoken):
    assert headers(parse_table(f'Name,"{header}"\nAsh,{cell}\nBay,7\nCob,9'))[1].spoken == spoken


def test_a_state_is_no_count():
    assert not any("number of" in own for own in said(rows("Year,Texas", range(2001, 2005), [30, 45, 41, 70])))


def test_what_a_title_breaks_down_is_not_what_the_rows_are():
    assert row_noun(parse_table("Code,Barn\nA1,1\nA2,0\nA3,1", "elements by episode")).spoken != "element"


def test_a_distance_along_a_line_makes_no_stop_long():
    assert not any("longest" in own for own in said(rows("Station,Distance (km)", NAMES, [0, 1.9, 6.5, 8.1]), n=9))


def test_a_mean_is_rounded_where_a_cell_is_not():
    found = said(rows("Athlete,Height", NAMES, [8.955, 8.101, 8.402, 8.39]), n=9)
    assert any("8.955" in own for own in found) and any(own.endswith(" 8.46.") for own in found)


def test_records_give_the_course_of_their_average_and_their_extreme_row():
    years, firms = [2001 + n // 6 for n in range(18)], NAMES[:4] * 5
    table = rows("Year,Pollster,Rating", years, firms, [40 + 2 * (n // 6) ** 2 + n * 7 % 5 + n / 10 for n in range(18)])
    found = said(table, n=8)
    assert any(own.startswith("The average rating") and "2001" in own and "2003" in own for own in found)
    assert "The highest rating recorded was 53.7, for Bay in 2003." in found


def test_a_group_has_no_single_highest_figure_where_its_figures_add_up():
    table = parse_table(rows("Shop,Revenue", ["Ash", "Bay", "Ash", "Bay"], [5, 8, 7, 1]))
    assert prove(table, "The highest revenue was 12, for Ash.").verdict != "refuted"


@pytest.mark.parametrize(("clay", "verdict"), [(3, "supported"), (2, "unknown")])
def test_overlaps_among_the_rarer_values_leave_the_commonest_clear(clay, verdict):
    surfaces = ["Clay"] * clay + ["Hard", "Hard (i)", "Grass", "Grass (i)"]
    table = parse_table(rows("Event,Surface", NAMES, surfaces))
    sentence = f"The most common surface is Clay, appearing {clay} times out of {len(surfaces)}."
    assert prove(table, sentence).verdict == verdict


def test_a_turn_is_proved_of_months_as_of_years():
    table = parse_table("Date,Passengers\n2006-01-01,800\n2006-02-01,697\n2006-03-01,900")
    sentence = "The number of passengers hit a low of 697 in February 2006, and had risen to 900 by {} 2006."
    assert prove(table, sentence.format("March")).verdict == "supported"
    assert prove(table, sentence.format("January")).verdict != "supported"


def test_a_range_does_not_repeat_a_peak():
    days = [f"{n} May 2021" for n in range(1, 7)]
    found = said(rows("Date,Opponent,Attendance", days, NAMES, [900, 450, 700, 720, 810, 640]), n=20)
    assert sum("900" in own for own in found) == 1


def test_a_code_is_spelt_out_and_its_rows_are_still_counted():
    found = said(rows("Judge,State", NAMES, ["TX"] * 5 + ["LA", "LA", "GA", "FL", "AL", "MS", "MS"]), n=9)
    assert any(own.startswith("Texas ") and " five" in own for own in found)
    assert not any("TX" in own for own in found)
    assert "WA" in said(rows("Member,State", NAMES, ["WA"] * 5 + ["NSW", "NSW", "QLD"]))[0]


def test_a_runner_up_keeps_its_figure_when_its_name_is_tidied():
    found = said(rows("Athlete,Height", ["Ash (CHA)", "Bay (PER)", "Cob (FIJ)"], [2.1, 1.9, 1.7]))
    assert found[0].startswith("Ash is the tallest athlete, at 2.1, ") and found[0].endswith(" Bay at 1.9.")


@pytest.mark.parametrize(
    ("header", "cells", "sentence"),
    [
        ("Gender", ["FEMALE", "MALE"], "Most of the candidates, five of seven, are female."),
        ("Party", ["R", "D"], "Most of the candidates, five of seven, are Republican."),
        ("Office", ["Senator", "Governor"], "The most common office is senator, accounting for five of the seven"),
        ("Stance", ["Fully denied", "Agreed"], "The most common stance is “Fully denied”, accounting for five of"),
    ],
)
def test_a_kind_is_said_as_its_cells_are_written(header, cells, sentence):
    assert said(rows(f"Candidate,{header}", NAMES, [cells[0]] * 5 + [cells[1]] * 2))[0].startswith(sentence)


def test_a_table_in_lower_case_gets_its_capitals_back():
    (first, *_) = said('venue,visitors\n"st ives , england",900\nayr,50\nwick,40')
    assert first.startswith("St Ives, England has the most visitors")


@pytest.mark.parametrize(("day", "shown"), [("{}-May-15", "3 May 2015"), ('"Sep {}, 2015"', "September 3, 2015")])
def test_a_month_is_spelt_out(day, shown):
    table = rows("Date,Opponent,Crowd", map(day.format, range(1, 5)), NAMES, [300, 450, 900, 500])
    assert said(table)[0] == f"Attendance peaked at 900 against Cob on {shown}."


def test_a_name_is_preferred_to_another_script():
    (first, *_) = said(rows("Name,Ship,Tonnage", ["白露", "時雨", "村雨"], NAMES, [900, 500, 700]))
    assert first.startswith("Ash ")


def test_cryptic_headers_are_spoken_once_at_most():
    figures = [[(7 * n * step) % 23 + 0.5 for n in range(12)] for step in (1, 2, 3)]
    found = said(rows("Town,rd2_win,map c qlx,hs_2534", NAMES, *figures))
    assert sum(any(word in own for word in ("highest", "lowest", "range", "average")) for own in found) == 1


def test_headers_that_are_names_own_their_figures():
    found = said(rows("Year,Texas,Florida", range(2001, 2005), [30, 45, 51, 70], [9, 30, 12, 10]))
    assert found[0].startswith("The figure for Texas ")


def test_a_poll_is_in_per_cent_and_a_vote_is_not():
    for header, unit in (("Pollster", "%"), ("Motion", "")):
        (first, *_) = said(rows(f"{header},Support,Oppose", NAMES, [45, 61, 30], [40, 33, 52]))
        assert f"61{unit}" in first and ("%" in first) == bool(unit)


def test_two_scores_in_a_row_make_it_a_goal():
    table = rows("Opponent,Score,Result,Competition", NAMES, ["1–0", "2–0", "1–1"], ["2–0", "2–0", "3–1"], NAMES)
    assert row_noun(parse_table(table)).spoken == "goal"
    assert row_noun(parse_table(table.replace("3–1", "Won"))).spoken != "goal"


def test_nobody_finishes_first_in_a_list_by_size():
    found = said(rows("Pos,Team,High,Low", range(1, 6), NAMES, [900, 800, 850, 600, 500], [90, 70, 80, 60, 20]), n=9)
    assert not any("finished" in own for own in found)


def test_records_by_bare_year_show_no_fall_into_the_last():
    years = [2001] * 20 + [2002] * 25 + [2003] * 22 + [2004] * 6
    found = said(rows("Year,Group", years, NAMES[:3] * 30), "Studio guests", n=20)
    assert "The busiest year was 2002, with 25 guests." in found and not any("2004" in own for own in found[:3])


def test_hosts_follow_each_other_and_date_from_nothing():
    found = said(rows("Year,Venue,League", range(2001, 2007), NAMES, ["Coastal"] * 6), n=9)
    assert found[:2] == [
        "Ash was the first venue, in 2001, and Fen the most recent, in 2006.",
        "The league was Coastal throughout.",
    ]


def test_a_record_against_opponents_names_them_as_such():
    found = said(rows("Against,Played,Won,Lost", NAMES, [9, 8, 7, 3], [7, 2, 3, 1], [2, 6, 4, 2]))
    assert found[:2] == ["The most wins came against Ash, with seven.", "The most losses came against Bay, with six."]


def test_a_name_recurs_and_only_a_kind_is_common():
    repeated = rows("Name,City,Type", NAMES[:6] + ["Ash"], ["Ayr"] * 4 + NAMES[9:], ["Tug"] * 5 + ["Ferry"] * 2)
    assert {
        "Ayr is the most frequent city, in four of seven cases.",
        "The most common type is tug, in five of seven cases.",
    } <= set(said(repeated))


def test_a_person_has_the_most_and_is_not_the_most_common():
    found = said(
        rows("Candidate name,Purpose", ["Ash"] * 8 + ["Bay", "Cob"] * 3, ["Rally", "Dinner"] * 7), "Campaign visits"
    )
    assert found[0].startswith("Ash has the most visits of any candidate")
    assert not any("common candidate" in own for own in found)


def test_a_header_that_is_no_noun_is_not_made_one():
    table = rows("Route,Via,Lines,Frame", NAMES, NAMES[4:], ["Red", "Red", "Red", "Blue"], NAMES[8:])
    assert not any("via" in own for own in said(table))
    lines = said(rows("Route,Lines", NAMES, ["Red and Blue", "Green and Gold", "Pink and Grey", "Teal and Tan"]))
    assert "The lines for Ash are Red and Blue." in lines


def test_a_cryptic_measure_has_a_leader_and_no_mean_or_look_up():
    found = said(rows("Town,rd2_win,hs_2534", NAMES, [3.5, 9.1, 4.4, 1.2, 2], [7.5, 8, 5, 1, 3]), n=20)
    assert any("Bay" in own and "9.1" in own for own in found)
    assert not any(word in own for own in found for word in ("average", "median", " has a "))


@pytest.mark.parametrize(
    ("table", "noun"),
    [
        (rows("Name,Depth", [f"Lake {own}" for own in NAMES[:3]] + ["Elmsee"], [4, 9, 2, 7]), "lake"),
        (rows("City,Airport", ["Ayr", "Ayr", "Wick"], [f"{own} Airport" for own in NAMES]), "airport"),
        (rows("Name,Depth", ["Lake Ash", "Bay", "Cob", "Dun"], [4, 9, 2, 7]), "entry"),
        (rows("Name,Took office", ["Ash", "Bay", "Ash"], [1901, 1905, 1909]), "term"),
        (rows("Name,Took office", NAMES, [1901, 1905, 1909]), "person"),
    ],
)
def test_names_tell_what_the_rows_are(table, noun):
    assert row_noun(parse_table(table)).spoken == noun


@pytest.mark.parametrize(
    ("header", "cells", "spoken"),
    [
        ("Total", ["1:48.64", "1:49.52", "1:51.48"], "total time"),
        ("resolution_hrs", [4.5, 7, 9], "resolution time"),
        ("Duration (hrs)", [4.5, 7, 9], "duration"),
        ("Appearance", [27, 7, 9], "appearances"),
        ("# of seats available", [27, 7, 9], "number of seats available"),
    ],
)
def test_figures_complete_their_header(header, cells, spoken):
    assert headers(parse_table(rows(f"Name,{header}", NAMES, cells)))[1].spoken == spoken


def test_a_scale_holds_beside_any_currency():
    assert "79 million" in said(rows("Firm,Revenue (thou. PLN)", NAMES, [79000, 20500, 11000]))[0]


def test_unit_costs_are_not_added_up():
    assert not any("total" in own for own in said(rows("Item,Unit cost", NAMES, [27.5, 8.3, 1.7, 4.2, 3]), n=20))


def test_a_few_things_have_no_percentage():
    assert not any("%" in own for own in said(rows("Nation,Medals", NAMES, [3, 1, 1, 0, 0, 0, 0, 0]), n=20))


@pytest.mark.parametrize(("last", "is_counted"), [("Utah", True), ("District of Columbia", False)])
def test_the_capital_is_not_counted_as_a_state(last, is_counted):
    found = said(rows("State,Population", ["Ohio", "Iowa", "Maine", last], [400, 300, 100, 900]), n=20)
    assert any("four states" in own for own in found) == is_counted
    assert any(f"{last} is the most populous state" in own for own in found) == is_counted


def test_a_day_with_no_year_gives_way_to_the_year_beside_it():
    days = ["October 4", "October 18", "October 2", "October 9"]
    assert "The most recent winner was Dun, in 2004." in said(rows("Year,Date,Winner", range(2001, 2005), days, NAMES))


def test_the_year_of_an_election_dates_its_row():
    assert "2013" in said(rows("Year of election,Votes", range(2001, 2014, 4), [300, 420, 510, 640]))[0]


def test_episodes_air_between_two_dates():
    table = rows("Title,Original air date", NAMES, ["1 May 2021", "8 May 2021", "9 June 2021", "9 June 2021"])
    assert "The four episodes aired between 1 May 2021 and 9 June 2021." in said(table)
