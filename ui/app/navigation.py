"""The pages that each visitor has, and what surrounds them."""

from collections.abc import Callable, Iterable
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from engine import SortieError
from store.people import has_password
from ui.app.access import Visitor, admit, needs_login, open_database, show_login, show_visitor
from ui.app.elements import BROWSER, show_error
from ui.app.memory import watch_memory
from ui.app.serving import NO_PASSWORD, STUDY_KEY, is_demo
from ui.app.unsent import watch_tab

_PAGES = Path(__file__).parents[1] / "pages"
DESCRIBE, CHECK, TRAIN, MODELS, COMPARE, ANNOTATE, COLLECTIONS, REVIEW, STUDIES = (
    _PAGES / name / "page.py"
    for name in "describe check training models compare annotate collections review studies".split()
)
CORRECTIONS, MY_WORK, PEOPLE, DATA, RATE = (
    _PAGES / f"{name}.py" for name in "corrections my_work people data rate".split()
)
# What Streamlit knows the page at "/" by. It is the same for every role, so that logging in stays there.
_FRONT = "front"
# Each page's title and icon.
_LABELS = {
    DESCRIBE: ("Describe", "table_eye"),
    CHECK: ("Check", "fact_check"),
    CORRECTIONS: ("Corrections", "edit_note"),
    TRAIN: ("Train", "model_training"),
    MODELS: ("Models", "deployed_code"),
    COMPARE: ("Compare", "leaderboard"),
    STUDIES: ("Studies", "ballot"),
    COLLECTIONS: ("Collections", "inventory_2"),
    ANNOTATE: ("Annotate", "edit_square"),
    MY_WORK: ("My work", "history"),
    REVIEW: ("Review", "gavel"),
    PEOPLE: ("People", "group"),
    DATA: ("Data", "database"),
}
# Each role's pages, by job and in the order of the work. The first is its default page.
_MENUS = {
    "owner": {
        "": [DESCRIBE, CHECK],
        "Annotate and train": [COLLECTIONS, ANNOTATE, MY_WORK, REVIEW, CORRECTIONS, TRAIN, MODELS],
        "Evaluate": [STUDIES, COMPARE],
        "Manage": [PEOPLE, DATA],
    },
    "annotator": {"": [ANNOTATE, MY_WORK]},
    "guest": {"": [DESCRIBE, CHECK]},
}


def run_app() -> None:
    watch_memory()
    if _is_rating():  # Sortie is one of the systems, so a rater sees neither its name nor its logo
        st.set_page_config(page_title="Rating", page_icon="📝", layout="wide")
    else:
        st.set_page_config(page_title="Sortie", page_icon=BROWSER / "icon.svg", layout="wide")
        st.logo(BROWSER / "logo.svg", size="large")
    st.html(BROWSER / "page.css")
    try:
        _route().run()
    except SortieError as error:
        show_error(error.message, "page")


def _is_rating() -> bool:
    return STUDY_KEY in st.query_params and not is_demo()


def _route() -> StreamlitPage:
    if not is_demo() and needs_login() and not has_password(open_database()):
        return _everywhere(lambda: show_error(NO_PASSWORD, "page"))
    if _is_rating():
        return st.navigation([st.Page(RATE, title="Rate", default=True)], position="hidden")
    visitor = admit()
    show_visitor(visitor)
    if visitor:
        watch_tab()
    return st.navigation(_pages(visitor), position="top") if visitor else _everywhere(show_login)


def _pages(visitor: Visitor) -> dict[str, list[StreamlitPage]]:
    menus = _MENUS[visitor.role]
    first = menus[""][0]

    def page(path: Path) -> StreamlitPage:
        title, icon = _LABELS[path]
        address = _FRONT if path == first else _address(path)
        return st.Page(path, title=title, icon=f":material/{icon}:", url_path=address, default=path == first)

    def turn_away() -> None:
        st.info("The demo describes and checks only." if visitor.role == "guest" else "That page is the owner's.")
        st.page_link(first, label=f"Go to {_LABELS[first][0]}")

    pages = {menu: [page(path) for path in paths] for menu, paths in menus.items()}
    # A default page is at "/" only, but the owner's /annotate must open for an annotator too.
    pages[""].append(st.Page(first, title=_LABELS[first][0], url_path=_address(first), visibility="hidden"))
    pages[""] += _stand_ins(
        turn_away, (_address(path) for path in _LABELS if not any(path in own for own in menus.values()))
    )
    return pages


def _address(script: Path) -> str:
    return script.relative_to(_PAGES).parts[0].removesuffix(".py")


def _everywhere(show: Callable[[], None]) -> StreamlitPage:
    """The address is left as it is, so that logging in leads to the page that was asked for."""
    return st.navigation(_stand_ins(show, [_FRONT, *(_address(path) for path in _LABELS)]), position="hidden")


def _stand_ins(show: Callable[[], None], addresses: Iterable[str]) -> list[StreamlitPage]:
    return [st.Page(show, title="Sortie", url_path=address, visibility="hidden") for address in addresses]
