"""A system's outputs for every table of a benchmark."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, NamedTuple
from zlib import crc32

from engine.descriptions.description import Description
from engine.descriptions.sampling import Candidates, FreeText, Sampler, samples
from engine.errors import SortieError
from engine.evaluation.judging import load_judge
from engine.metrics.bleu import sentence_bleu
from engine.systems.describing import MOST_DESCRIPTIONS, describe
from engine.systems.loading import System, load_model
from engine.tables.table import Table
from train.datasets import Entry
from train.scoring.benchmark import SENTENCES_IN_A_PARAGRAPH, Benchmark, in_style, references
from train.workers import Report, in_chunks

OFFERED, FIRST, SCORED, ORACLE_BLEU, ORACLE_ENTAILMENT = PICKS = (
    *("offered", "first", "scored"),
    *("oracle-bleu", "oracle-entailment"),
)
_WIDEST_SPREAD = 2
# By pick, and then by table.
Written = dict[str, dict[str, list[str]]]


class _Request(NamedTuple):
    entry: Entry
    table: Table
    view: Table
    # Which of the table's outputs it is for.
    places: list[int]


@dataclass(frozen=True)
class Writing:
    model: str
    style: str
    table_only: bool = False
    picks: Sequence[str] = (OFFERED,)
    seed: int = 0
    judge: str = ""
    # In the app, others may be describing with it, so it stays on its device.
    shares_model: bool = False
    spread: float = 1.0

    def outputs(self, benchmark: Benchmark, workers: int, report: Report) -> Written:
        """Where a system has fewer sentences than are asked for they are repeated, and where it has none, blank."""
        system = self._system()
        allowed = PICKS if samples(system) else PICKS[: 1 + hasattr(system, "likeliest")]
        if refused := [pick for pick in self.picks if pick not in allowed]:
            raise SortieError("usage", f"{system.name} has no pick “{refused[0]}”. Choose from {', '.join(allowed)}.")
        is_batched = isinstance(system, FreeText) or getattr(system, "writes_many_at_once", False)
        if is_batched and not self.shares_model:
            system.prepare_for_many()  # type: ignore[attr-defined]
        # A GPU has no room for a copy in each worker.
        if is_batched or getattr(system, "is_on_gpu", False):
            workers = 1
        # A page shows its progress, and can be stopped, only between chunks.
        size = 1 if self.shares_model else 8 if workers > 1 else 24
        found = list(in_chunks(self._write, list(benchmark.entries.values()), size, workers, report))
        return {pick: dict(zip(benchmark.entries, (own[pick] for own in found), strict=True)) for pick in self.picks}

    def _system(self) -> System:
        system = load_model(self.model)
        if self.spread == 1:
            return system
        if not 0 <= self.spread <= _WIDEST_SPREAD:
            raise SortieError("usage", f"The spread must be between 0 and {_WIDEST_SPREAD}.")
        if not isinstance(system, Sampler) or (changed := system.with_spread(self.spread)) is None:
            raise SortieError("usage", f"{system.name} takes no spread. DCVED and CVAE do, alone or joined.")
        return changed

    def _write(self, entries: Sequence[Entry]) -> list[dict[str, list[str]]]:
        system = self._system()
        requests = [request for entry in entries for request in self._requests(entry, samples(system))]
        found = {entry.table_id: {pick: [""] * _wanted(entry) for pick in self.picks} for entry in entries}
        for request, picked in self._sampled(system, requests) if samples(system) else self._described(requests):
            for pick, descriptions in picked.items():
                for place, description in zip(request.places, cycle(descriptions), strict=False):
                    found[request.entry.table_id][pick][place] = in_style(description.text, self.style)
        return list(found.values())

    def _requests(self, entry: Entry, one_by_one: bool) -> Iterator[_Request]:
        """As in the papers, a sampler does not know what it wrote for the same columns before."""
        with suppress(SortieError):
            table = entry.table()
            if self.table_only or not entry.columns:
                yield _Request(entry, table, table, list(range(_wanted(entry))))
                return
            groups: dict[object, list[int]] = {}
            for place, columns in enumerate(entry.columns):
                groups.setdefault(place if one_by_one else tuple(columns), []).append(place)
            for places in groups.values():
                names = [column.name for at, column in enumerate(table.columns) if at in entry.columns[places[0]]]
                yield _Request(entry, table, table.with_columns(names) if names else table, places)

    def _described(self, requests: Sequence[_Request]) -> Iterator[tuple[_Request, dict[str, list[Description]]]]:
        system: Any = load_model(self.model)
        counts = [min(len(request.places), MOST_DESCRIPTIONS) for request in requests]
        picked: list[dict[str, list[Description]]] = [{} for _ in requests]
        for request, count, own in zip(requests, counts, picked, strict=True) if OFFERED in self.picks else ():
            columns = None if request.view is request.table else [column.name for column in request.view.columns]
            own[OFFERED] = describe(request.table, count, columns=columns, model=system, seed=self.seed)
        best = [count if own.view is own.table else 1 for own, count in zip(requests, counts, strict=True)]
        for count in set(best) if FIRST in self.picks else ():
            places = [at for at, own in enumerate(best) if own == count]
            found = system.likeliest([requests[at].view for at in places], self.style, count)
            for at, descriptions in zip(places, found, strict=True):
                picked[at][FIRST] = descriptions
        return zip(requests, picked, strict=True)

    def _sampled(
        self, system: Sampler, requests: Sequence[_Request]
    ) -> Iterator[tuple[_Request, dict[str, list[Description]]]]:
        for wanted in Counter(len(request.places) for request in requests):
            own = [request for request in requests if len(request.places) == wanted]
            seeds = [crc32(f"{self.seed} {request.entry.table_id} {request.places[0]}".encode()) for request in own]
            count = wanted if list(self.picks) == [FIRST] and isinstance(system, FreeText) else system.count_for(wanted)
            drawn = system.draw([request.view for request in own], count, seeds)
            beliefs = iter(self._beliefs(own, drawn))
            for request, candidates in zip(own, drawn, strict=True):
                believed = list(islice(beliefs, len(candidates.sentences)))
                yield request, {pick: self._picked(pick, request, candidates, believed) for pick in self.picks}

    def _beliefs(self, requests: Sequence[_Request], drawn: Sequence[Candidates]) -> Sequence[float | None]:
        if ORACLE_ENTAILMENT not in self.picks:
            return []
        pairs = zip(requests, drawn, strict=True)
        return load_judge(self.judge).beliefs(
            [(r.table, each.description.text) for r, own in pairs for each in own.sentences]
        )

    def _picked(
        self, pick: str, request: _Request, candidates: Candidates, beliefs: Sequence[float | None]
    ) -> list[Description]:
        descriptions = [candidate.description for candidate in candidates.sentences]
        if pick in (OFFERED, FIRST):
            return candidates.offered if pick == OFFERED else descriptions
        if pick == ORACLE_BLEU:
            known = references(request.entry)
            beliefs = [sentence_bleu(in_style(found.text, self.style), known, 3) for found in descriptions]
        elif pick == SCORED:
            beliefs = [candidate.score for candidate in candidates.sentences]
        merits = {found.text: belief or 0 for found, belief in zip(descriptions, beliefs, strict=True)}
        return sorted(candidates.offered, key=lambda found: -merits[found.text])


def _wanted(entry: Entry) -> int:
    return SENTENCES_IN_A_PARAGRAPH if entry.paragraphs else len(entry.sentences)
