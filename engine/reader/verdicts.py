"""An estimate of a sentence's truth, from the answers to its points."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from engine.errors import SortieError
from engine.factcheck.proof import Check, Mark, Rival, Verdict
from engine.language.checker import columns_used
from engine.language.syntax import Node, call
from engine.lexicon.words import STOP_WORDS, stem
from engine.reader.answering.answers import Answer, answers_to
from engine.reader.points import TRUTHS, Point, Reader, Reading
from engine.reader.rulings import BARS, Bars, Ruling, rulings_on
from engine.reader.scenes.terms import Scene, scene_of
from engine.reader.tiers.wholes import is_laid_out_in_tiers, label_words
from engine.reader.unread import left_out, words_used
from engine.tables.layout.hidden import is_about_hidden
from engine.tables.table import Table
from engine.tables.values import Value, computed, plain

ESTIMATED = "A trained reader took this for the sentence's meaning. Check that it says what the sentence does."
UNSURE = "The reader is not sure what it claims."
# The kind of a slot's error where the table, and not the reader, falls short.
LACKING = "lacking"
_MOST_RIVALS = 4


def _is_of_a_label(ruling: Ruling, scene: Scene) -> bool:
    """In a table of tiers, a figure such as those of "15 to 64" claims nothing."""
    literal, word = scene.literal(ruling.answers.anchor), scene.tokens[ruling.answers.anchor].text
    is_open = literal is not None and (ruling.holds is None or not (ruling.holds or literal.is_percentage))
    return is_open and word[0].isdigit() and is_laid_out_in_tiers(scene.table) and word in label_words(scene.table)


def estimate(table: Table, sentence: str, reader: Reader, before: str = "", bars: Bars = BARS) -> Check:
    """`before` is the sentence before, to which an "it" or a "that year" may point."""
    scene = scene_of(table, sentence, reader.vectors, before)
    reading = reader.read(scene)
    rulings = rulings_on([answers_to(guesses, scene, {}) for guesses in reading.points], bars)
    rulings = [own for own in rulings if not _is_of_a_label(own, scene)]
    unread = unread_words(scene, reading, rulings, bars)
    decided = [own.answer for own in rulings if own.answer and own.holds is not None]
    refuted = [own for own in rulings if own.holds is False]
    points = [own.answer.point if own.answer else Point(own.answers.anchor, "lacks") for own in rulings]
    open_marks = sorted(Mark(*_span(scene, own)) for own in (*(_tokens(scene, one) for one in points), *unread))
    marks = sorted({own[:2]: own for own in (*open_marks, *map(_mark, decided))}.values())
    details: dict[str, Any] = {
        "system": reader.name,
        "rivals": _rivals(rulings),
        "marks": open_marks if unread else marks,
    }
    is_in_tiers = is_laid_out_in_tiers(table)
    is_whole = bool(rulings) and len(decided) == len(rulings)
    refuted = [own for own in refuted if is_whole or is_in_tiers or own.confidence >= bars.refutation_among_unread]
    if unread or not (refuted or is_whole):
        return Check(sentence, "unknown", reason=why_not(scene, unread, rulings, bars).message, **details)
    claim = _joined(decided)
    if doubt := _doubt(table, decided):
        return Check.of(table, sentence, claim, None, reason=doubt, **details | {"marks": open_marks})
    confidence = (
        max(own.confidence for own in refuted) if refuted else min(own.confidence for own in rulings if own.holds)
    )
    sure = [own.answer for own in refuted if own.answer and own.answers.by_value()[0][0] >= bars.one_value]
    corrections = [(scene.quoted(_tokens(scene, own.point)), right) for own in sure if (right := _right(own))]
    details |= {"confidence": round(min(1, confidence), 3), "corrections": corrections}
    return Check.of(table, sentence, claim, not refuted, estimate=True, reason=ESTIMATED, **details)


def _doubt(table: Table, decided: Sequence[Answer]) -> str:
    """How rows add up or compare has no bearing on a cell that is only quoted."""
    is_quoted = is_laid_out_in_tiers(table) and all(
        own.point.operation == "figure" and own.outcome.programme.startswith("SELECT") for own in decided
    )
    doubts = [table.doubt, *(table.columns[at].doubt for at in columns_used(_joined(decided), table))]
    return next((own for own in doubts if own and (not is_quoted or is_about_hidden(own))), "")


def why_not(scene: Scene, unread: Sequence[Sequence[int]], rulings: Sequence[Ruling], bars: Bars) -> SortieError:
    if unread:
        words = " or ".join(f"“{scene.quoted(own)}”" for own in unread)
        return SortieError(LACKING, f"Nothing in the table was found for {words}.")
    for own in (own.answers for own in rulings if own.holds is None):
        if own.lacking >= bars.lacking:
            return SortieError(LACKING, "The table does not seem to hold what this is about.")
        return SortieError(LACKING, own.fault) if own.fault else SortieError("unsure", UNSURE)
    return SortieError(LACKING, "No claim about this table was found in it.")


def unread_words(scene: Scene, reading: Reading, rulings: Sequence[Ruling], bars: Bars) -> list[list[int]]:
    """Runs of tokens that the reader finds foreign, or that its points leave out."""
    known = {word for own in rulings if own.answer for word in words_used(scene, own.answer.point)}
    least = (
        bars.foreign_in_tiers
        if is_laid_out_in_tiers(scene.table) and all(own.holds for own in rulings)
        else bars.foreign
    )
    tokens = {at for at, share in reading.foreign.items() if share >= least}
    said = {at: scene.tokens[at].text for at in tokens if scene.tokens[at].is_word}
    tokens = {at for at, word in said.items() if word not in STOP_WORDS and stem(word) not in known}
    # A point that has no reading is reported by itself, and might have accounted for anything.
    if rulings and len(points := [own.answer.point for own in rulings if own.answer]) == len(rulings):
        tokens.update(at for at in left_out(scene, points, all(own.holds for own in rulings)) if at >= scene.opening)
    runs: list[list[int]] = []
    for at in sorted(tokens):
        if runs and all(own.text in STOP_WORDS or own.text in "'-" for own in scene.tokens[runs[-1][-1] + 1 : at]):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs


def _tokens(scene: Scene, point: Point) -> list[int]:
    """Those of its figure or name."""
    own = scene.terms[point.stated or scene.literal_at.get(point.anchor, 0)].tokens
    run = [point.anchor]
    while run[-1] + 1 in own:
        run.append(run[-1] + 1)
    return run


def _span(scene: Scene, tokens: Sequence[int]) -> tuple[int, int]:
    """In the sentence itself."""
    start = scene.tokens[scene.opening].start if scene.opening else 0
    return scene.tokens[tokens[0]].start - start, scene.tokens[tokens[-1]].end - start


def _mark(answer: Answer) -> Mark:
    scene, outcome = answer.scope.scene, answer.outcome
    verdict: Verdict = "supported" if answer.holds else "refuted"
    value = "" if isinstance(outcome.result, bool) else outcome.text
    return Mark(*_span(scene, _tokens(scene, answer.point)), verdict, outcome.programme, value)


def _right(answer: Answer) -> str:
    """What should stand in place of a wrong figure or name."""
    point, result = answer.point, answer.outcome.result
    if point.operation in TRUTHS or point.denied or point.hedge not in ("", "~") or not isinstance(result, Value):
        return ""
    literal = answer.scope.scene.literal(point.anchor)
    if point.stated or literal is None or literal.kind != "number" or result.type != "number":
        return result.text
    digits = literal.text.rstrip("abcdefghijklmnopqrstuvwxyzKMB ")
    decimals = len(digits.partition(".")[2])
    amount = result.amount * answer.factor / literal.step.scaleb(decimals)
    if digits[:1].isalpha() or not digits:
        return plain(round(result.amount * answer.factor, 2))
    return computed("number", amount, digits=decimals if abs(amount) >= 10 else None).text + literal.text[len(digits) :]


def _joined(answers: Sequence[Answer]) -> Node:
    return reduce(lambda a, b: call("AND", a, b), dict.fromkeys(own.claim for own in answers if own.claim))


def _rivals(rulings: Sequence[Ruling]) -> list[Rival]:
    """Whole claims that differ in the reading of one point. There are none unless every point has some reading."""
    chosen = [own.answer for own in rulings if own.answer]
    found: dict[Node, Rival] = {}
    for at, ruling in enumerate(rulings if len(chosen) == len(rulings) else ()):
        for probability, other in ruling.answers.by_value()[:_MOST_RIVALS]:
            answers = [*chosen[:at], other, *chosen[at + 1 :]]
            claim = _joined(answers)
            found.setdefault(
                claim, Rival(claim, all(own.holds for own in answers), round(probability, 3), list(map(_mark, answers)))
            )
    return sorted(found.values(), key=lambda own: -own.probability)[:_MOST_RIVALS]
