import json

import pytest

from engine import SortieError, Table, parse_table, run
from engine.profile.layout.roles import roles, subject
from engine.profile.measures import measures
from engine.tables.cells import clean
from engine.tables.layout.sheets import table_from_rows


def column_of(*cells, name="x"):
    return table_from_rows(["row", name], [[f"r{n}", cell] for n, cell in enumerate(cells)], "")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,204.50", "-3", "+7"], [1204.5, -3, 7]),
        (["1.204,50", "3,5"], [1204.5, 3.5]),
        (["1 204.5", "1\u202f000", "−2"], [1204.5, 1000, -2]),
        (["$5", "($310)", "-$2.50"], [5, -310, -2.5]),
        (["45%", "9.5 %"], [45, 9.5]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
        (["74.5 ± 0.7", "8 ± 1"], [74.5, 8]),
        (["10[3]", "20*", "30†"], [10, 20, 30]),
        (["1st", "22nd"], [1, 22]),
        (["１２．５", "#DIV/0!", "3"], [12.5, 3]),
        (["1,23,456", "1e3"], [123456, 1000]),
        (["1,800 m (5,900 ft)", "20 m"], [1800, 20]),
        (["[BOLD] 74.4 (± 0.9)", "<bold>70.1</bold>", "[EMPTY]"], [74.4, 70.1]),
        (["$ (310)", "$12", "12ᵃ"], [-310, 12, 12]),
        (["(4.5)%", "2%"], [-4.5, 2]),
        (["€5", "6 €"], [5, 6]),
        (["CHF 1'200.50", "CHF 35.-", "CHF 7.–"], [1200.5, 35, 7]),
        (["€ 5,-", "€ 7,50"], [5, 7.5]),
        (["1 200,5 zł", "‒12 zł"], [1200.5, -12]),
        (["₺12", "₺300"], [12, 300]),
        (["Fr. 1'300.-", "Fr. -25.50", "-Fr. 7.–"], [1300, -25.5, -7]),
        (["Nu. 1,300", "Nu. -25"], [1300, -25]),
        (["R1,300", "R50"], [1300, 50]),
        (["1'300.- Fr.", "3.50 Fr."], [1300, 3.5]),
        (["'-3.5", "'+2", "'1200", "4"], [-3.5, 2, 1200, 4]),
        (["—3", "‐4", "﹣5", "6-", "(+7)", "(8)"], [-3, -4, -5, -6, 7, -8]),
        (["3.5", "4,25", "10.1"], [3.5, 4.25, 10.1]),
        (["3,5", "4.25", "1.200,5"], [3.5, 4.25, 1200.5]),
        (["3", "pending", "5"], [3, "pending", 5]),
        (["kr 1 200", "kr 12"], [1200, 12]),
        (["$1.2M", "$3M"], [1.2, 3]),
        (["5 кг", "7 кг"], [5, 7]),
        (["5 sq mi", "7 sq mi"], [5, 7]),
        (["1", "(N/A)", "no data", "n.d.", "\\N", "n/a[2]", "2"], [1, 2]),
        (["1", "", "—", "N/A", "NA", "none", "2"], [1, 2]),
    ],
)
def test_numbers(cells, values):
    table = column_of(*cells)
    assert table.columns[1].type == "number"
    assert run(table, "<x>").value == values
    assert table.columns[1].texts == list(map(clean, cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "120"],
        ["2-5", "10-1"],
        ["5 kg", "300 g"],
        ["$5", "€6"],
        ["5 mW", "6 MW"],
        ["1.2 million", "800,000"],
        ["12A", "14A"],
        ["(1997)", "(2001)"],
        ["10", "20", "12-15"],
        ["10115", "80331", "20095", "50667", "01067"],
        ["E11.65", "E10.21"],
        ["'98", "'99"],
        ["2011-12", "2012-13"],
        ["May 2", "3 June 2020"],
    ],
)
def test_doubtful_cells_make_the_column_text(cells):
    assert column_of(*cells).columns[1].type == "text"


@pytest.mark.parametrize(
    ("cells", "stray", "kind", "largest"),
    [
        (["10", "20", "30", "40"], "12-15", "number", 40),
        (["10", "20", "30", "40"], "about -50", "number", 40),
        (["10", "20", "30", "40"], "50 kg", "number", 50),
        (["1.5", "2.5", "3.5", "4.5"], "1..5", "number", 4.5),
        (["1 kg", "2 kg", "3 kg", "4 kg"], "5", "number", 5),
        ([f"2021-03-0{day}" for day in range(1, 5)], "2021-02-31", "date", "2021-03-04"),
        ([f"2{day}/03/2021" for day in range(1, 5)], "99256", "date", "24/03/2021"),
        ([f"{day} May 2021" for day in range(1, 5)], "9 May", "date", "4 May 2021"),
        (["1:05", "1:10", "2:00", "0:58"], "1:75", "duration", "2:00"),
    ],
)
def test_one_stray_cell_leaves_the_type_and_is_a_doubt(cells, stray, kind, largest):
    table = column_of(*cells[:2], stray, *cells[2:])
    assert (table.columns[1].type, run(table, "MAX(<x>)").value) == (kind, largest)
    assert stray in table.columns[1].doubt


