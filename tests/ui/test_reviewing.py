import json
import subprocess
import sys
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from engine import SortieError
from engine.annotating.annotation import Annotation, Suggestion
from store.database import Database
from store.workbench.answers import (
    append_answer,
    load_ledger,
    revised_items,
    save_answer,
    unruled_items,
    withdraw_answer,
)
from store.workbench.collections import add_items, count_states, create_collection
from store.workbench.queue import claim, open_assignment, set_hold
from store.workbench.records import ADJUDICATOR, Settings
from ui.app.navigation import REVIEW
from ui.pages.review import cases, figures, rulings
from ui.pages.review.cases import Case, columns_of, contrasts_of, marked, operators_in
from ui.workflows import agreement as comparisons

TOP, SAME, LUCKY = "MAX(<Yield>)", "SELECT(<Yield>, ARGMAX(<Yield>))", "SELECT(<Yield>, 3)"
PEOPLE = ("ann", "bob", "cy")


class Team:
    """Each item is what ann, bob and cy answer: a programme, or "reject"."""

    def __init__(self, database, table, items, **settings):
        self.database, self.table = database, table
        self.id = create_collection(database, "Orchards", Settings(**{"overlap": len(items[0]), **settings})).id
        suggestions = [
            Suggestion(
                Annotation(f"Bees love [ENT1], says note n{n}", {"ENT1": TOP}, ("ENT1",)),
                f"Bees love 2100, says note n{n}",
                "sortie",
                priority=1 - n / len(items),
            )
            for n in range(len(items))
        ]
        add_items(database, self.id, table, suggestions, "orchards.csv")
        self.items = []
        for answers in items:
            for author, programme in zip(PEOPLE, answers, strict=False):
                assignment = claim(database, self.id, author)
                self.save(assignment, programme)
            self.items.append(assignment.item.id)

    def save(self, assignment, programme):
        annotation = assignment.item.suggestion.annotation
        if programme == "reject":
            return save_answer(self.database, assignment, self.table, annotation, "reject", reason="Nonsense")
        return save_answer(
            self.database, assignment, self.table, annotation.with_programme("ENT1", programme), seconds=5
        )

    def revise(self, author, programme, at=0):
        return self.save(open_assignment(self.database, self.items[at], author), programme)

    def case(self, at=0):
        return Case.load(self.database, self.items[at])

    def take(self, author, at=0):
        case = self.case(at)
        return rulings.take(case, next(answer.id for answer in case.standing if answer.author == author))

    def result(self, at=0):
        case = self.case(at)
        return case.item.state, case.result and case.result.annotation.programmes["ENT1"]

    @property
    def ledger(self):
        return load_ledger(self.database, self.id)


@pytest.fixture
def team(store, orchards):
    return lambda *items, **settings: Team(store._database, orchards, items, **settings)


@pytest.fixture
def local_team(orchards):
    return lambda *items, **settings: Team(Database(), orchards, items, **settings)


def test_answers_that_behave_alike_share_a_column_and_a_coincidence_gets_its_table(local_team):
    case = local_team((LUCKY, TOP, SAME)).case()
    merged, lucky = columns_of(case)
    assert (merged["title"], merged["written_by"], lucky["title"]) == ("bob and cy", "bob", "ann")
    assert [form["title"] for form in merged["forms"]] == ["cy"]
    [contrast] = contrasts_of(case)
    assert contrast["people"] == ["bob and cy", "ann"] and len(contrast["changes"]) == 1
    assert len(set(contrast["values"][0]["texts"])) == 2


def test_drafts_and_rejections_are_columns_too(local_team):
    draft, rejection = columns_of(local_team(("MAX(", "reject")).case())
    assert draft["programmes"][0]["error"] and draft["remarks"][0]["kind"] == "reason"
    assert "programmes" not in rejection and rejection["remarks"][0]["text"] == "Nonsense"


def test_undo_brings_back_the_dispute_or_the_ruling_before(team):
    work = team((TOP, LUCKY))
    rulings.undo(work.database, work.take("ann"))
    assert work.result() == ("disputed", None)
    first = work.take("bob")
    assert work.result() == ("gold", LUCKY)
    second = rulings.dismiss(work.case(), "inexpressible", "")
    assert work.result()[0] == "inexpressible"
    with pytest.raises(SortieError, match="another page"):
        rulings.undo(work.database, first)
    rulings.undo(work.database, second)
    assert work.result() == ("gold", LUCKY)


