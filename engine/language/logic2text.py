"""Logic2Text's logical forms, translated into claims.

The data set's own executor is loose. Here a fuzzy match becomes CONTAINS, an approximate one becomes explicit
bounds, "most" is more than half, and nothing takes the first of several rows.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches

from engine.errors import SortieError, Span
from engine.language.kinds import Cells, Condition, passing
from engine.language.parser import MAX_DEPTH, check_length
from engine.language.syntax import Call, ColumnRef, Constant, Node, call, number, rewrite
from engine.tables.column import Column, Style
from engine.tables.derived.embedded import dates_in, embedded_date, embedded_number, numbers_in
from engine.tables.table import Table
from engine.tables.values import Value, computed, fold, text_value

# `round_eq` allows this share either way, or less than one in the last digit written.
ROUND_EQ_TOLERANCE = Decimal("0.02")

_TRUTH = re.compile(r"\s*=\s*(true|false)\s*$", re.IGNORECASE)
_COMPARISONS = {"eq": "EQ", "not_eq": "NEQ", "greater": "GT", "less": "LT", "greater_eq": "GEQ", "less_eq": "LEQ"}
_AGGREGATES = {"max": "MAX", "min": "MIN", "sum": "TOTAL", "avg": "AVG", "nth_max": "NTH_MAX", "nth_min": "NTH_MIN"}
_EXTREME_ROWS = {"argmax": "ARGMAX", "argmin": "ARGMIN", "nth_argmax": "NTH_ARGMAX", "nth_argmin": "NTH_ARGMIN"}
_ARITY = (
    dict.fromkeys(("count", "only"), 1)
    | dict.fromkeys((*_COMPARISONS, "round_eq", "and", "diff", "hop", "filter_all"), 2)
    | {name: 3 if name.startswith("nth") else 2 for name in (*_AGGREGATES, *_EXTREME_ROWS)}
    | {f"{family}_{name}": 3 for family in ("filter", "all", "most") for name in _COMPARISONS}
)


@dataclass(frozen=True)
class Form:
    """A function with its arguments, or plain text."""

    name: str
    arguments: tuple[Form, ...]
    span: Span


def parse_form(source: str) -> Form:
    """Without its closing "= true" or "= false"."""
    check_length(source)
    body = _TRUTH.sub("", source)
    form, end = _parse(body, 0, depth=1)
    if body[end:].strip() or not form.arguments:
        raise SortieError("syntax", "A logical form is written name { argument ; argument }.", (0, len(source)))
    return form


def translate(source: str, table: Table) -> Node:
    form = parse_form(source)
    claim = _Translator(table).value(form)
    claim = call("NOT", claim) if (truth := _TRUTH.search(source)) and truth[1].lower() == "false" else claim
    return rewrite(
        claim, lambda node: Call(node.operator, node.arguments, span=form.span) if isinstance(node, Call) else node
    )


def _parse(source: str, start: int, depth: int) -> tuple[Form, int]:
    if depth > MAX_DEPTH // 3:  # one level of a form becomes up to three of a programme
        raise SortieError("limit", f"The form is nested deeper than {MAX_DEPTH // 3}.", (start, len(source)))
    mark = re.compile(r"[{};]|$").search(source, start)
    assert mark
    name, at = source[start : mark.start()].strip(), mark.start()
    if mark[0] != "{":
        return Form(name, (), (start, at)), at
    # The data set also spells these with the type that they compare.
    name = re.sub(r"^(?:str|num)_|_str(?=_)|(?<=not_)str_", "", name)
    if name not in _ARITY:
        nearest = get_close_matches(name, _ARITY, n=1, cutoff=0)[0]
        raise SortieError("name", f"Logic2Text has no function “{name}”. The nearest is {nearest}.", (start, at))
    arguments = []
    while source[at : at + 1] in ("{", ";"):
        argument, at = _parse(source, at + 1, depth + 1)
        arguments.append(argument)
        at += len(source[at:]) - len(source[at:].lstrip())
    if source[at : at + 1] != "}":
        raise SortieError("syntax", f"{name} {{ has no closing brace.", (start, at))
    if len(arguments) != _ARITY[name]:
        raise SortieError("syntax", f"{name} takes {_ARITY[name]} arguments, not {len(arguments)}.", (start, at + 1))
    return Form(name, tuple(arguments), (start, at + 1)), at + 1


class _Translator:
    def __init__(self, table: Table) -> None:
        self.table = table

    def value(self, form: Form, ordered: bool = False) -> Node:
        """`ordered` asks for an amount, even from a text column."""
        name, arguments = form.name, form.arguments
        if not arguments:
            amount = embedded_number(name)
            return Constant(amount if ordered and amount is not None else name)
        if name == "and":
            return call("AND", *map(self.value, arguments))
        if name in ("count", "only"):
            return call(name.upper(), self.rows(arguments[0]) or self._every_row())
        if name == "hop":
            cells = self.cells(*arguments)
            return self._as_amounts(cells, self.column(arguments[1]))[0] if ordered else cells
        if name == "diff":
            return call("DIFF", *(self.value(argument, ordered=True) for argument in arguments))
        if name in _AGGREGATES:
            return self._over_amounts(_AGGREGATES[name], form)
        if name in _COMPARISONS or name == "round_eq":
            return self._comparison(name, *arguments)
        family, _, comparison = name.partition("_")
        if family in ("all", "most"):
            return call(family.upper(), *self._test(comparison, *arguments))
        raise SortieError("type", f"{name} gives rows, where a value is needed.", form.span)

    def rows(self, form: Form) -> Node | None:
        """None stands for all rows."""
        if form.name == "all_rows":
            return None
        if form.arguments and form.name == "filter_all":
            return self.rows(form.arguments[0])
        if form.arguments and form.name in _EXTREME_ROWS:
            return self._over_amounts(_EXTREME_ROWS[form.name], form)
        if form.arguments and form.name.startswith("filter_"):
            return call("ARGWHERE", *self._test(form.name.removeprefix("filter_"), *form.arguments))
        raise SortieError("type", f"Rows are needed here, not “{form.name}”.", form.span)

    def column(self, form: Form) -> Column:
        try:
            return self.table.column(form.name)
        except SortieError as error:
            raise SortieError(error.kind, error.message, form.span) from None

    def cells(self, rows: Form, column: Form) -> Node:
        scope, whole = self.rows(rows), ColumnRef(self.column(column).name)
        return call("SELECT", whole, scope) if scope else whole

    def _every_row(self) -> Node:
        return ColumnRef(max(self.table.columns, key=lambda column: len(column.rows)).name)

    def _over_amounts(self, operator: str, form: Form) -> Node:
        rows, name, *place = form.arguments
        cells, column = self.cells(rows, name), self.column(name)
        if operator in ("TOTAL", "AVG") and column.type in ("text", "date"):
            return call(operator, call("NUMBERS", cells))
        return call(operator, self._as_amounts(cells, column)[0], *(self.value(n, ordered=True) for n in place))

    def _as_amounts(self, cells: Node, column: Column) -> tuple[Node, Column]:
        if column.type != "text":
            return cells, column
        with_month = sum(
            bool(re.search("[a-z]{3}", word) and (embedded_date(word) or (0, 0, 0))[2]) for word in column.words
        )
        if with_month * 2 > len(column.words):
            return call("DATES", cells), dates_in(column)
        return call("NUMBERS", cells), numbers_in(column)

    def _test(self, comparison: str, rows: Form, name: Form, operand: Form) -> tuple[Node, Node]:
        """A list, and the condition to test it with."""
        cells, column, operator = self.cells(rows, name), self.column(name), _COMPARISONS[comparison]
        if operand.arguments:
            return cells, call(operator, self.value(operand))
        if operator not in ("EQ", "NEQ"):
            cells, column = self._as_amounts(cells, column)
            return cells, call(operator, _literal(operand.name, column, operator))
        return _matching(cells, column, operand.name, operator)

    def _comparison(self, name: str, left: Form, right: Form) -> Node:
        if not left.arguments and name in ("eq", "not_eq", "round_eq"):
            left, right = right, left
        equality = name in ("eq", "not_eq")
        if right.arguments or not left.arguments:
            operands = [self.value(side, ordered=not equality) for side in (left, right)]
            if name == "round_eq":
                low, high = (call("MUL", operands[1], number(1 + sign * ROUND_EQ_TOLERANCE)) for sign in (-1, 1))
                return _between(operands[0], low, high)
            return call("IS", operands[0], call(_COMPARISONS[name], operands[1]))
        if equality and left.name == "hop":
            cells, condition = _matching(self.value(left), self.column(left.arguments[1]), right.name, "EQ")
            claim = call("IS", cells, condition)
            return claim if name == "eq" else call("NOT", claim)
        subject, operator = self.value(left, ordered=True), _COMPARISONS.get(name, "EQ")
        stated = self.value(right, ordered=True)
        if left.name in ("hop", "max", "min", "nth_max", "nth_min"):
            stated = _literal(right.name, self._as_amounts(subject, self.column(left.arguments[1]))[1], operator)
        if isinstance(stated, Constant) and isinstance(stated.value, Decimal) and (name == "round_eq"):
            last_digit = Decimal(1).scaleb(int(stated.value.as_tuple().exponent))
            exact_count = left.name in ("sum", "count") and last_digit == 1
            slack = max(abs(stated.value) * ROUND_EQ_TOLERANCE, last_digit * Decimal("0.5" if exact_count else "0.99"))
            return _between(subject, number(stated.value - slack), number(stated.value + slack))
        return call("IS", subject, call(operator, stated))


def _between(subject: Node, low: Node, high: Node) -> Node:
    return call("AND", call("IS", subject, call("GEQ", low)), call("IS", subject, call("LEQ", high)))


def _literal(text: str, column: Column, operator: str) -> Constant:
    """The form's text as something that the column can be ordered against."""
    if column.type == "date":
        parts = embedded_date(text)
        if parts is None or (parts.day and column.read(text_value(text)) is not None):
            return Constant(text)
        if parts.year is None and not column.style.season and column.amounts:
            parts = parts._replace(year=int(computed("date", column.amounts[0]).text[:4]))
        if text.strip().isdigit() and operator in ("GT", "LEQ"):
            parts = parts._replace(month=12, day=31)  # after 1990 is after all of it
        day = Style().day_number(parts)
        return Constant(text if day is None or column.style.season else computed("date", day).text)
    amount = column.read(text_value(text))
    amount = amount if isinstance(amount, Decimal) else embedded_number(text)
    return Constant(text if amount is None else amount)


def _matching(cells: Node, column: Column, text: str, operator: str) -> tuple[Node, Node]:
    """The strictest test that finds the text in the column."""
    key = column.read(text_value(text))
    exact = key is not None and column.code_of(key) is not None
    literal = Constant(key if column.type == "number" and isinstance(key, Decimal) else text)
    if operator == "NEQ" or not fold(text):
        return cells, call(operator, literal)
    if column.type != "text" and exact:
        return cells, call("EQ", literal)
    everything = Cells(column, column.rows)
    holding = int(passing(everything, Condition("CONTAINS", text_value(text))).sum())
    if exact and holding == int(passing(everything, Condition("EQ", text_value(text))).sum()):
        return cells, call("EQ", literal)
    if not holding and (amount := embedded_number(text)) is not None:
        if column.type == "date" and (date := _literal(text, column, "EQ")).value != text:
            return cells, call("EQ", date)
        if column.type == "number":
            return cells, call("EQ", number(amount))
        stated = Value("number", amount, text)
        if re.fullmatch(r"[-+ ]*[\d.,]+ ?\w*", text) and numbers_in(column).code_of(stated.key) is not None:
            return call("NUMBERS", cells), call("EQ", number(amount))
    return cells, call("CONTAINS", Constant(text))
