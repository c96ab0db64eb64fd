"""Teaching a reader from gold: each programme becomes the likeliest point that uses its columns and gives its value."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import torch

from engine.descriptions.description import Description, fill
from engine.descriptions.training_data import Example, Snapshot
from engine.display import counted
from engine.errors import SortieError
from engine.language.checker import columns_used
from engine.language.execution.executor import Outcome
from engine.lexicon.words import fold, tokenise
from engine.models.reader.folder import EncoderOutOfReach, load_network, save_reader
from engine.models.reader.reading import TrainedReader
from engine.reader.answering.answers import answers_to
from engine.reader.filling import as_gaps, filled, slot_at
from engine.reader.scenes.terms import MOST_TOKENS, scene_of
from engine.reader.scopes import Gap
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.template import Template, without_slot_marks
from train.loop.stepping import MeanStepper
from train.loop.team import Team
from train.reader import supply
from train.reader.course import recipe_for
from train.reader.lessons import Lesson, Unteachable
from train.reader.objective import Objective

# Against the rates at which the reader was first trained.
_SHARE_OF_RATES = 0.25
_FEWEST_STEPS, _MOST_STEPS, _MOST_CORRECTIONS = 20, 1500, 5000
# The rest of each batch is of the wordings, so that it does not forget.
_SHARE_OF_GOLD = 0.4

log = logging.getLogger("train")


def teach_reader(base: Path, gold: Snapshot, team: Team, folder: Path, report: Callable[[int, int], None]) -> bool:
    """Writes a reader to `folder` and returns True, unless the base misreads none that it could learn."""
    try:
        network, settings = load_network(base)
    except EncoderOutOfReach as error:
        log.warning("%s The reader does not learn these corrections.", error.message)
        return False
    reader, lessons, missed = TrainedReader(network, "base"), [], 0
    for example in gold.examples[-_MOST_CORRECTIONS:]:
        with suppress(Unteachable, SortieError):
            table = gold.tables[example.table_id]
            wanted = _with_choices_spelt(table, example)
            lessons.append(gold_lesson(table, wanted, reader))
            missed += not is_filled_alike(filled(table, Template(wanted.template), reader), wanted)
    log.info("The reader can learn %s, and misreads %d.", counted(len(lessons), "correction"), missed)
    if not missed:
        return False
    steps = min(_MOST_STEPS, _FEWEST_STEPS + 2 * len(lessons))

    def corrections(random: Random) -> Iterator[Lesson]:
        while True:
            yield from random.sample(lessons, len(lessons))

    sources = [(corrections, _SHARE_OF_GOLD), (supply.invented(reader.vectors), 1 - _SHARE_OF_GOLD)]
    recipe = replace(recipe_for(settings, _SHARE_OF_RATES), warmup_steps=5)
    size = recipe.batch_size
    torch.manual_seed(recipe.seed)
    stepper = MeanStepper(network, Objective(network), supply.mixed(sources, size), recipe, team.alone())
    for step in range(1, steps + 1):
        stepper.step(stepper[range((step - 1) * size, step * size)], step, steps)
        report(step, steps)
    save_reader(network, settings, {"corrections": len(lessons), "steps": steps}, folder)
    return True


def _with_choices_spelt(table: Table, example: Example) -> Description:
    """A subject that was freely chosen is words of the sentence, since nothing could compute it."""
    gold = fill(table, example.template, example.suites[0], list(example.suites[0]))
    outcomes = {slot.name: slot.outcome for slot in gold.slots if slot.outcome}
    chosen = {slot.name for slot in gold.slots if slot.is_choice}
    if len(outcomes) < len(gold.slots) or chosen == set(outcomes):
        raise Unteachable("no slot is computed")
    pieces = Template(gold.template).pieces()
    text = "".join(without_slot_marks(outcomes[name].text) if name in chosen else own for own, name in pieces)
    names = {old: f"ENT{at}" for at, old in enumerate(Template(text).slots, 1)}
    slots = [replace(slot, name=names[slot.name]) for slot in gold.slots if slot.name in names]
    if len(tokenise(text)) > MOST_TOKENS:
        raise Unteachable("it is too long")
    return replace(
        gold, template=Template.parse(text).text, slots=slots, order=[names[own] for own in gold.order if own in names]
    )


def gold_lesson(table: Table, gold: Description, reader: TrainedReader) -> Lesson:
    scene, outcomes = scene_of(table, gold.template, reader.vectors), {own.name: own.outcome for own in gold.slots}
    used = {at for own in outcomes.values() if own for at in columns_used(own.tree, table)}
    asked = {slot_at(scene, own[0].point.anchor): own for own in reader.read(scene, about=used).points}
    gaps, points, waiting = dict[int, Gap](), [], list(gold.order)
    # A figure may be read as that of a name which gold computes after it.
    for name in [*waiting, *waiting]:
        wanted = outcomes[name]
        if wanted and name in waiting:
            answers = answers_to(asked[name], scene, gaps).found
            if answer := next((own for own in answers if _is_alike(own.outcome, wanted)), None):
                gaps |= as_gaps(answer, answer.outcome.result)
                points.append(answer.point)
                waiting.remove(name)
    if not points:
        raise Unteachable("no point gives its values")
    return Lesson(scene, points, is_whole=False)


def is_filled_alike(found: Description, gold: Description) -> bool:
    pairs: Sequence[tuple[Outcome | None, Outcome | None]] = [
        (own.outcome, wanted.outcome) for own, wanted in zip(found.slots, gold.slots, strict=True)
    ]
    return all(own and wanted and _is_alike(own, wanted) for own, wanted in pairs)


def _is_alike(found: Outcome, wanted: Outcome) -> bool:
    first, second = found.result, wanted.result
    is_same = isinstance(first, Value) and isinstance(second, Value) and first.key == second.key
    return is_same or fold(found.text) == fold(wanted.text)
