"""The English of reports. Each rule has a true sentence, a false one, and one that must stay unproved."""

from functools import cache

import pytest

from engine import check, parse_table
from engine.factcheck.proof import prove

TABLES = {
    "trade": (
        "Regional results",
        """Year,Region,Revenue,Profit,Visitors,Margin (%)
2018,North,$400,$40,1200,10
2018,South,$250,$50,3100,20
2018,West,$150,$9,700,6
2019,North,$500,$60,1500,12
2019,South,$245,$35,2480,14.3
2019,West,$255,$25,1420,9.8
2020,North,$470,$47,4870,10
2020,South,$610,$90,2300,14.8
2020,West,$330,$33,610,10""",
    ),
    "power": (
        "Orkney electricity generation by source (thousand MWh)",
        """year,source,net_generation
2001-01-01,Wind,1400
2001-01-01,Tide,900
2001-01-01,Diesel,3700
2002-01-01,Wind,2850
2002-01-01,Tide,1000
2002-01-01,Diesel,2150
2003-01-01,Wind,4300
2003-01-01,Tide,950
2003-01-01,Diesel,1750""",
    ),
    "jobs": (
        "Island employment",
        "month,farming,fishing\n"
        + "".join(f"{2019 + m // 12}-{m % 12 + 1:02}-01,{200 + 10 * m},{500 - 7 * m}\n" for m in range(18)),
    ),
    "orders": (
        "",
        "Date,Shop,Sales\n"
        + "".join(f"{2019 + m // 12}-{m % 12 + 1:02}-{d:02},{shop},{k * (m + 1)}\n" for m in range(18)
                  for d, shop, k in ((3, "Quay", 10), (17, "Mill", 4), (25, "Quay", 1))),
    ),
    "wide": ("Fertility rate", "Country,2000,2005,2006\nPeru,2.93,2.7,2.64\nChad,7.35,7.1,7.05\nFiji,3.09,2.9,2.95"),
    "towns": (
        "Towns of the county, 2009",
        """Town,District,Population,Budget,Schools
Ely,Fen,20112,$900,7
Rye,Marsh,9041,$450,3
Kew,Fen,11436,$300,4
Bow,Marsh,27720,$700,9
Wye,Down,2282,$150,1""",
    ),
    "capitals": ("", "Capital,Country,Population\nLima,Peru,9000\nSuva,Fiji,90\nOslo,Norway,700"),
    "rates": ("", "Year,Unemployment\n2017,4.5\n2018,5\n2019,7\n2021,6"),
}  # fmt: skip


@cache
def table(name):
    title, text = TABLES[name]
    return parse_table(text, title)


