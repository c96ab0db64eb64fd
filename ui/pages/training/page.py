"""Asking for a run or importing one, and watching the queue. The usual run takes a single click."""

import os
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import streamlit as st

from engine import SortieError
from engine.display import counted
from engine.models.catalogue import PHRASEBOOK, generator_names, model_names, real_name
from store.transfer.snapshots import count_examples, count_rejections
from train import Recipe
from train.datasets import DATA_SETS, at_hand, data_folder
from train.recipes import built_in_recipes
from train.runs.portable import import_run
from train.runs.run import require_at_hand
from train.runs.summary import RunSummary, summaries
from ui.app.access import open_database, require
from ui.app.elements import show_doubt, show_error, show_quiet
from ui.app.navigation import DESCRIBE, STUDIES
from ui.pages.training.card import attempt, leave_if_asked, show_notice, show_run
from ui.widgets.binding import entered, entered_files, forget, keep_in_tab_only, kept, kept_files
from ui.workflows.training.held_out import why_work_is_held
from ui.workflows.training.runs import USUAL_RECIPE, Order, RecipeFile, launch_once, recipe_for, takes_corrections

_OWN_RECIPE, _NEW_MODEL, _NOTHING_YET = "Your own file…", "A new model", "Train on 0 corrections"
# The settings that are typed. They are read when the button is pressed, which may be before the page is drawn again.
_TYPED = ("run-name", "run-steps", "run-seed", "run-changes")

RUNS_SHOWN = 8
# A command may start a run while the page is idle.
SECONDS_WHILE_BUSY, SECONDS_WHILE_IDLE = 1.5, 10


def show_form() -> None:
    recipes = built_in_recipes()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    names = [*sorted(recipes, key=lambda name: name != USUAL_RECIPE), _OWN_RECIPE]
    name = row.selectbox("Recipe", names, width=280, **kept("run-recipe", names[0], names))
    chosen = _uploaded() if name == _OWN_RECIPE else name
    if chosen is None:
        return
    if isinstance(chosen, str) and chosen != USUAL_RECIPE:
        show_quiet(recipes[chosen], "recipe")
    try:
        recipe = recipe_for(Order(chosen))
        usual_base = real_name(recipe.base) or _NEW_MODEL
    except SortieError as error:
        show_error(error.message, "recipe")
        return

    # Each recipe has boxes of its own, so that choosing one brings its defaults.
    mark = chosen if isinstance(chosen, str) else "own"
    trained = generator_names() if recipe.writes_free_text else model_names()
    bases = [*[_NEW_MODEL] * bool(recipe.backbone), *(name for name in trained if name != PHRASEBOOK)]
    bases = list(dict.fromkeys([usual_base, *bases]))
    base = row.selectbox("Start from", bases, width=260, **kept(f"run-base-{mark}-{bases[0]}", bases[0], bases))
    warning, more = st.container(), st.expander("Data sets, settings and export")
    with more:
        order = _with_data(Order(chosen, "" if base == _NEW_MODEL else base), recipe, mark)
        _show_settings(recipe)

    label, is_ready = _offer(order)
    row.button(
        label,
        key="run-start",
        type="primary",
        icon=":material/play_arrow:",
        disabled=not is_ready,
        on_click=_start,
        args=(order, False),
    )
    held = why_work_is_held(open_database()) if order.corrections else ""
    if held:
        with warning:
            show_doubt(held, "held")
        row.page_link(STUDIES, label="Go to Studies", icon=":material/ballot:")
    elif label == _NOTHING_YET:
        row.page_link(DESCRIBE, label="Save a correction first", icon=":material/table_eye:")
    more.button(
        "Prepare for another machine",
        icon=":material/package_2:",
        help="Makes the run and its labels, and does not train. Export then gives one file for a machine with a GPU.",
        disabled=not is_ready,
        on_click=_start,
        args=(order, True),
    )
    show_notice("start")


def _uploaded() -> RecipeFile | None:
    files = kept_files("A recipe in TOML", "run-file")
    return RecipeFile(*files[0]) if files else None


def _with_data(order: Order, recipe: Recipe, mark: str) -> Order:
    known = list(dict.fromkeys([*at_hand(data_folder()), *map(str, recipe.datasets)]))
    datasets = st.multiselect(
        "Data sets",
        known,
        format_func=lambda name: DATA_SETS[name].title if name in DATA_SETS else name,
        placeholder="None" if known else "None is at hand",
        disabled=not known,
        **kept(f"run-datasets-{mark}", list(dict.fromkeys(map(str, recipe.datasets))), known),
    )
    if not known:
        st.caption("`sortie data get` downloads the published ones.")
    corrections = st.checkbox(
        "Learn from corrections and rejected sentences",
        help="Not counted: drafts, disputed items, and tables that are kept for validation, a test or a study.",
        **kept(f"run-corrections-{mark}", takes_corrections(recipe)),
    )
    return replace(order, datasets=datasets, corrections=corrections)


