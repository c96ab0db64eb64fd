"""Trains the entailment judge on TabFact: python -m train.judge DATA FOLDER"""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn

from engine.errors import SortieError
from engine.evaluation.judging import is_accepted
from engine.models.generators.words import Vocabulary
from engine.models.judges.clues import Grid, Token, tokens_of
from engine.models.judges.entailment import Entailment, Statement
from train.datasets.statements import Labelled, training_entries, validation_entries
from train.loop.card import code_version
from train.loop.stepping import MeanStepper
from train.loop.team import Team
from train.loop.training_set import batches
from train.recipes import Recipe
from train.workers import in_workers, usable_cores

_TABLES_WORTH_A_WORKER = 1500
Read = list[tuple[list[Token], bool]]

_WORDS, _CHECKS = 3000, 6
_RECIPE = Recipe(batch_size=256, learning_rate=1.5e-3, warmup_steps=100, weight_decay=0.1, precision="fp32")
_Lesson = tuple[Statement, bool]


def read_all(entries: Iterable[Labelled]) -> list[Read]:
    """Table by table."""
    tables = [labelled for labelled in entries if len(labelled[0].grid) > 1]
    return list(in_workers(_read, tables, min(usable_cores(), len(tables) // _TABLES_WORTH_A_WORKER), 50))


def _read(labelled: Labelled) -> Read:
    entry, labels = labelled
    grid = Grid(entry.title, entry.grid)
    return [(tokens_of(grid, sentence), label) for sentence, label in labels.items()]


class _Objective(nn.Module):
    loss_names = ("entailment",)
    collate = list

    def __init__(self, judge: Entailment) -> None:
        super().__init__()
        self.judge = judge

    def forward(self, lessons: Sequence[_Lesson], done: float) -> tuple[Tensor, Tensor]:
        statements, labels = zip(*lessons, strict=True)
        truths = torch.tensor(labels, dtype=torch.float).to(self.judge.words.device)
        loss = nn.functional.binary_cross_entropy_with_logits(self.judge(statements), truths, reduction="sum")
        return loss, loss[None]


def train_judge(data: Path, folder: Path, steps: int, most_tables: int | None = None) -> None:
    """It is checked on the half of LogicNLG's true and false pairs that is for tuning."""
    if folder.exists():
        raise SortieError("usage", f"{folder} exists already. Name a new folder for the judge.")
    training, tuning = read_all(training_entries(data, most_tables)), read_all(validation_entries(data, "tune"))
    torch.manual_seed(_RECIPE.seed)
    words = ((token.word for tokens, _ in table for token in tokens) for table in training)
    judge, team = Entailment(Vocabulary.build(words, _WORDS)), Team(_RECIPE.precision)
    taught, unseen = (
        [(judge.statement(t), label) for table in part for t, label in table] for part in (training, tuning)
    )
    if not taught or not unseen or steps < 1:
        raise SortieError("data", "The judge needs training sentences, sentences to be checked on, and a step.")
    stepper = MeanStepper(judge, _Objective(judge), taught.__getitem__, _RECIPE, team)
    lengths, accuracy = [len(statement) for statement, _ in taught], 0.0
    for step, indices in zip(
        range(1, steps + 1), batches(range(len(taught)), lengths, _RECIPE.batch_size, "judge"), strict=False
    ):
        losses = stepper.step(stepper[indices], step, steps)
        if step % max(1, steps // _CHECKS) == 0 or step == steps:
            beliefs = judge.probabilities([statement for statement, _ in unseen])
            accuracy = fmean(is_accepted(belief) == label for belief, (_, label) in zip(beliefs, unseen, strict=True))
            print(
                f"Step {step}: loss {fmean(losses or [0]):.3f}, and {accuracy:.1%} right on validation", file=sys.stderr
            )
    card = {"steps": steps, "batch_size": _RECIPE.batch_size, "sentences": len(taught), "tables": len(training)}
    judge.save(folder, {**card, "tuning_accuracy": round(accuracy, 4), "device": str(team), "code": code_version()})


def main() -> int:
    parser = argparse.ArgumentParser("python -m train.judge", description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder with logicnlg/ and tabfact/")
    parser.add_argument("folder", type=Path, help="a new folder for the judge")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--tables", type=int, help="train on so many tables only")
    given = parser.parse_args()
    try:
        train_judge(given.data, given.folder, given.steps, given.tables)
    except SortieError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