# The table; words with a true, a false and an unprovable filling of their gap.
RULES = [
    ("trade", "In 2019, North's {} stood at $500.", "revenue", "profit", "payroll"),
    ("trade", "{} revenue came to $245 in 2019.", "South", "West", "East"),
    ("trade", "Revenue in the West totalled $255 in {}.", "2019", "2020", "2021"),
    ("trade", "North {} 1,500 visitors during 2019, compared with 1,200 in 2018.", "welcomed", None, "turned away"),
    ("trade", "A total of {} visitors were recorded in the South in 2019.", "2,480", "2,840", "2,500"),
    ("trade", "There were {} visitors in the North in 2020.", "nearly 5,000", "nearly 8,000", "nearly 4,800"),
    ("trade", "North had {} visitors in 2020.", "just over 4,800", "just over 2,000", "just over 4,500"),
    ("trade", "North's 2019 revenue was $500, against {} for the South.", "$245", "$255", "€245"),
    ("trade", "In 2018, North had revenue of $400, while South had {}.", "$250", "$245", "a bad year"),
    ("trade", "In 2018 the North posted revenue of $400 and {} of $40.", "a profit", None, "a loss"),
    ("trade", "North and South had revenue of {} respectively in 2018.", "$400 and $250", "$250 and $400", "$650"),
    ("trade", "North's revenue was $500 in 2019, {} from 2018.", "up 25%", "down 25%", "up 25% in real terms"),
    ("trade", "North's revenue was $500 in 2019, up from {} a year earlier.", "$400", "$450", "a forecast $400"),
    ("trade", "South had 2,480 visitors in 2019, a {} decrease on the previous year.", "20%", "25%", "worrying"),
    ("trade", "Revenue {} by 25% to $1,000 in 2019.", "rose", "fell", "should rise"),
    ("trade", "Total revenue rose {} in 2019.", "by a quarter", "by half", "by a fifth"),
    ("trade", "West's revenue climbed from $150 in 2018 to $330 in {}.", "2020", "2019", "2017"),
    ("trade", "Between 2018 and 2020, {} in the South grew by $40.", "profit", "revenue", "net profit"),
    ("trade", "North's margin rose {} in 2019.", "2 percentage points", "4 percentage points", "2%"),
    ("trade", "North saw a {} increase in revenue in 2019.", "25%", "35%", "record"),
    ("trade", "West's {} more than doubled between 2018 and 2020.", "revenue", "visitors", "staff"),
    (
        "trade",
        "The number of visitors in the West {} from 2019 to 2020.",
        "more than halved",
        "doubled",
        "halved again",
    ),
    ("trade", "North accounted for {} of total revenue in 2019.", "half", None, "most"),
    ("trade", "In 2019, North's share of {} was 50%.", "revenue", None, "margin"),
    ("trade", "North's revenue in 2019 was {} higher than South's.", "$255", "$155", "surprisingly"),
    ("trade", "In 2019, North had {} as many visitors as South.", "0.605 times", "three times", "half"),
    ("trade", "South had {} visitors in 2019 than in 2018.", "fewer", "more", "happier"),
    ("trade", "North's profit was {} of revenue in 2019.", "12%", None, "a sliver"),
    ("trade", "North's revenue exceeded {} in 2019.", "$450", "$550", "expectations"),
    ("trade", "{} led in revenue in 2020 with $610, followed by North at $470.", "South", "West", "East"),
    ("trade", "In 2019 the region with the second-highest revenue was {}.", "West", "South", "abroad"),
    ("trade", "North's revenue peaked at {} in 2019.", "$500", "$470", "$500 a head"),
    ("trade", "In 2019, {} regions had revenue above $250.", "two", "three", "two coastal"),
    ("trade", "{}'s revenue rose every year from 2018 to 2020.", "West", "North", "Everyone"),
    ("trade", "North's revenue averaged {} a year between 2018 and 2019.", "$450", "$350", "$450 more"),
    ("trade", "In 2019, North's revenue rose 25%, while South's {} 2%.", "fell", "rose", "costs fell"),
    ("trade", "North's revenue rose 25% in 2019 but {} 6% in 2020.", "fell", "rose", "profit fell"),
    ("trade", "In 2020, South had the highest revenue, and its profit was {}.", "$90", "$47", "good"),
    ("trade", "West's revenue has {} 120% since 2018.", "risen", None, "fallen"),
    ("trade", "In 2020, revenue was highest in the South, and lowest in the {}.", "West", "North", "spring"),
    ("trade", "In 2020, South had the highest revenue and {} the lowest.", "West", "North", "its rival"),
    ("trade", "South had the largest share of revenue in 2020, at {}.", "43%", "53%", "43"),
    ("trade", "The top three regions by revenue in 2019 were North, {}.", "West and South", None, "South and West"),
    ("trade", "In 2019 revenue ranged from $245 in the {} to $500 in the North.", "South", "West", "East"),
    ("trade", "South had {} the profit of North in 2020.", "nearly twice", "four times", "twice"),
    ("trade", "North's revenue fell by {} between 2019 and 2020.", "6%", "9%", "6% a year"),
    ("jobs", "Monthly farming employment averaged {} in 2019.", "255", "355", "255 more"),
    ("power", "Wind {} 4,300 thousand MWh in 2003.", "generated", None, "consumed"),
    ("power", "Orkney's electricity generation from {} was 2.85 million MWh in 2002.", "wind", "tide", "coal"),
    ("power", "Diesel accounted for {} of generation in 2003.", "25%", "35%", "25.9% or so"),
    ("power", "Wind's share of generation rose from 23% in 2001 to {} in 2003.", "61%", "51%", "61"),
    ("power", "{} fell 42% in 2002.", "Diesel", "Tide", "Diesel prices"),
    ("power", "In 2003, wind led with {}, followed by diesel.", "4,300", "4,800", "4,300 turbines"),
    ("power", "Generation in {} totalled 7,000 thousand MWh in 2003.", "Orkney", None, "Shetland"),
    ("jobs", "{} employment stood at 220 in Mar. 2019.", "Farming", "Fishing", "Mining"),
    ("jobs", "Employment in farming was 320 in January 2020, up {} from a year earlier.", "60%", "3%", "60% more"),
    ("jobs", "Farming employment rose by {} in February 2019.", "10", None, "120"),
    ("jobs", "Farming employment {} 255 in 2019.", "averaged", None, "totalled"),
    ("jobs", "In May 2019, fishing exceeded farming by {}.", "232", "132", "232 boats"),
    ("orders", "Quay's sales came to {} in the first quarter of 2019.", "66", "60", "66 units"),
    ("orders", "Quay accounted for {} of sales in 2019.", "73%", "53%", "seven tenths"),
    ("orders", "Mill's sales fell between {} and Q2 2020.", None, "Q1 2020", "2019"),
    ("wide", "Peru's {} fell from 2.93 in 2000 to 2.7 in 2005.", "fertility rate", None, "birth rate"),
    ("wide", "Fiji's fertility rate rose in {}.", "2006", None, "2005"),
    ("towns", "Ely had a budget of $900 in {}.", "2009", None, "2010"),
    ("towns", "Rye made up {} of the total budget.", "18%", "28%", "about a fifth or so"),
    ("towns", "Ely's budget was {} that of Kew.", "three times", "five times", "many times"),
    ("towns", "The top two towns accounted for {} of the budget.", "64%", "44%", "the bulk"),
    ("towns", "The median budget was {}.", "$450", "$520", "modest"),
]


