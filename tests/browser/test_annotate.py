from itertools import count

import pytest
from playwright.sync_api import expect

from engine import parse_table
from engine.annotating.annotation import Annotation, Suggestion
from store import Store
from store.workbench.collections import add_items, create_collection
from tests.browser.steps import at_once, click, fill, look_at_item, press, settle
from tests.records import current_answers

BEST, WORST = (f"SELECT(<Orchard>, ARG{end}(<Yield>))" for end in ("MAX", "MIN"))
NAMES = count(1)
# The editor's, in milliseconds.
FIRST_LOOK, WORD_GAP = 350, 400


@pytest.fixture
def annotate(page, address, app_home, orchards):
    """Opens a new collection of these (template, programmes, stated) items, and gives a reader of its answers."""
    database = Store(app_home / "sortie.db")._database

    def annotating(*items, table=orchards, name=None):
        collection = create_collection(database, name or f"Set {next(NAMES)}").id
        for at, (template, programmes, stated) in enumerate(items):
            named = {f"ENT{n}": programme for n, programme in enumerate(programmes, 1)}
            suggestion = Suggestion(
                Annotation(template, named, tuple(named), stated), template, "sortie", priority=1 - at / 9
            )
            add_items(database, collection, table, [suggestion], table.title)
        page.goto(f"{address}/annotate?collection={collection}")
        look_at_item(page)
        return lambda: current_answers(database, collection)

    return annotating


def line(page):
    return page.locator(".annotator .line")


def test_one_key_accepts_three_keys_correct_and_a_double_press_decides_once(page, annotate):
    items = [(f"[ENT1] has the {end} yield.", [WORST], {}) for end in ("lowest", "highest", "smallest")]
    answers = annotate(*items)
    expect(page.locator(".cells td.kept")).to_have_text(["Elm Rise", "410.25"])
    with at_once(page, FIRST_LOOK):
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        expect(line(page)).to_have_text("Elm Rise has the highest yield.")
        page.keyboard.type("\nsn\n")
    look_at_item(page)
    assert len(answers()) == 1

    page.keyboard.press("1")
    letter = page.locator(".candidate", has_text=BEST).locator("kbd").inner_text()
    page.keyboard.press(letter.lower())
    page.keyboard.press("Enter")
    expect(line(page)).to_have_text("Elm Rise has the smallest yield.")
    assert [(answer.verdict, answer.annotation.programmes["ENT1"]) for answer in answers()] == [
        ("gold", WORST),
        ("gold", BEST),
    ]

    look_at_item(page)
    page.keyboard.type("x3\n")
    expect(page.get_by_text("Nothing is left for you here.")).to_be_visible()
    assert answers()[-1].reason == "The sentence is trivial, or a repeat"
    page.keyboard.press("u")
    expect(page.get_by_text("Undone.")).to_be_visible()
    expect(line(page)).to_have_text("Elm Rise has the smallest yield.")
    assert len(answers()) == 2
    look_at_item(page)
    page.keyboard.type("x3 people say smallest\n")
    expect(page.get_by_text("Rejected:")).to_be_visible()
    assert answers()[-1].reason == "3 people say smallest"


