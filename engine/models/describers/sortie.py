"""SORTIE as a describing system: write templates, and fill them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import torch

from engine.descriptions.description import Description
from engine.descriptions.finders import findings_of
from engine.descriptions.rejections import load_selector
from engine.descriptions.sampling import Candidates, SampledSentence, Sampler
from engine.descriptions.summaries.findings import Finding, Worded
from engine.descriptions.summaries.planning import columns_of, page_of, plan
from engine.descriptions.summaries.summary import Selector
from engine.errors import SortieError
from engine.lexicon.words import tokenise
from engine.models.catalogue import COMPACT, template_mark
from engine.models.common.scene import Scene
from engine.models.common.tensors import on_gpu_if_free
from engine.models.compact.backbone import CompactBackbone
from engine.models.folder import load_network
from engine.models.generators.words import as_a_sentence
from engine.models.symbolic.filling import fill_apart, fill_scenes, other_fillings, programme_scenes
from engine.models.symbolic.network import SortieNetwork
from engine.phrasebook.grammar.book import LOGIC_TYPES
from engine.reader import filling
from engine.reader.points import Reader
from engine.reader.scenes.terms import MOST_TOKENS
from engine.tables.table import Table
from engine.text.template import Template

BEAMS = 5
_FILLED_AT_ONCE = 64
# A model that has not learnt a kind of finding is asked for its logic type, and hits on it by chance.
_TRIES_BY_LOGIC_TYPE = 4

# One beam search gives several templates, of which the later ones are mostly the first again.
_FROM_A_SEARCH = 3


class Sortie:
    def __init__(self, network: SortieNetwork, name: str, selectors: Sequence[Selector] = ()) -> None:
        self.network = network.eval()
        self.name = name
        self.selectors = selectors
        # Loads its reader, if it has one. Describing needs none.
        self.reader: Callable[[], Reader] | None = None
        self.left_to_programmer: set[str] = set()
        self.picks_entities = network.picker is not None

    @classmethod
    def load(cls, folder: Path, name: str) -> Sortie:
        network, selector = load_network(folder)[0], load_selector(folder)
        network.backbone.prepare_to_describe()
        if not isinstance(network.backbone, CompactBackbone):  # which describes faster than CUDA starts
            on_gpu_if_free(network)
        return cls(network, name, [selector] if selector else [])

    @property
    def is_on_gpu(self) -> bool:
        return self.network.device.type == "cuda"

    def read(self, table: Table, template: Template, second: Description | None = None) -> Description | None:
        """Its reader's filling, in which a slot fails where the reader declines."""
        is_readable = len(tokenise(template.text)) <= MOST_TOKENS and table.data_row_count
        if self.reader is None or not is_readable or template_mark(template.text) in self.left_to_programmer:
            return None
        reader = self.reader()
        return replace(
            filling.filled(table, template, reader, second=second),
            system=reader.name if reader.name == COMPACT else self.name,
        )

    def fillings(self, table: Table, template: Template, seed: int) -> Iterator[Description]:
        if (read := self.read(table, template)) and all(slot.outcome for slot in read.slots):
            yield read
        yield from self.programmed(table, template, seed)

    def programmed(self, table: Table, template: Template, seed: int) -> Iterator[Description]:
        """By the scheduler and the programmer, which never decline."""
        scene = Scene.of(table, template.text)
        yield fill_scenes(self.network, [scene], Random(seed), BEAMS, self.name)[0].description
        yield from other_fillings(self.network, scene, Random(seed), BEAMS, self.name)

    @property
    def writes_many_at_once(self) -> bool:
        return not isinstance(self.network.backbone, CompactBackbone)

    def prepare_for_many(self) -> None:
        self.network.backbone.prepare_for_many()

    @torch.inference_mode()
    def likeliest(self, tables: Sequence[Table], style: str, count: int) -> list[list[Description]]:
        """As in the paper: the best templates of a beam search, filled. Nothing is verified or selected.

        A template that has no slot, or one that no programme fills, gives way to the next.
        """
        beams = self.network.backbone.search_templates(tables, max(BEAMS, count), style)
        waiting, found = list(map(_with_slots, beams)), [list[Description]() for _ in tables]
        while jobs := [
            (at, own.pop(0)) for at, own in enumerate(waiting) for _ in range(min(len(own), count - len(found[at])))
        ]:
            for start in range(0, len(jobs), _FILLED_AT_ONCE):
                part = jobs[start : start + _FILLED_AT_ONCE]
                scenes = [Scene.of(tables[at], template) for at, template in part]
                for (at, _), (filled, _) in zip(part, fill_apart(self.network, scenes, BEAMS, self.name), strict=True):
                    found[at] += [filled] * all(slot.outcome for slot in filled.slots)
        return found

    @torch.inference_mode()
    def say(self, findings: Sequence[Finding], random: Random) -> list[list[Worded]]:
        """It writes a template for each finding's pivot, then schedules and programmes it there."""
        backbone, generator = self.network.backbone, torch.Generator().manual_seed(random.getrandbits(63))
        asked = [
            (at, own.style if knows else own.family.logic)
            for at, own in enumerate(findings)
            for knows in [own.style in backbone.styles]
            for _ in range(1 if knows or self.writes_many_at_once else _TRIES_BY_LOGIC_TYPE)
        ]
        tables = [findings[at].pivot.table for at, _ in asked]
        written = backbone.sample_for(tables, [style for _, style in asked], generator)
        jobs = list(
            {
                (at, template): None
                for (at, _), own in zip(asked, written, strict=True)
                for template in _with_slots([own])
            }
        )
        scenes = [Scene.of(findings[at].pivot.table, template) for at, template in jobs]
        found: list[list[Worded]] = [[] for _ in findings]
        for (at, template), (programmes, slots) in zip(
            jobs, programme_scenes(self.network, scenes, random), strict=True
        ):
            if len(programmes) == len(slots):
                found[at].append(Worded(template, programmes, self.name, slots))
        return found

    @torch.inference_mode()
    def attempts(self, table: Table, count: int, random: Random) -> list[Description]:
        """With no plan, round the logic types. Some have a slot that fails."""
        generator = torch.Generator().manual_seed(random.getrandbits(63))
        styles = [("plain", *LOGIC_TYPES)[at % (len(LOGIC_TYPES) + 1)] for at in range(count)]
        written = self.network.backbone.sample_templates(table, styles, generator)
        scenes = [Scene.of(table, template) for template in dict.fromkeys(_with_slots(written))]
        filled = fill_scenes(self.network, scenes, random, 1, self.name) if scenes else []
        return [found.description for found in filled]


