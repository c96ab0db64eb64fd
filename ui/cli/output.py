"""Answers, as people read them in a terminal."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from engine import SortieError
from ui.cli.batch import Answer

_ROWS_SHOWN = 30
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _inert(text: str) -> str:
    """A cell's escape codes must not drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


def say(text: str, style: str = "") -> None:
    Console(soft_wrap=True).print(Text(_inert(text), style))


def note(text: str) -> None:
    print(_inert(text), file=sys.stderr)


def explain(error: SortieError) -> str:
    return _inert(f"Error ({error.kind}): {error.message}")


def with_pointer(error: SortieError, programme: str) -> SortieError:
    """The same error, with its place marked under the programme."""
    if error.span is None or len(programme) > 200 or "\n" in programme:
        return error
    start, end = error.span
    return SortieError(
        error.kind, f"{error.message}\n  {programme}\n  {' ' * start}{'^' * max(1, end - start)}", error.span
    )


def show_table(answer: Answer) -> None:
    grid = Table(title=Text(_inert(answer["title"])) or None, box=box.SIMPLE_HEAD)
    grid.add_column("", justify="right", style="dim")
    for column in answer["columns"]:
        header = Text.assemble(_inert(column["name"]), (f"\n{column['type']}\n{column['role']}", "dim"))
        grid.add_column(header, justify="left" if column["type"] == "text" else "right", max_width=40)
    for at, row in enumerate(answer["rows"][:_ROWS_SHOWN]):
        cells = (Text(_inert(cell)) for cell in row)
        grid.add_row(str(answer["rows_in_file"][at]), *cells, style="dim" if at in answer["summary_rows"] else None)
    console = Console(width=10_000)  # a long line may wrap, but no value is cut in two
    console.width = console.measure(grid).maximum
    console.print(grid)
    say(
        f"{len(answer['rows']):,} rows"
        + (f", of which {_ROWS_SHOWN} are shown" if len(answer["rows"]) > _ROWS_SHOWN else "")
    )
    doubts = " ".join([answer["doubt"], *(column["doubt"] for column in answer["columns"])])
    for line in answer["notes"]:
        if line not in doubts:  # every command ends with those
            note(line)


def note_doubts(doubts: Sequence[str]) -> None:
    for doubt in doubts:
        note(doubt)
    if doubts:
        note("The options for this are --header, --totals, --type, --dates and --decimal.")


def show_outcome(answer: Answer) -> None:
    say(answer["text"], "bold")
    for number, step in enumerate(answer["trace"], 1):
        say(f"\n{number}. {step['programme']}")
        say(f"   {step['reading']} → {step['result']}", "dim")
        for line in step["notes"]:
            say(f"   {line}", "yellow")


def show_descriptions(answer: Answer) -> None:
    if not answer["descriptions"]:
        note("The model found nothing to compute in this table. Try --template, or a table with more rows.")
    for number, description in enumerate(answer["descriptions"], 1):
        say(f"{number}. {description['text']}", "bold")
        _show_slots(description["order"], description["slots"])


def show_labels(answer: Answer) -> None:
    say(answer["template"], "bold")
    for number, suite in enumerate(answer["suites"], 1):
        say(f"Suite {number}")
        _show_slots(suite["order"], suite["slots"])
    if answer["unexplained"]:
        note(f"No programme gives: {', '.join(answer['unexplained'])}")
    elif not answer["suites"]:
        note("The sentence names no cell and no number.")


def _show_slots(order: Sequence[str], slots: Sequence[Mapping[str, Any]]) -> None:
    for slot in sorted(slots, key=lambda slot: order.index(slot["name"])):
        result = (
            f"failed: {slot['error']['message']}"
            if slot["error"]
            else slot["text"] + " (a free choice)" * slot["choice"]
        )
        say(f"   [{slot['name']}] = {slot['programme']} → {result}", "dim")
