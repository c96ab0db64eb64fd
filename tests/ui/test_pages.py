import gc
import subprocess
import sys

import pytest
from streamlit.elements.widgets.button import ButtonMixin
from streamlit.testing.v1 import AppTest

import engine.descriptions.description
from engine import LOGIC_TYPES, fill
from engine.studies.plan import PRESETS
from engine.studies.sample import Sample, StudyItem
from engine.systems.baseline import Pattern
from store import Store
from store.studies.managing import create_study, delete_draft
from tests.records import keep_draft
from ui.app.navigation import CHECK, CORRECTIONS, DESCRIBE, TRAIN
from ui.examples import examples
from ui.pages.describe.entries import Entry, entries, suggest
from ui.workflows.sentences.verdicts import LOGIC_IN_WORDS, as_text

BEST = "[ENT1] has the highest yield."


@pytest.fixture
def links(monkeypatch):
    """Their labels. A page that is run by itself knows no other to link to."""
    labels = []
    monkeypatch.setattr(ButtonMixin, "_page_link", lambda self, page, label, **rest: labels.append(label))
    return labels


def best(table, operator="ARGMAX", template=BEST, system="sortie"):
    return fill(table, template, {"ENT1": f"SELECT(<Orchard>, {operator}(<Yield>))"}, system=system)


def test_the_download_marks_all_but_the_models_verified_sentences(orchards):
    descriptions = [
        best(orchards),
        best(orchards, system="phrasebook"),
        best(orchards, "ARGMIN"),
        best(orchards, template="Bees love [ENT1]."),
        best(orchards, "NONE"),
    ]
    assert as_text(descriptions).splitlines() == [
        "Cold Comfort has the highest yield.",
        "Cold Comfort has the highest yield. [phrasebook]",
        "Elm Rise has the highest yield. [REFUTED: do not use as it stands]",
        "Bees love Cold Comfort. [computed: the wording is not checked]",
    ]


def test_a_rerun_executes_and_verifies_only_what_changed(orchards, monkeypatch):
    store, suggestions, calls = Store(), [best(orchards)], []
    store.save(orchards, best(orchards, "ARGMIN", "[ENT1] has the lowest yield."))

    def rerun(edits, earlier):
        listed = entries(orchards, suggestions, store.corrections(), edits, earlier)
        return listed, [entry.shown.status for entry in listed]

    def counted(name, function):
        return lambda *arguments: calls.append(name) or function(*arguments)

    first, statuses = rerun({}, ())
    for name in ("execute", "prove"):
        monkeypatch.setattr(
            engine.descriptions.description, name, counted(name, getattr(engine.descriptions.description, name))
        )
    assert (rerun({}, first)[1], statuses, calls) == (statuses, ["verified", "verified"], [])
    edits = {BEST: {"ENT1": "SELECT(<Orchard>, 1)"}}
    second, statuses = rerun(edits, first)
    assert (rerun(edits, second)[1], statuses, calls) == (statuses, ["refuted", "verified"], ["execute", "prove"])


def test_sentences_that_share_a_template_do_not_shorten_the_list(orchards, monkeypatch):
    written = [best(orchards, template=f"[ENT1] is number {at // 2}.") for at in range(10)]
    monkeypatch.setattr("ui.pages.describe.entries.describe", lambda table, count, **asked: written[:count])
    assert suggest(orchards, [], None, None, None, "phrasebook", 0) == (written[::2], None)


def test_a_samplers_sentences_and_its_candidates_are_of_one_draw(orchards, sortie, orchards_file, monkeypatch):
    draws, draw = [], Pattern.draw
    monkeypatch.setattr(Pattern, "draw", lambda *asked: draws.append(asked) or draw(*asked))
    (listed,), judged = suggest(orchards, ["Orchard", "Yield"], None, None, None, "pattern", 0)
    assert (listed.text, len(draws)) == (judged["candidates"][0]["text"], 1)
    asked = "--title", orchards.title, "--columns", "Orchard,Yield", "--model", "pattern", "--candidates"
    assert listed.text in sortie("describe", orchards_file, *asked)[1]
    assert len(draws) == 2


def test_every_logic_type_has_plain_words():
    assert set(LOGIC_IN_WORDS) == set(LOGIC_TYPES)


def test_the_train_page_counts_no_draft(orchards):
    for description in (best(orchards), best(orchards, template="[ENT1] has the lowest yield.")):
        Store().save(orchards, description)
    page = AppTest.from_file(str(TRAIN), default_timeout=120).run()
    assert page.button(key="run-start").label == "Train on 1 correction"


def test_the_check_page_proves_without_torch():
    script = (
        "import sys\nfrom streamlit.testing.v1 import AppTest\n"
        "page = AppTest.from_file(sys.argv[1], default_timeout=120).run()\n"
        "page.text_area[0].set_value('The total generation is 5.').run()\n"
        "print(len(page.exception), 'refuted' in page.get('bidi_component')[0].proto.json, 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, CHECK], capture_output=True, text=True)
    assert done.stdout.split() == ["0", "True", "False"], done.stderr


def test_a_tab_lets_go_of_the_sentences_that_it_showed_long_ago():
    def held():
        gc.collect()
        return sum(type(found) is Entry for found in gc.get_objects())

    app = AppTest.from_file(DESCRIBE, default_timeout=120).run()
    work, counts = app.session_state.workspace, []
    work.model = "phrasebook"
    for count in range(1, 17):
        work.template = f"[ENT] is number {count}."
        assert not app.run().exception
        counts.append(held())
    assert counts[1] > counts[0] and counts[-1] == counts[-5]


def test_a_stale_corrections_page_withdraws_nothing_and_a_new_one_restores(orchards, links):
    store = Store()
    store.save(orchards, best(orchards, "ARGMIN"))
    stale = AppTest.from_file(CORRECTIONS, default_timeout=120).run()
    newer = store.save(orchards, best(orchards), suggestion=best(orchards))
    stale.button(key="withdraw-1-1").click().run()
    assert (store.corrections(), stale.text[0].value[:14]) == ([newer], "Not withdrawn:")
    stale.button(key="withdraw-1-2").click().run()
    AppTest.from_file(CORRECTIONS, default_timeout=120).run().button(key="restore-1-3").click().run()
    assert [(found.text, found.model) for found in store.corrections()] == [(newer.text, "sortie")]


def test_describe_corrections_and_train_say_that_a_study_holds_a_table_until_it_lets_go(links):
    store, table = Store(), next(iter(examples().values()))
    items = [StudyItem("output", "example", table, "Wind is first.", "unchecked", "one")]
    study = create_study(store._database, "Pilot", Sample(PRESETS["sortie"], ["one"], items, "here", 1))
    keep_draft(store, "grammar", {"model": "phrasebook"})
    describing = AppTest.from_file(DESCRIBE, default_timeout=120)
    describing.query_params["w"] = "grammar"
    next(button for button in describing.run().button if button.label == "Save").click().run()
    assert [toast.value for toast in describing.toast] == ["Saved, but its table is held out of training."]
    pages = [describing, *(AppTest.from_file(page, default_timeout=120) for page in (CORRECTIONS, TRAIN))]

    def warnings():
        return [
            sum("study “Pilot” holds" in text.value and "delete" in text.value for text in page.run().text)
            for page in pages
        ]

    assert warnings() == [1, 1, 1]
    assert "Go to Studies" in links and "Save a correction first" not in links
    delete_draft(store._database, study.id)
    assert (warnings(), pages[2].button(key="run-start").label) == ([0, 0, 0], "Train on 1 correction")
