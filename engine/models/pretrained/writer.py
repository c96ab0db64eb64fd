"""Writing templates: by beam search for many prompts at once, by sampling, and greedily."""

from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList

from engine.models.pretrained.families import Family, Ids, Start
from engine.models.pretrained.prompts import TEMPLATE_TOKENS

_MOST_CHOICES = 50
_NUCLEUS = 0.95
# Each sequence has its own keys and values for the prompt, and keeps its logits.
_PROMPT_TOKENS_AT_ONCE = 8192
_SEQUENCES_AT_ONCE = 16
# Over all beams.
_TOKENS_SEARCHED_AT_ONCE = {"cpu": 12288, "cuda": 65536}


class Writer:
    def __init__(self, family: Family, stops_early: bool) -> None:
        """With `stops_early`, a search ends once every beam has. It repeats less, and may miss a long template."""
        self.family, self.stops_early = family, stops_early
        # Not the publisher's, which is for summaries: BART's forbids any three tokens twice, and so a second "[ENT]".
        family.model.generation_config = GenerationConfig(  # type: ignore[no-untyped-call]
            eos_token_id=family.end,
            pad_token_id=family.end,
            decoder_start_token_id=getattr(family.model.config, "decoder_start_token_id", None),
            suppress_tokens=sorted(family.tokeniser.special - {family.end}) or None,
            max_new_tokens=TEMPLATE_TOKENS,
            use_cache=True,
        )

    @torch.no_grad()
    def search(self, prompts: Ids, beams: int) -> list[list[str]]:
        """Each prompt's beams that end, best first. Prompts of like length are searched together, and each once."""
        waiting, found = sorted(dict.fromkeys(map(tuple, prompts)), key=len, reverse=True), {}
        while waiting:
            count = max(1, _TOKENS_SEARCHED_AT_ONCE[self.family.model.device.type] // (beams * len(waiting[0])))
            batch, waiting = waiting[:count], waiting[count:]
            searched = beam_search(self.family, list(map(list, batch)), beams, self.stops_early)
            for prompt, own in zip(batch, searched, strict=True):
                found[prompt] = list(map(self.family.tokeniser.decode, own))
        return [found[tuple(prompt)] for prompt in prompts]

    @torch.no_grad()
    def sample(self, prompt: list[int], count: int, generator: torch.Generator) -> list[str]:
        if not count:
            return []
        start, draw = self.family.start(prompt), LogitsProcessorList([Draw(generator)])
        at_once = max(1, min(_SEQUENCES_AT_ONCE, _PROMPT_TOKENS_AT_ONCE // len(prompt)))
        return [
            written
            for done in range(0, count, at_once)
            for written in self._generate(**start(min(at_once, count - done)), logits_processor=draw)
        ]

    @torch.no_grad()
    def greedy(self, start: Start, count: int) -> list[str]:
        """They differ only by what is done to the model meanwhile. One that does not end is cut off."""
        return self._generate(keeps_endless=True, **start(count))

    def _generate(self, keeps_endless: bool = False, **arguments: Any) -> list[str]:
        given, end = (
            arguments["decoder_input_ids" if "decoder_input_ids" in arguments else "input_ids"],
            self.family.end,
        )
        written = self.family.model.generate(**arguments)[:, given.shape[1] :].tolist()
        whole = (ids[: [*ids, end].index(end)] for ids in written if keeps_endless or end in ids)
        return list(map(self.family.tokeniser.decode, whole))


class Draw(LogitsProcessor):
    """Nucleus sampling from a generator. `generate` would use the global one, which the app's threads share."""

    def __init__(self, generator: torch.Generator) -> None:
        self.generator = generator

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Any:
        shares, tokens = scores.softmax(-1).topk(min(_MOST_CHOICES, scores.shape[1]))
        shares = shares * (shares.cumsum(1) - shares < _NUCLEUS)
        drawn = torch.multinomial(shares.to(self.generator.device), 1, generator=self.generator).to(tokens.device)
        return torch.full_like(scores, -torch.inf).scatter(1, tokens.gather(1, drawn), 0.0)


@torch.no_grad()
def beam_search(family: Family, prompts: Ids, beams: int, stops_early: bool) -> list[list[list[int]]]:
    """Each prompt's sequences that end, best first by the mean log-probability of a token.

    `generate` goes on with every prompt until the last has ended, which takes several times as long.
    """
    arguments, barred = family.start_many(prompts), sorted(family.tokeniser.special - {family.end})
    ended: list[list[tuple[float, list[int]]]] = [[] for _ in prompts]
    live, written = list(range(len(prompts))), [list[int]() for _ in prompts]
    totals = torch.zeros(len(prompts), device=family.model.device)
    for length in range(1, TEMPLATE_TOKENS + 1):
        logits, arguments = family.step(arguments)
        scores = logits.float().log_softmax(-1).add_(totals[:, None])
        scores[:, barred] = -torch.inf
        best, places = scores.view(len(live), -1).topk(2 * beams)
        rows_each, going_on, kept = len(written) // len(live), [], []
        for at, (prompt, own_scores, own_places) in enumerate(zip(live, best.tolist(), places.tolist(), strict=True)):
            found, further = ended[prompt], []
            for rank, (total, place) in enumerate(zip(own_scores, own_places, strict=True)):
                row, token = divmod(at * rows_each * scores.shape[1] + place, scores.shape[1])
                if token != family.end:
                    further.append((row, token, total))
                elif rank < beams:
                    found.append((total / length, written[row]))
            found[:] = sorted(found, reverse=True)[:beams]
            if len(found) < beams or not (stops_early or further[0][2] / length <= found[-1][0]):
                going_on.append(prompt)
                kept += further[:beams]
        if not (live := going_on):
            break
        written = [[*written[row], token] for row, token, _ in kept]
        rows, tokens, totals = (torch.tensor(own, device=totals.device) for own in zip(*kept, strict=True))
        arguments = family.continued(arguments, rows, tokens[:, None])
    return [[ids for _, ids in own] for own in ended]