def test_typed_words_act_as_no_keys_and_a_coincidence_takes_more_than_enter(page, annotate):
    lucky = ("[ENT1] has the highest yield.", ["SELECT(<Orchard>, 3)"], {})
    answers = annotate(("[ENT1] has the lowest yield.", [WORST], {}), lucky)
    page.keyboard.type("xsilly\n")
    expect(line(page)).to_have_text("Cold Comfort has the highest yield.")
    look_at_item(page)
    with at_once(page, WORD_GAP):
        page.keyboard.press("1")
        expect(page.locator(".candidate").first).to_be_visible()
        settle(page)
        expect(page.locator(".annotator")).to_have_attribute("aria-busy", "true")  # it may yet become "1st"
    for words in ("skip", "bad", "undo", "no", "1 row"):
        look_at_item(page)
        with at_once(page, WORD_GAP):
            page.keyboard.type(f"{words}\n")
    expect(page.get_by_label("Comment", exact=True)).to_have_value("skip bad undo no 1 row")
    expect(page.get_by_label("Programme", exact=True)).to_have_value("SELECT(<Orchard>, 3)")

    press(page, "Guide")
    expect(page.get_by_role("dialog").get_by_text("The highest number of seats is 410.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    for _ in range(2):
        look_at_item(page)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Not saved, since a programme is in doubt")).to_be_visible()
    look_at_item(page)
    assert [(answer.verdict, answer.reason) for answer in answers()] == [("rejected", "silly")]
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("y")
    expect(page.get_by_text("Saved as gold")).to_be_visible()


def test_a_candidates_letter_shows_its_pick_at_once_and_a_word_takes_that_back(page, annotate):
    answers = annotate(("[ENT1] has the highest yield.", [WORST], {}))
    page.keyboard.press("1")
    letter = page.locator(".candidate", has_text=BEST).locator("kbd").inner_text().lower()
    undo = page.get_by_role("button", name="Undo")
    for ending in (["Backspace"], ["Escape"], ["n", "Enter"]):
        look_at_item(page)
        with at_once(page, WORD_GAP):
            page.keyboard.press(letter)
            expect(line(page)).to_have_text("Cold Comfort has the highest yield.")
            for key in ending:
                page.keyboard.press(key)
        expect(line(page)).to_have_text("Elm Rise has the highest yield.")
        expect(undo).to_be_disabled()
    expect(page.get_by_label("Comment", exact=True)).to_have_value(f"{letter}n")
    look_at_item(page)
    page.keyboard.press(letter)
    expect(undo).to_be_enabled()
    look_at_item(page)
    page.reload()
    expect(line(page)).to_have_text("Cold Comfort has the highest yield.")
    assert answers() == []


def test_a_typed_value_lists_its_programmes_and_an_altered_table_parts_them(page, annotate):
    answers = annotate(("The best harvest came from [ENT1].", [WORST], {}))
    page.keyboard.press("v")
    page.keyboard.type("cold comfort")
    page.keyboard.press("Enter")
    expect(page.locator(".refilled")).to_have_text("The programmes give: The best harvest came from Elm Rise.")
    expect(page.locator(".altered td s").first).to_be_visible()
    gives = page.locator(".candidate .gives b")
    expect(gives.first).to_have_text("Cold Comfort")
    expect(gives).to_have_text(["Cold Comfort"] * gives.count())
    assert len(set(page.locator(".candidate .gives small").all_text_contents())) > 1
    page.locator(".candidate", has_text=BEST).click()
    expect(line(page)).to_have_text("The best harvest came from Cold Comfort.")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved as gold")).to_be_visible()
    assert answers()[0].annotation.programmes == {"ENT1": BEST}


def test_a_reading_names_the_value_that_its_programme_was_given(page, annotate):
    annotate(("[ENT1] yields [ENT2].", [WORST, "SELECT(<Yield>, ARGWHERE(<Orchard>, EQ([ENT1])))"], {}))
    page.keyboard.press("v")
    page.keyboard.type("Cold Comfort")
    expect(line(page)).to_have_text("Cold Comfort yields 410.25.")
    dependent = page.locator(".opener", has_text="[ENT2]")
    expect(dependent.locator(".says .slot")).to_have_text("Elm Rise")
    page.locator(".candidate", has_text=BEST).click()
    expect(dependent.locator(".says .slot")).to_have_text("Cold Comfort")


def test_text_with_completions_and_marked_errors_survives_a_reload_and_menus_go_on(page, annotate):
    annotate(("Trees number [ENT1].", [""], {}))
    field = page.get_by_label("Programme", exact=True)
    page.keyboard.press("p")
    page.keyboard.type("tota")
    page.keyboard.press("Tab")
    page.keyboard.type("<Tres>)")
    expect(page.locator(".code mark")).to_have_text("<Tres>")
    look_at_item(page)
    page.reload()
    expect(field).to_have_value("TOTAL(<Tres>)")
    expect(page.get_by_role("button", name="Keep as a draft")).to_be_visible()

    field.fill("TOTAL(")
    page.keyboard.type("tre")
    page.get_by_role("option", name="<Trees>").click()
    page.keyboard.type(")")
    expect(line(page)).to_have_text("Trees number 845.")
    page.get_by_role("button", name="Use menus").click()
    page.get_by_label("Part 1", exact=True).select_option(label="Yield")
    expect(field).to_have_value("TOTAL(<Yield>)")
    expect(line(page)).to_have_text("Trees number 4,740.75.")


def test_an_edit_neither_sends_the_editor_again_nor_fades_it(page, annotate):
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    annotate(("Trees number [ENT1].", ["MAX(<Trees>)"], {}))
    page.locator(".st-key-annotator").evaluate(
        "(box) => new MutationObserver(() => (window.wasStale = true)).observe(box, {attributeFilter: ['data-stale']})"
    )
    page.keyboard.press("p")
    page.get_by_label("Programme", exact=True).fill("TOTAL(<Trees>)")
    expect(line(page)).to_have_text("Trees number 845.")
    assert sum(b"function buildDesk" in frame for frame in frames) == 1
    assert not page.evaluate("window.wasStale")


def test_a_long_tables_window_follows_the_lit_row(page, annotate):
    table = parse_table("Shop,Sales\n" + "".join(f"Shop {n}x,{n * 3}\n" for n in range(1, 201)), "Shops")
    annotate(("One shop sold [ENT1].", ["NTH_MAX(<Sales>, 1)"], {}), table=table)
    page.keyboard.press("p")
    first = [str(n) for n in range(1, 21)]
    for rank, rest in (
        (101, ["79 more rows", "100", "100 more rows"]),
        (1, ["179 more rows", "200"]),
        (199, ["180 more rows"]),
    ):
        page.get_by_label("Programme", exact=True).fill(f"NTH_MAX(<Sales>, {rank})")
        expect(page.locator(".cells td.kept")).to_have_text([str((201 - rank) * 3)])
        expect(page.locator(".cells tbody td:first-child")).to_have_text(first + rest)


def test_spans_words_order_and_claim_are_corrected_and_the_work_reopened(page, annotate):
    answers = annotate(("Cold Comfort yields [ENT1] at most.", ["MAX(<Yield>)"], {"ENT1": "2100"}))
    for word in ("Cold", "Comfort"):
        line(page).get_by_text(word, exact=True).click()
    page.get_by_role("button", name="Make “Cold Comfort” a slot").click()
    page.locator(".candidate", has_text=BEST).click()
    look_at_item(page)
    page.keyboard.press("w")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("[ENT1] has the highest yield, [ENT2].")
    page.keyboard.press("Enter")
    expect(line(page)).to_have_text("Cold Comfort has the highest yield, 2100.")
    page.get_by_role("button", name="Resolve ENT1 earlier").click()
    page.keyboard.press("0")
    page.get_by_label("Programme", exact=True).fill("IS([ENT2], GT(2000))")
    page.keyboard.press("Escape")
    page.keyboard.press("m")
    page.keyboard.type("rare wording")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("Saved as gold")).to_be_visible()
    (saved,) = answers()
    assert (saved.annotation.order, saved.annotation.claim, saved.comment) == (
        ("ENT1", "ENT2"),
        "IS([ENT2], GT(2000))",
        "rare wording",
    )

    page.goto(page.url.replace("/annotate", "/my_work"))
    click(page.locator("[class*=st-key-open-] button"))
    expect(page.get_by_text("Your revision 1 is saved as gold.")).to_be_visible()
    look_at_item(page)
    page.keyboard.press("n")
    expect(page.get_by_text("revision 2")).to_be_visible()
    assert answers()[0].verdict == "inexpressible"


def test_markup_stays_text_and_the_guide_takes_no_keys(page, annotate):
    planted = "![x](/planted) <img src=/planted>"
    table = parse_table(f"{planted}\tN\n{planted}\t2\nb\t1\nc\t0\n", planted)
    column = table.columns[0].name.replace(">", "\\>")
    answers = annotate((f"{planted} [ENT1]", [f"SELECT(<{column}>, ARGMAX(<N>))"], {}), table=table, name=planted)
    expect(line(page)).to_have_text(f"{planted} {planted}")
    page.keyboard.press("1")
    page.get_by_role("button", name="Use menus").click()
    press(page, "Guide")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("The highest number of seats is 410.")).to_be_visible()
    page.keyboard.press("n")
    fill(dialog.get_by_role("tabpanel", name="Highest"), "ENT1", "MIN(<Seats>)")
    expect(dialog.get_by_text("It gives 410, not 180.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    assert answers() == []
    for name in ("Accept", "Accept anyway"):
        look_at_item(page)
        page.get_by_role("button", name=name, exact=True).click()
    expect(page.get_by_text("Saved as gold")).to_be_visible()
    page.goto(page.url.replace("/annotate", "/my_work"))
    expect(page.get_by_text(f"{planted} {planted}", exact=True)).to_be_visible()
