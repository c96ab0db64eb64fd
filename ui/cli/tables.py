"""The commands that take a table: read, run, describe, check and label."""

import csv
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import engine
from engine import SortieError
from engine.files import write_atomically
from engine.models.catalogue import CURRENT, require_programmes
from engine.profile.layout.roles import roles
from engine.profile.profile import profile
from engine.search.labelling import BETA
from engine.tables.formats.detection import FORMATS
from ui.cli import output
from ui.cli.requests import Answer, AsJson, Chosen, Request, answer_batch, takes_choices
from ui.workflows.sentences.report_files import FORMATS as REPORT_FORMATS
from ui.workflows.sentences.report_files import LARGEST_FILE, report_text
from ui.workflows.sentences.verdicts import checks_json, columns_named, declined_slots, nothing_found, sampled

TableFile = Annotated[str | None, typer.Argument(help=f"A file in {FORMATS}.", show_default=False)]
Title = Annotated[str | None, typer.Option(help="What the table is about.")]
Batch = Annotated[Path | None, typer.Option(help="A JSONL file with the arguments of one call on each line.")]


@takes_choices
def read(
    table: TableFile = None, title: Title = None, as_json: AsJson = False, batch: Batch = None, *, chosen: Chosen
) -> None:
    """Show how a file was understood."""

    def answer(request: Request) -> Answer:
        found = request.table
        return {
            "title": found.title,
            "columns": [
                {"name": column.name, "type": column.type, "role": column.role or role, "doubt": column.doubt}
                | ({"path": list(dict.fromkeys(filter(None, column.path)))} if column.path else {})
                | ({"outline": column.outline} if column.outline else {})
                for column, role in zip(found.columns, roles(found), strict=True)
            ],
            "rows": [found.row(at) for at in range(found.row_count)],
            "summary_rows": list(found.summary_rows),
            "notes": list(found.notes),
            "doubt": found.doubt,
            "header_in_file": list(found.as_read.header_rows),
            "rows_in_file": list(found.as_read.rows),
            "choices": found.choices,
            "profile": profile(found).to_json(),
            "sheet": found.as_read.name,
            "sheets": list(found.as_read.sheet_names),
        }

    _respond({**chosen, "table": table, "title": title}, answer, output.show_table, as_json, batch)


@takes_choices
def run(
    table: TableFile = None,
    programme: Annotated[str | None, typer.Argument(help='Such as "MAX(<price>)".', show_default=False)] = None,
    syntax: Annotated[str, typer.Option(help="sortie or logic2text.")] = "sortie",
    title: Title = None,
    as_json: AsJson = False,
    batch: Batch = None,
    *,
    chosen: Chosen,
) -> None:
    """Execute a programme, with its trace."""

    def answer(request: Request) -> Answer:
        return engine.run(request.table, request.need("programme"), syntax=request.need("syntax")).to_json()

    try:
        _respond(
            {**chosen, "table": table, "title": title, "programme": programme, "syntax": syntax},
            answer,
            output.show_outcome,
            as_json,
            batch,
        )
    except SortieError as error:
        raise output.with_pointer(error, programme or "") from None


@takes_choices
def describe(
    table: TableFile = None,
    n: Annotated[int, typer.Option("-n", "--number", help="How many descriptions.")] = 5,
    title: Title = None,
    columns: Annotated[str | None, typer.Option(help="Speak of these columns only: A,B.")] = None,
    template: Annotated[str | None, typer.Option(help='Fill this one: "[ENT] has the highest price."')] = None,
    logic: Annotated[str | None, typer.Option(help=f"Only this kind: {', '.join(engine.LOGIC_TYPES)}.")] = None,
    like: Annotated[str | None, typer.Option(help="More sentences like this one.")] = None,
    model: Annotated[
        str, typer.Option(help="A name from `sortie models`, a folder, or two joined: sortie+dcved.")
    ] = CURRENT,
    seed: Annotated[int, typer.Option(help="Another seed gives other descriptions.")] = 0,
    candidates: Annotated[bool, typer.Option("--candidates", help="Also all that DCVED drew, with verdicts.")] = False,
    export: Annotated[
        list[Path] | None, typer.Option(help="Also write the summary to this .md file, or with charts to this .html.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Let --export replace a file that is there.")] = False,
    as_json: AsJson = False,
    batch: Batch = None,
    *,
    chosen: Chosen,
) -> None:
    """Describe a table, or fill a template."""

    def answer(request: Request) -> Answer:
        count = request.get("n", int)
        count, names, own_seed = n if count is None else count, _column_names(request), request.get("seed", int) or 0
        asked = {key: request.get(key, str) for key in ("template", "logic", "like")}
        drawn = sampled(request.table, count, names, request.need("model"), own_seed) if candidates else None
        if drawn and all(own is None for own in asked.values()):
            found = drawn.offered[:count]
        else:
            found = engine.describe(
                request.table, count, columns=names, model=request.need("model"), seed=own_seed, **asked
            )
        for path in export or ():
            _export(path, request.table, found)
        listed = [description.to_json() for description in found]
        for own, description in zip(listed, found, strict=True) if not (as_json or batch) else ():
            own["columns"] = columns_named(description)
            own["declined"] = declined_slots(request.table, description, description)
        return {"descriptions": listed, **(drawn.judged if drawn else {})}

    for path in export or ():
        _check_export(path, table, batch, force)
    engine.load_model(model)  # one message, not one for each line of a batch
    arguments = {
        **chosen,
        "table": table,
        "title": title,
        "columns": columns,
        "template": template,
        "logic": logic,
        "like": like,
        "model": model,
        "seed": seed,
    }
    _respond(arguments, answer, partial(output.show_descriptions, if_none=nothing_found(logic, like)), as_json, batch)