def test_nothing_is_ruled_on_answers_that_changed_meanwhile(team):
    work = team((TOP, LUCKY))
    seen = work.case()
    work.revise("bob", SAME)
    with pytest.raises(SortieError, match="changed after you opened"):
        rulings.take(seen, seen.standing[0].id)
    assert work.result() == ("disputed", None)


def test_a_revision_after_the_ruling_is_flagged_until_the_ruling_is_kept(team):
    work = team((TOP, LUCKY), (TOP, LUCKY))
    work.take("ann"), work.take("ann", at=1)
    for programme in (SAME, LUCKY):
        assert revised_items(work.database, work.id) == []
        work.revise("bob", programme)
        assert revised_items(work.database, work.id) == work.items[:1]
        rulings.undo(work.database, work.take(ADJUDICATOR))
        assert revised_items(work.database, work.id) == work.items[:1]
        assert [answer.author for answer in work.case().after_ruling] == ["bob"]
        work.take(ADJUDICATOR)
        assert work.case().after_ruling == []
    assert revised_items(work.database, work.id) == [] and work.result() == ("gold", TOP)


def test_settling_in_bulk_leaves_real_disputes(team):
    work = team((SAME, TOP, TOP), (TOP, TOP, LUCKY), (TOP, "reject", TOP), (TOP, TOP, TOP), ("MAX(", "MIN(", TOP))
    ruled = list(filter(None, rulings.settle_alike(work.database, work.items)))
    assert [one.item_id for one in ruled] == work.items[:1] and work.result() == ("gold", TOP)
    assert count_states(work.database, work.id) == {"gold": 2, "disputed": 3}
    assert unruled_items(work.database, work.id, "gold") == work.items[3:4]


def test_agreement_is_of_the_answers_as_they_stood_at_the_ruling(team):
    work = team((TOP, LUCKY), (TOP, LUCKY), (TOP, LUCKY))

    def agreeing():
        return comparisons.full_agreement(work.database, work.ledger).overall.shares["behaviour"][:2]

    work.revise("bob", SAME)
    ruled = work.take("ann", at=1)
    work.revise("bob", TOP, at=1)
    assert agreeing() == (1, 3)
    rulings.undo(work.database, ruled)
    assert agreeing() == (2, 3)
    withdraw_answer(work.database, work.items[2], "bob", 1)
    assert agreeing() == (2, 2)


def test_a_comparison_is_made_once(local_team, monkeypatch):
    work = local_team((TOP, SAME), (SAME, TOP))
    comparisons.full_agreement(work.database, work.ledger)
    monkeypatch.setattr(comparisons, "slots_alike", None)
    assert comparisons.agreement_so_far(work.ledger)[1] == [] and len(work.case().groups) == 1


def test_what_the_charts_count(local_team):
    work = local_team((TOP, TOP), (TOP, LUCKY), ("reject", SAME), (TOP,))
    work.revise("bob", SAME, at=1)
    work.take("bob", at=1)
    ledger = work.ledger
    assert figures.acceptance(ledger) == {
        "ann": {"taken unchanged": 3, "rejected": 1},
        "bob": {"taken unchanged": 1, "corrected": 2},
    }
    assert figures.seconds_per_item(ledger) == {"ann": [5, 5, 5], "bob": [5, 10, 5]}
    assert figures.operator_use(ledger)["In slots"] == {"MAX": 1, "SELECT": 1, "ARGMAX": 1}
    assert [len(times) for times in figures.progress_times(ledger).values()] == [7, 2]
    unseen = replace(ledger, revisions=[replace(answer, model=None) for answer in ledger.revisions])
    assert figures.acceptance(unseen) == {}


