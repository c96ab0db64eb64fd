"""What pydantic finds wrong with a person's file or settings, in words."""

from collections.abc import Sequence

from pydantic import ValidationError

_WORDS = {
    "missing": "is missing",
    "unexpected_keyword_argument": "is not a setting",
    "string_type": "should be text",
    "string_pattern_mismatch": "should not be empty",
    "int_type": "should be a whole number",
    "bool_type": "should be true or false",
    **dict.fromkeys(("list_type", "tuple_type"), "should be a list"),
    **dict.fromkeys(("dict_type", "dataclass_type"), "should be a group of named values"),
}


def first_fault(error: ValidationError, fields: Sequence[str] = ()) -> str:
    """`fields` names the arguments that were given by position."""
    fault = error.errors()[0]
    parts = [fields[part] if at == 0 and isinstance(part, int) else part for at, part in enumerate(fault["loc"])]
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")
    words = _WORDS.get(fault["type"]) or fault["msg"].partition(" ")[2]
    advice = f" Choose from {', '.join(fields)}." * (fault["type"] == "unexpected_keyword_argument")
    return f"{f'“{path}”' if path else 'it'} {words}.{advice}"