def _show_settings(recipe: Recipe) -> None:
    name, steps, seed, changes = _TYPED
    more = f", and {recipe.steps_per_correction} a correction" if recipe.steps_per_correction else ""
    left, middle, right = st.columns(3)
    left.text_input("Name", placeholder="The date and time", max_chars=80, **kept(name))
    middle.number_input("Steps", min_value=1, value=None, placeholder=f"{recipe.steps}{more}", **kept(steps, None))
    right.number_input("Seed", min_value=0, value=None, placeholder=str(recipe.seed), **kept(seed, None))
    st.text_area("Other settings of the recipe, one on a line", placeholder="batch_size=8", height=80, **kept(changes))


def _offer(order: Order) -> tuple[str, bool]:
    """The button's label, and whether there is something to train on."""
    try:
        require_at_hand(order.datasets or (), data_folder())
    except SortieError as error:
        show_doubt(error.message, "data")
        return "Train", False
    if not order.corrections:
        return "Train", True
    counts = {"correction": count_examples(open_database()), "rejection": count_rejections(open_database())}
    if held := [counted(count, noun) for noun, count in counts.items() if count]:
        return f"Train on {' and '.join(held)}", True
    if order.datasets or not order.base:
        return "Train", True
    return _NOTHING_YET, False


def _start(order: Order, labels_only: bool) -> None:
    def start() -> str | None:
        name, steps, seed, changes = (entered(key, None) for key in _TYPED)
        lines = [line for line in (changes or "").splitlines() if line.strip()]
        whole = replace(order, name=(name or "").strip() or None, steps=steps, seed=seed, changes=lines)
        if not launch_once(whole, labels_only):
            return "This run is in the queue already. For another, change its name, seed or settings."
        # Settings that a later visit would find again, in a folded panel, would change its run unseen.
        keep_in_tab_only("run-")
        return None

    attempt("start", start)


def show_import() -> None:
    with st.expander("Import a run from another machine"):
        kept_files("A zip file of the run's folder", "import-file")
        left, right = st.columns([2, 1])
        left.text_input("Or its folder or zip file on the machine that serves the app", **kept("import-path"))
        right.text_input("Import it as", placeholder="Its own name", max_chars=80, **kept("import-name"))
        st.button("Import", icon=":material/upload:", on_click=attempt, args=("import", _import))
        show_notice("import")


def _import() -> str:
    files, path, name = entered_files("import-file"), entered("import-path"), entered("import-name")
    if bool(files) == bool(path := path.strip()):
        raise SortieError("usage", "Give either a zip file or a path.")
    source = BytesIO(files[0][1]) if files else Path(os.path.expanduser(path))  # noqa: PTH111
    run = import_run(source, name.strip() or None)
    forget("import-")
    return f"Imported {run.name}."


def states(found: list[RunSummary]) -> list[tuple[str, bool]]:
    return [(summary.run.name, summary.is_live) for summary in found]


require("owner")

st.subheader("Train on your corrections", anchor=False)
st.write(
    "A run continues a model on a snapshot of your corrections and your collections' gold, mixed with other sentences "
    "so that it does not forget. Runs take turns, and go on if you close this page or stop the app."
)
show_form()
show_import()
drawn = states(summaries())


@st.fragment(run_every=SECONDS_WHILE_BUSY if any(is_live for _, is_live in drawn) else SECONDS_WHILE_IDLE)
def watch() -> None:
    require("owner")
    leave_if_asked()
    if states(found := summaries()) != drawn:  # the pace, or the models to start from, have changed
        st.rerun()
    live = sum(summary.is_live for summary in found)
    headings = {0: "Queue", live: "Earlier runs"}
    for place, summary in enumerate(found if st.session_state.get("all-runs") else found[: live + RUNS_SHOWN]):
        with st.container():  # one for each, so that a run that ends stays where it is
            heading = st.empty()
            if place in headings:
                heading.subheader(headings[place], anchor=False)
            show_run(summary, in_full=place == 0 or summary.state == "running")
    if len(found) > live + RUNS_SHOWN:
        st.toggle("Show all runs", key="all-runs")


watch()