def test_gold_that_would_not_be_accepted_today_stays_and_is_flagged(local_team):
    work = local_team((TOP,), (TOP,))
    held = open_assignment(work.database, work.items[1], ADJUDICATOR)
    wrong = Annotation("The lowest yield is [ENT1].", {"ENT1": TOP}, ("ENT1",), {"ENT1": "2100"})
    with work.database.writing() as connection:  # as an earlier release might have
        remarks = {"text": "The lowest yield is 2100.", "reason": "", "comment": ""}
        append_answer(connection, held.item.id, ADJUDICATOR, 1, verdict="gold", annotation=wrong, **remarks)
        set_hold(connection, held.item, ADJUDICATOR, "done")
    rulings.undo(work.database, rulings.dismiss(work.case(1), "reject", "false"))
    assert cases.outdated_items(work.database, work.ledger) == work.items[1:]

    page = AppTest.from_file(REVIEW, default_timeout=120).run()
    assert any(shown.value.startswith("1 gold item") for shown in page.text)
    page.selectbox(key="kept-review-queue").set_value("outdated").run()
    assert any("would not be accepted today" in shown.value and "refutes" in shown.value for shown in page.text)
    assert count_states(work.database, work.id) == {"gold": 2}


def test_browse_keeps_its_search_for_a_new_tab(local_team):
    work = local_team(*[(TOP,)] * 11)

    def browse():
        page = AppTest.from_file(REVIEW, default_timeout=120)
        page.query_params["section"] = "browse"
        return page.run()

    def listed(page):
        assert not page.exception
        return sum(button.label == "Compare and rule" for button in page.button)

    assert listed(page := browse()) == 10
    page.text_input(key=f"kept-review-{work.id}-words").set_value("n10").run()
    assert listed(page) == listed(browse()) == 1


def test_tokens_respect_names_and_text():
    assert operators_in('COUNT(FILTER(<MAX (kg)>, EQ("MIN(")))') == {"COUNT", "FILTER", "EQ"}
    assert marked("MAX(<a b>)", ["MAX(<a c>)"]) == [("MAX(", False), ("<a b>", True), (")", False)]


def test_the_agreement_command(local_team, sortie):
    local_team((TOP, SAME), (TOP, LUCKY), blind_share=1)
    code, out, _ = sortie("agreement", "Orchards", "--json")
    found = json.loads(out)
    assert code == 0 and found["suggestion_hidden"]["behaviour"] == {"agreeing": 1, "pairs": 2, "share": 0.5}
    assert found["suggestion_shown"]["behaviour"]["share"] is None
    assert "50% (1 of 2)" in sortie("agreement", "Orchards")[1]
    code, _, error = sortie("agreement", "Vineyards")
    assert code == 2 and "Orchards" in error


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ({}, "No item is disputed"),
        ({"section": "agreement"}, "No item has answers from two people"),
        ({"item": "77"}, "There is no item 77"),
        ({"collection": "9" * 30, "item": "²", "section": "nonsense"}, "No item is disputed"),
    ],
)
def test_a_page_with_nothing_to_show_says_why(local_team, address, expected):
    local_team((TOP,))
    page = AppTest.from_file(REVIEW, default_timeout=120)
    page.query_params.update(address)
    page.run()
    assert not page.exception and any(expected in shown.value for shown in [*page.info, *page.text])


def test_the_page_does_without_torch_and_spacy(local_team):
    local_team((TOP, LUCKY))
    script = (
        "import sys\nfrom streamlit.testing.v1 import AppTest\n"
        "for section in ('adjudicate', 'browse', 'agreement', 'charts'):\n"
        "    page = AppTest.from_file(sys.argv[1], default_timeout=120)\n"
        "    page.query_params['section'] = section\n"
        "    print(len(page.run().exception))\n"
        "print('torch' in sys.modules, 'spacy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, REVIEW], capture_output=True, text=True)
    assert done.stdout.split() == ["0"] * 4 + ["False"] * 2, done.stderr


def test_answers_with_the_same_programmes_differ_if_their_words_do(team):
    people = team((TOP, SAME))
    case = people.case()
    ours, theirs = case.standing
    reworded = replace(theirs, annotation=replace(theirs.annotation, template="Wasps love [ENT1]"))
    assert comparisons.answers_alike(people.database, case.item.table_id, ours, theirs)
    assert not comparisons.answers_alike(people.database, case.item.table_id, ours, reworded)
