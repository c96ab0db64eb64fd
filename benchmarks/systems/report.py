"""From a folder of scored outputs to the package's results and the tables of docs/results.md."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.systems.measuring import FACTS, RELEASED_OUTPUTS
from benchmarks.systems.trials import TRIALS
from engine.files import write_json
from train.scoring.benchmark import FAULTS
from train.scoring.scores import (
    FIGURES,
    GIVEN,
    OURS,
    PRINTED_FIGURES,
    RELEASED,
    RESULTS,
    SCORES_FORMAT,
    TABLE_ONLY,
    printed_rows,
)
from train.scoring.writing import FIRST, OFFERED, ORACLE_BLEU, ORACLE_ENTAILMENT, PICKS, SCORED

PAGE = Path(__file__).parents[2] / "docs" / "results.md"
_Row = Mapping[str, Any]
_HEADS = {key: label.removesuffix(" fidelity") for key, label in FIGURES.items() if key != "entailment_fidelity"}
_PICKS = {ORACLE_BLEU: ", BLEU oracle", ORACLE_ENTAILMENT: ", entailment oracle", SCORED: ", by score alone"}


def report(folder: Path) -> None:
    """Rows that the folder lacks stay as they were."""
    rows = {_key(row): row for row in json.loads(RESULTS.read_bytes())["rows"]}
    measured = (json.loads(path.read_bytes()) for path in folder.glob(f"*{FACTS}"))
    rows |= {_key(row): row for row in (_row(facts) for facts in measured if "scores" in facts)}
    ordered = sorted(rows.values(), key=lambda row: row["run"]["place"])
    write_json(RESULTS, {"format": SCORES_FORMAT, "rows": ordered})
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), ordered), encoding="utf-8")


def _key(row: _Row) -> tuple[str, ...]:
    return row["system"], row["source"], row["setting"], row["scores"]["dataset"], row["scores"]["split"]


def _row(facts: _Row) -> dict[str, Any]:
    name, scores = facts["name"], dict(facts["scores"])
    # The tables' ids are the data set's, so only their number is kept.
    counts = {fault: len(scores.pop(fault)) for fault in FAULTS}
    notes = [f"tables {fault}: {count}" for fault, count in counts.items() if count]
    if facts.get("released"):
        system, place = RELEASED_OUTPUTS[name][0], [len(TRIALS) + list(RELEASED_OUTPUTS).index(name), 0]
        own = {"source": RELEASED, "run": {"place": place}}
    else:
        trial, pick, run = TRIALS[name], facts["pick"], facts["run"] or {}
        selects = "dcved" in name and OFFERED in trial.given
        system = trial.title + _PICKS.get(pick, {FIRST: ", one sample", OFFERED: ", selector"}.get(pick, "") * selects)
        system += " and consensus" * (pick == OFFERED and "+" in name)
        notes += ["selected with the entailment judge"] * (selects and pick not in (FIRST, ORACLE_BLEU))
        place = [list(TRIALS).index(name), (FIRST, *PICKS).index(pick)]
        options = f"--model {trial.model or name} --dataset {trial.dataset} --split {facts['split']} --pick {pick}"
        options += f" --tables {facts['first_tables']}" if facts["first_tables"] else ""
        options += f" --spread {trial.spread}" * (trial.spread != 1)
        writing = f"sortie outputs out.json {options}{' --table-only' * (facts['setting'] == TABLE_ONLY)}"
        command = " && ".join(filter(None, [trial.command(name), writing]))
        own = {"source": OURS, "budget": _budget(run) if run else trial.budget, "command": command}
        own["run"] = {"place": place, "name": name, **run}
    return {"system": system, "setting": facts["setting"], "scores": scores, "note": "; ".join(notes), **own}


def _budget(run: _Row) -> str:
    recipe = run["recipe"]
    selector = f", and {recipe['selector_steps']:,} of the selector" if recipe.get("selector_steps") else ""
    steps = f"{recipe['steps']:,} steps of {recipe['batch_size']}{selector}"
    return f"{run['parameters'] / 1e6:.1f}M parameters; {steps}; {run['device'].split(',')[0]}"


def with_tables(page: str, rows: Sequence[_Row]) -> str:
    """Each table stands between two comments that name it."""

    def on(dataset: str, split: str, setting: str) -> list[_Row]:
        return [row for row in rows if _key(row)[2:] == (setting, dataset, split)]

    runs = {row["run"]["name"]: row for row in rows if row["source"] == OURS}
    tables = {
        "given": _scores(on("logicnlg", "test", GIVEN)),
        "table-only": _scores(on("logicnlg", "test", TABLE_ONLY)),
        "validation": _scores(on("logicnlg", "validation", GIVEN)),
        "logic2text": _scores(on("logic2text", "validation", GIVEN)),
        "printed": _printed("logicnlg"),
        "printed-logic2text": _printed("logic2text"),
        "budgets": _table(
            ("`NAME`", "Budget", "KL", "Of ten samples, differ", "`sortie train …`"),
            (_run(name, row) for name, row in runs.items()),
        ),
    }
    for name, table in tables.items():
        page = re.sub(rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", lambda _, table=table: table, page)  # type: ignore[misc]
    return page


def _scores(rows: Iterable[_Row]) -> str:
    def line(row: _Row) -> list[Any]:
        name = row["system"] if row["source"] == OURS else f"*{row['system']}, released*"
        return [name, *map(row["scores"].get, _HEADS), str(row["scores"]["tables"])]

    return _table(("System", *_HEADS.values(), "Tables"), map(line, rows))


def _printed(dataset: str) -> str:
    return _table(("System", *PRINTED_FIGURES), ([name, *own] for name, own in printed_rows(dataset).items()))


def _run(name: str, row: _Row) -> list[Any]:
    run, training = row["run"], TRIALS[name].command(name).removeprefix("sortie train ").partition(" --name")[0]
    variety = run.get("variety") or {}
    return [
        f"`{name}`",
        row["budget"],
        run.get("checks", {}).get("kl"),
        variety.get("distinct"),
        training and f"`{training}`",
    ]


def _table(heads: Sequence[str], lines: Iterable[Sequence[Any]]) -> str:
    cells = ([f"{cell:.1f}" if isinstance(cell, float) else cell or "" for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in (heads, ["---"] * len(heads), *cells))
