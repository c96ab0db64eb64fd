import json

import pytest

from engine import SortieError, Table, parse_table, run
from engine.tables.choices import Choices
from engine.tables.layout.sheets import reread, table_from_rows

VISITS = """Visits;;;
;;;
Town;Day;Guests;Code
Ayr;03/04/2021;1.250;007
Rye;01/05/2021;2.500;012
Total;02/02/2021;3.000;100
"""
CHOICES = {
    "header": [3],
    "totals": [],
    "types": {"Code": "number"},
    "roles": {"Guests": "identifier"},
    "dates": "day-first",
    "decimal": "comma",
}


def stored_again(table):
    return Table.from_json(json.loads(json.dumps(table.to_json())))


def test_choices_replace_the_guesses_and_clear_their_doubts():
    guessed, chosen = parse_table(VISITS), parse_table(VISITS, **CHOICES)
    assert [bool(column.doubt) for column in guessed.columns] == [False, True, True, False]
    assert not any(column.doubt for column in chosen.columns)
    for programme, before, after in [
        ("MAX(<Day>)", "03/04/2021", "01/05/2021"),
        ("TOTAL(<Guests>)", 3.75, 6750),
        ("SELECT(<Code>, 1)", "007", 7),
    ]:
        assert (run(guessed, programme).value, run(chosen, programme).value) == (before, after)
    assert [column.role for column in chosen.columns] == [None, None, "identifier", None]


@pytest.mark.parametrize(
    ("header", "first_name", "rows"), [(2, "Ayr", 2), ("1-2", "Town Ayr", 2), ([1], "Town", 3), ("none", "column 1", 4)]
)
def test_the_header_is_chosen_by_its_rows_in_the_file(header, first_name, rows):
    table = parse_table("Town,N\nAyr,1\nRye,2\nEly,4\n", header=header)
    assert (table.columns[0].name, table.row_count) == (first_name, rows)


def test_a_chosen_header_may_be_wider_than_the_lines_above_it():
    assert parse_table("a,b\nc,d,e\nf,g,h\n", header=2).row(0) == ["f", "g", "h"]


def test_choosing_the_rows_clears_the_doubt_about_them():
    text = "Name,N\n\nAyr,100\nRye,200\nEly,50\n,340\n"
    assert parse_table(text).doubt
    for totals, total in [(6, 350), ("none", 690), ("3-4,6", 50)]:
        table = parse_table(text, totals=totals)
        assert (table.doubt, run(table, "TOTAL(<N>)").value) == ("", total)
    assert not parse_table("Ayr,1950\nRye,1200\nEly,2400\n", header="none").doubt


def test_a_chosen_type_skips_what_does_not_fit_and_doubts_the_order():
    table = parse_table("Town,N\nAyr,5\nRye,about 12\nEly,7\n", types={"n": "number"})
    assert run(table, "MAX(<N>)").value == 7
    assert "about 12" in table.column("N").doubt
    assert parse_table("Town,N\nAyr,5\nRye,7\n", types={"N": "text"}).column("N").type == "text"


def test_roles_doubts_and_choices_survive_storing_and_narrowing():
    table = parse_table("Day,N\n03/04/2021,100\n01/05/2021,200\n02/05/2021,50\n,340\n", roles={"N": "rank"})
    assert table.doubt and table.column("Day").doubt
    for kept in (stored_again(table), table.with_title("Mine"), stored_again(table.with_columns(["Day", "N"]))):
        assert (kept.digest, kept.doubt, kept.choices) == (table.digest, table.doubt, {"roles": {"N": "rank"}})
        assert (kept.column("N").role, kept.column("Day").doubt) == ("rank", table.column("Day").doubt)


def test_a_stored_table_can_be_read_again_without_its_file():
    stored = stored_again(parse_table(VISITS).with_columns(["Town"]))
    chosen = reread(stored, Choices.of(CHOICES))
    assert (chosen.choices, chosen.title) == (CHOICES, "Visits")
    assert chosen.digest == parse_table(VISITS, **CHOICES).digest != parse_table(VISITS).digest
    assert reread(stored_again(chosen), Choices()).digest == parse_table(VISITS).digest


def test_a_new_header_drops_the_choices_for_columns_and_rows_that_are_gone():
    table = parse_table(
        "Town,N\nAyr,N\nRye,2\nEly,4\nAll,6\n", header=1, totals=[2, 5], roles={"Town": "code", "N": "rank"}
    )
    moved = reread(table, Choices.of({**table.choices, "header": 2}))
    assert moved.choices == {"header": [2], "totals": [5], "roles": {"N": "rank"}}


def test_a_table_with_no_source_keeps_its_header_when_read_again():
    table = reread(table_from_rows(["7", "9"], [["1", "2"], ["5", "3"]], ""), Choices.of({"totals": 3}))
    assert run(table, "TOTAL(<9>)").value == 2


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"header": 0}, "counted from 1"),
        ({"header": True}, "counted from 1"),
        ({"header": "top"}, "counted from 1"),
        ({"header": "1,3"}, "in a run"),
        ({"header": 2}, "is blank"),
        ({"header": 9}, "past the table's last row, 6"),
        ({"header": 6}, "a header but no rows"),
        ({"totals": 3}, "not among the table's rows, 4 to 6"),
        ({"totals": "4-6"}, "leaves no data"),
        ({"totals": "1-999999999"}, "counted from 1"),
        ({"types": {"Twon": "text"}}, "The nearest is “Town”"),
        ({"types": {"Town": "money"}}, "number, date, duration or text"),
        ({"types": {"Town": "date"}}, "none of its cells is a date"),
        ({"types": ["Town"]}, "a type for each column"),
        ({"roles": {"Town": "hero"}}, "must be label, category"),
        ({"dates": "uk"}, "day-first or month-first"),
        ({"decimal": 1}, "point or comma"),
        ({"heading": 1}, "is no choice"),
    ],
)
def test_bad_choices_name_their_cause(choices, cause):
    with pytest.raises(SortieError, match=cause):
        parse_table(VISITS, **choices)


def test_mixed_currencies_cannot_be_chosen_to_be_numbers():
    with pytest.raises(SortieError, match="mixes units"):
        parse_table("Item,Cost\na,$5\nb,€6\n", types={"Cost": "number"})
