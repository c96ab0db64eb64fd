"""Finding model folders by name, without loading torch."""

from pathlib import Path

from engine.errors import SortieError
from engine.files import home

DEFAULT_MODEL = "sortie"
PHRASEBOOK = "phrasebook"
SETTINGS_FILE = "sortie.json"
SHIPPED = Path(__file__).parent / "shipped"
# A finished run holds its model in this subfolder.
RUN_MODEL = "model"


def runs_folder() -> Path:
    return home() / "runs"


def model_names() -> list[str]:
    """The shipped model, the phrasebook, then the finished runs, newest first."""
    finished = sorted(runs_folder().glob(f"*/{RUN_MODEL}/{SETTINGS_FILE}"), key=lambda path: -path.stat().st_mtime)
    return [DEFAULT_MODEL, PHRASEBOOK, *(path.parents[1].name for path in finished)]


def find_model(name: str | Path) -> Path:
    """`name` is "sortie", a run's name, or the path of a model or run folder."""
    if name == DEFAULT_MODEL:
        return SHIPPED
    if name == PHRASEBOOK:
        raise SortieError("model", "The phrasebook is a grammar, and has no weights to load or to train.")
    path = Path(name).expanduser()
    for folder in (runs_folder() / path / RUN_MODEL, path, path / RUN_MODEL):
        try:
            if (folder / SETTINGS_FILE).is_file():
                return folder
        except OSError:
            break
    raise SortieError(
        "model",
        f"There is no model “{name}”. Give a folder with a {SETTINGS_FILE}, or one of: {', '.join(model_names())}.",
    )