def test_numbers_reads_a_stray_cell_too():
    assert run(column_of("10", "20", "about 50", "30", "40"), "TOTAL(NUMBERS(<x>))").value == 150


def test_na_and_none_are_text_in_a_text_column():
    assert run(column_of("NA", "None", "n/a", "-", "\u2010", "NO"), "<x>").value == ["NA", "None", "NO"]


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["3 March 2020", "Dec 1, 2019", "2020-01-15"], 93),
        (["13/01/2021", "01/02/2021"], 19),
        (["01/13/2021", "01/02/2021"], 11),
        (["01/13/2021", "15/01/2021", "2021-01-20"], 7),
        (["October 28", "December 30", "January 2"], 66),
        (["2021-03-01 06:00", "2021-03-02T18:00:00"], 1.5),
        (["Dec-20", "Jan-21", "Feb-21"], 62),
        (["Jan-05", "Jan-12", "Feb-02"], 28),
        (["01Mar2021", "2021-Mar-03", "4/Mar/2021", "5. März 2021", "2021年3月6日"], 5),
        (["2021-03-01T00:00:00+06:00", "2021-03-01 6:00 p.m."], 1),
        (["4 marzo 2021", "5 de março de 2021", "6 maart 2021", "1 avr. 2021", "7 Mar '21"], 28),
        (["March 4, 2021 at 6 AM", "Thu Mar  4 12:00:00 2021", "2021-03-04 20:00:00+02"], 0.5),
        (["June 3, 1979 (age 33)", "Monday, 4 June 1979"], 1),
    ],
)
def test_dates(cells, days):
    assert run(column_of(*cells), "DIFF(MAX(<x>), MIN(<x>))").value == days


def test_a_guess_between_day_and_month_is_stated():
    assert "ambiguous" in column_of("03/04/2021", "05/06/2021").notes[0]
    assert not column_of("13/04/2021", "05/06/2021").notes


@pytest.mark.parametrize(
    ("cells", "remedy"),
    [
        (["03/04/2021", "05/06/2021"], "day first or month first"),
        (["12/25/65", "1/13/72"], "years in full"),
        (["1.234", "987", "12.500"], "decimal mark"),
        (["5 kg", "300 g"], "one unit"),
        (["$5", "€6"], "one unit"),
        (["5 zł", "6 Kč"], "one unit"),
        (["5 euros", "600 yen"], "one unit"),
        (["$1.2M", "$3B"], "one unit"),
        (["1.2 million", "800,000"], "one unit"),
        (["12", "-999", "15"], "type number"),
        (["1,200", "3,400", "12,50"], "decimal mark"),
        (["1,200", "3.5", "2,5"], "decimal mark"),
        (["01/13/2021", "15/01/2021", "02/03/2021"], "day first or month first"),
        (["2021-01-03", "2021-02-03", "2021-09-03", "13/03/2021", "20/03/2021"], "swapped"),
        (["about -4", "about 2"], "sign"),
        (["40.00 DR", "12.50 CR"], "sign"),
        (["diesel", "wind", "Diesel."], "Write them alike"),
    ],
)
def test_a_guess_is_a_doubt_that_says_how_to_settle_it(cells, remedy):
    table = column_of(*cells)
    assert remedy in table.columns[1].doubt
    assert table.columns[1].doubt in table.notes
    assert not table.doubt


@pytest.mark.parametrize(
    "cells",
    [["03/03/2021", "04/04/2021"], ["12/25/98", "1/13/03"], ["39.998", "40.472"], ["1,234", "987"], ["8 Ayr", "1 Rye"]],
)
def test_what_can_only_be_read_in_one_way_is_no_doubt(cells):
    assert not column_of(*cells).columns[1].doubt


def test_a_citation_mark_is_no_part_of_a_name():
    table = column_of("Peru[1]", "Peru", "Chad [a]")
    assert run(table, "COUNT(UNIQUE(<x>))").value == 2
    assert run(table, 'FILTER(<x>, EQ("Chad"))').value == "Chad [a]"
    assert run(table, "COUNT(FILTER(<x>, EQ(SELECT(<x>, 1))))").value == 2


def test_bare_seconds_among_times():
    table = column_of("59.80", "1:01.20", "1:00.05")
    assert run(table, "MIN(<x>)").value == "59.80"
    assert run(table, "TOTAL(<x>)").value == "3:01.05"


