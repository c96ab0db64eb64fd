"""Programmes as sequences of symbols, operator first, and the type mask over the next symbol."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.language.checker import resolve
from engine.language.execution.choices import OPEN
from engine.language.kinds import KIND_NAMES, ORDERINGS, Cells, Condition
from engine.language.operators import OPERATORS
from engine.language.operators.registry import Operator, Parameter
from engine.language.parser import parse
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, is_choice
from engine.models.common.scene import COLUMN, TEXT, VALUE, Scene
from engine.tables.values import Value

CHOICE = "?"
_ROOT = Parameter((Value, bool))


def _symbol(operator: Operator) -> str:
    return operator.name if len(OPERATORS[operator.name]) == 1 else f"{operator.name}:{KIND_NAMES[operator.gives]}"


_OPERATORS = {_symbol(operator): operator for overloads in OPERATORS.values() for operator in overloads}
# Every network starts with these, in this order, on which its checkpoints depend. It gains the others that its
# examples use, and its folder lists them all.
FIRST_SYMBOLS = (
    *"SUM DIFF MUL DIV ROUND ROUGHLY COUNT TOTAL AVG TOTAL_BY AVG_BY MAX MIN NTH_MAX NTH_MIN ARGMAX ARGMIN".split(),
    *"NTH_ARGMAX NTH_ARGMIN ARGWHERE SELECT:list SELECT:value FILTER UNIQUE MODE NUMBERS DATES".split(),
    *"EQ NEQ GT GEQ LT LEQ CONTAINS IS ALL MOST ONLY AND OR NOT".split(),
    CHOICE,
    *map(str, (*range(11), 100)),
)
# A slot is put into print after it has been programmed.
ALL_SYMBOLS = tuple(dict.fromkeys((*FIRST_SYMBOLS, *(name for name in _OPERATORS if name != "PRINTED"), '"win"')))


class Need(NamedTuple):
    """What may come next."""

    parameter: Parameter
    tests_text: bool = False
    is_place: bool = False

    def takes(self, kind: int) -> bool:
        """Whether it allows an operand with these bits, as in `Scene.operand_kinds`. A slot is a value."""
        fits = kind & COLUMN and self.parameter.accepts(Cells) or kind & VALUE and self.parameter.accepts(Value)
        return bool(fits) and not (kind & TEXT and self.parameter.ordered)

    def allows(self, symbol: str) -> bool:
        if symbol == CHOICE:
            return self.is_place
        if symbol not in _OPERATORS:
            return (
                self.parameter.accepts(Value)
                and not self.is_place
                and not (self.parameter.ordered and symbol[0] == '"')
            )
        return self.parameter.accepts(_OPERATORS[symbol].gives) and not (self.tests_text and symbol in ORDERINGS)


_PARAMETERS = dict.fromkeys(
    Parameter(parameter.kinds, ordered)
    for parameter in (_ROOT, *(parameter for operator in _OPERATORS.values() for parameter in operator.parameters))
    for ordered in (False, True)
)
# Every need has a number, so that a batch's type mask is one look-up.
NEED_NUMBERS = {Need(*parts): at for at, parts in enumerate(product(_PARAMETERS, (False, True), (False, True)))}
KIND_MASKS = np.array([[need.takes(kind) for kind in range(2 * TEXT)] for need in NEED_NUMBERS])


class _Frame(NamedTuple):
    operator: Operator
    ordered: bool
    arguments: tuple[Node, ...] = ()
    first_is_text: bool = False


@dataclass(frozen=True)
class Partial:
    """A programme in the making. `tree` is set once it is whole."""

    frames: tuple[_Frame, ...] = ()
    tree: Node | None = None

    @property
    def need(self) -> Need:
        if not self.frames:
            return Need(_ROOT)
        operator, ordered, arguments, first_is_text = self.frames[-1]
        parameter = operator.parameters[len(arguments)]
        if not arguments and ordered and operator.keeps_type:
            parameter = Parameter(parameter.kinds, ordered=True)
        is_place = bool(arguments) and _symbol(operator) == "SELECT:value"
        return Need(parameter, first_is_text and parameter.accepts(Condition), is_place)

    def with_operator(self, operator: Operator) -> Partial:
        return Partial((*self.frames, _Frame(operator, self.need.parameter.ordered)))

    def with_operand(self, node: Node, is_text: bool) -> Partial:
        frames = self.frames
        while frames:
            operator, ordered, arguments, first_is_text = frames[-1]
            frame = _Frame(operator, ordered, (*arguments, node), first_is_text if arguments else is_text)
            if len(frame.arguments) < len(operator.parameters):
                return Partial((*frames[:-1], frame))
            frames, node = frames[:-1], Call(operator.name, frame.arguments)
            is_text = operator.keeps_type and frame.first_is_text
        return Partial((), node)


class Action(NamedTuple):
    """One symbol: an index into the reserved symbols, the scene's operands, or its slots."""

    source: int
    at: int


