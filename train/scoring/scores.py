"""A system's scores on a benchmark, and the saved rows of the table that compares systems."""

from __future__ import annotations

import hashlib
import json
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from statistics import fmean
from typing import Any

from engine.errors import SortieError, check_format
from engine.evaluation.judging import is_accepted
from engine.files import home, make_folder, write_json
from engine.metrics.bleu import corpus_bleu, distinct_2, self_bleu, sentence_bleu
from train.datasets.formats import sentences_of
from train.scoring.benchmark import Benchmark, Outputs, references
from train.scoring.fidelity import ENTAILMENT, PARSER, beliefs, judge_card, own_name

BLEU, DIVERSITY = "bleu", "diversity"
METRICS = (BLEU, DIVERSITY, PARSER, ENTAILMENT)
# Sortie's own entailment judge accepts more of one fixed, mostly false pattern than of people's true sentences.
TRUSTED_METRICS = (BLEU, DIVERSITY, PARSER)
FIGURES = {
    "bleu1": "BLEU-1",
    "bleu2": "BLEU-2",
    "bleu3": "BLEU-3",
    "parser_fidelity": "Parser fidelity",
    "entailment_fidelity": "Entailment fidelity",
    "distinct2": "Distinct-2",
    "self_bleu": "Self-BLEU",
}
_OTHER_NAMES = {"distinct": DIVERSITY, "distinct2": DIVERSITY, "self-bleu": DIVERSITY, "nli": ENTAILMENT}
Listener = Callable[[str, int, int], None]

SCORES_FORMAT = 1
GIVEN, TABLE_ONLY = SETTINGS = ("given columns", "table only")
OURS, RELEASED, SAVED = "ours", "released outputs", "saved here"
PRINTED_FIGURES = ("BLEU-1", "BLEU-2", "BLEU-3", "SP-Acc", "NLI-Acc")
# Written by `python -m benchmarks.systems report`.
RESULTS = Path(__file__).with_name("results.json")
_LONGEST_NAME = 80


def metrics_named(text: str) -> list[str]:
    names = [_OTHER_NAMES.get(name, name) for name in text.lower().replace(",", " ").split()]
    if "all" in names:
        return list(METRICS)
    if not names or set(names) - set(METRICS):
        raise SortieError("usage", f"The metrics are {', '.join(METRICS)} and all, not “{text}”.")
    return names


def score(
    outputs: Outputs,
    benchmark: Benchmark,
    metrics: Collection[str] = METRICS,
    judge: str = "",
    workers: int = 1,
    listener: Listener = lambda stage, done, total: None,
) -> dict[str, Any]:
    """`judge` names an entailment model other than the shipped one."""
    written = [(benchmark.entries[key], own) for key, own in outputs.sentences.items()]
    cases = written
    if benchmark.has_paragraphs:
        cases = [(entry, [each for text in own for each in sentences_of(text) or [text]]) for entry, own in written]
    found: dict[str, Any] = {"dataset": benchmark.data_set.name, "split": benchmark.split, "tables": len(written)}
    found["sentences"] = sum(len(own) for _, own in cases)
    for order in (1, 2, 3) if BLEU in metrics else ():
        pairs = [(text, references(entry)) for entry, own in written for text in own]
        found[f"bleu{order}"] = _mean(sentence_bleu(*pair, order) for pair in pairs)
        found[f"corpus_bleu{order}"] = round(100 * corpus_bleu(pairs, order), 4)
    if DIVERSITY in metrics:
        found["distinct2"] = _mean(distinct_2(own) for _, own in cases)
        found["self_bleu"] = _mean(self_bleu(own) for _, own in cases)
    for kind in (kind for kind in (ENTAILMENT, PARSER) if kind in metrics):
        judged = beliefs(kind, judge, cases, workers, partial(listener, f"Judging by {kind}"))
        found[f"{kind}_fidelity"] = _mean(map(is_accepted, judged))
        if kind == PARSER:
            found["parsed"] = _mean(belief is not None for belief in judged)
        card = judge_card(kind, judge, benchmark.data, partial(listener, "Measuring the judge"))
        found["judges"] = {**found.get("judges", {}), kind: card}
    return {**found, **outputs.faults}


