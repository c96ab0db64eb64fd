"""What was published, the data sets that one may name, and loading them from a data folder."""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine.errors import SortieError
from engine.files import home
from train.datasets.entry import SPLITS, Entry, Split
from train.datasets.formats import (
    LOGICNLG_PAIRS,
    LOGICNLG_TABLES,
    TABFACT_EXAMPLES,
    TABFACT_PAIRS,
    find,
    read_logic2text,
    read_logicnlg,
    read_scigen,
    read_tabfact,
)

_MISSHAPEN = (KeyError, TypeError, IndexError, ValueError, AttributeError, RecursionError)
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError)


class PublishedFile(NamedTuple):
    split: Split
    # Its path in the publisher's repository.
    published: str


@dataclass(frozen=True)
class Publication:
    """One download, and one folder of the data folder."""

    name: str
    title: str
    credit: str
    repository: str
    commit: str
    licence: str
    # What the writer is told when it learns these sentences.
    style: str
    read: Callable[[Path, str], Iterator[Entry]]
    files: Mapping[str, PublishedFile]
    # What every split needs besides its own file, and where the repository may have it.
    companions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Files that are taken too, where the source has them.
    extras: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # What the licence forbids that a user might well do.
    terms: str = ""
    has_tables: bool = True

    @property
    def address(self) -> str:
        return f"https://github.com/{self.repository}"

    @property
    def archive(self) -> str:
        return f"{self.address}/archive/{self.commit}.zip"


_LOGICNLG = Publication(
    name="logicnlg",
    title="LogicNLG",
    credit="Chen et al. 2020",
    repository="wenhuchen/LogicNLG",
    commit="0662945ff80c3955b90f669370a47d5b9e12b23e",
    licence="MIT",
    style="logicnlg",
    read=read_logicnlg,
    files={
        "train_lm.json": PublishedFile("train", "data/train_lm.json"),
        "val_lm.json": PublishedFile("validation", "data/val_lm.json"),
        "test_lm.json": PublishedFile("test", "data/test_lm.json"),
    },
    companions={LOGICNLG_TABLES: (LOGICNLG_TABLES, f"data/{LOGICNLG_TABLES}")},
    extras={LOGICNLG_PAIRS: (f"data/{LOGICNLG_PAIRS}",)},
)
_LOGIC2TEXT = Publication(
    name="logic2text",
    title="Logic2Text",
    credit="Chen et al. 2020",
    repository="czyssrs/Logic2Text",
    commit="0b34edce5b4cc03389865410cbf783f432419371",
    licence="MIT",
    style="logic2text",
    read=read_logic2text,
    files={
        "train.json": PublishedFile("train", "dataset/train.json"),
        "valid.json": PublishedFile("validation", "dataset/valid.json"),
        "test.json": PublishedFile("test", "dataset/test.json"),
    },
)
_SCIGEN = Publication(
    name="scigen",
    title="SciGen",
    credit="Moosavi et al. 2021",
    repository="UKPLab/SciGen",
    commit="90d007ba4728576de02a01855993745b01075282",
    licence="CC BY-NC-SA 4.0",
    style="plain",
    read=read_scigen,
    files={
        "train.json": PublishedFile("train", "dataset/train/medium/train.json"),
        "dev.json": PublishedFile("validation", "dataset/development/medium/dev.json"),
        "train-few-shot.json": PublishedFile("train", "dataset/train/few-shot/train.json"),
        "dev-few-shot.json": PublishedFile("validation", "dataset/development/few-shot/dev.json"),
        "train-large.json": PublishedFile("train", "dataset/train/large/train.json"),
        "dev-large.json": PublishedFile("validation", "dataset/development/large/dev.json"),
        "test-CL.json": PublishedFile("test", "dataset/test/test-CL.json"),
        "test-Other.json": PublishedFile("test", "dataset/test/test-Other.json"),
    },
    terms="No commercial use. Share what you make from it only with credit, and under the same licence.",
)
# It is for the entailment judge, and so is none of the data sets below.
_TABFACT = Publication(
    name="tabfact",
    title="TabFact",
    credit="Chen et al. 2020",
    repository="wenhuchen/Table-Fact-Checking",
    commit="57fd09f6a5102457e8478d146e4e41657ebdf701",
    licence="MIT",
    style="logicnlg",
    read=read_tabfact,
    files={TABFACT_EXAMPLES: PublishedFile("train", f"tokenized_data/{TABFACT_EXAMPLES}")},
    extras={TABFACT_PAIRS: (f"pairwise_data/{TABFACT_PAIRS}",)},
    has_tables=False,
)
PUBLICATIONS = {known.name: known for known in (_LOGICNLG, _LOGIC2TEXT, _SCIGEN, _TABFACT)}