def test_a_stray_word_among_numbers_is_counted_but_has_no_order():
    table = column_of("10", "30", "postponed", "20")
    assert run(table, "COUNT(<x>)").value == 4
    assert run(table, 'COUNT(FILTER(<x>, EQ("Postponed")))').value == 1
    assert run(table, "COUNT(FILTER(<x>, GT(15)))").value == 2
    assert run(table, "AVG(<x>)").value == 20
    assert "with words" in run(table, "MAX(<x>)").trace[0]["notes"][0]


@pytest.mark.parametrize(
    ("label", "is_summary"),
    [("Total", True), ("Grand total", True), ("SUBTOTAL", True), ("Totals:", True), ("Total (3 nations)", True),
     ("Total Recall", False), ("Totally", False)],
)  # fmt: skip
def test_summary_rows(label, is_summary):
    table = table_from_rows(["name", "n"], [["a", "1"], ["b", "2"], [label, "3"]], "")
    assert run(table, "TOTAL(<n>)").value == (3 if is_summary else 6)


def test_a_units_row_and_statistics_at_the_foot_are_no_data():
    rows = [["", "cm"], ["Mean", "1"], ["b", "2"], ["c", "3"], ["Total", "6"], ["Average", "2"]]
    assert run(table_from_rows(["name", "height"], rows, ""), "<height>").value == [1, 2, 3]


def test_the_one_cell_that_makes_a_column_text_is_named():
    assert column_of("1", "2", "about 3", "4").notes == (
        "Column “x” is read as text, because “about 3” is not a number.",
    )


def test_total_as_a_kind_of_thing_is_no_summary():
    table = table_from_rows(["place", "eclipse"], [["Lima", "Total"], ["Oslo", "Partial"], ["Pune", "Annular"]], "")
    assert not table.summary_rows


def test_roles_keep_ids_and_years_from_being_measures():
    header = ["Id", "Rank", "Club", "League", "Founded", "Goals", "Height"]
    rows = [
        [str(7 * n + 100), str(n + 1), f"Club {'abcde'[n]}", "AB"[n % 2], str(1900 + 9 * n), str(n * n), f"1.{n}"]
        for n in range(5)
    ]
    table = table_from_rows(header, rows, "")
    assert roles(table) == ["identifier", "rank", "label", "category", "time", "measure", "measure"]
    assert subject(table) == 2
    assert [measures(table)[table.position(name)].combine for name in ("Goals", "Height")] == ["total", "average"]


def test_a_stored_table_keeps_its_values_when_the_reader_changes(orchards):
    stored = json.loads(json.dumps(orchards.to_json()))
    assert Table.from_json(stored).digest == orchards.digest
    # As if an older reader had made something of a text that today's reader would not.
    stored["columns"][2]["texts"][0] = "ten dozen"
    assert run(Table.from_json(stored), "TOTAL(<Trees>)").value == 845


def test_a_table_from_the_future_is_refused(orchards):
    with pytest.raises(SortieError, match="Upgrade"):
        Table.from_json({**orchards.to_json(), "format": 99})


@pytest.mark.parametrize(
    ("cells", "kind"), [(["9 May", "30 Aug"], "date"), (["3 May", "9 May"], "date"), (["12%", "1400", "9%"], "text")]
)
def test_a_month_is_no_unit_and_a_count_is_no_percentage(cells, kind):
    assert (
        parse_table("Name,Value\n" + "".join(f"n{at},{cell}\n" for at, cell in enumerate(cells))).columns[1].type
        == kind
    )


def test_a_row_of_percentages_among_counts_lends_them_no_unit_and_is_not_compared():
    rows = "Item,2020,2021\nShops,12,14\nStaff,40,38\nMargin,45%,51%\nVans,7,9\n"
    table = parse_table(rows)
    assert (run(table, "MAX(<2020>)").text, run(table, "TOTAL(<2020>)").text) == ("40", "59")
    assert "“45%” among bare numbers" in table.columns[1].doubt
    assert not parse_table(rows, totals=4).doubts


@pytest.mark.parametrize(
    ("cells", "total", "is_doubt"),
    [
        (["$10", "12", "15"], "$37", False),
        (["10", "$12", "15"], "37", True),
        (["10%", "12", "15%"], "37%", False),
        (["10%", "0", "0"], "10%", False),
    ],
)
def test_a_sign_is_the_columns_where_most_cells_or_an_accounts_first_row_have_it(cells, total, is_doubt):
    table = column_of(*cells)
    assert (run(table, "TOTAL(<x>)").text, bool(table.doubts)) == (total, is_doubt)


def test_a_fraction_among_percentages_is_a_doubt():
    assert "one unit" in column_of("45%", "0.3", "12%").columns[1].doubt


