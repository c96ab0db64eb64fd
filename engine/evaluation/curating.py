"""Looking after models: promoting one and going back, adding and removing one, and trying one out first."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from engine.descriptions.description import Description, fill
from engine.descriptions.sampling import FreeText
from engine.errors import SortieError
from engine.evaluation.cards import ORIGIN_FILE
from engine.files import new_folder, write_json
from engine.models.catalogue import (
    CURRENT,
    HUB_PREFIX,
    RESERVED,
    SAFE_FILES,
    SETTINGS_FILE,
    SHIPPED_MODEL,
    added_folder,
    download,
    find_model,
    hub_address_of,
    is_generator,
    model_names,
    own_models,
    real_name,
    require_free_name,
)
from engine.models.promotions import Change, DamagedRecord, changing_promotions
from engine.systems.describing import describe
from engine.systems.loading import load_model, own_name
from engine.tables.reader import parse_table
from engine.tables.table import Table
from engine.text.template import Template

PROMOTED, ROLLED_BACK = "promoted", "rolled back to"

ORIGIN_FORMAT = 1

_TABLE = "Town,Coast,Beaches,Visitors\nAlby,East,3,5200\nBrill,West,7,18400\nCroy,East,2,950\nDeal,South,5,7700\n"
_TEMPLATE = "[ENT] has the most visitors, [ENT]."


class Promotion(NamedTuple):
    current: str
    message: str


def current_name() -> str | None:
    """None while the record of promotions is damaged."""
    with suppress(DamagedRecord):
        return real_name(CURRENT)
    return None


def promote(name: str) -> Promotion:
    if is_generator(find_model(name := real_name(name))):
        raise SortieError("model", f"{name} writes free text, and the current model must write programmes.")
    if name not in model_names():
        raise SortieError("model", f"Only a listed model is promoted. Add it first: sortie models add {name}")
    writes = try_out(name)
    with changing_promotions() as promotions:
        find_model(name)  # it may have been removed during its trial
        if (earlier := current_name()) == name:
            return Promotion(name, f"{name} is the current model already.")
        promotions.standing.append(name)
        promotions.changes.append(Change(PROMOTED, name))
    warning = "" if writes else " On a trial table it wrote nothing fit to offer, and the phrasebook stood in."
    return Promotion(name, f"{name} is now the current model, in place of {earlier or 'an unknown one'}.{warning}")


def roll_back(leaving: str | None = None) -> Promotion:
    """To the latest earlier model that still works. With `leaving`, only if that is still the current one."""
    passed_over = []
    with changing_promotions() as promotions:
        current, standing = current_name(), promotions.standing
        if leaving not in (None, current):
            raise SortieError("stale", f"Nothing was rolled back, since the current model is no longer {leaving}.")
        if current and not standing:
            raise SortieError("model", "There is no promotion to roll back. The shipped model is the current one.")
        del standing[-1:]
        while standing and not _works(standing[-1]):
            passed_over.append(standing.pop())
        promotions.changes.append(Change(ROLLED_BACK, name := standing[-1] if standing else SHIPPED_MODEL))
    skipped = f" Passed over, as gone or damaged: {', '.join(passed_over)}." if passed_over else ""
    return Promotion(name, f"Rolled back. {name} is the current model again.{skipped}")


def _works(name: str) -> bool:
    with suppress(SortieError):
        if name in model_names():
            try_out(name)
            return True
    return False


def add_model(source: str, name: str | None = None) -> str:
    """Copies the safe files of a folder or of a model on the hub, once it has passed its trial. Returns its name."""
    if name:
        require_free_name(name)
    folder = (download(source, SETTINGS_FILE) if source.startswith(HUB_PREFIX) else find_model(source)).resolve()
    name = name or re.sub(r"[^\w.-]+", "-", re.sub(r".*/|@\w+$", "", own_name(folder))).strip(".-")
    require_free_name(name)
    try_out(str(folder))
    try:
        with new_folder(added_folder() / name) as scratch:
            for path in (*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")):
                if path.is_file() and any(fnmatch(path.name, pattern) for pattern in SAFE_FILES):
                    (copy := scratch / path.relative_to(folder)).parent.mkdir(exist_ok=True)
                    shutil.copyfile(path, copy)
            origin = {"format": ORIGIN_FORMAT, "source": hub_address_of(folder) or str(folder)}
            write_json(scratch / ORIGIN_FILE, origin)
    except OSError as error:
        require_free_name(name)  # another process may have taken it
        raise SortieError("model", f"Cannot copy the model into {added_folder()}: {error.strerror}.") from error
    return name


def removable_folder(name: str) -> Path:
    """What removing the model deletes: an added model's copy, or a run's whole folder."""
    if name in RESERVED:
        raise SortieError("model", f"“{name}” is built in, and cannot be removed.")
    if (folder := own_models().get(name)) is None:
        raise SortieError("model", f"There is no added model or finished run “{name}”.")
    if name == real_name(CURRENT):
        raise SortieError("model", f"“{name}” is the current model. Roll back or promote another first.")
    return folder if folder.parent == added_folder() else folder.parent


@contextmanager
def retiring(name: str) -> Iterator[Path]:
    """The block deletes the folder that this gives. Meanwhile the model cannot be promoted."""
    with changing_promotions() as promotions:
        yield removable_folder(name)
        # A later model of the same name was never promoted, and is nothing to roll back to.
        others = (other for other in (SHIPPED_MODEL, *promotions.standing) if other != name)
        promotions.standing = [other for other, _ in groupby(others)][1:]


def delete_copy(folder: Path) -> None:
    """It leaves the list in one step, however long its files take."""
    with tempfile.TemporaryDirectory(prefix=".removed-", dir=added_folder(), ignore_cleanup_errors=True) as aside:
        folder.rename(Path(aside) / folder.name)


def try_out(name: str) -> bool:
    """Raises unless it loads and describes. Returns whether it wrote a sentence that was good enough to offer."""
    system, table = load_model(name), parse_table(_TABLE, "Seaside towns")
    try:
        if not isinstance(system, FreeText):
            answers(name, table, _TEMPLATE)
        return any(found.system == system.name for found in answers(name, table, count=3))
    except Exception as error:  # a stranger's settings and weights can fail in any way
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise SortieError("model", f"The model “{name}” loads, but fails to describe a table: {reason}") from error


def answers(name: str, table: Table, template: str | None = None, count: int = 5, seed: int = 0) -> list[Description]:
    """A template gets the model's own likeliest filling, so that neither of two models is helped."""
    if template is None:
        return describe(table, count, model=name, seed=seed)
    typed = Template.parse(template)
    system = load_model(name)
    return [next(system.fillings(table, typed, seed), None) or fill(table, typed.text, {}, system=system.name)]