def _with_slots(written: Sequence[str]) -> list[str]:
    templates = []
    for text in written:
        with suppress(SortieError):
            templates.append(Template.parse(text).text)
    return templates


class Unplanned(Sortie, Sampler):
    """SORTIE as the paper runs it. It has learnt no findings, so of each it is given only the columns.

    Its sentences are its own, verified or not. The phrasebook would stand in for nearly all that had to be.
    """

    def draw(
        self, tables: Sequence[Table], count: int, seeds: Sequence[int], explains: bool = False
    ) -> list[Candidates]:
        return [self._candidates(table, count, seed) for table, seed in zip(tables, seeds, strict=True)]

    def _candidates(self, table: Table, count: int, seed: int) -> Candidates:
        views = _given_columns(table, max(1, count // 2), seed)
        found = self.likeliest(views, "logicnlg", _FROM_A_SEARCH)
        in_turn = [own[place] for place in range(_FROM_A_SEARCH) for own in found if place < len(own)]
        written = (SampledSentence(replace(own, template=as_a_sentence(own.template)).on(table)) for own in in_turn)
        return Candidates([own for own in written if not own.is_garbled][:count])


def _given_columns(table: Table, count: int, seed: int) -> list[Table]:
    findings = findings_of(table)
    # A seed may be any number, and there are fewer pages than findings.
    planned = plan(page_of(findings, count, seed % max(1, len(findings))), 2 * count, is_choosy=False)
    named = dict.fromkeys(tuple(own.name for own in table.columns if own.name in columns_of(one)) for one in planned)
    return [table.with_columns(names) for names in named if names][:count] or [table]