def _mean(shares: Iterable[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return round(100 * fmean(known), 4) if known else None


def trusted(scores: Mapping[str, Any]) -> dict[str, Any]:
    """Without what Sortie's own entailment judge said."""
    judges = dict(scores.get("judges", {}))
    if judges.get(ENTAILMENT, {}).get("name") != own_name(ENTAILMENT):
        return dict(scores)
    del judges[ENTAILMENT]
    return {**{key: own for key, own in scores.items() if key != f"{ENTAILMENT}_fidelity"}, "judges": judges}


def judge_line(card: dict[str, Any]) -> str:
    if card.get("accuracy") is None:
        return f"{card['name']}. {card['reason']}"
    return (
        f"{card['name']} is right on {card['accuracy']}% of {card['sentences']:,} sentences that people labelled. "
        f"It accepts {card['accepts_true']}% of the true ones and {card['accepts_false']}% of the false."
    )


@dataclass(frozen=True)
class Row:
    system: str
    source: str
    setting: str
    # As `score` gives them.
    scores: Mapping[str, Any]
    budget: str = ""
    command: str = ""
    note: str = ""
    # Only a saved row has its sentences, by table, and the folder where their tables were.
    sentences: Mapping[str, Sequence[str]] = field(default_factory=dict)
    data: str = ""

    @property
    def benchmark(self) -> tuple[str, str]:
        return self.scores["dataset"], self.scores["split"]


def measured_rows() -> list[Row]:
    return [Row(**{key: own[key] for key in own.keys() - {"run"}}) for own in json.loads(RESULTS.read_bytes())["rows"]]


def printed_rows(dataset: str) -> dict[str, list[float]]:
    found: dict[str, list[float]] = tomllib.loads(RESULTS.with_name("printed.toml").read_text("utf-8")).get(dataset, {})
    return found


def checked_name(name: str) -> str:
    if not 0 < len(tidy := " ".join(name.split())) <= _LONGEST_NAME:
        raise SortieError("usage", f"Give the system a name of 1 to {_LONGEST_NAME} characters.")
    return tidy


def save_row(row: Row) -> None:
    """It takes the place of one with the same name, benchmark and setting."""
    try:
        make_folder(_path(row).parent)
        write_json(_path(row), {"format": SCORES_FORMAT, **asdict(row)})
    except OSError as error:
        raise SortieError("data", f"The scores cannot be saved in {_path(row).parent}: {error.strerror}.") from error


def namesake(row: Row) -> Row | None:
    """The saved row of other sentences that this one would take the place of."""
    same_place = (other for other in saved_rows()[0] if _path(other) == _path(row))
    sentences = {table: list(own) for table, own in row.sentences.items()}
    return next((other for other in same_place if other.sentences != sentences), None)


def under_free_name(row: Row) -> Row:
    """As "outputs (2)" where "outputs" has other sentences, so that saving it loses no scores."""
    numbered = (replace(row, system=f"{row.system[: _LONGEST_NAME - 6]} ({number})") for number in count(2))
    return next(each for each in chain([row], numbered) if namesake(each) is None)


def remove_row(row: Row) -> None:
    _path(row).unlink(missing_ok=True)


def saved_rows() -> tuple[list[Row], list[str]]:
    """And a line for each file that cannot be read."""
    rows, faults = [], []
    for path in sorted((home() / "scores").glob("[!.]*.json")):
        try:
            rows.append(_read(path))
        except (SortieError, OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            faults.append(f"{path} is left out: {error}")
    return sorted(rows, key=lambda row: row.system), faults


def _read(path: Path) -> Row:
    stored = json.loads(path.read_bytes())
    check_format(stored.pop("format"), SCORES_FORMAT, "it", "data")
    row = Row(**stored)
    texts = (row.system, row.setting, *row.benchmark, *(text for own in row.sentences.values() for text in own))
    figures = (row.scores.get(name) for name in FIGURES)
    if not all(isinstance(text, str) for text in texts) or not all(isinstance(x, int | float | None) for x in figures):
        raise TypeError("it is not as Sortie writes it.")
    return row


def _path(row: Row) -> Path:
    key = hashlib.sha256(json.dumps([row.system, row.benchmark, row.setting]).encode()).hexdigest()[:20]
    return home() / "scores" / f"{key}.json"
