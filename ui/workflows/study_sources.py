"""Finding the tables and the systems that a plan names, and which tables a model has learnt from."""

from contextlib import suppress
from pathlib import Path

from engine import SortieError
from engine.evaluation.cards import ModelCard, read_card
from engine.models.catalogue import INSTRUCT, PATTERN, PHRASEBOOK, parts_of, real_name, require_system
from engine.studies.plan import SystemSource, TableSource, read_bytes
from engine.studies.pool import Pool, PoolTable, Training, Written, candidate_of, pool_of_files, read_outputs
from engine.studies.sampling import Model
from engine.tables.formats.detection import SUFFIXES
from engine.tables.table import fingerprint
from train.datasets import SPLITS, data_folder_for, data_set, load
from train.runs.labels import read_gold
from train.runs.run import Run
from ui.examples import examples

_TABLE_FILES = (*SUFFIXES, ".txt")


def load_pool(source: TableSource, start: Path = Path()) -> Pool:
    if source.examples:
        return Pool("Sortie's examples", [candidate_of(title, table) for title, table in examples().items()])
    if source.folder:
        return _folder(start / Path(source.folder).expanduser(), source.sheet or None)
    if source.split not in SPLITS:
        raise SortieError("study", f"There is no split “{source.split}”. Choose from {', '.join(SPLITS)}.")
    data = data_folder_for(source.dataset, start / Path(source.data).expanduser() if source.data else None)
    entries = load(source.dataset, data, source.split)
    candidates = [PoolTable(entry.table_id, entry.title, entry.table, entry.sentences) for entry in entries]
    published = data_set(source.dataset)
    trains = published.name if source.split == "train" else ""
    return Pool(f"the {published.title} {source.split} set", candidates, trains=trains)


def load_system(source: SystemSource, pool: Pool, start: Path = Path()) -> list[Model | Written]:
    """A file may hold several."""
    name = " ".join(source.name.split()) or None
    if source.references:
        return [pool.references(name)]
    if source.file:
        path = start / Path(source.file).expanduser()
        return [*read_outputs(read_bytes(path), path.name, name)]
    model = str(start / source.model) if "/" in source.model and (start / source.model).is_dir() else source.model
    require_system(model)
    return [Model(name or Path(real_name(source.model)).name, real_name(model), training_of(real_name(model)))]


def _folder(folder: Path, sheet: str | None) -> Pool:
    try:
        paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in _TABLE_FILES and path.is_file()]
    except (OSError, ValueError) as error:
        raise SortieError("study", f"Cannot read the folder {folder}: {getattr(error, 'strerror', error)}.") from error
    # Hidden files, and Excel's locks.
    files = ((path.name, read_bytes(path)) for path in paths if not path.name.startswith((".", "~$")))
    return pool_of_files(f"the folder “{folder.absolute().name}”", files, sheet)


def training_of(system: str) -> Training:
    """Of each of its parts, and of the models that those continue."""
    tables: set[str] = set()
    data_sets: set[str] = set()
    is_whole = True
    for part in parts_of(system):
        if part in (PHRASEBOOK, PATTERN):
            continue
        if part.startswith(INSTRUCT):
            is_whole = False
            continue
        card: ModelCard | None = read_card(part)
        is_whole &= card is not None and card.gold_tables is not None
        seen: set[Path] = set()
        while card and card.folder not in seen:
            seen.add(card.folder)
            tables |= card.gold_tables or set()
            examples = card.content.get("examples")
            data_sets |= {name for name, count in examples.items() if count} if isinstance(examples, dict) else set()
            card = _add_snapshot(card, tables)
    return Training(frozenset(tables), frozenset(data_sets), is_whole)


def _add_snapshot(card: ModelCard, tables: set[str]) -> ModelCard | None:
    """A card lists no table whose sentences were only rejected. Returns the card of the run's base."""
    with suppress(SortieError, OSError):  # an added model has no run, and a base may have been removed
        run = Run(card.folder.parent)
        gold, _ = read_gold(run)
        tables.update(map(fingerprint, {**gold.to_fill("train").tables, **gold.rejected("train").tables}.values()))
        if base := run.path("base"):
            return read_card(str(base))
    return None