RESERVED, OPERAND, SLOT = range(3)


class Grammar:
    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = list(symbols)
        self._index = {symbol: at for at, symbol in enumerate(symbols)}
        # [needs, symbols]
        self.masks = np.array([[need.allows(symbol) for symbol in symbols] for need in NEED_NUMBERS])

    def advance(self, partial: Partial, action: Action, scene: Scene) -> Partial:
        if action.source == OPERAND:
            operand = scene.operands[action.at]
            return partial.with_operand(operand.node, operand.is_text)
        if action.source == SLOT:
            return partial.with_operand(SlotRef(scene.slots[action.at]), False)
        symbol = self.symbols[action.at]
        if symbol in _OPERATORS:
            return partial.with_operator(_OPERATORS[symbol])
        return partial.with_operand(OPEN if symbol == CHOICE else parse(symbol), symbol[0] == '"')

    def actions(self, tree: Node, scene: Scene) -> list[tuple[Action, Need]]:
        """The symbols that write `tree`, each with the need that it met."""
        partial, steps = Partial(), []
        for action in self._actions(tree, scene):
            steps.append((action, partial.need))
            partial = self.advance(partial, action, scene)
        return steps

    def targets(self, tree: Node, scene: Scene) -> NDArray[np.int64]:
        """[symbols, 3]: each action's source and place, and the number of its need.

        Raises KeyError for an operand that is out of view, and for a symbol that the type mask forbids.
        """
        steps = self.actions(tree, scene)
        if not all(self._is_allowed(action, need, scene) for action, need in steps):
            raise KeyError(str(tree))
        return np.array([(*action, NEED_NUMBERS[need]) for action, need in steps], np.int64)

    def is_writable(self, tree: Node, scene: Scene) -> bool:
        try:
            return len(self.targets(tree, scene)) > 0
        except KeyError:
            return False

    def _is_allowed(self, action: Action, need: Need, scene: Scene) -> bool:
        if action.source == RESERVED:
            return bool(self.masks[NEED_NUMBERS[need], action.at])
        return need.takes(VALUE if action.source == SLOT else scene.operand_kinds[action.at])

    def _actions(self, node: Node, scene: Scene) -> Iterator[Action]:
        if isinstance(node, SlotRef):
            yield Action(SLOT, scene.slots.index(node.name))
        elif isinstance(node, Call):
            yield Action(RESERVED, self._index[_symbol(resolve(node))])
            for argument in node.arguments[: 1 if is_choice(node) else None]:
                yield from self._actions(argument, scene)
            if is_choice(node):
                yield Action(RESERVED, self._index[CHOICE])
        else:
            yield self._operand(node, scene)

    def _operand(self, node: ColumnRef | Constant, scene: Scene) -> Action:
        at = scene.operand_index(node)
        return Action(RESERVED, self._index[str(node)]) if at is None else Action(OPERAND, at)
