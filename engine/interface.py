"""The functions as scripts and notebooks call them: a DataFrame is a table, and a list of results displays as one."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

from engine.descriptions import description
from engine.display import Results
from engine.errors import SortieError
from engine.language.execution.executor import Outcome, execute
from engine.language.logic2text import translate
from engine.search import labelling
from engine.systems import checking, describing
from engine.tables.reader import TableOrFrame, as_table
from engine.tables.table import Table

Rest = ParamSpec("Rest")
Found = TypeVar("Found")


def _public(function: Callable[Concatenate[Table, Rest], Found]) -> Callable[Concatenate[TableOrFrame, Rest], Found]:
    @wraps(function, assigned=("__name__", "__qualname__", "__doc__"))
    def called(table: TableOrFrame, *arguments: Rest.args, **options: Rest.kwargs) -> Found:
        found = function(as_table(table), *arguments, **options)
        return cast(Found, Results(found)) if isinstance(found, list) else found

    return cast("Callable[Concatenate[TableOrFrame, Rest], Found]", called)


@_public
def run(table: Table, programme: str, *, syntax: str = "sortie") -> Outcome:
    """`syntax` is "sortie", or "logic2text" for one of that data set's logical forms."""
    if syntax not in ("sortie", "logic2text"):
        raise SortieError("syntax", f"There is no syntax “{syntax}”. Choose sortie or logic2text.")
    return execute(translate(programme, table) if syntax == "logic2text" else programme, table)


check = _public(checking.check)
check_text = _public(checking.check_text)
describe = _public(describing.describe)
fill = _public(description.fill)
label = _public(labelling.label)
