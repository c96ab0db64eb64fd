"""Requests, from arguments or from a batch file, and the options that several commands have."""

import inspect
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from engine import SortieError, Table, read_table
from engine.tables.choices import CHOICE_NAMES, COMBININGS, ROLES, TYPES, Choices

Setting = TypeVar("Setting")
Answer = dict[str, Any]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
Data = Annotated[Path | None, typer.Option(help="The folder that holds the data sets. Default: SORTIE_HOME/data.")]
_KEYS = {"table", "title", "programme", "syntax", "template", "n", "columns", "model", "seed", "sentence"}
Chosen = dict[str, Any]
_SPELT = {
    "types": ("type", "TYPE"),
    "roles": ("role", "ROLE"),
    "names": ("call", "NAME"),
    "units": ("unit", "UNIT"),
    "combine": ("combine", "WAY"),
}


_KEYS.update(CHOICE_NAMES, ("logic", "like", "file"))


@dataclass(frozen=True)
class Request:
    """A command's arguments by name. Table paths are relative to `folder`."""

    arguments: Mapping[str, Any]
    folder: Path = Path()

    def get(self, name: str, kind: type[Setting]) -> Setting | None:
        value = self.arguments.get(name)
        if value is not None and (not isinstance(value, kind) or isinstance(value, bool)):
            raise SortieError("usage", f"“{name}” must be {'a whole number' if kind is int else 'text'}.")
        return value

    def need(self, name: str) -> str:
        if (value := self.get(name, str)) is None:
            raise SortieError("usage", f"“{name}” is missing.")
        return value

    @property
    def table(self) -> Table:
        choices = Choices.of({name: self.arguments.get(name) for name in CHOICE_NAMES})
        return _read(self.folder / self.need("table"), self.get("title", str), choices)


@lru_cache(maxsize=16)
def _read(path: Path, title: str | None, choices: Choices) -> Table:
    return read_table(path, title, **choices.to_json())


def answer_batch(path: Path, defaults: Mapping[str, Any], answer: Callable[[Request], Answer]) -> None:
    """Prints one JSON line for each line of the file. Options on the command line apply where a line is silent."""
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise SortieError("usage", f"Cannot read {path}: {error.strerror}.") from error
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                found = answer(Request({**defaults, **_arguments(line, number)}, path.parent))
            except SortieError as error:
                found = {"error": error.to_json()}
            print(json.dumps(found), flush=True)


def _arguments(line: bytes, number: int) -> dict[str, Any]:
    try:
        arguments = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise SortieError("usage", f"Line {number} is not JSON in UTF-8.") from error
    if not isinstance(arguments, dict):
        raise SortieError("usage", f"Line {number} is not a JSON object.")
    for key in arguments.keys() - _KEYS:
        print(f"Line {number}: {json.dumps(key)} is no argument, and is ignored.", file=sys.stderr)
    return arguments


def _option(name: str, metavar: str, explanation: str) -> Any:
    return typer.Option(name, metavar=metavar, help=explanation, show_default=False)


def _chosen(
    header: Annotated[str | None, _option("--header", "ROWS", "The header's rows in the file: 3, 3-4 or none.")] = None,
    totals: Annotated[
        str | None, _option("--totals", "ROWS", "The file's rows that are no data: 7,12 or none.")
    ] = None,
    types: Annotated[list[str] | None, _option("--type", "COLUMN=TYPE", f"One of {', '.join(TYPES)}.")] = None,
    roles: Annotated[list[str] | None, _option("--role", "COLUMN=ROLE", f"One of {', '.join(ROLES)}.")] = None,
    dates: Annotated[str | None, _option("--dates", "ORDER", "day-first or month-first, for 03/04/2021.")] = None,
    decimal: Annotated[str | None, _option("--decimal", "MARK", "point or comma, for 1.234.")] = None,
    hidden_cells: Annotated[
        str | None, _option("--hidden-cells", "WAY", "keep or skip, for what the file hides.")
    ] = None,
    sheet: Annotated[str | None, _option("--sheet", "NAME", "A sheet or a page's table, by name or number.")] = None,
    encoding: Annotated[str | None, _option("--encoding", "NAME", "Such as cp1250, where the guess is wrong.")] = None,
    called: Annotated[list[str] | None, _option("--call", "COLUMN=NAME", "What sentences call a column.")] = None,
    units: Annotated[list[str] | None, _option("--unit", "COLUMN=UNIT", "Such as kg, $ thousand or fraction.")] = None,
    combine: Annotated[list[str] | None, _option("--combine", "COLUMN=WAY", f"One of {', '.join(COMBININGS)}.")] = None,
    main: Annotated[str | None, _option("--main", "COLUMN", "The measure that the table is about.")] = None,
    noun: Annotated[str | None, _option("--noun", "NOUN", "What one row is, such as invoice.")] = None,
    tense: Annotated[str | None, _option("--tense", "TENSE", "past or present, for the sentences.")] = None,
    grain: Annotated[list[str] | None, _option("--grain", "COLUMN", "Each column that tells rows apart.")] = None,
    time: Annotated[list[str] | None, _option("--time", "COLUMN", "A date; or a year, month and day.")] = None,
    spread: Annotated[list[str] | None, _option("--spread", "COLUMN", "The first period, then the last.")] = None,
) -> Chosen:
    pairs = {"types": types, "roles": roles, "names": called, "units": units, "combine": combine}
    by_column = {name: _pairs(name, given or ()) for name, given in pairs.items()}
    lists = {"grain": grain, "time": time, "spread": spread}
    of_profile = {name: "none" if own == ["none"] else own or None for name, own in lists.items()}
    plain = {"header": header, "totals": totals, "dates": dates, "decimal": decimal, "hidden": hidden_cells}
    return Choices.of(
        {
            **plain,
            **by_column,
            **of_profile,
            "main": main,
            "noun": noun,
            "tense": tense,
            "sheet": sheet,
            "encoding": encoding,
        }
    ).to_json()


def _pairs(what: str, given: Sequence[str]) -> dict[str, str]:
    pairs = {}
    for pair in given:
        name, _, choice = pair.rpartition("=")  # a column's name may hold one too
        if not name:
            option, value = _SPELT[what]
            raise SortieError("usage", f"--{option} takes COLUMN={value}, not “{pair}”.")
        pairs[name] = choice.strip()
    return pairs


def takes_choices(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options in place of its parameter `chosen`, which receives them as a batch line's keys."""
    options = inspect.signature(_chosen).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "chosen"]

    @wraps(command)
    def with_choices(**arguments: Any) -> None:
        chosen = _chosen(**{name: arguments.pop(name) for name in options})
        command(**arguments, chosen=chosen)

    with_choices.__dict__["__signature__"] = inspect.Signature([*own, *options.values()])
    return with_choices


def add_group(cli: typer.Typer, name: str, about: str, *commands: Any, default: Any = None) -> None:
    """Each command is called after its function. With no command, `default` runs or the help is shown."""
    group = typer.Typer(help=about, no_args_is_help=default is None, rich_markup_mode=None)
    if default:
        group.callback(invoke_without_command=True)(default)
    for command in commands:
        group.command(command.__name__.rstrip("_").replace("_", "-"))(command)
    cli.add_typer(group, name=name)