class DataSet(NamedTuple):
    """All of a publication, or one of its sizes or domains."""

    name: str
    title: str
    publication: Publication
    files: Sequence[str]

    def files_of(self, split: Split) -> list[str]:
        return [name for name in self.files if self.publication.files[name].split == split]


_SCIGEN_TESTS = ("test-CL.json", "test-Other.json")
DATA_SETS = {
    known.name: known
    for known in (
        DataSet("logicnlg", "LogicNLG", _LOGICNLG, tuple(_LOGICNLG.files)),
        DataSet("logic2text", "Logic2Text", _LOGIC2TEXT, tuple(_LOGIC2TEXT.files)),
        DataSet("scigen", "SciGen", _SCIGEN, ("train.json", "dev.json", *_SCIGEN_TESTS)),
        DataSet("scigen-few-shot", "SciGen few-shot", _SCIGEN, ("train-few-shot.json", "dev-few-shot.json")),
        DataSet("scigen-large", "SciGen large", _SCIGEN, ("train-large.json", "dev-large.json")),
        DataSet("scigen-cl", "SciGen C&L", _SCIGEN, _SCIGEN_TESTS[:1]),
        DataSet("scigen-other", "SciGen Other", _SCIGEN, _SCIGEN_TESTS[1:]),
    )
}


def data_set(name: str) -> DataSet:
    if name.lower() not in DATA_SETS:
        raise SortieError("data", f"There is no data set “{name}”. Choose from {', '.join(DATA_SETS)}.")
    return DATA_SETS[name.lower()]


def publication_of(name: str) -> Publication:
    """By its own name, or that of one of its data sets."""
    return PUBLICATIONS.get(name.lower()) or data_set(name).publication


def data_folder() -> Path:
    """Where `sortie data get` puts data sets, and where they are looked for unless another folder is named."""
    return home() / "data"


def data_folder_for(name: str, given: Path | None) -> Path:
    """A person may give the data set's own folder for the one that holds it, or give none."""
    if given is None:
        return data_folder()
    own, folder = publication_of(name).name, given.expanduser().absolute()
    return folder.parent if folder.name == own and not (folder / own).is_dir() else folder


def at_hand(data: Path, split: Split = "train") -> list[str]:
    """The data sets that have this split in the folder."""
    return [
        name
        for name, known in DATA_SETS.items()
        if any(find(data / known.publication.name, file) for file in known.files_of(split))
    ]


def load(name: str, data: Path, split: Split) -> list[Entry]:
    """The tables that have rows and sentences."""
    known = data_set(name)
    publication, files = known.publication, known.files_of(split)
    folder = data / publication.name
    if not files:
        splits = " and ".join(other for other in SPLITS if known.files_of(other))
        raise SortieError("data", f"{known.title} has no {split} split, only {splits}.")
    if not (found := [file for file in files if find(folder, file)]):
        raise SortieError(
            "data",
            f"{folder / files[0]} is missing. Get {publication.title} on the Data page, "
            f"or with: sortie data get {publication.name}",
        )
    return [entry for file in found for entry in read(publication, folder, file) if entry.is_usable]


def load_at_hand(data: Path, split: Split) -> list[Entry]:
    """Every table of every file of this split in the folder."""
    return [
        entry
        for publication in PUBLICATIONS.values()
        for name, file in publication.files.items()
        if file.split == split and find(data / publication.name, name)
        for entry in read(publication, data / publication.name, name)
    ]


def held_out_tables(data: Path, splits: Iterable[Split] = ("validation", "test")) -> set[str]:
    """The data sets share tables, so one's training split is cleared of every validation and test table at hand."""
    return {entry.table_id for split in splits for entry in load_at_hand(data, split)}


def read(publication: Publication, folder: Path, file: str, shown_as: str = "") -> list[Entry]:
    shown_as = shown_as or str(folder / file)
    try:
        return list(publication.read(folder, file))
    except DAMAGED as error:
        raise SortieError("data", f"{shown_as} is damaged or cut short ({error}).") from error
    except OSError as error:
        raise SortieError("data", f"{shown_as} cannot be read: {error.strerror or error}.") from error
    except json.JSONDecodeError as error:
        raise SortieError("data", f"{shown_as} is not valid JSON, or is cut short: {error}.") from error
    except _MISSHAPEN as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise SortieError("data", f"{shown_as} is not in {publication.title}'s format: {cause}.") from error
