"""Writing a system's outputs for a data set, and scoring anyone's."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from engine import SortieError
from engine.display import counted
from engine.files import write_json
from train.scoring.benchmark import Benchmark, fault_lines, read_outputs
from train.scoring.fidelity import ENTAILMENT, PARSER
from train.scoring.scores import (
    FIGURES,
    GIVEN,
    METRICS,
    SAVED,
    TABLE_ONLY,
    TRUSTED_METRICS,
    Row,
    checked_name,
    judge_line,
    metrics_named,
    namesake,
    save_row,
    score,
)
from train.scoring.writing import OFFERED, PICKS, Writing
from train.workers import usable_cores
from ui.cli.output import bars, note, say
from ui.cli.requests import AsJson, Data

DataSet = Annotated[str, typer.Option(help="logicnlg, logic2text, scigen, or another name from `sortie data`.")]
Judge = Annotated[str, typer.Option(help="A TabFact classifier on the hub or in a folder. Default: Sortie's own.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes. Default: one for each core.")]


def register(cli: typer.Typer) -> None:
    cli.command()(outputs)
    cli.command("score")(score_outputs)


def outputs(
    file: Annotated[Path, typer.Argument(help="A new JSON file for the sentences.", show_default=False)],
    model: Annotated[str, typer.Option(help="Any system that `describe` takes.")] = "current",
    dataset: DataSet = "logicnlg",
    data: Data = None,
    split: Annotated[str, typer.Option(help="train, validation or test.")] = "validation",
    table_only: Annotated[bool, typer.Option("--table-only", help="Do not give it the references' columns.")] = False,
    pick: Annotated[str, typer.Option(help=f"Which candidate: {', '.join(PICKS)}.")] = OFFERED,
    tables: Annotated[int | None, typer.Option(min=1, help="Only the split's first tables.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other sentences.")] = 0,
    spread: Annotated[float, typer.Option(help="Of DCVED's z_c. Less gives likelier, less varied sentences.")] = 1.0,
    judge: Judge = "",
    workers: Workers = None,
) -> None:
    """Write a system's sentences for every table of a data set, in that data set's form."""
    if file.exists() or not file.parent.is_dir():
        raise SortieError("usage", f"Cannot write {file}. Name a new file, in a folder that exists.")
    benchmark = Benchmark.open(dataset, split, data).first(tables)
    writing = Writing(model, benchmark.style, table_only, [pick], seed, judge, spread=spread)
    with bars() as listener:
        written = writing.outputs(benchmark, workers or usable_cores(), lambda *done: listener("Writing", *done))[pick]
    try:
        write_json(file, written)
    except OSError as error:
        raise SortieError("data", f"Cannot write {file}: {error.strerror}.") from error
    for line in fault_lines({"empty": [key for key, own in written.items() if not all(own)]}):
        note(line)
    print(file)


def score_outputs(
    file: Annotated[Path, typer.Argument(help="JSON by table, or a list or lines in order.", show_default=False)],
    dataset: DataSet = "logicnlg",
    data: Data = None,
    split: Annotated[str, typer.Option(help="train, validation or test.")] = "test",
    metrics: Annotated[str, typer.Option(help=f"Some of {','.join(METRICS)}, or all.")] = "",
    judge: Judge = "",
    retokenise: Annotated[
        bool, typer.Option("--retokenise", help="Space the punctuation as the references do, first.")
    ] = False,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", help="Keep it for the Compare page, in place of any of that name.")
    ] = None,
    table_only: Annotated[bool, typer.Option("--table-only", help="With --save: it had no given columns.")] = False,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """BLEU, diversity and fidelity of any system's outputs."""
    usual = METRICS if as_json or judge else TRUSTED_METRICS
    wanted, name = metrics_named(metrics) if metrics else usual, None if save is None else checked_name(save)
    benchmark = Benchmark.open(dataset, split, data)
    found = read_outputs(file, benchmark)
    found = found.in_style(benchmark.style) if retokenise else found
    with bars() as listener:
        scores = score(found, benchmark, wanted, judge, workers or usable_cores(), listener)
    print(json.dumps(scores)) if as_json else _show(scores, benchmark)
    for line in fault_lines(scores):
        note(line)
    if name:
        setting = TABLE_ONLY if table_only else GIVEN
        row = Row(name, SAVED, setting, scores, sentences=found.sentences, data=str(benchmark.data))
        if namesake(row):
            note(f"These scores replace those of other sentences that were saved as “{name}”.")
        save_row(row)


def _show(scores: Mapping[str, Any], benchmark: Benchmark) -> None:
    counts = f"{counted(scores['sentences'], 'sentence')} on {scores['tables']:,} of {len(benchmark.entries):,} tables"
    say(f"{benchmark.title}: {counts}", "bold")
    for key, label in FIGURES.items():
        if key in scores:
            corpus = f"   of the corpus {scores[f'corpus_{key}']:.2f}" if f"corpus_{key}" in scores else ""
            say(f"{label:<21}{'n/a' if scores[key] is None else format(scores[key], '.2f'):>6}{corpus}")
        if key == f"{PARSER}_fidelity" and key in scores:
            say(f"  It read {scores['parsed']:.1f}% of the sentences, and counts the rest as false.", "dim")
        if (kind := key.removesuffix("_fidelity")) in (PARSER, ENTAILMENT) and key in scores:
            say(f"  {judge_line(scores['judges'][kind])}", "dim")
    if "judges" not in scores:
        note("BLEU says little about truth: on LogicNLG one fixed sentence, `--model pattern`, rivals trained systems.")
