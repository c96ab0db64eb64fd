"""Answers, questions and progress bars, as people read them in a terminal."""

import json
import re
import sys
from collections.abc import Callable, Container, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from typing import Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

import engine
from engine import PROMISES, SortieError
from engine.models.catalogue import PHRASEBOOK
from ui.cli.requests import Answer
from ui.workflows.sentences.verdicts import (
    FROM_PHRASEBOOK,
    MEANINGS,
    not_understood,
    right_value,
    standing,
    tally,
    verdict_label,
)

_ROWS_SHOWN, _CHARACTERS_SHOWN = 30, 500
_STYLES = {"verified": "green", "supported": "green", "refuted": "red", "failed": "red", "estimate": "italic yellow"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _inert(text: str) -> str:
    """A cell's escape codes must not drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


def _shortened(cell: str) -> str:
    return _inert(cell[:_CHARACTERS_SHOWN]) + "…" * (len(cell) > _CHARACTERS_SHOWN)


def say(text: str, style: str = "") -> None:
    Console(soft_wrap=True).print(Text(_inert(text), style))


def note(text: str) -> None:
    print(_inert(text), file=sys.stderr)


def tell(answer: object, text: str, as_json: bool) -> None:
    if as_json:
        print(json.dumps(answer))
    else:
        say(text)


def confirm(consequences: str, yes: bool) -> None:
    if not yes:
        note(consequences)
        typer.confirm("Go on?", abort=True, err=True)


def write_bytes(content: bytes) -> None:
    """A file's content, exactly as it is unless a terminal would act on it."""
    if sys.stdout.isatty():
        sys.stdout.write(_inert(content.decode("utf-8-sig").replace("\r\n", "\n")))
    else:
        sys.stdout.buffer.write(content)
    sys.stdout.flush()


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
        header = Text.assemble(_shortened(column["name"]), (f"\n{column['type']}\n{column['role']}", "dim"))
        grid.add_column(header, justify="left" if column["type"] == "text" else "right", max_width=40)
    for at, row in enumerate(answer["rows"][:_ROWS_SHOWN]):
        cells = (Text(_shortened(cell)) for cell in row)
        grid.add_row(str(answer["rows_in_file"][at]), *cells, style="dim" if at in answer["summary_rows"] else None)
    console = Console(width=10_000)  # a long line may wrap, but no value is cut in two
    console.width = console.measure(grid).maximum
    console.print(grid)
    say(
        f"{len(answer['rows']):,} rows"
        + (f", of which {_ROWS_SHOWN} are shown" if len(answer["rows"]) > _ROWS_SHOWN else "")
    )
    say(answer["profile"]["summary"])
    doubts = " ".join([answer["doubt"], *(column["doubt"] for column in answer["columns"])])
    for line in answer["notes"]:
        if line not in doubts:  # every command ends with those
            note(line)


def note_guesses(table: engine.Table, with_file_notes: bool = True) -> None:
    """Which sheet was read and in what encoding, and the doubts."""
    for line in (*(table.as_read.unasked_notes if with_file_notes else ()), *table.doubts):
        note(line)
    if table.doubts:
        note("The options for this are --header, --totals, --type, --dates, --decimal and --hidden-cells.")


def show_outcome(answer: Answer) -> None:
    say(answer["text"], "bold")
    for number, step in enumerate(answer["trace"], 1):
        say(f"\n{number}. {step['programme']}")
        say(f"   {step['reading']} → {step['result']}", "dim")
        for line in step["notes"]:
            say(f"   {line}", "yellow")


def show_descriptions(answer: Answer, if_none: str) -> None:
    descriptions = answer["descriptions"]
    if not descriptions:
        note(if_none)
    for number, description in enumerate(descriptions, 1):
        status, proof = description["status"], description["proof"]
        say(f"{number}. {description['text']}", "bold")
        say(
            f"   {status}" + f", from the {PHRASEBOOK}" * (description["system"] == PHRASEBOOK), _STYLES.get(status, "")
        )
        if proof:
            _show_claim(proof)
        if description["columns"]:
            say(f"   {description['columns']}")
        declined = {own.slot for own in description["declined"]}
        _show_slots(description["order"], [slot for slot in description["slots"] if slot["name"] not in declined])
        for slot, reason, nearest in description["declined"]:
            say(f"   [{slot}] is left open. {reason}" + " The nearest readings:" * bool(nearest))
            for own in nearest:
                say(f"      {own.reading} → {own.value}")
                say(f"         {own.programme}", "dim")
    if "candidates" in answer:
        _show_candidates(answer)
    shown = {description[key] for description in descriptions for key in ("status", "system")}
    _note_meanings({**PROMISES, PHRASEBOOK: FROM_PHRASEBOOK}, shown)


def _show_candidates(answer: Answer) -> None:
    say("\nCandidates", "bold")
    if answer["mediators"]:
        say(f"Mediators: {', '.join(answer['mediators'])}", "dim")
    for candidate in answer["candidates"]:
        found, score = candidate["check"], candidate["score"]
        say(("" if score is None else f"{score:.2f}  ") + candidate["text"])
        verdict = verdict_label(found["verdict"], found["estimate"], found["confidence"]) if found else "failed"
        confounders = f"; confounders: {', '.join(candidate['confounders'])}" * bool(candidate["confounders"])
        shared = "" if candidate["consensus"] is None else f"; consensus: {candidate['consensus']:.2f}"
        say(f"      {verdict}{shared}{confounders}", "dim")


def show_checks(answer: Answer) -> None:
    checks = answer.get("sentences", [answer])
    standings = [standing(check["verdict"], check["estimate"]) for check in checks]
    for number, (check, name) in enumerate(zip(checks, standings, strict=True), 1):
        say(f"{number}. {check['sentence']}", "bold")
        say(f"   {verdict_label(check['verdict'], check['estimate'], check['confidence'])}", _STYLES.get(name, ""))
        _show_claim(check)
        if words := not_understood(check):
            say(f"   {words}")
        for line in _cells(check["trace"]):
            say(f"   Cells: {line}", "dim")
    if len(checks) > 1:
        verdicts = [(name, check["verdict"]) for name, check in zip(standings, checks, strict=True)]
        say(f"\n{len(checks)} sentences: {tally(verdicts)}.", "bold")
    _note_meanings(MEANINGS, set(standings))


def _show_claim(check: Mapping[str, Any]) -> None:
    if check["reason"]:
        say(f"   {check['reason']}")
    for correction in check["corrections"]:
        say(f"   {right_value(correction['written'], correction['right'], check['estimate'])}")
    if check["claim"]:
        say(f"   Read as: {check['reading']}", "dim")
        say(f"   Claim: {check['claim']}", "dim")


def _cells(trace: Sequence[Mapping[str, Any]]) -> list[str]:
    """What the claim found in the table: the result of each step that read cells."""
    return list(dict.fromkeys(f"{step['reading']} → {step['result']}" for step in trace if step["read"]))


def _note_meanings(meanings: Mapping[Any, str], shown: Set[str]) -> None:
    if lines := [f"{name}: {meaning}" for name, meaning in meanings.items() if name in shown]:
        note("\n".join(["", *lines]))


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


@contextmanager
def bars(stages: Container[str] | None = None) -> Iterator[Callable[[str, int, int], None]]:
    """Gives a listener for (stage, done, total). Only `stages` get a bar, if they are named."""
    columns = TextColumn("{task.description:<10}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    tasks: dict[str, TaskID] = {}
    with Progress(*columns, console=Console(stderr=True)) as progress:

        def advance(stage: str, done: int, total: int) -> None:
            if stages is None or stage in stages:
                if stage not in tasks:  # the steps from before a resume must not count towards its pace
                    tasks[stage] = progress.add_task(stage, completed=done, total=total)
                progress.update(tasks[stage], completed=done, total=total)

        yield advance


@contextmanager
def passing_bar(label: str = "") -> Iterator[Callable[..., None]]:
    """One bar, which only a terminal gets and which leaves no line. Gives a listener for (done, total, label)."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(label, total=None)
        yield lambda done, total, now=None: progress.update(task, completed=done, total=total, description=now)
