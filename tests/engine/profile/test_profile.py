import pytest

from engine import SortieError, Table, parse_table
from engine.profile.profile import profile
from engine.tables.choices import Choices
from engine.tables.layout.sheets import reread

WATER = "year,source,net_output\n" + "".join(
    f"{year}-01-01,{source},{base + 7 * (year - 2001)}\n"
    for source, base in (("Rivers", 900), ("Wells", 400), ("Rain tanks", 35))
    for year in range(2001, 2006)
)
DAYS = "year,month,day_of_month,day_of_week,hatchings\n" + "".join(
    f"{year},{month},{day},{(day + month) % 7 + 1},{40 + (day * month * year) % 23}\n"
    for year in (2011, 2012)
    for month in range(1, 13)
    for day in (3, 11, 27)
)
RECEIPTS = "Code,Source,2019,2020,2021\n71,Tolls,5100,5200,6900\n72,Fees,900,870,410\n75,Fines,33,48,51\n"
TOWNS = """Town,County,Region,Men,Women,Total,Rent,ShareRenting
Ash,Kent,South,120,130,250,900,0.41234
Bray,Kent,South,220,205,425,1100,0.3871
Carn,Fife,North,80,95,175,600,0.51007
Dale,Fife,North,310,290,600,650,0.2912
Eden,Mull,North,45,40,85,500,0.66667
Ford,Mull,North,61,70,131,520,0.45
Gate,Avon,South,150,165,315,980,0.3333
Holm,Avon,South,98,92,190,1010,0.2
"""


def understood(text, title=None, **choices):
    return profile(parse_table(text, title, **choices)).to_json()


def test_a_grid_with_its_unit_in_the_title():
    found = understood(WATER, "Island water by source (thousands of litres)")
    assert found["summary"] == "One row is a source in a year. Net output adds up, in thousand litres."
    assert (found["shape"], found["grain"], found["main"]) == ("grid", ["source", "year"], "net_output")


def test_a_date_that_is_split_over_columns():
    found = understood(DAYS)
    assert (found["shape"], found["time"], found["main"]) == ("series", ["year", "month", "day_of_month"], "hatchings")
    assert found["summary"] == "One row is a day. Hatchings add up."


def test_years_over_the_headers_take_their_name_and_unit_from_the_title():
    found = understood(RECEIPTS, "Harbour receipts by source, 2019-2021 (thousands of dollars)")
    assert found["spreads"] == [{"columns": ["2019", "2020", "2021"], "dated": True}]
    assert (found["main"], found["names"]["2021"]) == ("2021", "harbour receipts in 2021")
    assert (found["units"]["2019"], found["combine"]["2019"]) == ("$ thousand", "total")


def test_nesting_sums_and_shares_are_found_by_arithmetic():
    found = understood(TOWNS)
    assert (found["shape"], found["nesting"]) == ("things", [["County", "Region"]])
    assert [found["combine"][name] for name in ("Men", "Rent", "ShareRenting")] == ["total", "average", "average"]
    assert found["units"]["ShareRenting"] == "fraction"


def test_a_title_gives_each_column_its_own_unit():
    text = "sector,year,count,rate\n" + "".join(
        f"{s},{y},{y % 97 + len(s)},4.{y % 7}\n" for s in ("Mills", "Boats") for y in (2001, 2002, 2003)
    )
    found = understood(text, "Island unemployment by sector (count in thousands, rate in percent)")
    assert found["units"] == {"count": "thousand", "rate": "%"}
    assert found["combine"] == {"count": "level", "rate": "average"}
    assert found["names"]["rate"] == "unemployment rate"


def test_every_part_can_be_chosen_and_is_stored_with_the_table():
    chosen = {
        "names": {"Total": "tenants"},
        "units": {"Rent": "£"},
        "combine": {"Rent": "total"},
        "main": "Rent",
        "noun": "parish",
        "grain": ["Town"],
        "time": [],
        "spread": ["Men", "Women"],
    }
    table = Table.from_json(parse_table(TOWNS, **chosen).to_json())
    found = profile(table).to_json()
    assert table.choices == chosen
    assert found["summary"] == "One row is a parish. Rent adds up, in £."
    assert (found["names"]["Total"], found["spreads"][0]["columns"]) == ("tenants", ["Men", "Women"])
    assert profile(reread(table, Choices())).summary == profile(parse_table(TOWNS)).summary


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"main": "Rnet"}, "nearest is “Rent”"),
        ({"main": "Town"}, "no measure"),
        ({"combine": {"Rent": "sum"}}, "total, level, average or unknown"),
        ({"names": {"Rent": " "}}, "1 to 60"),
        ({"spread": ["Women", "Men"]}, "left to right"),
        ({"time": ["Town"]}, "do not give a date"),
    ],
)
def test_a_bad_choice_names_its_cause(choices, cause):
    with pytest.raises(SortieError, match=cause):
        parse_table(TOWNS, **choices)
