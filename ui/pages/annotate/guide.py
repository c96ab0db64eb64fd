"""The programme language, taught by example. Each example runs as it is shown, and can be changed."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from engine import Table, parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.soundness import review
from engine.language.operators import operator_table
from ui.app.elements import show_error, show_note


class WorkedExample(NamedTuple):
    title: str
    point: str
    template: str
    # For [ENT1], [ENT2] and so on.
    programmes: tuple[str, ...]
    order: tuple[str, ...] = ("ENT1",)


TABLE = """Ferry,Fuel,Built,Seats
Marram,electric,2021,240
Petrel,diesel,2006,410
Thrift,diesel,1998,180
Tern,diesel,2016,330"""
EXAMPLES = (
    WorkedExample(
        "Highest",
        "A slot is a name or number that a programme computes. A column is written `<Seats>`. `MIN`, `AVG` and `TOTAL` "
        "work like `MAX`: try one.",
        "The highest number of seats is [ENT1].",
        ("MAX(<Seats>)",),
    ),
    WorkedExample(
        "Which row",
        "`ARGMAX` finds the row, and `SELECT` reads another column there. `NTH_ARGMAX(<Seats>, 2)` finds the second.",
        "[ENT1] has the most seats.",
        ("SELECT(<Ferry>, ARGMAX(<Seats>))",),
    ),
    WorkedExample(
        "Counting",
        "`FILTER` keeps the cells that pass a test: `EQ`, `NEQ`, `GT`, `GEQ`, `LT` or `LEQ`. "
        "Text goes in quotation marks.",
        "[ENT1] ferries run on diesel.",
        ('COUNT(FILTER(<Fuel>, EQ("diesel")))',),
    ),
    WorkedExample(
        "Looking up",
        "A sentence may simply choose what to talk about: `SELECT(<Ferry>, 4)` is the fourth ferry. Another slot then "
        "uses it as `[ENT1]`, and comes after it in the order.",
        "[ENT1] was built in [ENT2].",
        ("SELECT(<Ferry>, 4)", "SELECT(<Built>, ARGWHERE(<Ferry>, EQ([ENT1])))"),
        ("ENT1", "ENT2"),
    ),
    WorkedExample(
        "Some rows",
        "To speak of some rows only, `SELECT` them first.",
        "Diesel ferries have [ENT1] seats in all.",
        ('TOTAL(SELECT(<Seats>, ARGWHERE(<Fuel>, EQ("diesel"))))',),
    ),
    WorkedExample(
        "Groups",
        "Where a subject covers several rows, combine them first. `TOTAL_BY`, `AVG_BY` and `COUNT_BY` give one figure "
        "for each group. `YEARS`, `QUARTERS` and `MONTHS` group dates.",
        "The fuel with the most seats in all is [ENT1].",
        ("SELECT(<Fuel>, ARGMAX(TOTAL_BY(<Seats>, <Fuel>)))",),
    ),
    WorkedExample(
        "Shares",
        "`SHARE` is a part of a whole, in per cent. `TOP` keeps the highest few, and `RANK` gives a value's place.",
        "The two largest ferries have [ENT1]% of the seats.",
        ("ROUND(SHARE(TOTAL(TOP(<Seats>, 2)), TOTAL(<Seats>)), 0)",),
    ),
    WorkedExample(
        "Change",
        "`GROWTH` is a change in per cent, and `DIFF` one in units or points. `CHANGES` lists each period's step.",
        "From the oldest ferry to the newest, seats grew by [ENT1]%.",
        ("ROUND(GROWTH(SELECT(<Seats>, ARGMIN(<Built>)), SELECT(<Seats>, ARGMAX(<Built>))), 0)",),
    ),
    WorkedExample(
        "Coincidence",
        "This gives the right name for the wrong reason: Petrel is only the second row. A gold programme says what the "
        "words say, so it stays right on another table. Change it to `SELECT(<Ferry>, ARGMAX(<Seats>))`.",
        "[ENT1] has the most seats.",
        ("SELECT(<Ferry>, 2)",),
    ),
)
_HOW = """You rarely need to write a programme. For each item:

1. Read the sentence, and what each slot's programme **reads as**. If they say the same, press **Enter**.
2. If a slot is wrong, press its **number**, the **letter** of the candidate that means the same, and **Enter**.
3. If no candidate has the right value, press **V** and type it. Sortie lists the programmes that give it.

A slot marked **coincidence?** may give the right value for the wrong reason, so Enter opens it in place of saving.
To make a slot of words that have none, click them. Every change is kept at once, and **U** undoes it."""


@st.cache_resource(show_spinner=False)
def _table() -> Table:
    return parse_table(TABLE, "Ferries")


@st.dialog("Guide", width="large")
def show_guide() -> None:
    st.markdown(_HOW)
    *tabs, reference = st.tabs([*(lesson.title for lesson in EXAMPLES), "All operators"])
    for at, (tab, lesson) in enumerate(zip(tabs, EXAMPLES, strict=True)):
        with tab:
            _show_lesson(lesson, f"guide-{at}")
    reference.markdown(operator_table())


def _show_lesson(lesson: WorkedExample, key: str) -> None:
    st.markdown(lesson.point)
    example, cells = st.columns([3, 2])
    table = _table()
    cells.dataframe(pd.DataFrame({column.name: column.texts for column in table.columns}), hide_index=True)
    with example:
        st.code(lesson.template, language=None)
        programmes = {
            f"ENT{n}": st.text_input(f"ENT{n}", programme, key=f"{key}-{n}", live="300ms", autocomplete="off")
            for n, programme in enumerate(lesson.programmes, 1)
        }
        found = review(table, Annotation(lesson.template, programmes, lesson.order))
        readings = [f"[{slot.name}] is {slot.outcome.reading}." for slot in found.description.slots if slot.outcome]
        show_note("\n".join([found.text, *readings]), key)
        if found.problems:
            show_error(found.reason, key)