@pytest.mark.parametrize(
    ("name", "cells", "is_doubt"),
    [
        ("Fällig", "45301 45322 44910", True),
        ("Due", "45301.5 45322.25 44910", True),
        ("Opened", "31048 44197", True),
        ("Due", "45301 21322 44910", False),
        ("Raised", "45300 38000 44910", False),
        ("Raised", "45,301 45,322 44,910", False),
        *((name, "45301 45322 44910", False) for name in ("Salary", "Attendance", "Order no", "Visits", "2019")),
    ],
)
def test_day_numbers_in_a_narrow_band_are_a_doubt_unless_the_name_says_what_they_are(name, cells, is_doubt):
    assert bool(column_of(*cells.split(), name=name).doubts) == is_doubt


def test_day_numbers_are_dates_by_choice_or_among_dates():
    text = "Shop,Opened\nAsh,44197\nElm,43831.5\n"
    assert list(parse_table(text, types={"Opened": "date"}).columns[1].texts) == ["2021-01-01", "2020-01-01 12:00:00"]
    assert not parse_table(text, types={"Opened": "number"}).doubts
    mixed = parse_table(f"{text}Oak,2020-06-30\n")
    assert (run(mixed, "SELECT(<Shop>, ARGMAX(<Opened>))").value, mixed.doubts) == ("Ash", [])
    assert column_of("2020-06-30", "2020-07-30", "90210").columns[1].type == "text"


def test_a_spreadsheets_day_numbers_are_a_doubt_under_the_name_of_a_date():
    for name in ("Harvest date", "Day", "Time", "Order timestamp", "Opened"):
        assert "count of days" in column_of("45852", "45871", name=name).columns[1].doubt
    for name in ("Sales to date", "Visits a day", "Time (ms)"):
        assert not column_of("45852", "45871", name=name).doubts


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1×10⁻³", "1 x 10^-3", "2.5 · 10^{2}", "-4*10^(−1)", "10⁻⁴", "10³"], [0.001, 0.001, 250, -0.4, 0.0001, 1000]),
        (["1,5 × 10² kg", "3 kg"], [150, 3]),
        (["10²", "10³"], [100, 1000]),
        (["110²", "12³"], [110, 12]),
        (["R$ 1,50", "R$ -", "-R$ 2,25"], [1.5, 0, -2.25]),
        (["$ -", "$-", "$ 4", "-"], [0, 0, 4]),
        (["- €", "4 €"], [0, 4]),
        (["12.50", "(3.10)", "(2.25)", "4.00"], [12.5, -3.1, -2.25, 4]),
    ],
)
def test_powers_of_ten_and_an_accounts_zeros_and_losses(cells, values):
    table = column_of(*cells)
    assert (run(table, "<x>").value, table.columns[1].doubt) == (values, "")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["0.52**", "(0.10)"], "standard error"),
        (["0.521", "(0.104)"], "standard error"),
        (["0.5", "(2.1)", "-0.3", "(-1.4)"], "standard error"),
        (["0.52", "(0.10)", "1.20", "(0.31)", "0.75", "(0.22)"], "standard error"),
        (["12", "10²", "9"], "footnote"),
        (["jan/23", "jan/24"], "years in full"),
        (["2⁸", "2¹⁰"], "power"),
        (["△0.48", "0.34"], "a minus or a rise"),
        (["▲ 3", "▼ 2"], "a minus or a rise"),
    ],
)
def test_a_sign_with_two_meanings_is_a_doubt(cells, cause):
    assert cause in column_of(*cells).columns[1].doubt


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["out/23", "dez/23", "fev/24"], 123),
        (["out/22", "out/23"], 365),
        (["Dec/20", "Jan/21", "Feb/21"], 62),
        (["dic-23", "ene-24"], 31),
        (["déc.-23", "janv.-24"], 31),
        (["ago-23", "set-23", "ott-23"], 61),
        (["5 set 2023", "05/out/2023", "6 mrt 2024"], 183),
        (["2024/04/02 9:00:00 AM GMT+1", "2024/04/02 7:30:00 PM GMT+5:30", "2024/04/02 3:00 PM UTC-5"], 0.5),
    ],
)
def test_short_months_in_other_languages_and_named_offsets(cells, days):
    assert run(column_of(*cells), "DIFF(MAX(<x>), MIN(<x>))").value == days


@pytest.mark.parametrize(
    "cells", [["Set 1", "Set 2"], ["Gen-10", "Gen-11"], ["2 out", "1 out"], ["MRT 3", "MRT 7"], ["3 May 9:00-5"]]
)
def test_words_that_spell_a_short_month_are_no_dates(cells):
    assert column_of(*cells).columns[1].type != "date"
