import pytest

from engine import SortieError, parse_table
from engine.annotating import editing
from engine.annotating.annotation import Annotation
from engine.annotating.menus import Menus
from engine.annotating.soundness import review
from engine.language.checker import check
from engine.language.execution.executor import evaluate
from engine.language.kinds import Condition, Rows
from engine.language.operators import OPERATORS
from engine.language.parser import parse

COUNT = "COUNT(FILTER(<Trees>, EQ([ENT2])))"


@pytest.fixture
def tied(orchards):
    programmes = {"ENT1": COUNT, "ENT2": "MAX(<Trees>)"}
    template = "Of five, [ENT1] orchards have [ENT2] trees."
    return review(orchards, Annotation(template, programmes, ("ENT2", "ENT1"), {"ENT1": "two"}, "IS([ENT1], EQ(2))"))


def test_a_new_slot_renumbers_every_reference_and_keeps_the_sentence(tied):
    added = editing.add_slot(tied, 3, 7)
    assert added == Annotation(
        "Of [ENT1], [ENT2] orchards have [ENT3] trees.",
        {"ENT1": "", "ENT2": "COUNT(FILTER(<Trees>, EQ([ENT3])))", "ENT3": "MAX(<Trees>)"},
        ("ENT3", "ENT2", "ENT1"),
        {"ENT1": "five", "ENT2": "two"},
        "IS([ENT2], EQ(2))",
    )
    assert editing.remove_slot(review(tied.table, added), "ENT1") == tied.annotation


@pytest.mark.parametrize("span", [(3, 12), (3, 16), (2, 3), (7, 3), (40, 99), (-4, 2)])
def test_a_new_slot_covers_only_plain_words(tied, span):
    with pytest.raises(SortieError, match="in no slot yet"):
        editing.add_slot(tied, *span)


def test_a_removed_slot_is_written_out_where_it_was_used(tied):
    found = review(tied.table, editing.remove_slot(tied, "ENT2"))
    assert (found.text, found.annotation.programmes) == (tied.text, {"ENT1": "COUNT(FILTER(<Trees>, EQ(300)))"})
    assert editing.remove_slot(found, "ENT1") == Annotation(tied.text, claim="IS(2, EQ(2))")


def test_rewording_follows_slots_that_move_and_leaves_quoted_marks_alone(tied):
    quoted = tied.annotation.with_programme("ENT1", 'COUNT(FILTER(<[ENT1]>, "[ENT2]" [ent2]')
    changed = editing.reword(review(tied.table, quoted), "[ENT2]  trees stand in [ENT1] of [ENT] orchards, [ENT2] each")
    assert changed.template == "[ENT1] trees stand in [ENT2] of [ENT3] orchards, [ENT1] each"
    assert changed.programmes == {"ENT1": "MAX(<Trees>)", "ENT2": 'COUNT(FILTER(<[ENT1]>, "[ENT2]" [ENT1]', "ENT3": ""}
    assert (changed.order, changed.stated) == (("ENT1", "ENT2", "ENT3"), {"ENT2": "two"})


def test_a_dropped_slot_with_no_value_is_not_mistaken_for_another(orchards):
    blank = Annotation(
        "[ENT1] [ENT2] [ENT3]", {"ENT1": "", "ENT2": "1", "ENT3": "SUM([ENT1], 1)"}, ("ENT1", "ENT2", "ENT3")
    )
    assert editing.remove_slot(review(orchards, blank), "ENT1").programmes["ENT2"] == "SUM([REMOVED], 1)"


@pytest.mark.parametrize("typed", [" ", "a [ENT1 b", "x" * 601, "[ENT] " * 13])
def test_unusable_words_are_refused(tied, typed):
    with pytest.raises(SortieError):
        editing.reword(tied, typed)


def test_brackets_that_are_no_slot_stay_words(tied):
    assert editing.reword(tied, "All [entries] count.").template == "All [entries] count."


def test_the_order_follows_a_new_dependency_and_a_persons_move(tied):
    loose = editing.move_slot(editing.set_programme(tied.annotation, "ENT1", "COUNT(<Trees>)"), "ENT1", -5)
    assert loose.order == ("ENT1", "ENT2")
    assert editing.set_programme(loose, "ENT1", COUNT).order == ("ENT2", "ENT1")


