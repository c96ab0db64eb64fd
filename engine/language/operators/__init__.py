"""Every operator, declared once. Stored programmes rely on these meanings, so they never change."""

from engine.language.kinds import KIND_NAMES
from engine.language.operators import core, groups, printing, series
from engine.language.operators.registry import OPERATORS

__all__ = ["OPERATORS", "core", "groups", "operator_table", "printing", "series"]


def operator_table() -> str:
    """In Markdown, for the app and the manual."""
    lines = ["| Operator | Gives | Meaning |", "|---|---|---|"]
    for operator in (operator for overloads in OPERATORS.values() for operator in overloads):
        kinds = (" or ".join(KIND_NAMES[kind] for kind in parameter.kinds) for parameter in operator.parameters)
        named = [
            name if kind in ("value", "truth") and name != "value" else kind
            for name, kind in zip(operator.function.__code__.co_varnames[operator.reads_table :], kinds, strict=False)
        ]
        lines.append(f"| `{operator.name}({', '.join(named)})` | {KIND_NAMES[operator.gives]} | {operator.meaning} |")
    return "\n".join(lines)
