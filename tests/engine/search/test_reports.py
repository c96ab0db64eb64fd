"""What reports say: groups, shares, ranks and changes over time."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import fill, label, parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.candidates import slot_options
from engine.annotating.soundness import review
from engine.language.parser import parse
from engine.language.syntax import is_choice
from engine.text.forms import gives
from engine.text.template import Template

# The largest order is in the North, and the largest total in the South. Likewise for 2022 and 2023.
ORDERS = parse_table(
    """Date,Region,Product,Units,Revenue
2021-02-11,South,Tents,40,"$150,200"
2021-05-03,North,Tents,31,"$90,500"
2021-05-19,West,Stoves,52,"$61,300"
2021-11-30,South,Stoves,77,"$130,400"
2022-01-14,North,Stoves,95,"$410,000"
2022-03-08,South,Tents,61,"$220,100"
2022-08-21,West,Tents,18,"$72,700"
2023-03-02,South,Stoves,83,"$240,600"
2023-03-27,West,Tents,66,"$305,900"
2023-06-16,South,Tents,58,"$229,300"
2023-09-05,North,Stoves,24,"$188,800"
2023-12-12,West,Stoves,70,"$267,500"
""",
    "Orders",
)
POWER = parse_table(
    "Year,Source,Generation\n"
    + "\n".join(
        f"{year},{source},{amount}"
        for source, amounts in {
            "Coal": (9100, 8800, 8950, 7420, 7035),
            "Gas": (4200, 4610, 5330, 6905, 6740),
            "Wind": (310, 455, 720, 1180, 1395),
        }.items()
        for year, amount in zip(range(2016, 2021), amounts, strict=True)
    ),
    "Electricity generation",
)
VISITS = parse_table(
    "Museum,2018,2019,2020,2021\nMill,5200,6130,1940,3310\nQuay,8800,8410,3020,9460\nFort,1250,1730,1810,2625\n",
    "Visitors",
)
TOWNS = parse_table(
    "Town,Population,Area,Jobless share\nAsh,52100,40,0.071\nElm,18400,8,0.412\nFir,77300,95,0.055\n"
    "Oak,9100,21,0.128\nYew,30600,33,0.093\n"
)
BIRTHS = parse_table(
    "year,month,births\n2010,1,310\n2010,2,295\n2010,3,330\n2011,1,420\n2011,2,260\n2011,3,415\n"
    "2012,1,350\n2012,2,345\n2012,3,372\n"
)
GAMES = parse_table(
    "Date,Result\n" + "\n".join(f"2020-04-{day + 10},{result}" for day, result in enumerate("WLWWWLWW"))
)


def options(table, template, *words):
    """For the last slot. None leaves its words unstated."""
    names = Template(template).slots
    stated = {name: text for name, text in zip(names, words, strict=True) if text is not None}
    found = review(table, Annotation(template, dict.fromkeys(names, ""), tuple(names), stated))
    return [option.programme for option in slot_options(found, names[-1])]


def where(column, key, value, within=None):
    return f"SELECT(<{column}>, ARGWHERE({f'SELECT({key}, {within})' if within else key}, EQ({value})))"


SOUTH = f"""TOTAL({where("Revenue", "<Region>", '"South"')})"""
BY_REGION, BY_YEAR = "TOTAL_BY(<Revenue>, <Region>)", "TOTAL_BY(<Revenue>, YEARS(<Date>))"
# The phrasebook's reading comes first where it has one, and takes a group's total from among all the groups'.
OF_SOUTH = f'SELECT({BY_REGION}, ARGWHERE(<Region>, EQ("South")))'
SOUTH_SHARE = f"MUL(DIV({OF_SOUTH}, TOTAL({BY_REGION})), 100)"
WIND, COAL = (f'ARGWHERE(<Source>, EQ("{source}"))' for source in ("Wind", "Coal"))
YEARS, FORT = "(<2018>, <2021>)", 'ARGWHERE(<Museum>, EQ("Fort"))'


def in_year(year):
    return f"TOTAL({where('Revenue', 'YEARS(<Date>)', year)})"


def power(source, year):
    return where("Generation", "<Year>", year, source)


FIRST = [
    (ORDERS, "The South had $[ENT1].", "970,600", SOUTH),
    (ORDERS, "The South had [ENT1]% of revenue.", "41", SOUTH_SHARE),
    (ORDERS, "The South had a hefty [ENT1]% of revenue.", "41", f"SHARE({SOUTH}, TOTAL(<Revenue>))"),
    (ORDERS, "The [ENT1] had the highest revenue.", "South", f"SELECT(<Region>, ARGMAX({BY_REGION}))"),
    (ORDERS, "The best region made $[ENT1] in revenue.", "970,600", f"MAX({BY_REGION})"),
    (ORDERS, "[ENT1] had the highest revenue.", "2023", f"SELECT(YEARS(<Date>), ARGMAX({BY_YEAR}))"),
    (
        ORDERS,
        "Revenue peaked in [ENT1], the best month.",
        "March 2023",
        "SELECT(MONTHS(<Date>), ARGMAX(TOTAL_BY(<Revenue>, MONTHS(<Date>))))",
    ),
    (ORDERS, "The [ENT1] had the fewest orders.", "North", "SELECT(<Region>, ARGMIN(COUNT_BY(<Region>)))"),
    (ORDERS, "Revenue grew [ENT1]% from 2021 to 2023.", "185", f"ROUND(GROWTH({in_year(2021)}, {in_year(2023)}), 0)"),
    (ORDERS, "The top 2 regions made $[ENT1] in revenue.", "1,678,000", f"TOTAL(TOP({BY_REGION}, 2))"),
    (ORDERS, "The median revenue was $[ENT1].", "204,450", "MEDIAN(<Revenue>)"),
    (
        ORDERS,
        "The West ranked [ENT1] for revenue.",
        "second",
        f'RANK({BY_REGION}, SELECT({BY_REGION}, ARGWHERE(<Region>, EQ("West"))))',
    ),
    (POWER, "Wind generation rose by [ENT1]%.", "350", f"GROWTH({power(WIND, 2016)}, {power(WIND, 2020)})"),
    (
        POWER,
        "Coal fell [ENT1]% between 2018 and 2020.",
        "21.4",
        f"ABS(GROWTH({power(COAL, 2018)}, {power(COAL, 2020)}))",
    ),
    (
        POWER,
        "Wind rose by [ENT1] in 2019.",
        "460",
        f"DIFF({power(WIND, 2019)}, "
        f"SELECT(PREVIOUS(SELECT(<Generation>, {WIND}), <Year>), ARGWHERE(<Year>, EQ(2019))))",
    ),
    (
        POWER,
        "Coal's biggest fall came in [ENT1].",
        "2019",
        f"SELECT(<Year>, ARGMIN(CHANGES(SELECT(<Generation>, {COAL}), <Year>)))",
    ),
    (POWER, "[ENT1] grew fastest.", "Wind", "SELECT(<Source>, ARGMAX(GROWTH_BY(<Generation>, <Source>, <Year>)))"),
    (POWER, "[ENT1] rose the most.", "Gas", "SELECT(<Source>, ARGMAX(CHANGE_BY(<Generation>, <Source>, <Year>)))"),
    (
        POWER,
        "Wind rose for [ENT1] years in a row.",
        "four",
        f"STREAK(CHANGES(SELECT(<Generation>, {WIND}), <Year>), SELECT(<Year>, {WIND}), GT(0))",
    ),
    (VISITS, "Visitors to Fort grew by [ENT1]%.", "110", f"GROWTH(SELECT(<2018>, {FORT}), SELECT(<2021>, {FORT}))"),
    (
        VISITS,
        "Fort had its lowest year in [ENT1].",
        "2018",
        f"SELECT(HEADERS{YEARS}, ARGMIN(SELECT(ACROSS{YEARS}, {FORT})))",
    ),
    (VISITS, "[ENT1] had the biggest fall.", "Mill", "SELECT(<Museum>, ARGMIN(DIFF_EACH(<2021>, <2018>)))"),
    (
        TOWNS,
        "[ENT1] has the highest population per unit of area.",
        "Elm",
        "SELECT(<Town>, ARGMAX(DIV_EACH(<Population>, <Area>)))",
    ),
    (TOWNS, "Population and area have a correlation of [ENT1].", "0.92", "CORRELATION(<Population>, <Area>)"),
    (TOWNS, "Ash has a jobless share of [ENT1]%.", "7.1", f"""MUL({where("Jobless share", "<Town>", '"Ash"')}, 100)"""),
    (
        BIRTHS,
        "There were [ENT1] births in March 2011.",
        "415",
        where("births", "YEAR_MONTH(<year>, <month>)", '"March 2011"'),
    ),
    (GAMES, "They won [ENT1] games in a row.", "3", 'STREAK(<Result>, <Date>, EQ("W"))'),
]


@pytest.mark.parametrize(("table", "template", "words", "programme"), FIRST, ids=[case[1] for case in FIRST])
def test_the_first_option_is_what_the_report_means(table, template, words, programme):
    assert options(table, template, words)[0] == programme


@pytest.mark.parametrize(
    ("table", "template", "programme"),
    [
        (ORDERS, "The South had $[ENT1] in revenue.", OF_SOUTH),
        (ORDERS, "The South raked in $[ENT1] in revenue.", SOUTH),
        (ORDERS, "The South made up [ENT1]% of revenue.", SOUTH_SHARE),
        (ORDERS, "The [ENT1] region brought in the most revenue.", f"SELECT(<Region>, ARGMAX({BY_REGION}))"),
        (BIRTHS, "2011 saw [ENT1] births.", "SELECT(TOTAL_BY(<births>, <year>), ARGWHERE(<year>, EQ(2011)))"),
    ],
)
def test_without_its_words_a_subject_of_many_rows_means_them_together(table, template, programme):
    assert options(table, template, None)[0] == programme


@pytest.mark.parametrize(
    ("table", "template", "words"),
    [
        (ORDERS, "The [ENT1] brought in the most revenue.", "North"),
        (ORDERS, "[ENT1] brought in the most revenue.", "2022"),
        (BIRTHS, "[ENT1] saw the fewest births.", "2011"),
    ],
)
def test_one_rows_extreme_does_not_explain_a_subject_of_many_rows(table, template, words):
    assert is_choice(parse(options(table, template, words)[0]))


def test_one_rows_extreme_is_first_where_the_sentence_speaks_of_one_row():
    first = options(ORDERS, "The [ENT1] saw the largest revenue on a single day.", "North")[0]
    assert first == "SELECT(<Region>, ARGMAX(<Revenue>))"


def test_weak_labels_have_a_groups_total_and_its_share():
    (best, *_) = label(ORDERS, "The South had $970,600, 41% of revenue.").suites
    total = SOUTH.replace('"South"', "[ENT1]")
    assert [str(best.programmes[name]) for name in ("ENT1", "ENT2")] == ["SELECT(<Region>, 1)", total]
    assert str(best.programmes["ENT3"]) in (f"SHARE({part}, TOTAL(<Revenue>))" for part in (total, "[ENT2]"))


GAPS = [
    "Year,Kind,A,B\n2019,x,0,\n2019,y,,2\n2020,x,-3,2\n2020,y,0,\n2021,x,2,0\nlater,y,2,n/a\n",
    "Name,2019,2020,2021\nx,0,,2\ny,,,\nx,-3,0,2\nTotal,-3,0,4\n",
    "Day,Kind,A\n2020-01-05,x,1:05\n2020-01-05,x,\n,y,0:02\n2021-03-01,,2:00\n",
    "A,B\n-,-\n-,-\n",
]
WORDS = (
    "x y A B 0 2 3 2019 2020 2021 % year month rose fell most lowest top second ranked median average total per "
    "than correlation consecutive from to since"
)


@settings(max_examples=60, deadline=None)
@given(st.sampled_from(GAPS), st.lists(st.sampled_from(WORDS.split()), min_size=2, max_size=9))
def test_gaps_and_zeros_give_only_suites_that_give_the_words(text, words):
    table = parse_table(text)
    labels = label(table, " ".join(words))
    for suite in labels.suites:
        filled = fill(table, labels.template, suite.programmes, suite.order)
        stated = {f"ENT{n}": labels.links.words(entity) for n, entity in enumerate(labels.entities, 1)}
        assert all(gives(slot.outcome, stated[slot.name]) for slot in filled.slots)
    assert len(set(found := options(table, " ".join([*words, "[ENT1]"]), None))) == len(found)
