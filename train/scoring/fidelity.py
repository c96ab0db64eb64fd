"""Judging sentences against their tables, and the judges against people's labels."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from engine.errors import SortieError
from engine.evaluation.judging import Judge, Parser, is_accepted, load_judge
from engine.files import home, make_folder, write_json
from engine.tables.table import Table
from train.datasets import Entry
from train.datasets.formats import LOGICNLG_PAIRS, find
from train.datasets.statements import validation_entries
from train.workers import Report, in_chunks

PARSER, ENTAILMENT = "parser", "entailment"
# Written by `python -m benchmarks.systems judges`.
SHIPPED_ACCURACIES = Path(__file__).with_name("judges.json")
# A table, and the sentences to judge on it.
Case = tuple[Entry, Sequence[str]]
Beliefs = list[float | None]


def beliefs(kind: str, judge: str, cases: Sequence[Case], workers: int, report: Report) -> Beliefs:
    """One for each sentence, in order. Only the parser is worth several processes."""
    shared = in_chunks(partial(_judged, kind, judge), cases, 25, workers if kind == PARSER else 1, report)
    return [belief for own in shared for belief in own]


def _judged(kind: str, name: str, cases: Sequence[Case]) -> list[Beliefs]:
    judge: Judge = Parser() if kind == PARSER else load_judge(name)
    claims: dict[tuple[int, str], tuple[Table, str]] = {}
    for at, (entry, sentences) in enumerate(cases):
        with suppress(SortieError):  # then nothing is true of it
            table = entry.table()
            claims |= {(at, sentence): (table, sentence) for sentence in sentences if sentence.strip()}
    found = dict(zip(claims, judge.beliefs(list(claims.values())), strict=True))
    return [[found.get((at, sentence)) for sentence in sentences] for at, (_, sentences) in enumerate(cases)]


def measure_accuracy(kind: str, judge: str, data: Path, workers: int, report: Report) -> dict[str, Any]:
    """On the half of LogicNLG's true and false pairs that nothing was tuned on. What is not read counts as false."""
    labelled = list(validation_entries(data, "report"))
    found = beliefs(kind, judge, [(entry, list(labels)) for entry, labels in labelled], workers, report)
    pairs = list(zip(map(is_accepted, found), (label for _, own in labelled for label in own.values()), strict=True))
    return {
        "accuracy": round(100 * fmean(said == label for said, label in pairs), 1),
        "accepts_true": round(100 * fmean(said for said, label in pairs if label), 1),
        "accepts_false": round(100 * fmean(said for said, label in pairs if not label), 1),
        "sentences": len(pairs),
    }


def own_name(kind: str) -> str:
    return f"Sortie's {kind} judge"


def judge_card(kind: str, judge: str, data: Path, report: Report) -> dict[str, Any]:
    """Its name and its accuracy. Another's judge is measured once, if the pairs are at hand."""
    if kind == PARSER or not judge:
        return {"name": own_name(kind), **json.loads(SHIPPED_ACCURACIES.read_bytes())[kind]}
    stamps = [(path.name, path.stat().st_mtime_ns) for path in sorted(Path(judge).expanduser().glob("*.*"))]
    kept = home() / "judges" / f"{hashlib.sha256(json.dumps([judge, stamps]).encode()).hexdigest()[:24]}.json"
    with suppress(OSError, ValueError, TypeError):
        return {"name": judge, **json.loads(kept.read_bytes())}
    if not find(data / "logicnlg", LOGICNLG_PAIRS):
        reason = (
            f"Its accuracy is unknown, since {data / 'logicnlg' / LOGICNLG_PAIRS} is missing: sortie data get logicnlg"
        )
        return {"name": judge, "accuracy": None, "reason": reason}
    measured = measure_accuracy(kind, judge, data, 1, report)
    with suppress(OSError):
        make_folder(kept.parent)
        write_json(kept, measured)
    return {"name": judge, **measured}
