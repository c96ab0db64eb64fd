"""A sentence and its gold logical form, as a person would have corrected it in the workbench."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from benchmarks.labels.stated_values import Place, places, subjects
from engine.annotating.annotation import Annotation
from engine.annotating.soundness import review
from engine.descriptions.training_data import Example
from engine.errors import SortieError
from engine.language.execution.executor import evaluate, execute
from engine.language.kinds import Cells
from engine.language.logic2text import translate
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, call, is_choice, number, rewrite, walk
from engine.lexicon.numbers import amount_of, is_ordinal
from engine.models.common.scene import Scene
from engine.profile.layout.roles import subject
from engine.tables.table import Table
from engine.tables.values import Value, fold
from engine.text.linking import Links, link


def correction(table_id: str, table: Table, sentence: str, form: str) -> Example | None:
    """None unless the form is true, the sentence states something that it computes, and the result is sound."""
    sentence = " ".join(sentence.split())
    try:
        claim = translate(form, table)
        slots = _slots(sentence, claim, table) if execute(claim, table).result is True else []
    except SortieError:
        return None
    if not slots or (reviewed := review(table, _annotation(sentence, slots))).problems:
        return None
    # As in a snapshot of the store, a template that spells out cells is not taught as one to write.
    style = None if link(reviewed.annotation.template, table).operands else "plain"
    return replace(Example.gold(table_id, reviewed.description, style), text=sentence)


def _slots(sentence: str, claim: Node, table: Table) -> list[Place]:
    """In the sentence's order."""
    links, whole = link(sentence, table), Scene.of(table, sentence)
    slots: list[Place] = []
    for value in computed_values(claim, table):
        with suppress(SortieError):  # the claim may be true of cells that have no one value
            for place in _statements(links, in_its_words(value, whole), table):
                if all(place.end <= slot.start or slot.end <= place.start for slot in slots):
                    if not _hides_an_operand(more := sorted([*slots, place]), whole):
                        slots = more
                        break
    return slots


def _statements(links: Links, tree: Node, table: Table) -> Iterator[Place]:
    """The places of a value, less coincidences: part of a name or the title, "one of", and the 2 of "2nd highest"."""
    tokens, result = links.tokens, execute(tree, table).result
    is_cell = isinstance(result, Value) and result.column is not None
    ranks = [node.arguments[1] for node in walk(tree) if isinstance(node, Call) and node.operator.startswith("NTH_")]
    spans = [(tokens[m.start].start, tokens[m.end - 1].end, m.kind) for m in links.mentions]
    for place in places(links.text, tree, table):
        words, after = links.text[place.start : place.end], links.text[place.end :]
        if words.count("(") > words.count(")") and after.lstrip().startswith(")"):
            place = place._replace(end=place.end + after.index(")") + 1)
        is_part = any(
            start <= place.start and place.end <= end and (end - start > place.end - place.start or kind == "title")
            for start, end, kind in spans
            if kind in ("title", "header", "date") or not is_cell
        )
        amount = amount_of(words)
        is_rank = amount is not None and is_ordinal(words) and (not is_cell or Constant(amount) in ranks)
        if not (is_part or is_rank or (is_cell and words == "one" and after.startswith(" of "))):
            yield place


def _hides_an_operand(slots: Sequence[Place], whole: Scene) -> bool:
    """A value that is looked up by its own words is a subject, and so is one whose words another slot needs."""
    left = {mention.literal for mention in link(_template(whole.links.text, slots), whole.table).operands}
    hidden = {fold(str(mention.literal)) for mention in whole.links.operands if mention.literal not in left}
    return any(
        fold(str(node.arguments[0])) in hidden
        for slot in slots
        for node in walk(slot.programme)
        if isinstance(node, Call) and node.operator in ("EQ", "CONTAINS")
    )


def _template(sentence: str, slots: Sequence[Place]) -> str:
    for at, slot in reversed(list(enumerate(slots, 1))):
        sentence = f"{sentence[: slot.start]}[ENT{at}]{sentence[slot.end :]}"
    return sentence


