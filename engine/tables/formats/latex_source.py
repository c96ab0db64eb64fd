"""Reading LaTeX source: comments, arguments in braces, and the author's own macros."""

import re

from engine.tables.limits import MAX_BYTES

# A percent sign right after a digit was meant as one, whatever TeX would make of it.
_COMMENT = re.compile(r"(\\.)|(?<!\d)%[^\r\n]*", re.DOTALL)
_BRACKETS = re.compile(r"\\.|[{}\])]", re.DOTALL)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\?.", re.DOTALL)
_SPACE = re.compile(r"\s*")
_CLOSING = {"{": "}", "[": "]", "(": ")"}
_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|providecommand|def)\*?\s*\{?\\([A-Za-z]+)\}?(?:\[(\d)\]|((?:#\d)*))")
_MACRO = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_LONGEST_ARGUMENT = 5000
_LONGEST_DEFINITION = 300
_EXPANSIONS = 3


def without_comments(source: str) -> str:
    return _COMMENT.sub(r"\1", source) if "%" in source else source


def arguments(source: str, at: int, kinds: str) -> tuple[list[str], int]:
    """The arguments from `at` on, and where they end. Of the `kinds`, { is needed, and [ and ( are optional."""
    found = []
    for kind in kinds:
        start = space.end() if (space := _SPACE.match(source, at)) else at
        if source.startswith(kind, start) and (end := _closing(source, start)):
            found.append(source[start + 1 : end - 1])
            at = end
        elif kind == "{" and (token := _TOKEN.match(source, start)):
            found.append(token[0])
            at = token.end()
        else:
            found.append("")
    return found, at


def _closing(source: str, start: int) -> int | None:
    depth, wanted = 0, _CLOSING[source[start]]
    if source.find(wanted, start, start + _LONGEST_ARGUMENT) < 0:
        return None
    for mark in _BRACKETS.finditer(source, start + 1, start + _LONGEST_ARGUMENT):
        if mark[0] == wanted and not depth:
            return mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return None


def expanded(source: str) -> str:
    """With the short macros that the file defines written out, such as \\ours or \\std{0.3}."""
    defined = {}
    for found in _DEFINITION.finditer(source):
        (default, body), _ = arguments(source, found.end(), "[{")
        if not default and len(body) < _LONGEST_DEFINITION:
            defined[found[1]] = int(found[2] or len(found[3] or "") // 2), body
    if not defined:
        return source
    source = _DEFINITION.sub("", source)
    for _ in range(_EXPANSIONS):
        parts, at, size = [], 0, 0
        while size < MAX_BYTES and (macro := _MACRO.search(source, at)):
            parts.append(source[at : macro.start()])
            count, body = defined.get(macro[1], (0, macro[0]))
            given, at = arguments(source, macro.end(), "{" * count)
            for number, argument in enumerate(given, 1):
                body = body[:_LONGEST_ARGUMENT].replace(f"#{number}", argument[:_LONGEST_DEFINITION])
            parts.append(body + "{}" * (macro[1] in defined))
            size += len(body)
        source = "".join(parts) + source[at:]
    return source
