"""The yardstick for describing: an instruction model that is asked for the same number of sentences."""

from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from engine import Table

MODEL = "google/flan-t5-base"
_PROMPT = "Write a sentence that states a fact about this table, such as a count, a comparison or a highest value.\n"
_MOST_TOKENS_READ, _MOST_TOKENS_WRITTEN = 1024, 48


class Prompted:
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
