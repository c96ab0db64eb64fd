import pytest

from engine import SortieError, parse_table, run

TABLE = parse_table(
    "game#date#opponent#result#score#crowd\n"
    "1#may 2 , 1990#north bay#w 3 - 1#70 + 72 = 142#1000\n"
    "2#may 9 , 1990#bay city#l 0 - 2#t68#2500\n"
    "3#june 1 , 1990#oak hill#w 2 - 0#71 ( 3 )#2500\n"
    "4#june 8 , 1991#oak hill#l 1 - 4#75#1333\n"
)


@pytest.mark.parametrize(
    ("form", "truth"),
    [
        ("eq { count { filter_eq { all_rows ; opponent ; bay } } ; 2 }", True),
        ("eq { count { filter_eq { all_rows ; opponent ; ba } } ; 2 }", False),
        ("eq { count { filter_all { all_rows ; game } } ; 4 }", True),
        ("eq { count { filter_eq { filter_eq { all_rows ; date ; june } ; result ; w } } ; 1 }", True),
        ("eq { count { filter_greater { all_rows ; date ; 1990 } } ; 1 }", True),
        ("eq { hop { argmin { all_rows ; crowd } ; opponent } ; north bay }", True),
        ("eq { hop { argmax { all_rows ; score } ; game } ; 1 }", True),
        ("eq { hop { nth_argmin { all_rows ; date ; 2 } ; game } ; 3 }", False),
        ("eq { nth_min { all_rows ; crowd ; 2 } ; 1333 }", True),
        ("round_eq { avg { all_rows ; crowd } ; 1833 }", True),
        ("round_eq { avg { all_rows ; crowd } ; 2000 }", False),
        ("round_eq { sum { all_rows ; game } ; 11 }", False),
        ("most_eq { all_rows ; result ; w }", False),
        ("most_greater { all_rows ; crowd ; 1000 }", True),
        ("all_less_eq { all_rows ; crowd ; 2500 }", True),
        ("and { only { filter_less { all_rows ; score ; 70 } } ; not_eq { max { all_rows ; game } ; 3 } }", True),
        (
            "less { hop { filter_eq { all_rows ; game ; 2 } ; date } ; "
            "hop { filter_eq { all_rows ; game ; 3 } ; date } }",
            True,
        ),
        ("eq { diff { max { all_rows ; crowd } ; min { all_rows ; crowd } } ; 1500 }", True),
    ],
)
def test_a_form_becomes_a_claim_in_our_language(form, truth):
    outcome = run(TABLE, f"{form} = true", syntax="logic2text")
    assert outcome.value is truth
    assert run(TABLE, outcome.programme).value is truth
    assert run(TABLE, f"{form} = false", syntax="logic2text").value is not truth


@pytest.mark.parametrize(
    ("form", "kind"),
    [
        ("eq { hop { argmax { all_rows ; crowd } ; game } ; 2 }", "ambiguous"),
        ("eq { count { all_rows } ; 4", "syntax"),
        ("count { all_rows ; game }", "syntax"),
        ("MAX(<crowd>)", "syntax"),
        ("biggest { all_rows ; crowd }", "name"),
        ("max { all_rows ; gate }", "name"),
        ("filter_eq { all_rows ; game ; 1 }", "type"),
        ("only { " * 40, "limit"),
    ],
)
def test_errors(form, kind):
    with pytest.raises(SortieError) as raised:
        run(TABLE, form, syntax="logic2text")
    assert raised.value.kind == kind
