"""A pretrained encoder, whose upper layers are tuned to read sentences while the original ones give words' vectors."""

import threading
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from engine.lexicon.words import Token

_MOST_REMEMBERED = 100_000
_MOST_PIECES = 5
_MOST_ENDINGS = 200
_AT_ONCE = 256


class Encoder(nn.Module):
    """Of BERT's family. Only `layers` is trained and saved."""

    def __init__(self, model: Any, tokenizer: Tokenizer, tuned: int) -> None:
        super().__init__()
        self.width: int = model.config.hidden_size
        self.layers = deepcopy(model.encoder.layer[-tuned:]).requires_grad_(True)
        # In a tuple, so that it is no part of the module.
        self._original = (model.eval().requires_grad_(False),)
        self._tokenizer = tokenizer
        tokenizer.no_padding()
        known: dict[str, int] = tokenizer.get_vocab()
        self._first, self._last, self._gap, self._figure = (known[own] for own in ("[CLS]", "[SEP]", "[MASK]", "300"))
        self._whole_words = sorted((word, place) for word, place in known.items() if word.isalpha())
        self._vectors: dict[str, NDArray[np.float16]] = {}
        self._lock = threading.Lock()

    @classmethod
    def of(cls, config: Mapping[str, Any], tokenizer: Path, weights: Path, tuned: int) -> "Encoder":
        from transformers import BertConfig, BertModel  # takes seconds to import

        settings = BertConfig.from_dict({**config, "hidden_dropout_prob": 0.0})
        model = BertModel(settings, add_pooling_layer=False)
        stored = load_file(weights)
        model.load_state_dict({name: stored[name] for name in model.state_dict()})
        return cls(model, Tokenizer.from_file(str(tokenizer)), tuned)

    def pieces(self, tokens: Sequence[Token]) -> tuple[list[int], list[int]]:
        """The sentence's pieces, and where each token's first one is."""
        pieces, firsts = [self._first], []
        for token in tokens:
            firsts.append(len(pieces))
            pieces += [self._gap] if token.is_slot else self._pieces_of(token.text)
        return [*pieces, self._last], firsts

    def _pieces_of(self, word: str) -> list[int]:
        found: list[int] = self._tokenizer.encode(word[:40], add_special_tokens=False).ids
        # A long figure says no more than a short one.
        return [self._figure] if not found or (word[0].isdigit() and len(found) > 1) else found[:_MOST_PIECES]

    def forward(self, pieces: Tensor) -> tuple[Tensor, Tensor]:
        """Its last states, and earlier ones, which hold more of each word by itself."""
        model = self._original[0].to(pieces.device) if pieces.is_cuda else self._original[0]
        mask = (pieces > 0)[:, None, None]
        with torch.no_grad():
            states = embedded = model.embeddings(pieces)
            for layer in model.encoder.layer[: -len(self.layers)]:
                states = _through(layer, states, mask)
        early = torch.cat([embedded, states], -1)
        for layer in self.layers:
            states = _through(layer, states, mask)
        return states, early

    def vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Of each word by itself."""
        keys = ["300" if word[0].isdigit() else word for word in words]
        with self._lock:
            if len(self._vectors) > _MOST_REMEMBERED:
                self._vectors.clear()
            if new := [word for word in dict.fromkeys(keys) if word not in self._vectors]:
                self._learn(new)
            return np.array([self._vectors[word] for word in keys], np.float32)

    def _unclipped(self, word: str) -> str:
        """The commonest that begins so, where the encoder does not know it: "unemp" would be split into nonsense."""
        start = bisect_left(self._whole_words, (word,))
        longer = [own for own in self._whole_words[start : start + _MOST_ENDINGS] if own[0].startswith(word)]
        if len(word) < 3 or not longer or longer[0][0] == word:
            return word
        return min(longer, key=lambda own: own[1])[0]

    @torch.no_grad()
    def _learn(self, words: list[str]) -> None:
        model = self._original[0]
        for start in range(0, len(words), _AT_ONCE):
            own = words[start : start + _AT_ONCE]
            rows = [torch.tensor([self._first, *self._pieces_of(self._unclipped(word)), self._last]) for word in own]
            pieces = nn.utils.rnn.pad_sequence(rows, batch_first=True).to(model.device)
            states = model.embeddings(pieces)
            for layer in model.encoder.layer:
                states = _through(layer, states, (pieces > 0)[:, None, None])
            means = nn.functional.normalize((states * (pieces > 0)[..., None]).sum(1).float(), dim=1)
            self._vectors.update(zip(own, means.half().cpu().numpy(), strict=True))


def _through(layer: Any, states: Tensor, mask: Tensor) -> Tensor:
    """A layer's own `forward` takes its mask in a form that changes between releases of transformers."""
    own = layer.attention.self
    query, key, value = (
        part(states).unflatten(-1, (own.num_attention_heads, -1)).transpose(1, 2)
        for part in (own.query, own.key, own.value)
    )
    mixed = nn.functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
    states = layer.attention.output(mixed, states)
    found: Tensor = layer.output(layer.intermediate(states), states)
    return found
