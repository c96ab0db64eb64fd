import gc
import re
import time
import weakref
from pathlib import Path

from streamlit.testing.v1 import AppTest

from engine import parse_table
from ui.app import memory, shelves
from ui.app.memory import cached_with_table, let_go_of_tabs
from ui.app.shelves import Shelf, shared_table, size_of, tidy_shelves


def pets(age):
    return parse_table(f"Pet,Age\nRex,{age}\nTom,9\n")


def is_freed(reference):
    gc.collect()
    return reference() is None


def test_results_are_computed_once_and_go_with_their_table_or_with_age(monkeypatch):
    calls = []
    first_row = cached_with_table()(lambda table, column: calls.append(column) or (table, table.row(0)[column]))
    table = pets(3)
    assert [first_row(table, at)[1] for at in (0, 1, 0)] == ["Rex", "3", "Rex"] and calls == [0, 1]
    later = time.monotonic() + shelves.CACHED_FOR + 1
    monkeypatch.setattr(time, "monotonic", lambda: later)
    first_row(table, 0)
    assert calls == [0, 1, 0]
    reference, table = weakref.ref(table), None
    assert is_freed(reference)


def test_stored_tables_share_one_budget_and_go_unasked_when_old(monkeypatch):
    monkeypatch.setattr(shelves, "_recent_tables", Shelf(2 * size_of(pets(0)), 60))
    held = shared_table("held", lambda: pets(0))
    references = [weakref.ref(shared_table(age, lambda age=age: pets(age))) for age in (1, 2, 3)]
    assert list(map(is_freed, references)) == [True, False, False]
    assert shared_table("held", lambda: pets(0)) is held
    later = time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    tidy_shelves()
    assert all(map(is_freed, references))


def test_of_the_tabs_that_left_only_recent_ones_and_one_large_one_stay(monkeypatch):
    class Server:
        active, closed = {"here", "small", "first", "second"}, []

        def is_active_session(self, session):
            return session in self.active

        def clear_user_info_for_session(self, session):
            self.closed.append(session)

    monkeypatch.setattr(memory, "_tabs", {name: memory._Tab(name != "small") for name in Server.active})
    for now, leaving in enumerate(("small", "first", "second"), 1):
        Server.active.remove(leaving)
        let_go_of_tabs(Server(), now)
    assert Server.closed == ["first"]
    let_go_of_tabs(Server(), 1000)
    assert (sorted(Server.closed), list(memory._tabs)) == (["first", "second", "small"], ["here"])


def test_nothing_but_a_guests_tab_holds_their_table(monkeypatch):
    monkeypatch.setenv("SORTIE_DEMO", "1")
    app = AppTest.from_file(str(Path(__file__).parents[2] / "streamlit_app.py"), default_timeout=300).run()
    app.session_state["workspace"].source = "Paste"
    app.run().text_area(key="field-pasted").set_value("Pet,Age,Size\nRex,3,about 4 kg\nTom,9,5 or so\nPip,5,tiny").run()
    table = app.session_state["open_table"]
    assert not app.exception and table.row(0)[0] == "Rex" and app.session_state["entries"]
    references = [weakref.ref(part) for part in (table, *table.columns)]
    del table, app
    assert all(map(is_freed, references))


def test_every_cache_of_streamlits_with_keys_has_a_size_and_an_age():
    sources = "".join(path.read_text(encoding="utf-8") for path in (Path(__file__).parents[2] / "ui").rglob("*.py"))
    caches = re.findall(r"@st\.cache_\w+(.*)\ndef (\w+)\((\w*)", sources)
    unbounded = [name for options, name, key in caches if key and not ("max_entries" in options and "ttl" in options)]
    assert len(caches) > 3 and unbounded == ["_store"]
