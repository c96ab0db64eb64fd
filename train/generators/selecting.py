"""Training the selector on a generator's own candidates (4.4)."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.descriptions.sampling import CANDIDATES, Sampler
from engine.evaluation.judging import Judge
from engine.metrics.bleu import sentence_bleu
from engine.models.generators.selector import Selector
from engine.models.generators.words import split, without_full_stop
from train.generators.objective import Sentences

# γ1 and γ2.
_MARGIN = 0.2
_TABLES_AT_ONCE = 128


class Contest(NamedTuple):
    table: Any
    # The reference, and then the distinct candidates.
    sentences: list[Any]
    # Of each candidate: the mean of its BLEU-3 and of the judge's belief in it.
    merits: list[float]


def contests(
    writer: Sampler,
    selector: Selector,
    judge: Judge,
    sentences: Sentences,
    lessons: Sequence[int],
    report: Callable[[int, int], None],
) -> Iterator[Contest]:
    """BLEU is against all of a table's sentences, and the judge sees the whole table, as they do in a benchmark."""
    encoder = selector.backbone
    for start in range(0, len(lessons), _TABLES_AT_ONCE):
        report(start, len(lessons))
        own = lessons[start : start + _TABLES_AT_ONCE]
        views, ids = [sentences.view(at) for at in own], [sentences.examples[at // 2].table_id for at in own]
        drawn = writer.draw(views, CANDIDATES, own)
        texts = [list(dict.fromkeys(each.description.text for each in found.sentences)) for found in drawn]
        claims = [(sentences.tables[key], text) for key, found in zip(ids, texts, strict=True) for text in found]
        beliefs = iter(judge.beliefs(claims))
        for lesson, view, key, candidates in zip(own, views, ids, texts, strict=True):
            references = list(map(_spaced, sentences.by_table[key]))
            merits = [fmean([sentence_bleu(_spaced(text), references, 3), next(beliefs) or 0]) for text in candidates]
            every = [encoder.sentence(view, text) for text in (sentences.texts[lesson // 2], *candidates)]
            yield Contest(encoder.table(view), every, merits)


def _spaced(text: str) -> str:
    return " ".join(split(without_full_stop(text)))


class Margins(nn.Module):
    """Eq. 13: the reference beats each candidate, and each candidate beats every worse one."""

    loss_names = ("reference", "ranking")
    collate = list

    def __init__(self, selector: Selector) -> None:
        super().__init__()
        self.selector = selector

    def forward(self, own: Sequence[Contest], done: float) -> tuple[Tensor, Tensor]:
        losses = margin_losses(*self.scores(own)).sum(0)
        return losses.sum(), losses

    def scores(self, own: Sequence[Contest]) -> tuple[Tensor, Tensor]:
        """[contests, 1 + candidates], and the merits [contests, candidates], which are NaN where there is none."""
        merits = np.full((len(own), CANDIDATES), np.nan, np.float32)
        places = np.zeros((len(own), 1 + CANDIDATES), np.int64)
        first = 0
        for at, contest in enumerate(own):
            merits[at, : len(contest.merits)] = contest.merits
            places[at, : len(contest.sentences)] = range(first, first := first + len(contest.sentences))
        device = self.selector.score.weight.device
        known, taken = torch.from_numpy(merits).to(device), torch.from_numpy(places).to(device)
        scores = self.selector([contest.table for contest in own], [contest.sentences for contest in own])
        return scores.index_select(0, taken.flatten()).view(taken.shape), known

    @torch.no_grad()
    def check(self, own: Sequence[Contest], at_once: int, step: int) -> dict[str, Any]:
        """How many pairs of candidates it puts in the right order."""
        self.eval()
        parts = [self.scores(own[at : at + at_once]) for at in range(0, len(own), at_once)]
        scores, merits = (torch.cat(part) for part in zip(*parts, strict=True))
        better = merits[:, :, None] > merits[:, None]
        right = better & (scores[:, 1:, None] > scores[:, None, 1:])
        loss = float(margin_losses(scores, merits).sum(1).mean())
        return {"step": step, "loss": loss, "right": int(right.sum()), "slots": int(better.sum())}


def margin_losses(scores: Tensor, merits: Tensor) -> Tensor:
    """[contests, 2]: each term's mean."""
    reference, candidates = scores[:, :1], scores[:, 1:]
    present, better = ~merits.isnan(), merits[:, :, None] > merits[:, None]
    beaten = (candidates - reference + _MARGIN).relu() * present
    inverted = (candidates[:, None] - candidates[:, :, None] + _MARGIN).relu() * better
    means = beaten.sum(1) / present.sum(1).clamp(min=1), inverted.sum((1, 2)) / better.sum((1, 2)).clamp(min=1)
    return torch.stack(means, 1)