def _annotation(sentence: str, slots: Sequence[Place]) -> Annotation:
    named = {f"ENT{number}": slot for number, slot in enumerate(slots, 1)}
    names = {slot.programme: name for name, slot in named.items() if not is_choice(slot.programme)}
    programmes = {name: str(_referring(slot.programme, names)) for name, slot in named.items()}
    stated = {name: sentence[slot.start : slot.end] for name, slot in named.items()}
    # A programme is longer than any that it contains, so those come before it.
    order = sorted(named, key=lambda name: len(str(named[name].programme)) if "[ENT" in programmes[name] else 0)
    return Annotation(_template(sentence, slots), programmes, tuple(order), stated)


def _referring(tree: Node, names: Mapping[Node, str]) -> Node:
    """With a reference wherever a value within it is another slot's."""
    if not isinstance(tree, Call):
        return tree
    takes_values = tree.operator in ("DIFF", "EQ", "NEQ", "GT", "GEQ", "LT", "LEQ")
    arguments = (SlotRef(names[n]) if takes_values and n in names else _referring(n, names) for n in tree.arguments)
    return Call(tree.operator, tuple(arguments))


def computed_values(claim: Node, table: Table) -> list[Node]:
    """Everything that the claim works out, what it asserts first. A sentence states some of them."""
    claim = rewrite(claim, lambda node: _plain(node, table))
    asserted = [*subjects(claim), *_majorities(claim), *_winners(claim, table)]
    return list(dict.fromkeys([*asserted, *_on_the_way(claim)]))


def _plain(node: Node, table: Table) -> Node:
    match node:
        case Call(operator, (cells, place)) if operator.startswith("NTH_") and place == number(1):
            return call(operator.removeprefix("NTH_"), cells)
        case Call("COUNT", (Call("ARGWHERE", test),)):
            return call("COUNT", call("FILTER", *test))
        case Call("COUNT", (ColumnRef(name),)) if (at := subject(table)) is not None:
            if len(table.columns[at].rows) == len(table.column(name).rows):
                return call("COUNT", ColumnRef(table.columns[at].name))
    return node


def _majorities(claim: Node) -> Iterator[Node]:
    for node in walk(claim):
        match node:
            case Call("MOST" | "ALL", (cells, Call("EQ"))):
                yield call("MODE", cells)


def _winners(claim: Node, table: Table) -> Iterator[Node]:
    """The language can name the winner of two rows only as a choice among all that beat the loser: here, of one."""
    match claim:
        case Call("IS", (Call("SELECT", (measure, Call("ARGWHERE", (names, _)))), Call("GT" | "LT") as test)):
            beating = call("SELECT", names, call("ARGWHERE", measure, test))
            if not isinstance(test.arguments[0], Constant) and len(_rows(beating, table) or ()) == 1:
                yield call("SELECT", beating, number(1))


def _on_the_way(claim: Node) -> Iterator[Node]:
    """The extreme that picks a row, and the two sides of a difference or a comparison."""
    for node in walk(claim):
        match node:
            case Call(operator, arguments) if operator.endswith(("ARGMAX", "ARGMIN")):
                yield call(operator.replace("ARG", ""), *arguments)
            case Call("DIFF", sides):
                yield from (side for side in sides if isinstance(side, Call))
            case Call("IS", (Call() as left, Call(_, (Call() as right,)))):
                yield from (left, right)


def in_its_words(tree: Node, scene: Scene) -> Node:
    """Where the model cannot point at a test's constant, tests for words of the template that keep the same rows."""

    def respelt(node: Node) -> Node:
        match node:
            case Call("FILTER" | "ARGWHERE", (cells, Call(comparison, (Constant() as constant,)))):
                if scene.operand_index(constant) is None:
                    kept = _rows(call("FILTER", *node.arguments), scene.table)
                    for test in _tests(comparison, scene):
                        if kept and _rows(call("FILTER", cells, test), scene.table) == kept:
                            return call(node.operator, cells, test)
        return node

    return rewrite(tree, respelt)


def _tests(comparison: str, scene: Scene) -> Iterator[Node]:
    families = (("EQ", "CONTAINS"), ("GT", "GEQ"), ("LT", "LEQ"), ("NEQ",))
    for alike in next(family for family in families if comparison in family):
        yield from (call(alike, operand.node) for operand in scene.operands if operand.mention)


def _rows(tree: Node, table: Table) -> list[int] | None:
    with suppress(SortieError):
        if isinstance(cells := evaluate(tree, table, {}), Cells):
            return list(cells.rows.tolist())
    return None
