"""Writes templates word by word, pointing at columns where it names them."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.models.common.tensors import BLOCKED, attend, full_precision, gru_step, take
from engine.models.compact.encoder import Columns

MAX_TOKENS = 40
_END = 0
_TOP_P, _TOP_K = 0.95, 64


class _State(NamedTuple):
    hidden: Tensor  # [drafts, hidden]
    used: Tensor  # [drafts, columns]: how often each was named
    inputs: Tensor  # [drafts, 1, width]


class Writer(nn.Module):
    """Tokens are numbered: the output words, then each column in the singular and in the plural."""

    def __init__(self, words: int, styles: int, width: int, hidden: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(words, width) * 0.5)
        self.word_bias = nn.Parameter(torch.zeros(words))
        self.style = nn.Embedding(styles, width)
        self.forms = nn.Linear(width, 2 * width)
        self.begin = nn.Linear(width, hidden)
        self.gru = nn.GRU(width, hidden, batch_first=True)
        self.query = nn.Linear(hidden, width)
        self.mix = nn.Sequential(
            nn.Linear(hidden + width, hidden), nn.GELU(), nn.LayerNorm(hidden), nn.Linear(hidden, width + 1)
        )

    def grow(self, words: int, styles: int) -> None:
        """To so many of each."""

        def grown(rows: Tensor, count: int, scale: float) -> nn.Parameter:
            return nn.Parameter(torch.cat([rows.detach(), scale * torch.randn(count - len(rows), *rows.shape[1:])]))

        self.words, self.word_bias = grown(self.words, words, 0.5), grown(self.word_bias, words, 0)
        self.style.weight = grown(self.style.weight, styles, 1)

    def losses(self, table: Columns, styles: Tensor, targets: Tensor, present: Tensor) -> Tensor:
        pointers, state = self._start(table, styles)
        inputs = torch.cat([state.inputs, self._embed(targets[:, :-1], pointers) + state.inputs], 1)
        named = self._named(targets, state.used.shape[1])
        with full_precision(inputs.device):
            hidden = self.gru(inputs.float(), state.hidden[None].float())[0]
        scores = self._scores(hidden, named.cumsum(1) - named, table, pointers)
        losses = nn.functional.cross_entropy(scores.flatten(0, 1), targets.flatten(), reduction="none")
        return (losses.view_as(targets) * present).sum(1) / present.sum(1)

    def sample(
        self, table: Columns, styles: Tensor, allowed: Tensor, generator: torch.Generator, top_p: float = _TOP_P
    ) -> list[list[int] | None]:
        """Nucleus sampling: a draft for each style, or None if it did not end. There is one table, or one for each."""
        pointers, state = self._start(table, styles)
        drafts, is_shared = [list[int]() for _ in styles], len(table.vectors) == 1
        live = torch.arange(len(styles), device=styles.device)
        for _ in range(MAX_TOKENS):
            log_probabilities, state = self._step(state, table, pointers, allowed)
            chances = torch.rand(len(live), generator=generator).numpy()
            nucleus = _from_nucleus(log_probabilities.exp().cpu().numpy(), chances, top_p)
            picked = torch.from_numpy(nucleus).to(styles.device)
            for at, token in zip(live.tolist(), picked.tolist(), strict=True):
                drafts[at].append(token)
            going = (picked != _END).nonzero()[:, 0]
            if not len(going):
                break
            if not is_shared and len(going) < len(live):
                table, pointers, allowed = Columns(*(part[going] for part in table)), pointers[going], allowed[going]
            live = live[going]
            state = self._advance(state, going, picked[going], pointers, styles[live])
        return [draft if draft[-1] == _END else None for draft in drafts]

    def search(self, table: Columns, style: Tensor, allowed: Tensor, beams: int) -> list[list[int]]:
        """Beam search, ranked by the mean log-probability of a token. `style` has one entry."""
        pointers, state = self._start(table, style)
        drafts, totals = [list[int]()], torch.zeros(1, device=style.device)
        finished: list[tuple[float, list[int]]] = []
        while drafts and len(drafts[0]) < MAX_TOKENS:
            log_probabilities, state = self._step(state, table, pointers, allowed)
            totals, best = (totals[:, None] + log_probabilities).flatten().topk(beams - len(finished))
            parents, tokens = best // log_probabilities.shape[1], best % log_probabilities.shape[1]
            longer = [[*drafts[at], token] for at, token in zip(parents.tolist(), tokens.tolist(), strict=True)]
            scored = zip(totals.tolist(), longer, strict=True)
            finished += [(total / len(draft), draft) for total, draft in scored if draft[-1] == _END]
            going = tokens != _END
            drafts, totals = [draft for draft in longer if draft[-1] != _END], totals[going]
            state = self._advance(state, parents[going], tokens[going], pointers, style)
        return [draft for _, draft in sorted(finished, key=lambda pair: -pair[0])]

    def _start(self, table: Columns, styles: Tensor) -> tuple[Tensor, _State]:
        columns = table.vectors[:, 1:]
        pointers = self.forms(columns).view(len(columns), -1, columns.shape[-1])
        style = self.style(styles)
        hidden = self.begin(table.vectors[:, 0] + style).tanh()
        return pointers, _State(hidden, hidden.new_zeros(len(styles), columns.shape[1]), style[:, None])

    def _step(self, state: _State, table: Columns, pointers: Tensor, allowed: Tensor) -> tuple[Tensor, _State]:
        hidden = gru_step(self.gru, state.inputs[:, 0], state.hidden)
        # Drafts that share one table are scored as if they were the steps of one sequence.
        apart = int(len(pointers) > 1)
        scores = self._scores(hidden.unsqueeze(apart), state.used.unsqueeze(apart), table, pointers).squeeze(apart)
        return scores.masked_fill(~allowed, BLOCKED).log_softmax(-1), state._replace(hidden=hidden)

    def _advance(self, state: _State, parents: Tensor, tokens: Tensor, pointers: Tensor, styles: Tensor) -> _State:
        apart = int(len(pointers) > 1)
        inputs = self._embed(tokens.unsqueeze(apart), pointers).squeeze(apart) + self.style(styles)
        return _State(
            state.hidden[parents], state.used[parents] + self._named(tokens, state.used.shape[1]), inputs[:, None]
        )

    def _embed(self, tokens: Tensor, pointers: Tensor) -> Tensor:
        count = len(self.words)
        words = nn.functional.embedding(tokens.clamp(max=count - 1), self.words)
        return torch.where((tokens < count)[..., None], words, take(pointers, (tokens - count).clamp(min=0)))

    def _named(self, tokens: Tensor, columns: int) -> Tensor:
        column = (tokens - len(self.words)) // 2
        return (column[..., None] == torch.arange(columns, device=tokens.device)).to(self.words.dtype)

    def _scores(self, hidden: Tensor, used: Tensor, table: Columns, pointers: Tensor) -> Tensor:
        seen = attend(self.query(hidden), table.vectors, table.mask[:, None])
        mixed, again = self.mix(torch.cat([hidden, seen], -1)).split([seen.shape[-1], 1], -1)
        mixed = mixed * mixed.shape[-1] ** -0.5
        # `again` is the wish to name a column that was named before, or to avoid it.
        columns = mixed @ pointers.transpose(1, 2) + 3 * again * used.clamp(max=1).repeat_interleave(2, -1)
        columns = columns.masked_fill(~table.mask[:, None, 1:].repeat_interleave(2, -1), BLOCKED)
        return torch.cat([mixed @ self.words.T + self.word_bias, columns], -1)


def _from_nucleus(
    probabilities: NDArray[np.float32], chances: NDArray[np.float32], top_p: float = _TOP_P
) -> NDArray[np.intp]:
    """A token for each row, by its chance between 0 and 1. numpy sorts short rows far faster than torch does."""
    ranked = np.sort(probabilities)[:, : -_TOP_K - 1 : -1]
    last = (ranked.cumsum(1)[:, :-1] < top_p).sum(1, keepdims=True)
    totals = (probabilities * (probabilities >= np.take_along_axis(ranked, last, 1))).cumsum(1)
    tokens: NDArray[np.intp] = (totals >= (1 - chances[:, None]) * totals[:, -1:]).argmax(1)
    return tokens
