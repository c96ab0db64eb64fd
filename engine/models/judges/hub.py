"""Someone else's TabFact classifier as the entailment judge: TAPAS, TAPEX, or any that takes two texts."""

import re
from collections.abc import Sequence
from typing import Any

import torch

from engine.errors import SortieError
from engine.models.common.tensors import on_gpu_if_free
from engine.models.judges.entailment import rows_of
from engine.models.pretrained.files import JUDGE, load_with_tokenizer
from engine.models.pretrained.settings import Settings
from engine.tables.table import Table

_TRUE = re.compile(r"(entail|support)\w*|true|yes|(label_)?1", re.IGNORECASE)
_MOST_TOKENS, _MOST_ROWS = 512, 63


class HubJudge:
    def __init__(self, name: str) -> None:
        repository, _, revision = name.partition("@")
        self.model, self.tokenizer = load_with_tokenizer(Settings(repository, revision or "main"), JUDGE)
        labels = self.model.config.id2label
        true = [at for at, label in labels.items() if _TRUE.fullmatch(label)]
        if len(true) != 1 or (len(labels) != 2 and labels[true[0]][-1] == "1"):
            shown = ", ".join(list(labels.values())[:5])
            raise SortieError("model", f"It is unclear which of the labels of “{name}” means true: {shown}.")
        self.true = true[0]
        self.most = min(_MOST_TOKENS, getattr(self.model.config, "max_position_embeddings", _MOST_TOKENS))
        on_gpu_if_free(self.model.eval())

    @torch.inference_mode()
    def beliefs(self, claims: Sequence[tuple[Table, str]]) -> Sequence[float | None]:
        inputs = (self._inputs(table, sentence[:500].lower()).to(self.model.device) for table, sentence in claims)
        return [float(self.model(**own).logits[0].softmax(0)[self.true]) for own in inputs]

    def _inputs(self, table: Table, sentence: str) -> Any:
        header, *rows = ([cell[:100].lower() for cell in row] for row in rows_of(table)[: _MOST_ROWS + 1])
        options = {"truncation": True, "max_length": self.most, "return_tensors": "pt"}
        if self.model.config.model_type == "tapas":
            import pandas as pd

            return self.tokenizer(table=pd.DataFrame(rows, columns=header, dtype=object), queries=sentence, **options)
        flat = " ".join([f"col : {' | '.join(header)}", *(f"row {n} : {' | '.join(r)}" for n, r in enumerate(rows, 1))])
        options |= {"split_special_tokens": True}
        if self.model.config.model_type == "bart":  # TAPEX, which reads them as one text
            return self.tokenizer(f" {sentence} {flat}", **options)
        return self.tokenizer(flat, sentence, **options)
