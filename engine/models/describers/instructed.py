"""An instruction model from the hub, asked for templates (SORTIE's Limitation 4). It is not trained here."""

import re
from collections.abc import Sequence
from random import Random

import torch
from transformers import GenerationConfig, LogitsProcessorList

from engine.descriptions.description import Description
from engine.descriptions.sampling import Candidates, FreeText, SampledSentence
from engine.models.catalogue import INSTRUCT
from engine.models.common.tensors import on_gpu_if_free
from engine.models.generators.words import as_a_sentence
from engine.models.pretrained.files import INSTRUCTED, load_with_tokenizer
from engine.models.pretrained.settings import Settings
from engine.models.pretrained.writer import Draw
from engine.tables.table import Table

_TASK = (
    "Write one short sentence that states a fact about the table: a highest or lowest value, a count, a total, "
    "an average or a comparison. Use the table's column names. Write [ENT] in place of each name and number."
)
_EXAMPLES = (
    ("Lighthouses", "Lighthouse | Height | Built", "Skerry Point | 31 | 1864", "[ENT] has the greatest height, [ENT]."),
    ("Cheese fair", "Dairy | County | Prizes", "Holm Farm | Kent | 4", "The total number of prizes is [ENT]."),
    ("Choirs", "Choir | Town | Singers", "Vox Nova | Ely | 28", "[ENT] has more singers than [ENT]."),
    ("Kilns", "Kiln | Fuel | Firings", "North Kiln | wood | 12", "There are [ENT] kilns whose fuel is [ENT]."),
    ("Orchards", "Orchard | Trees | Yield", "Long Acre | 140 | 5.2", "The average yield is [ENT]."),
    ("Regatta", "Boat | Club | Points", "Tern | Harbour | 19", "[ENT] has the lowest number of points."),
)
_EXAMPLES_SHOWN, _MOST_COLUMNS, _LONGEST_TEXT = 4, 12, 40
_MOST_TOKENS, _AT_ONCE = 32, 5


class Instructed(FreeText):
    def __init__(self, name: str) -> None:
        repository, _, revision = name.removeprefix(INSTRUCT).partition("@")
        self.name = name
        self.model, self.tokenizer = load_with_tokenizer(Settings(repository, revision or "main"), INSTRUCTED)
        theirs, end = self.model.generation_config, self.tokenizer.eos_token_id
        self.model.generation_config = GenerationConfig(  # type: ignore[no-untyped-call]
            eos_token_id=theirs.eos_token_id or end,
            pad_token_id=end,
            decoder_start_token_id=theirs.decoder_start_token_id,
            max_new_tokens=_MOST_TOKENS,
        )
        on_gpu_if_free(self.model.eval())

    @property
    def is_on_gpu(self) -> bool:
        return bool(self.model.device.type == "cuda")

    def count_for(self, wanted: int) -> int:
        return max(_AT_ONCE, wanted)

    def draw(
        self, tables: Sequence[Table], count: int, seeds: Sequence[int], explains: bool = False
    ) -> list[Candidates]:
        found = []
        for table, seed in zip(tables, seeds, strict=True):
            random, texts = Random(seed), list[str]()
            while len(texts) < count:
                texts += self._answers(table, min(_AT_ONCE, count - len(texts)), random)
            found.append(Candidates([SampledSentence(Description(text, [], [], self.name)) for text in texts if text]))
        return found

    @torch.inference_mode()
    def _answers(self, table: Table, count: int, random: Random) -> list[str]:
        ids = torch.tensor([self._prompt(table, random)] * count, device=self.model.device)
        draw = LogitsProcessorList([Draw(torch.Generator().manual_seed(random.getrandbits(63)))])
        written = self.model.generate(input_ids=ids, attention_mask=torch.ones_like(ids), logits_processor=draw)
        new = written if self.model.config.is_encoder_decoder else written[:, ids.shape[1] :]
        texts = self.tokenizer.batch_decode(new, skip_special_tokens=True)
        return [as_a_sentence(re.split(r"\n|(?<=\.) ", text.strip())[0]) for text in texts]

    def _prompt(self, table: Table, random: Random) -> list[int]:
        columns = table.columns[:_MOST_COLUMNS]
        header, row = (
            " | ".join(map(self._inert, own)) for own in zip(*((c.name, c.texts[0]) for c in columns), strict=True)
        )
        turns = []
        for title, names, cells, answer in (
            *random.sample(_EXAMPLES, _EXAMPLES_SHOWN),
            (self._inert(table.title), header, row, ""),
        ):
            question = f"Table: {title}\nColumns: {names}\nFirst row: {cells}\nSentence:"
            turns += [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
        turns[0]["content"] = f"{_TASK}\n\n{turns[0]['content']}"
        if self.tokenizer.chat_template:
            return list(self.tokenizer.apply_chat_template(turns[:-1], add_generation_prompt=True, return_dict=False))
        text = "".join(turn["content"] + (" " if turn["role"] == "user" else "\n\n") for turn in turns)
        return list(self.tokenizer(text.rstrip()).input_ids)

    def _inert(self, text: str) -> str:
        """A cell must not end a turn."""
        return re.sub(r"[<>\[\]|\s]+", " ", text[:_LONGEST_TEXT].encode(errors="replace").decode()).strip()
