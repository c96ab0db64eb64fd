"""The runs behind the results, and the rows that each gives."""

from pathlib import Path
from typing import NamedTuple

from engine.errors import SortieError
from train import Recipe, Run, train_run
from train.recipes import overridden, recipe_settings
from train.scoring.writing import FIRST, OFFERED, ORACLE_BLEU, ORACLE_ENTAILMENT, SCORED

_ROOT = Path(__file__).parents[2]
_LOGIC2TEXT = "benchmarks/systems/logic2text.toml"


class Trial(NamedTuple):
    title: str
    # The picks that are reported, with given columns and with the table only.
    given: tuple[str, ...]
    table_only: tuple[str, ...] = ()
    # Without one, the trial's name is that of a system which is at hand.
    recipe: str = ""
    changes: tuple[str, ...] = ()
    dataset: str = "logicnlg"
    # Of one that has no recipe.
    budget: str = "As shipped"
    spread: float = 1.0
    # Where the system at hand is not called as the trial is.
    model: str = ""

    def command(self, name: str) -> str:
        changes = "".join(f" --set {change}" for change in self.changes)
        return f"sortie train --recipe {self.recipe}{changes} --name {name}" if self.recipe else ""


def _table_4(title: str, *changes: str) -> Trial:
    return Trial(title, (FIRST,), (), _LOGIC2TEXT, changes, "logic2text")


TRIALS = {
    "pattern": Trial("Fixed pattern", (OFFERED,), (OFFERED,), budget="None"),
    "field-infusing": Trial("Field-Infusing", (FIRST,), (FIRST,), "field-infusing"),
    "field-infusing-lstm": Trial("Field-Infusing + LSTM", (FIRST,), (), "field-infusing", ("backbone.lstm=true",)),
    "field-gating": Trial("Field-Gating", (FIRST,), (), "field-gating"),
    "field-gating-lstm": Trial("Field-Gating + LSTM", (FIRST,), (), "field-gating", ("backbone.lstm=true",)),
    "coarse-to-fine": Trial("Coarse-to-Fine", (FIRST,), (FIRST,), "coarse-to-fine"),
    "cvae": Trial("CVAE", (FIRST,), (FIRST,), "cvae"),
    "dcved-logicnlg": Trial("DCVED", (FIRST, OFFERED, ORACLE_BLEU, ORACLE_ENTAILMENT), (FIRST, OFFERED), "dcved"),
    # The shipped weights are those of the run above.
    "dcved": Trial("DCVED at spread 0.25", (FIRST, OFFERED), spread=0.25),
    "compact-logicnlg": Trial("Compact SORTIE", (FIRST,), (FIRST,), "benchmarks/systems/compact-logicnlg.toml"),
    "bart-base-logicnlg": Trial("SORTIE on BART-base", (FIRST,), (), "bart-base-logicnlg"),
    "plain-bart-base": Trial("BART-base", (FIRST,), (), "plain-bart-base"),
    "sortie": Trial("The default: shipped SORTIE", (OFFERED,), (OFFERED,)),
    "sortie+dcved": Trial("Shipped SORTIE on DCVED's templates", (OFFERED, SCORED), (OFFERED,)),
    "sortie+dcved-narrow": Trial(
        "Shipped SORTIE on DCVED's templates at spread 0.5", (OFFERED,), spread=0.5, model="sortie+dcved"
    ),
    "l2t-plain": _table_4("Field-Infusing", "system=plain"),
    "l2t-cvae": _table_4("CVAE", "system=cvae"),
    "l2t-zc": _table_4("DCVED (z_c)", "system=dcved", "ablation=mediator-and-confounders"),
    "l2t-zc-c": _table_4("DCVED (z_c, c)", "system=dcved", "ablation=mediator"),
    "l2t-zc-zm-m": _table_4("DCVED (z_c, z_m, m)", "system=dcved", "ablation=confounders"),
    "l2t-dcved": _table_4("DCVED", "system=dcved"),
}


def trained(name: str, data: Path) -> Run:
    recipe, changes = TRIALS[name].recipe, TRIALS[name].changes
    settings = recipe_settings(_ROOT / recipe if recipe.endswith(".toml") else recipe)
    return resumed(name, Recipe.from_settings(overridden(settings, changes)), data)


def resumed(name: str, recipe: Recipe, data: Path) -> Run:
    """Starts the run, or goes on with it, or finds it finished."""
    try:
        run = Run.open(name)
    except SortieError:
        run = Run.create(recipe, data=data, name=name)
    if run.recipe != recipe:
        raise SortieError("run", f"The run “{name}” has another recipe. Remove it, or set another SORTIE_HOME.")
    train_run(run)
    return run
