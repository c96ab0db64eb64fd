"""How an operator is declared. The parser, the executor, the decoding mask and the reference all read this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from engine.language.kinds import Cells, Result
from engine.tables.values import Value

# Numbers, dates or durations: not text.
Amount = Annotated[Value, "ordered"]
Amounts = Annotated[Cells, "ordered"]

Function = TypeVar("Function", bound=Callable[..., Result])


@dataclass(frozen=True)
class Parameter:
    kinds: tuple[type, ...]
    ordered: bool = False

    def accepts(self, kind: type) -> bool:
        """A list stands for its one value."""
        return kind in self.kinds or (kind is Cells and Value in self.kinds)


@dataclass(frozen=True)
class Operator:
    name: str
    parameters: tuple[Parameter, ...]
    gives: type
    # The plain-English reading, with {0}, {1} and {2} for the arguments.
    reading: str
    # The result holds cells of the first argument, so it is text when that is.
    keeps_type: bool
    function: Callable[..., Result]
    # It gives one cell for each key, which rests on all the rows of that key.
    groups: bool = False
    # The function takes the table before its arguments.
    reads_table: bool = False

    @property
    def meaning(self) -> str:
        return " ".join((self.function.__doc__ or "").split())


# A name has several entries where its meaning depends on the kinds of its arguments.
OPERATORS: dict[str, list[Operator]] = {}


def declare(
    name: str, reading: str, keeps_type: bool = False, groups: bool = False, reads_table: bool = False
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        hints = get_type_hints(function, include_extras=True)
        gives = hints.pop("return")
        parameters = tuple(_parameter(hint) for hint in [*hints.values()][reads_table:])
        OPERATORS.setdefault(name, []).append(
            Operator(name, parameters, gives, reading, keeps_type, function, groups, reads_table)
        )
        return function

    return register


def _parameter(hint: Any) -> Parameter:
    if get_origin(hint) is Annotated:
        return Parameter((get_args(hint)[0],), ordered=True)
    return Parameter(get_args(hint) or (hint,))