@takes_choices
def check(
    table: TableFile = None,
    sentence: Annotated[
        str | None, typer.Argument(help="A sentence or a paragraph, or - for standard input.", show_default=False)
    ] = None,
    file: Annotated[
        str | None, typer.Option(metavar="REPORT", help=f"A report in {REPORT_FORMATS}, in place of SENTENCE.")
    ] = None,
    title: Title = None,
    model: Annotated[str, typer.Option(help="A name from `sortie models`, or a folder, whose reader reads.")] = CURRENT,
    fail_on_refuted: Annotated[
        bool, typer.Option("--fail-on-refuted", help="Exit 1 if a sentence is refuted, by a proof or an estimate.")
    ] = False,
    as_json: AsJson = False,
    batch: Batch = None,
    *,
    chosen: Chosen,
) -> None:
    """Fact-check a sentence, a paragraph or a report against a table."""
    verdicts = set()

    def answer(request: Request) -> Answer:
        found = checks_json(engine.check_text(request.table, _text(request), model=request.need("model")))
        verdicts.add(found["verdict"])
        return found

    require_programmes(model)  # one message, not one for each line of a batch
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if sentence == "-" else sentence
    report = file and str(Path(file).absolute()) if batch else file
    arguments = {**chosen, "table": table, "title": title, "sentence": text, "file": report, "model": model}
    _respond(arguments, answer, output.show_checks, as_json, batch)
    if fail_on_refuted and "refuted" in verdicts:
        raise typer.Exit(1)


def _text(request: Request) -> str:
    if (name := request.get("file", str)) is None:
        return request.need("sentence")
    if request.get("sentence", str) is not None:
        raise SortieError("usage", "Give either a sentence or a file.")
    try:
        with (request.folder / name).open("rb") as file:
            content = file.read(LARGEST_FILE * 10**6 + 1)
    except (OSError, ValueError) as error:
        raise SortieError("usage", f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from error
    text, note = report_text(content, name)
    if note:
        output.note(note)
    return text


@takes_choices
def label(
    table: TableFile = None,
    sentence: Annotated[str | None, typer.Argument(help="A sentence about the table.", show_default=False)] = None,
    title: Title = None,
    beta: Annotated[int, typer.Option(min=1, help="The most suites to give.")] = BETA,
    printed: Annotated[bool, typer.Option("--printed", help="Search only the paper's heuristic set.")] = False,
    spacy: Annotated[str | None, typer.Option(help="A trained spaCy pipeline, such as en_core_web_sm.")] = None,
    as_json: AsJson = False,
    batch: Batch = None,
    *,
    chosen: Chosen,
) -> None:
    """Find the template and the programmes behind a sentence."""

    def answer(request: Request) -> Answer:
        found, text = request.table, request.need("sentence")
        return engine.label(
            found, text, beta=beta, heuristics="printed" if printed else "extended", pipeline=spacy
        ).to_json()

    _respond(
        {**chosen, "table": table, "title": title, "sentence": sentence}, answer, output.show_labels, as_json, batch
    )


def _respond(
    arguments: Mapping[str, Any],
    answer: Callable[[Request], Answer],
    show: Callable[[Answer], None],
    as_json: bool,
    batch: Path | None,
) -> None:
    if (batch is None) == (arguments["table"] is None):
        raise SortieError("usage", "Give either a table or --batch FILE.jsonl.")
    if batch:
        answer_batch(batch, arguments, answer)
    elif as_json:
        print(json.dumps(answer(Request(arguments))))
    else:
        show(answer(Request(arguments)))
    if not batch:
        table = Request(arguments).table
        output.note_guesses(table, with_file_notes=show is not output.show_table)


def _check_export(path: Path, table: str | None, batch: Path | None, force: bool) -> None:
    if batch:
        raise SortieError("usage", "--export writes one table's summary, and so cannot go with --batch.")
    if path.suffix.lower() not in (".md", ".html"):
        raise SortieError("usage", f"--export takes a file that ends in .md or .html, not “{path}”.")
    if table and path.resolve() == Path(table).resolve():
        raise SortieError("usage", f"{path} is the table itself. Export to another file.")
    if path.exists() and not force:
        raise SortieError("usage", f"{path} is already there. Give --force to replace it.")


def _export(path: Path, table: engine.Table, descriptions: Sequence[engine.Description]) -> None:
    from ui.workflows.sentences.summaries import as_html, as_markdown  # no other command waits for plotly

    write = as_markdown if path.suffix.lower() == ".md" else as_html
    try:
        write_atomically(path, write(table, descriptions).encode())
    except OSError as error:
        raise SortieError("usage", f"Cannot write {path}: {error.strerror}.") from error
    output.note(f"Wrote {path}.")


def _column_names(request: Request) -> list[str] | None:
    """A list in a batch line, or else comma-separated, with quotation marks around a name that holds a comma."""
    listed = request.arguments.get("columns")
    if isinstance(listed, list):
        return [str(name) for name in listed]
    text = request.get("columns", str)
    return (
        [name for name in next(csv.reader([" ".join(text.split())], skipinitialspace=True)) if name] if text else None
    )
