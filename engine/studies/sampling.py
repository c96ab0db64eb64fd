"""Drawing a study's tables, and one sentence or summary about each from every system."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from random import Random
from typing import NamedTuple

from engine.counting import counted
from engine.descriptions.description import Description, Status
from engine.descriptions.sampling import Sampler
from engine.errors import SortieError
from engine.factcheck.proof import Verdict, prove
from engine.factcheck.reports import split_sentences
from engine.interface import check
from engine.models.catalogue import PHRASEBOOK
from engine.studies.controls import make_controls
from engine.studies.design import Design
from engine.studies.exposure import Exposure, IfTrained, Training
from engine.studies.importing import Written
from engine.studies.pool import Coverage, Pool, PoolTable, cover, listed
from engine.studies.sample import Item, Sample
from engine.systems.describing import describe
from engine.systems.loading import System, load_model
from engine.tables.table import Table, fingerprint

MAX_SYSTEMS = 20
# Every two of them meet on every table.
MAX_PAIRED = 10
# A rater sees the whole table, and has to be able to read it.
MAX_ROWS, MAX_CELLS = 500, 5_000
_SENTENCES_ASKED = 5
# A summary has the first of these that any of its sentences has.
_WORST_FIRST: tuple[Status, ...] = ("refuted", "failed", "unchecked", "computed", "verified")
_PROVED: dict[Verdict, Status] = {"supported": "verified", "refuted": "refuted", "unknown": "unchecked"}


class Model(NamedTuple):
    """One of our systems, which writes its sentences while the sample is drawn."""

    name: str
    model: str
    training: Training = Training()


class Survey(NamedTuple):
    """What is known before any sentence is written."""

    coverage: Mapping[str, Coverage]
    # The tables that every imported system wrote about.
    shared: Sequence[PoolTable]
    notes: Sequence[str]


def survey(design: Design, pool: Pool, systems: Sequence[Model | Written]) -> Survey:
    if design.protocol == "pairs" and not 2 <= len(systems) <= MAX_PAIRED:
        raise SortieError("study", f"Side by side compares from 2 to {MAX_PAIRED} systems, not {len(systems)}.")
    if not 1 <= len(systems) <= MAX_SYSTEMS:
        raise SortieError("study", f"A study compares from 1 to {MAX_SYSTEMS} systems, not {len(systems)}.")
    name, count = Counter(system.name.casefold() for system in systems).most_common(1)[0]
    if count > 1:
        raise SortieError("study", f"Two systems are called “{name}”. Give one of them another name.")
    coverage = {system.name: cover(pool, system) for system in systems if isinstance(system, Written)}
    missing = {name for covered in coverage.values() for name in covered.missing}
    notes = [*pool.notes, *(note for covered in coverage.values() for note in covered.notes)]
    shared = [candidate for candidate in pool.candidates if candidate.name not in missing]
    if not shared:
        advice = f"No table has a sentence from every system. The tables have names like “{pool.candidates[0].name}”."
        raise SortieError("study", "\n".join([advice, *notes]))
    if missing:
        lacking = f"{len(missing):,} of the {len(pool.candidates):,} tables in all"
        notes.append(f"Missing outputs rule out {lacking}, which leaves {len(shared):,} eligible.")
    return Survey(coverage, shared, notes)


def draw_sample(
    design: Design,
    pool: Pool,
    systems: Sequence[Model | Written],
    report: Callable[[int, int], object] = lambda done, total: None,
    if_trained: IfTrained = "refuse",
) -> Sample:
    """The same seed, tables and systems give the same sample, in whatever order they are given."""
    found = survey(design, pool, systems)
    wanted = min(design.tables, len(found.shared))
    shuffled = sorted(found.shared, key=lambda each: _luck(design, each.name).random())
    exposure = Exposure(pool, {system.name: system.training for system in systems if isinstance(system, Model)})
    if if_trained == "refuse" and exposure.is_possible:  # before the slow work of writing
        exposure.refuse(islice(_usable(shuffled, defaultdict(list)), wanted))
    models = {system.name: load_model(system.model) for system in systems if isinstance(system, Model)}
    left_out: dict[str, list[str]] = defaultdict(list)
    tables = _usable(shuffled, left_out)
    drawn: dict[str, Table] = {}
    outputs: list[Item] = []
    borrowed: Counter[str] = Counter()
    lengths: dict[str, list[int]] = {system.name: [] for system in systems}
    firsts = 0
    for name, table in tables:
        if if_trained != "keep" and exposure.systems(table):
            left_out["A rated model was trained on them."].append(name)
            continue
        written = {system: covered.sentences[name] for system, covered in found.coverage.items()}
        luck = _luck(design, f"sentence {name}")
        try:
            lists = _lists(table, written, models, design.length, luck)
        except SortieError as error:
            left_out[error.message].append(name)
            continue
        drawn[name] = table
        if design.length == 1:
            picks, are_firsts = _pick(lists, luck)
            firsts += are_firsts
        else:
            picks = {system: sentences[: design.length] for system, sentences in lists.items()}
        for system, sentences in lists.items():
            lengths[system].append(sum(map(bool, sentences)))
        outputs += [_output(design, name, table, system.name, picks[system.name]) for system in systems]
        borrowed.update(own for own, model in models.items() for pick in picks[own] if _is_borrowed(pick, model))
        report(len(drawn), wanted)
        if len(drawn) == wanted:
            break
    notes = [*found.notes, *(f"Passed over {listed(names, 'table')}. {why}" for why, names in left_out.items())]
    if not drawn:
        raise SortieError("study", "\n".join(["No table could be used.", *notes]))

    checks, practice = make_controls(design, outputs, drawn, tables)
    if design.protocol == "pairs":
        by_table = (outputs[at : at + len(systems)] for at in range(0, len(outputs), len(systems)))
        outputs = [first._replace(rival=second) for texts in by_table for first, second in combinations(texts, 2)]
    actual = replace(design, tables=len(drawn), checks=len(checks), practice=len(practice))
    notes += [*exposure.notes(drawn.items()), *_shortfalls(design, actual)]
    notes += [
        f"The phrasebook wrote {n:,} of the sentences of {name}, as it does in use." for name, n in borrowed.items()
    ]
    notes += [
        f"{name} wrote more than {design.length} sentences about {counted(cut, 'table')}, and the rest are not shown."
        for name, each in lengths.items()
        if design.length > 1 and (cut := sum(length > design.length for length in each))
    ]
    selection = _selection(lengths, models, firsts, len(drawn), design.length)
    return Sample(
        actual, list(lengths), [*outputs, *checks, *practice], pool.source, len(found.shared), notes, selection
    )


def _luck(design: Design, about: str) -> Random:
    return Random(f"{design.seed} {about}".encode(errors="replace"))


def _usable(candidates: Sequence[PoolTable], left_out: dict[str, list[str]]) -> Iterator[tuple[str, Table]]:
    seen = set()
    for candidate in candidates:
        try:
            table = candidate.read()
        except SortieError as error:
            left_out[error.message].append(candidate.name)
            continue
        if table.row_count > MAX_ROWS or table.row_count * len(table.columns) > MAX_CELLS:
            left_out[f"A rater is shown at most {MAX_ROWS} rows and {MAX_CELLS:,} cells."].append(candidate.name)
        elif fingerprint(table) in seen:
            left_out["Another table has the same cells."].append(candidate.name)
        else:
            seen.add(fingerprint(table))
            yield candidate.name, table


def _lists(
    table: Table, written: Mapping[str, Sequence[str]], models: Mapping[str, System], length: int, random: Random
) -> dict[str, Sequence[str | Description]]:
    lists: dict[str, Sequence[str | Description]] = dict(written)
    if length > 1:  # a file may have a whole summary in one cell
        for name, entries in written.items():
            lists[name] = [sentence for entry in entries for sentence in split_sentences(entry, table)]
    seed = random.randrange(2**31)
    for name, model in models.items():
        # For a system that does not sample, a seed is a page, and later pages have what it found less worth saying.
        own_seed = seed if isinstance(model, Sampler) else 0
        lists[name] = describe(table, _SENTENCES_ASKED if length == 1 else length, model=model, seed=own_seed)
    if silent := next((name for name, sentences in lists.items() if not sentences), None):
        raise SortieError("study", f"{silent} found nothing to say.")
    return lists


def _pick(
    lists: Mapping[str, Sequence[str | Description]], random: Random
) -> tuple[dict[str, Sequence[str | Description]], bool]:
    """The same place in every system's list: LogicNLG's are aligned, and no system gets to show only its best.

    Also returns whether those are the first sentences.
    """
    firsts = [next(filter(None, each)) for each in lists.values()]
    complete = [list(row) for row in zip(*lists.values(), strict=False) if all(row)]
    row = random.choice(complete) if complete else firsts
    return {system: [pick] for system, pick in zip(lists, row, strict=True)}, row == firsts


def _output(design: Design, table_name: str, table: Table, system: str, picks: Sequence[str | Description]) -> Item:
    sentences = [pick if isinstance(pick, str) else pick.text for pick in picks]
    statuses = [
        pick.status if isinstance(pick, Description) and pick.slots else _PROVED[prove(table, sentence).verdict]
        for pick, sentence in zip(picks, sentences, strict=True)
    ]
    text = sentences[0] if design.length == 1 else "\n".join(" ".join(each.split()) for each in sentences)
    verdict = _verdict(table, sentences) if design.protocol == "spans" else None
    return Item("output", table_name, table, text, min(statuses, key=_WORST_FIRST.index), system, verdict=verdict)


def _verdict(table: Table, sentences: Sequence[str]) -> Verdict:
    """One refuted sentence refutes a summary, and it takes all of them to support it."""
    verdicts = {check(table, sentence).verdict for sentence in sentences}
    return "refuted" if "refuted" in verdicts else "unknown" if "unknown" in verdicts else "supported"


def _is_borrowed(pick: str | Description, model: System) -> bool:
    return isinstance(pick, Description) and pick.system == PHRASEBOOK != model.name


def _shortfalls(asked: Design, actual: Design) -> list[str]:
    nouns = {"tables": "table", "checks": "attention check", "practice": "practice sentence"}
    return [
        f"The study has {counted(getattr(actual, name), noun)}, not {getattr(asked, name):,}: no more could be had."
        for name, noun in nouns.items()
        if getattr(actual, name) < getattr(asked, name)
    ]


def _selection(
    lengths: Mapping[str, Sequence[int]], ours: Collection[str], firsts: int, tables: int, length: int
) -> str:
    if length == 1 and all(max(each) == 1 for each in lengths.values()):
        return "Each system had one sentence about each table, so none was chosen among several."
    had = ", ".join(
        f"{name} {min(each)}{f' to {max(each)}' * (min(each) < max(each))}"
        + " (ranked, with any verified ones first)" * (name in ours)
        for name, each in lengths.items()
    )
    lists = f"The systems had lists of sentences about each table, of these lengths: {had}."
    if length > 1:
        return f"{lists} A summary was the first {length} sentences of a list, or all of a shorter one."
    return (
        f"{lists} One place was drawn at random "
        "among those that every list filled, and each system was judged on its sentence there, or on its first if "
        f"there was no such place. That was every system's first sentence for {firsts:,} of {counted(tables, 'table')}."
    )
