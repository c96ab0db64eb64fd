"""Programme text to tree. Hand-written, so that each error names its place and its cure."""

import json
import re
from decimal import Decimal
from difflib import get_close_matches
from typing import NamedTuple

from engine.errors import SortieError, Span
from engine.language.kinds import Condition
from engine.language.operators import OPERATORS
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef

MAX_LENGTH = 10_000
MAX_DEPTH = 50

# The paper's GE and LE are strict.
_ALIASES = {"GE": "GT", "LE": "LT"}
_TOKEN = re.compile(
    r"""(?P<column><(?:[^>\\]|\\.)*>) | (?P<slot>\[\s*\w+\s*\]) | (?P<text>"(?:[^"\\]|\\.)*")
      | (?P<number>[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)) | (?P<name>[^\W\d]\w*) | (?P<mark>[(),]) | (?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
_UNCLOSED = {
    "<": "This column name has no closing >.",
    '"': "This text has no closing quotation mark.",
    "[": "A slot is written [ENT1].",
    "'": 'Text goes in double quotation marks, as in "li feng".',
}


class _Token(NamedTuple):
    kind: str
    text: str
    span: Span


def check_length(source: str) -> None:
    if len(source) > MAX_LENGTH:
        raise SortieError(
            "limit", f"The programme is longer than {MAX_LENGTH:,} characters.", (MAX_LENGTH, len(source))
        )


def parse(source: str) -> Node:
    check_length(source)
    if not source.strip():
        raise SortieError("syntax", "The programme is empty.", (0, len(source)))
    parser = _Parser(source)
    tree = parser.expression(depth=1)
    if (rest := parser.peek()).kind != "end":
        raise SortieError("syntax", f"The programme is complete before “{rest.text}”.", (rest.span[0], len(source)))
    return tree


class _Parser:
    def __init__(self, source: str) -> None:
        self.tokens = [_Token(found.lastgroup or "", found[0], found.span()) for found in _TOKEN.finditer(source)]
        self.tokens += [_Token("end", "", (len(source), len(source)))] * 2
        self.at = 0

    def peek(self, ahead: int = 0) -> _Token:
        return self.tokens[self.at + ahead]

    def take(self) -> _Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def expression(self, depth: int) -> Node:
        token = self.take()
        match token.kind:
            case "column":
                name = re.sub(r"\\([>\\])", r"\1", token.text[1:-1])
                return ColumnRef(" ".join(name.split()), span=token.span)
            case "slot":
                return SlotRef(token.text[1:-1].strip().upper(), span=token.span)
            case "number":
                return Constant(Decimal(token.text), span=token.span)
            case "text":
                return Constant(_unescape(token), span=token.span)
            case "name":
                return self.call(token, depth)
            case "end":
                raise SortieError("syntax", "The programme ends where an argument is needed.", token.span)
        raise SortieError("syntax", _UNCLOSED.get(token.text, f"“{token.text}” cannot stand here."), token.span)

    def call(self, head: _Token, depth: int) -> Call:
        if depth > MAX_DEPTH:
            raise SortieError("limit", f"The programme is nested deeper than {MAX_DEPTH}.", head.span)
        name = _operator_name(head.text)
        # The paper writes FILTER(<a>, EQ, 5).
        if depth > 1 and self.peek().text == "," and name in OPERATORS and OPERATORS[name][0].gives is Condition:
            self.take()
            operand = self.expression(depth + 1)
            return Call(name, (operand,), span=(head.span[0], self.peek(-1).span[1]))
        if self.take().text != "(":
            hint = f'Write a column as <{head.text}> and text as "{head.text}".'
            raise SortieError("syntax", f"{name} needs brackets." if name in OPERATORS else hint, head.span)
        if name not in OPERATORS:
            nearest = get_close_matches(name, OPERATORS, n=1, cutoff=0)[0]
            raise SortieError("name", f"There is no operator {head.text}. The nearest is {nearest}.", head.span)
        arguments = [] if self.peek().text == ")" else [self.expression(depth + 1)]
        while (mark := self.take()).text == ",":
            arguments.append(self.expression(depth + 1))
        if mark.kind == "end":
            raise SortieError("syntax", f"{name}( has no closing bracket.", (head.span[0], mark.span[1]))
        if mark.text != ")":
            raise SortieError("syntax", f"A comma or a closing bracket is needed before “{mark.text}”.", mark.span)
        span = (head.span[0], mark.span[1])
        if len(arguments) != (wanted := len(OPERATORS[name][0].parameters)):
            hint = " To add up a column, use TOTAL." if name == "SUM" and len(arguments) == 1 else ""
            plural = "s" if wanted > 1 else ""
            raise SortieError("syntax", f"{name} takes {wanted} argument{plural}, not {len(arguments)}.{hint}", span)
        return Call(name, tuple(arguments), span=span)


def _operator_name(text: str) -> str:
    return _ALIASES.get(text.upper(), text.upper())


def _unescape(token: _Token) -> str:
    try:
        text: str = json.loads(token.text, strict=False)
        text.encode()  # refuses half of a surrogate pair, which nothing could print or store
    except ValueError as error:
        raise SortieError("syntax", "This text has a broken escape. Write a backslash as \\\\.", token.span) from error
    return text
