"""Where a decoder (GPT-2) and an encoder-decoder (BART, T5) differ."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import Cache
from transformers.modeling_outputs import BaseModelOutput

from engine.models.common.tensors import moved, padded
from engine.models.pretrained.prompts import Tokeniser

Ids = Sequence[list[int]]
# Gives the arguments of `generate` for so many sequences.
Start = Callable[[int], dict[str, Any]]
LENGTH_STEP = 4


class Texts(NamedTuple):
    """Padded on the right. GPT-2 has no token for that, and under the mask any will do."""

    ids: Tensor
    mask: Tensor

    @classmethod
    def of(cls, inputs: Ids) -> Texts:
        ids = _rounded_up(padded(inputs))
        return cls(ids, torch.arange(ids.shape[1]) < torch.tensor([len(own) for own in inputs])[:, None])


class Teaching(NamedTuple):
    """Prompts with their targets."""

    # What an encoder reads, if there is one, and what the decoder does.
    prompts: Texts | None
    given: Tensor
    # For each token of each target in turn: the place in the flattened `given` that predicts it, itself, and its row.
    places: Tensor
    tokens: Tensor
    owners: Tensor


class Family(ABC):
    def __init__(self, model: Any, tokeniser: Tokeniser, is_spaced: bool) -> None:
        """`is_spaced` puts a space before a target, so that its first word is spelt as any other."""
        self.model, self.tokeniser, self.is_spaced = model, tokeniser, is_spaced
        self.end: int = model.config.eos_token_id

    @abstractmethod
    def states(self, texts: Texts) -> Tensor:
        """[texts, tokens, width]"""

    @abstractmethod
    def target(self, template: str) -> list[int]:
        """The tokens that the model is to write, with their end."""

    @abstractmethod
    def teaching(self, prompts: Ids, targets: Ids) -> Teaching: ...

    @abstractmethod
    def logits(self, teaching: Teaching) -> Tensor:
        """[tokens, vocabulary]: for the targets' tokens alone, since logits take more memory than all else."""

    @abstractmethod
    def start(self, prompt: list[int]) -> Start:
        """Reads the prompt once, for all that is then written from it."""

    @abstractmethod
    def start_many(self, prompts: Ids) -> dict[str, Any]:
        """The arguments of `step` for one sequence from each."""

    def step(self, arguments: dict[str, Any]) -> tuple[Tensor, dict[str, Any]]:
        """The logits of each row's next token, and the arguments with their cache."""
        output = self.model(**arguments, use_cache=True)
        cache = next(own for own in output.values() if isinstance(own, Cache))  # its name differs by version
        return output.logits[:, -1], {**arguments, "past_key_values": cache}

    @abstractmethod
    def continued(self, arguments: dict[str, Any], rows: Tensor, tokens: Tensor) -> dict[str, Any]:
        """For the next step, in which these rows go on with these tokens."""

    def scores(self, teaching: Teaching) -> tuple[Tensor, Tensor]:
        """For each target, its negative log-likelihood, and how many of its tokens were the likeliest."""
        logits, tokens = self.logits(teaching), teaching.tokens
        losses = nn.functional.cross_entropy(logits.float(), tokens, reduction="none")
        is_right = logits.detach().amax(-1) == logits.detach().gather(1, tokens[:, None])[:, 0]
        none = losses.new_zeros(len(teaching.given))
        return none.index_add(0, teaching.owners, losses), none.index_add(0, teaching.owners, is_right.float())

    def _bias(self, allowed: Tensor) -> Tensor:
        """A mask as attention takes it. Given less, transformers waits for the GPU to say whether it hides anything."""
        dtype = self.model.dtype
        return torch.zeros_like(allowed, dtype=dtype).masked_fill(~allowed, torch.finfo(dtype).min / 2)

    def _padding(self, texts: Texts) -> Tensor:
        return self._bias(texts.mask[:, None, None])

    def _causal(self, ids: Tensor) -> Tensor:
        """Padding comes last, and so needs no hiding."""
        return self._bias(ids.new_ones(1, 1, ids.shape[1], ids.shape[1], dtype=torch.bool).tril())


