"""Five descriptions of each table, with the model loaded, against a prompted language model's five sentences."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import engine
from benchmarks.describing import WANTED, tables_in
from benchmarks.speed.figure import Figure, duration, seconds_for
from engine import Table
from ui.examples import examples

MODEL = "google/flan-t5-base"
_PROMPT = "Write a sentence that states a fact about this table, such as a count, a comparison or a highest value.\n"
_MOST_TOKENS_READ, _MOST_TOKENS_WRITTEN = 1024, 48

_BEYOND_THE_GRAMMAR = "Our records show this: {}"


class Prompted:
    """The yardstick: an instruction model that is asked for the same number of sentences."""

    def __init__(self) -> None:
        self._tokeniser: Any = AutoTokenizer.from_pretrained(MODEL)
        self._model: Any = AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval()

    @torch.inference_mode()
    def sentences(self, table: Table, count: int) -> list[str]:
        """Sampled in one batch from one reading of the table, which is the fastest way to get several."""
        rows = [[column.name for column in table.columns], *map(table.row, range(table.row_count))]
        prompt = _PROMPT + " ; ".join(" | ".join(row) for row in rows)
        inputs = self._tokeniser(prompt, return_tensors="pt", truncation=True, max_length=_MOST_TOKENS_READ)
        torch.manual_seed(0)
        written = self._model.generate(
            **inputs, do_sample=True, top_p=0.95, num_return_sequences=count, max_new_tokens=_MOST_TOKENS_WRITTEN
        )
        return list(self._tokeniser.batch_decode(written, skip_special_tokens=True))


def figures(tables: Path, count: int) -> Iterator[Figure]:
    model, prompted = engine.load_model("sortie"), Prompted()
    # Both warm up on other tables, so no table that is timed has been seen.
    for table in examples().values():
        engine.describe(table, WANTED, model=model)
    prompted.sentences(table, 1)
    engine.check(table, _BEYOND_THE_GRAMMAR.format("it rose"))
    ours, theirs, complete = [], [], 0
    read: dict[str, list[float]] = {"A check by the reader": [], "A fill by the reader": []}
    for _, table in tables_in(tables, count=count):
        start = time.perf_counter()
        summary = engine.describe(table, WANTED, model=model)
        verified = sum(found.status == "verified" for found in summary)
        ours.append(time.perf_counter() - start)
        for found in summary[:1]:
            checks, fills = read.values()
            checks.append(seconds_for(engine.check, table, _BEYOND_THE_GRAMMAR.format(found.text)))
            template = _BEYOND_THE_GRAMMAR.format(found.template)
            fills.append(seconds_for(partial(engine.describe, table, template=template, model=model)))
        theirs.append(seconds_for(prompted.sentences, table, WANTED))
        complete += verified >= 3
    typical = f"A summary, the median of {len(ours)} tables ({complete} got three verified or more)"
    for what, average, target in ((typical, median, 50), ("The same, the mean", mean, None)):
        own, other = average(ours), average(theirs)
        yield Figure(what, duration(own), f"{duration(other)} for {MODEL}", other / own, at_least=target)
    for what, times in read.items():
        own, other = median(times), median(theirs)
        yield Figure(f"{what}, the median", duration(own), f"{duration(other)} for {MODEL}", other / own, at_least=10)
    yield Figure(
        "Its mean, against its median",
        duration(mean(ours)),
        duration(median(ours)),
        mean(ours) / median(ours),
        at_most=1.5,
    )
