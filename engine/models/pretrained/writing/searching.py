"""Beam search for many prompts at once.

`generate` goes on with every prompt until the last has ended, which takes several times as long.
"""

import torch

from engine.models.pretrained.inputs.reading import TEMPLATE_TOKENS
from engine.models.pretrained.writing.families import Family, Ids


@torch.no_grad()
def beam_search(family: Family, prompts: Ids, beams: int, stops_early: bool) -> list[list[list[int]]]:
    """Each prompt's sequences that end, best first by the mean log-probability of a token."""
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