@pytest.mark.parametrize(("name", "words", "true", "false", "unproved"), RULES, ids=[own[1] for own in RULES])
def test_a_rule_supports_refutes_and_declines(name, words, true, false, unproved):
    wanted = {true: "supported", false: "refuted", unproved: "unknown"}
    wanted.pop(None, None)
    assert {own: prove(table(name), words.format(own)).verdict for own in wanted} == wanted


@pytest.mark.parametrize(("name", "words", "true"), [own[:3] for own in RULES if own[2]])
def test_no_word_is_passed_over(name, words, true):
    parts = words.format(true).split()
    for at in range(0, len(parts) + 1, 2):
        assert prove(table(name), " ".join([*parts[:at], "foreign", *parts[at:]])).verdict == "unknown"


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("trade", "Meanwhile, North's revenue stood at $470."),  # it may be the latest
        ("trade", "Revenue totalled $800 in 2018 in 2019."),
        ("trade", "North's revenue rose 25% on 2018."),
        ("trade", "North's revenue rose from $500 in 2019 to $400 in 2018."),
        ("trade", "North's revenue rose from $400 to $470 in 2020."),  # as it did, from 2018
        ("trade", "North's revenue was $500 in 2019, up from 2017."),
        ("trade", "North's revenue did not rise 25% in 2019."),
        ("trade", "North rose 25% in 2019."),
        ("trade", "Meanwhile, the margin totalled 36% in 2018."),
        ("trade", "North's revenue exceeded visitors in 2019."),
        ("trade", "In 2019 North's revenue rose 25% and profit rose 21%."),
        ("trade", "Compared with 2018, North's revenue rose 25% in 2019, and West's rose 120% in 2020."),
        ("towns", "Meanwhile, two districts had a budget above $800."),
        ("trade", "Rose 25% in 2019."),
        ("power", "Wind generated 4,300 MWh in 2004."),
        ("jobs", "Farming employment rose in March 2019."),
        ("orders", "Mill's sales jumped 19% in 2020."),  # half a year
        ("orders", "In 2019, a total of 12 sales were recorded at Mill."),
        ("capitals", "Peru's population totalled 33,000."),
        ("rates", "Unemployment jumped 2% in 2019."),
        ("rates", "Unemployment slipped by 1 in 2021."),
        ("towns", "Ely's budget stayed below $5 million."),
        ("towns", "Ely's population hit 20,000."),
        ("towns", "Ely's budget hit $900 million."),
    ],
)
def test_what_may_mean_something_else_is_left_to_the_reader(name, sentence):
    found = prove(table(name), sentence)
    assert (found.verdict, found.claim) == ("unknown", None)


def test_a_wrong_figure_is_offered_its_right_value():
    found = check(table("trade"), "North's revenue was $500 in 2019, up 35% from 2018.", model="phrasebook")
    assert (found.verdict, found.estimate, list(found.corrections)) == ("refuted", False, [("35", "25")])


def test_a_remark_after_a_count_does_not_narrow_it():
    games = parse_table("Date,Opponent\n4 May 2021,Ely\n9 May 2021,Rye\n16 May 2021,Ely\n23 May 2021,Kew")
    assert prove(games, "Ely was the opponent 1 time, on 4 May 2021.").verdict == "unknown"