class Decoder(Family):
    def states(self, texts: Texts) -> Tensor:
        return self._states(texts.ids)

    def _states(self, ids: Tensor) -> Tensor:
        states: Tensor = self.model.base_model(ids, attention_mask=self._causal(ids), use_cache=False).last_hidden_state
        return states

    def target(self, template: str) -> list[int]:
        return [*self.tokeniser.encode(f" {template}").ids, self.end]

    def teaching(self, prompts: Ids, targets: Ids) -> Teaching:
        return _teaching(None, prompts, targets)

    def logits(self, teaching: Teaching) -> Tensor:
        states = self._states(teaching.given).flatten(0, 1).index_select(0, teaching.places)
        logits: Tensor = self.model.get_output_embeddings()(states)
        return logits

    def start(self, prompt: list[int]) -> Start:
        read = self.model.base_model(**self.start_many([prompt[:-1]]), use_cache=True).past_key_values

        def arguments(count: int) -> dict[str, Any]:
            cache = deepcopy(read)
            cache.batch_repeat_interleave(count)
            return {**self.start_many([prompt] * count), "past_key_values": cache}

        return arguments

    def start_many(self, prompts: Ids) -> dict[str, Any]:
        """Padded on the left, so that each goes on from its own end."""
        ids, mask = moved(Texts.of([prompt[::-1] for prompt in prompts]), self.model.device)
        longest = max(map(len, prompts))
        return {"input_ids": ids[:, :longest].flip(1), "attention_mask": mask[:, :longest].flip(1).long()}

    def step(self, arguments: dict[str, Any]) -> tuple[Tensor, dict[str, Any]]:
        places = (arguments["attention_mask"].cumsum(1) - 1).clamp(min=0)[:, -arguments["input_ids"].shape[1] :]
        return super().step({**arguments, "position_ids": places, "logits_to_keep": 1})

    def continued(self, arguments: dict[str, Any], rows: Tensor, tokens: Tensor) -> dict[str, Any]:
        arguments["past_key_values"].reorder_cache(rows)
        mask = nn.functional.pad(arguments["attention_mask"][rows], (0, 1), value=1)
        return {**arguments, "input_ids": tokens, "attention_mask": mask}


class EncoderDecoder(Family):
    def states(self, texts: Texts) -> Tensor:
        states: Tensor = self.model.get_encoder()(texts.ids, attention_mask=self._padding(texts)).last_hidden_state
        return states

    def target(self, template: str) -> list[int]:
        return [*self.tokeniser.encode(" " * self.is_spaced + template).ids, self.end]

    @property
    def _given(self) -> list[int]:
        """What the decoder starts from. For BART that is "</s><s>", as in its pre-training."""
        return [self.model.config.decoder_start_token_id, *self.tokeniser.opening]

    def teaching(self, prompts: Ids, targets: Ids) -> Teaching:
        return _teaching(Texts.of(prompts), [self._given] * len(targets), targets)

    def logits(self, teaching: Teaching) -> Tensor:
        prompts, given, places, _, _ = teaching
        assert prompts
        masks = {"attention_mask": self._padding(prompts), "decoder_attention_mask": self._causal(given)}
        # Each family scales or shifts its logits in its own way, so the padding is dropped inside the model.
        output = self.model.get_output_embeddings()
        with output.register_forward_pre_hook(lambda _, states: states[0].flatten(0, 1).index_select(0, places)):
            logits: Tensor = self.model(prompts.ids, decoder_input_ids=given, use_cache=False, **masks).logits
        return logits

    def start(self, prompt: list[int]) -> Start:
        texts = moved(Texts.of([prompt]), self.model.device)
        states = self.states(texts)
        return lambda count: self._arguments(states.expand(count, -1, -1), texts.mask.expand(count, -1))

    def start_many(self, prompts: Ids) -> dict[str, Any]:
        texts = moved(Texts.of(prompts), self.model.device)
        return self._arguments(self.states(texts), texts.mask)

    def continued(self, arguments: dict[str, Any], rows: Tensor, tokens: Tensor) -> dict[str, Any]:
        cache, mask = arguments["past_key_values"], arguments["attention_mask"]
        cache.self_attention_cache.reorder_cache(rows)
        # The beams of a prompt have read the same, so this changes only as prompts begin and end.
        if len(rows) != len(mask) or cache.get_seq_length() == len(self._given):
            cache.cross_attention_cache.reorder_cache(rows)
            arguments = arguments | self._arguments(arguments["encoder_outputs"][0][rows], mask[rows])
        return {**arguments, "decoder_input_ids": tokens}

    def _arguments(self, states: Any, mask: Tensor) -> dict[str, Any]:
        return {
            "encoder_outputs": BaseModelOutput(states),
            "attention_mask": mask.long(),
            "decoder_input_ids": padded([self._given] * len(mask), mask.device),
        }


def _rounded_up(ids: Tensor) -> Tensor:
    """A CPU compiles its bf16 products anew for each shape."""
    return nn.functional.pad(ids, (0, -ids.shape[1] % LENGTH_STEP))


def _teaching(prompts: Texts | None, openings: Ids, targets: Ids) -> Teaching:
    pairs = list(zip(openings, targets, strict=True))
    given = _rounded_up(padded([opening + target[:-1] for opening, target in pairs]))
    rows = [
        (row * given.shape[1] + at, token, row)
        for row, (opening, target) in enumerate(pairs)
        for at, token in enumerate(target, len(opening) - 1)
    ]
    return Teaching(prompts, given, *torch.tensor(rows).unbind(1))
