"""Drawing a study's tables, a text about each from every system, and its attention checks and practice."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations, cycle, islice
from random import Random
from typing import NamedTuple

from engine.descriptions.description import Description, Status
from engine.descriptions.sampling import samples
from engine.display import counted
from engine.errors import SortieError
from engine.factcheck.proof import Verdict, prove
from engine.factcheck.reports import split_sentences
from engine.interface import check
from engine.models.catalogue import PHRASEBOOK
from engine.studies.design import Design
from engine.studies.pool import Exposure, IfTrained, Matched, Pool, PoolTable, Training, Written, cover, listed
from engine.studies.sample import Kind, Sample, StudyItem, normalised, sentences_of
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
# A glance at the table settles these. A wrong average would catch careful raters too.
_PLAIN_TYPES = ("superlative", "look-up")
_SENTENCES_A_TYPE = 4
_TRIES_A_SENTENCE = 6
_MOST_FAILURES = 50


class Model(NamedTuple):
    """One of our systems, which writes its sentences while the sample is drawn."""

    name: str
    model: str
    training: Training = Training()


class Survey(NamedTuple):
    """What is known before any sentence is written."""

    coverage: Mapping[str, Matched]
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
    outputs: list[StudyItem] = []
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
        own_seed = seed if samples(model) else 0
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


def _output(
    design: Design, table_name: str, table: Table, system: str, picks: Sequence[str | Description]
) -> StudyItem:
    sentences = [pick if isinstance(pick, str) else pick.text for pick in picks]
    statuses = [
        pick.status if isinstance(pick, Description) and pick.slots else _PROVED[prove(table, sentence).verdict]
        for pick, sentence in zip(picks, sentences, strict=True)
    ]
    text = sentences[0] if design.length == 1 else "\n".join(" ".join(each.split()) for each in sentences)
    verdict = _verdict(table, sentences) if design.protocol == "spans" else None
    return StudyItem("output", table_name, table, text, min(statuses, key=_WORST_FIRST.index), system, verdict=verdict)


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


class _Twins(NamedTuple):
    """A verified sentence, and a copy in which one value is swapped and which the verifier refutes."""

    true: str
    false: str
    claim: str | None


def make_controls(
    design: Design, outputs: Sequence[StudyItem], drawn: Mapping[str, Table], spare: Iterator[tuple[str, Table]]
) -> tuple[list[StudyItem], list[StudyItem]]:
    """The checks and the practice, as many as can be had. Practice is on `spare` tables while there are any.

    No sentence is shown twice. Practice tells its answer, so it is never about the fact that a check has falsified.
    """
    shown = {normalised(each, item.table) for item in outputs for each in sentences_of(item.sentence, design.length)}
    falsified: set[tuple[str, str | None]] = set()

    def made(kind: Kind, count: int, tables: Iterator[tuple[str, Table]]) -> list[StudyItem]:
        found: list[StudyItem] = []
        for turn, (name, table) in enumerate(tables):
            if len(found) == count or turn - len(found) > _MOST_FAILURES:
                break
            is_true = kind == "practice" and len(found) % 2 == 0
            sides = [is_true, not is_true] if design.protocol == "pairs" else [is_true]
            texts: dict[bool, list[str]] = {side: [] for side in sides}
            for twins in _twins(table, design.seed + turn):
                sentences = {side: twins.true if side else twins.false for side in sides}
                plain = {normalised(sentence, table) for sentence in sentences.values()}
                if plain & shown or (kind == "practice" and (name, twins.claim) in falsified):
                    continue
                shown.update(plain)
                if kind == "check":
                    falsified.add((name, twins.claim))
                for side, sentence in sentences.items():
                    texts[side].append(" ".join(sentence.split()))
                if len(texts[is_true]) == design.length:
                    break
            if texts[is_true]:
                found.append(_item(kind, name, table, texts))
        return found

    checks = made("check", design.checks, cycle(drawn.items()))
    # From the other end, so that practice shares a table with a check only where tables are few.
    return checks, made("practice", design.practice, chain(spare, cycle(reversed([*drawn.items()]))))


def _item(kind: Kind, name: str, table: Table, texts: Mapping[bool, Sequence[str]]) -> StudyItem:
    """The false side of a check that is a pair is garbled too, so that it loses whatever is asked."""
    first, *rivals = (
        StudyItem(kind, name, table, "\n".join(sentences), "verified" if is_true else "refuted")
        for is_true, sentences in texts.items()
    )
    if rivals and kind == "check":
        first = first._replace(sentence="\n".join(map(_garbled, texts[False])))
    return first._replace(rival=rivals[0]) if rivals else first


def _garbled(sentence: str) -> str:
    words = sentence.rstrip(".").split()
    return " ".join([*words[1::2], *words[::2][::-1]]) + "."


def _twins(table: Table, seed: int) -> Iterator[_Twins]:
    random = Random(seed)
    for logic in _PLAIN_TYPES:
        for description in describe(table, _SENTENCES_A_TYPE, logic=logic, model=PHRASEBOOK, seed=seed):
            if _is_proved(table, description.text, "supported"):
                tries = islice(_swapped(description, table, random), _TRIES_A_SENTENCE)
                if false := next((text for text in tries if _is_proved(table, text, "refuted")), None):
                    yield _Twins(description.text, false, prove(table, description.text).claim)


def _is_proved(table: Table, sentence: str, verdict: str) -> bool:
    """In both of the forms in which a rater may see it."""
    return all(prove(table, text).verdict == verdict for text in (sentence, normalised(sentence, table)))


def _swapped(description: Description, table: Table, random: Random) -> Iterator[str]:
    """With another cell of the same column in one slot, so that it reads as naturally as before."""
    pieces = description.pieces()
    swaps = [
        (at, cell)
        for at, (text, slot) in enumerate(pieces)
        for column in table.columns
        if slot and text in column.texts
        for row, cell in enumerate(column.texts)
        if row not in table.summary_rows and any(map(str.isalnum, cell)) and cell not in description.text
    ]
    for changed, cell in random.sample(swaps, len(swaps)):
        yield "".join(cell if at == changed else text for at, (text, _) in enumerate(pieces))
