"""The layers of networks that are trained from nothing: a Transformer's, and the LSTMs of DCVED's baselines."""

import torch
from torch import Tensor, nn

from engine.models.common.tensors import full_precision

HEAD_WIDTH = 32
Keys = tuple[Tensor, Tensor]


def encoder(width: int, layers: int, dropout: float) -> nn.TransformerEncoder:
    heads = max(1, width // HEAD_WIDTH)
    layer = nn.TransformerEncoderLayer(width, heads, 2 * width, dropout, "gelu", batch_first=True, norm_first=True)
    # Only what is added to the residual is dropped. The other two dropouts would double a CPU's time.
    layer.self_attn.dropout = layer.dropout.p = 0.0
    stack = nn.TransformerEncoder(layer, layers, nn.LayerNorm(width), enable_nested_tensor=False)
    for parameter in stack.parameters():  # the layers start as copies of one
        if parameter.dim() > 1:
            nn.init.xavier_uniform_(parameter)
    return stack


def mean_of(states: Tensor, mask: Tensor) -> Tensor:
    """Over the tokens that are present."""
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(1, width // HEAD_WIDTH)
        self.query, self.pair, self.out = nn.Linear(width, width), nn.Linear(width, 2 * width), nn.Linear(width, width)

    def keys(self, states: Tensor) -> Keys:
        keys, values = self.pair(states).chunk(2, -1)
        return self._by_head(keys), self._by_head(values)

    def forward(self, states: Tensor, keys: Keys, mask: Tensor | None = None, is_causal: bool = False) -> Tensor:
        queries = self._by_head(self.query(states))
        seen = nn.functional.scaled_dot_product_attention(queries, *keys, mask, is_causal=is_causal)
        found: Tensor = self.out(seen.transpose(1, 2).flatten(2))
        return found

    def _by_head(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)


class DecoderLayer(nn.Module):
    """torch's own keeps no keys between steps, and would read the table again for each word."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.own, self.table = Attention(width), Attention(width)
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, table: Keys, mask: Tensor, earlier: Keys | None) -> tuple[Tensor, Keys]:
        """`states` is [tables × sentences, words, width]. With the keys of `earlier` words, it holds one word."""
        normed = self.norms[0](states)
        keys, values = self.own.keys(normed)
        if earlier:
            keys, values = torch.cat([earlier[0], keys], 2), torch.cat([earlier[1], values], 2)
        states = states + self.dropout(self.own(normed, (keys, values), is_causal=not earlier))
        # A table's sentences look at it together, as if they were one sequence.
        together = self.norms[1](states).view(len(mask), -1, states.shape[-1])
        states = states + self.dropout(self.table(together, table, mask[:, None, None]).view(states.shape))
        return states + self.dropout(self.feed(self.norms[2](states))), (keys, values)


class FieldGating(nn.Module):
    """An LSTM over the words, whose cell also takes in each word's field through a gate (Liu et al., 2018)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.words, self.hidden = nn.Linear(width, 4 * width), nn.Linear(width, 4 * width, bias=False)
        self.fields = nn.Linear(2 * width, 2 * width)
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor, fields: Tensor) -> Tensor:
        """It reads from the left, so padding changes nothing before it."""
        field_gate, field = self.fields(fields).chunk(2, -1)
        hidden = cell = words.new_zeros(len(words), words.shape[2])
        states = []
        for word, gated in zip(
            self.words(words).unbind(1), (field_gate.sigmoid() * field.tanh()).unbind(1), strict=True
        ):
            entering, kept, leaving, new = (word + self.hidden(hidden)).chunk(4, -1)
            cell = kept.sigmoid() * cell + entering.sigmoid() * new.tanh() + gated
            states.append(hidden := leaving.sigmoid() * cell.tanh())
        found: Tensor = self.norm(torch.stack(states, 1))
        return found


class LstmLayer(nn.Module):
    """Stands in for a Transformer's decoder layer. What it keeps of earlier words is its hidden state and its cell."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.lstm, self.table = nn.LSTM(width, width, batch_first=True), Attention(width)
        self.mix, self.dropout = nn.Linear(2 * width, width), nn.Dropout(dropout)

    def forward(self, states: Tensor, table: Keys, mask: Tensor, earlier: Keys | None) -> tuple[Tensor, Keys]:
        with full_precision(states.device):
            hidden, kept = self.lstm(states.float(), earlier)
        seen = self.table(hidden.reshape(len(mask), -1, hidden.shape[-1]), table, mask[:, None, None])
        return states + self.dropout(self.mix(torch.cat([hidden, seen.view(hidden.shape)], -1)).tanh()), kept
