"""Any programme gives a result or our own error, and an error points inside the text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import SortieError, parse_table, run

TABLE = parse_table("Pet,Age,Born\nRex,3,2021-03-01\nTom,9,2015-07-09\nPip,,\n")
ODD = ["", " ", "\\", "\n", "\0", "é", "²", "٣", "1e999", "9" * 5000, "-", ".", "0", "1.5", "nan", "\ud800"]
PIECES = {
    "sortie": [*'(),<>"[]', *'MAX( FILTER( SELECT( EQ( DIV( ROUND( COUNT( <Age> <Pet> <Born> "Rex" [ENT1]'.split()],
    "logic2text": [
        *"{};=",
        *"eq{ hop{ max{ nth_argmax{ filter_eq{ count{ and{ diff{ all_rows age pet rex true".split(),
    ],
}


def check(programme, syntax):
    try:
        outcome = run(TABLE, programme, syntax=syntax).to_json()
    except SortieError as error:
        assert error.span is None or 0 <= error.span[0] <= error.span[1] <= len(programme) + 1
    else:
        assert run(TABLE, outcome["programme"]).to_json()["value"] == outcome["value"]


@pytest.mark.parametrize("syntax", PIECES)
@settings(max_examples=300)
@given(data=st.data())
def test_any_run_of_pieces(syntax, data):
    check("".join(data.draw(st.lists(st.sampled_from(PIECES[syntax] + ODD), max_size=14))), syntax)


@pytest.mark.parametrize(
    ("syntax", "programme"),
    [
        ("sortie", "SELECT( <Pet> , ARGMAX( FILTER( <Age> , GT( 2 ) ) ) )"),
        ("sortie", "ROUND( DIV( MAX( <Age> ) , 7 ) , 2 )"),
        ("logic2text", "eq { hop { nth_argmax { all_rows ; age ; 2 } ; pet } ; rex } = true"),
    ],
)
@settings(max_examples=200)
@given(data=st.data())
def test_a_sound_programme_with_one_piece_changed(syntax, programme, data):
    pieces = programme.split()
    pieces[data.draw(st.integers(0, len(pieces) - 1))] = data.draw(st.sampled_from(PIECES[syntax] + ODD))
    check(" ".join(pieces), syntax)


@pytest.mark.parametrize(
    ("syntax", "opening", "closing"), [("sortie", "COUNT(", ")"), ("logic2text", "count { ", " }")]
)
def test_deep_nesting_is_refused(syntax, opening, closing):
    with pytest.raises(SortieError):
        run(TABLE, opening * 5000 + "1" + closing * 5000, syntax=syntax)
