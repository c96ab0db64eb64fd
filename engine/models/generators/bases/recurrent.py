"""The LSTMs of DCVED's baselines: Field-Gating's encoder (Liu et al., 2018), and a decoder with attention."""

import torch
from torch import Tensor, nn

from engine.models.common.tensors import full_precision
from engine.models.generators.blocks.layers import Attention, Keys


class FieldGating(nn.Module):
    """An LSTM over the words, whose cell also takes in each word's field, through a gate of its own."""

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