def test_a_hidden_suggestion_leaves_only_the_words(tied):
    blind = editing.without_programmes(tied)
    assert (set(blind.programmes.values()), blind.order, blind.claim) == ({""}, ("ENT1", "ENT2"), "")
    assert review(tied.table, blind).text == tied.text


def choose(table, programme, place, group, label, **options):
    menus = Menus(table, programme, ["ENT2"], **options)
    entries = next(menu.entries for menu in menus if menu.place == place)
    return menus.chosen(
        place, next(at for at, e in enumerate(entries) if e.group == group and e.label.startswith(label))
    )


def test_menus_build_a_programme_from_nothing(orchards):
    programme = choose(orchards, "", (), "Column", "Valley")
    programme = choose(orchards, programme, (), "Put inside", "FILTER")
    programme = choose(orchards, programme, (), "Put inside", "COUNT")
    assert programme == 'COUNT(FILTER(<Valley>, EQ("East")))'
    programme = choose(orchards, programme, (0, 0), "Column", "Trees")
    programme = choose(orchards, programme, (0, 1), "Change to", "GEQ")
    assert Menus(orchards, programme, []).typed((0, 1, 0), "1,200") == "COUNT(FILTER(<Trees>, GEQ(1200)))"
    assert choose(orchards, programme, (0, 1, 0), "Slot", "[ENT2]") == "COUNT(FILTER(<Trees>, GEQ([ENT2])))"
    assert choose(orchards, programme, (0,), "Keep only", "<Trees>") == "COUNT(<Trees>)"
    assert choose(orchards, "MAX(<Yield>)", (), "Change to", "NTH_MIN") == "NTH_MIN(<Yield>, 1)"
    assert choose(orchards, "MAX(", (), "Change to", "MOST", is_claim=True) == 'MOST(<Orchard>, EQ("Ash Farm"))'


@pytest.mark.parametrize("programme", ["", COUNT, "SELECT(<Orchard>, ARGMAX(<Yield>))", "ROUND(AVG(<Trees>), 1)"])
def test_every_choice_of_every_menu_is_well_formed(orchards, programme):
    menus = Menus(orchards, programme, ["ENT2"])
    chosen = [menus.chosen(menu.place, at) for menu in menus for at in range(len(menu.entries))]
    assert len(chosen) > 20 and all(check(parse(text), orchards, {"ENT2": None}) for text in chosen)


def test_a_choice_for_another_programme_is_refused(orchards):
    with pytest.raises(SortieError, match="no longer"):
        Menus(orchards, "MAX(<Trees>)", []).chosen((0, 1), 0)
    with pytest.raises(SortieError, match="no longer"):
        Menus(orchards, "MAX(<Trees>)", []).typed((0,), "3")


@pytest.mark.parametrize("name", sorted(set(OPERATORS) - {"ON_DAY"}))
def test_the_menus_offer_each_operator_in_a_form_that_runs(name):
    """ON_DAY starts from YEAR_MONTH, so it takes two choices."""
    table = parse_table(
        "Shop,Day,Year,Month,Result,Sales 2019,Sales 2020\nMill,2019-03-04,2019,March,won 2-1,5,7\n"
        "Quay,2020-04-09,2020,April,lost 0-1,9,4\nMill,2021-05-01,2021,May,won 3-0,2,8\n"
    )
    gives = OPERATORS[name][0].gives
    test, rows = "GT(5)" if name == "EQ" else "EQ(5)", "ARGMAX" if name == "ARGMIN" else "ARGMIN"
    around = {Condition: f"FILTER(<Sales 2019>, {test})", Rows: f"SELECT(<Shop>, {rows}(<Year>))"}.get(gives, "")
    menus, place = Menus(table, around, [], is_claim=gives is bool), (1,) if around else ()
    (menu,) = (menu for menu in menus if menu.place == place)
    at = next(at for at, entry in enumerate(menu.entries) if entry.label.startswith(f"{name}:"))
    chosen = menus.chosen(place, at)
    assert f"{name}(" in chosen
    evaluate(parse(chosen), table, {})
