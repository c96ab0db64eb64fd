"""The study commands, and kappa of anyone's ratings. Imports are late, since SQLAlchemy and SciPy are slow to load."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.cells import cell_len, set_cell_size

from engine import SortieError
from engine.files import make_folder, write_atomically
from engine.studies.pool import IfTrained
from engine.studies.rating_files.choices import KappaOptions, Part, Rows
from ui.app.serving import THIS_MACHINE, app_address, full_link, is_local
from ui.cli.output import note, passing_bar, say, tell
from ui.cli.requests import AsJson, add_group

if TYPE_CHECKING:
    from store.database import Database
    from store.studies.managing import Link
    from store.studies.records import Study

Name = Annotated[str, typer.Argument(help="The study's name.")]
Address = Annotated[str, typer.Option(help="Where raters reach the app.")]
Rater = Annotated[str | None, typer.Argument(help="A panel member's name. Leave it out for a crowd's open link.")]


def register(cli: typer.Typer) -> None:
    commands = preset, create, list_, open_, links, exclude, queue, close, release, export, delete
    add_group(cli, "study", "Human evaluation: blind studies.", *commands)
    cli.command()(kappa)


def preset(
    name: Annotated[str, typer.Argument(help="sortie, dcved or worth for scores; spans; or pairs.")] = "sortie",
    length: Annotated[int, typer.Option(help="Sentences in a text. Above 1, systems are judged on summaries.")] = 1,
) -> None:
    """Print a protocol as a study file to start from."""
    from engine.studies.plan import plan_text

    print(plan_text(name, length), end="")


def create(
    file: Annotated[Path, typer.Argument(help="A TOML file, as `sortie study preset` prints.")],
    name: Annotated[str | None, typer.Option(help="Default: the file's.")] = None,
    if_trained: Annotated[
        IfTrained,
        typer.Option(help="For tables that a rated model was trained on. The report names any kept."),
    ] = "refuse",
    as_json: AsJson = False,
) -> None:
    """Draw the sample, and store it as a draft."""
    from engine.studies.plan import read_plan
    from engine.studies.sampling import draw_sample
    from store.database import Database
    from store.studies.managing import check_name, create_study
    from ui.workflows.study_sources import load_pool, load_system

    plan, database = read_plan(file), Database()
    check_name(database, name or plan.name)
    pool = load_pool(plan.source, plan.folder)
    systems = [system for source in plan.systems for system in load_system(source, pool, plan.folder)]
    with passing_bar("Drawing the sample") as advance:
        sample = draw_sample(plan.design, pool, systems, advance, if_trained)
    study = create_study(database, name or plan.name, sample)
    for line in study.notes:
        note(line)
    tell(_study_json(database, study), f"“{study.name}” is a draft. {study.summary}", as_json)
    note("Preview it on the app's Studies page. `sortie study open` freezes it, and prints the links.")


def list_(as_json: AsJson = False) -> None:
    """List the studies, and how far each is."""
    from store.database import Database
    from store.studies.managing import all_studies

    database = Database.existing()
    found = [_study_json(database, study) for study in all_studies(database)]
    lines = [f"{each['name']}: {each['state']}, {each['rated']:,} of {each['ratings']:,} ratings" for each in found]
    tell(found, "\n".join(lines) or "There are no studies yet. Start with: sortie study preset > study.toml", as_json)


def open_(
    name: Name,
    rater: Annotated[list[str] | None, typer.Option(help="A panel member's name. Repeat it for each.")] = None,
    address: Address = THIS_MACHINE,
    as_json: AsJson = False,
) -> None:
    """Freeze a draft and print its links, or open a closed study again."""
    from store.studies.managing import open_study

    address, (database, study) = app_address(address), _named(name)
    _print_links(study, open_study(database, study.id, rater or ()), address, as_json)
    kept = ", with the raters and links that it had. `sortie study links` changes those" * (study.state != "draft")
    note(f"“{study.name}” is open{kept}.")
    if study.state == "draft" and rater and len(rater) < study.design.raters:
        note(f"Its panel has {study.design.raters} places, of which you named {len(rater)}. The others are unnamed.")


def links(
    name: Name,
    rater: Rater = None,
    add: Annotated[bool, typer.Option("--add", help="Add this rater to the panel.")] = False,
    renew: Annotated[bool, typer.Option("--renew", help="Print a new link. The old one stops.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Stop the link.")] = False,
    address: Address = THIS_MACHINE,
    as_json: AsJson = False,
) -> None:
    """List the raters and their progress, or add, renew or revoke a link."""
    from store.studies.managing import add_rater, progress, replace_link, revoke_link

    if add + renew + revoke > 1 or (rater and not (add or renew or revoke)):
        raise SortieError("usage", "Choose one of --add, --renew and --revoke.")
    address, (database, study) = app_address(address), _named(name)
    if add or renew:
        link = add_rater(database, study.id, rater or "") if add else replace_link(database, study.id, rater)
        _print_links(study, [link], address, as_json)
    elif revoke:
        revoke_link(database, study.id, rater)
        tell({"revoked": rater}, "The link is revoked. Ratings that were given stay.", as_json)
    else:
        people = progress(database, study.id)
        lines = "\n".join(f"{person.name}: {person}" for person in people) or "There are no raters yet."
        tell([{**person._asdict(), "standing": person.standing} for person in people], lines, as_json)
        note("A link is shown only when it is made. --renew makes another.")


def exclude(
    name: Name,
    rater: Annotated[str, typer.Argument(help="A panel member's name, or a participant id.")],
    reason: Annotated[str, typer.Option(help="It goes into the report.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Count the rater again.")] = False,
) -> None:
    """Leave a rater out of the results. Their ratings are kept."""
    from store.studies.managing import set_excluded

    database, study = _named(name)
    set_excluded(database, study.id, rater, not undo, reason)
    say(f"{rater} counts again." if undo else f"{rater} is excluded. --undo takes them back.")


def queue(name: Name) -> None:
    """Send the sentences that most of their raters found wrong to the annotation queue."""
    from engine.studies.report.results import results, wrong_sentences
    from store.studies.results import queue_sentences, study_ratings

    database, study = _named(name)
    if study.design.protocol != "spans" and study.design.unit != "sentence":
        raise SortieError("study", f"Ratings of whole {study.design.units} do not say which sentence is wrong.")
    wrong = wrong_sentences(results(study_ratings(database, study.id)))
    say(str(queue_sentences(database, study, wrong)) if wrong else "No sentence is rated wrong by most of its raters.")


def close(name: Name) -> None:
    """Take no more ratings."""
    from store.studies.managing import close_study

    database, study = _named(name)
    close_study(database, study.id)
    say(f"“{study.name}” is closed. Its tables stay out of training until `sortie study release`.")


def release(name: Name) -> None:
    """Let a closed study's tables into training. It cannot be opened again."""
    from store.studies.managing import release_study

    database, study = _named(name)
    release_study(database, study.id)
    say(f"“{study.name}” no longer holds its tables out of training.")


def export(
    name: Name,
    to: Annotated[Path, typer.Argument(help="A folder, or a file that ends in .zip.")],
    force: Annotated[bool, typer.Option("--force", help="Replace files of the same names.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the report, the LaTeX table, the methods paragraph, and the ratings and figures."""
    from engine.studies.report.export import export_files, zipped
    from engine.studies.report.results import results
    from store.studies.results import study_ratings

    database, study = _named(name)
    found = results(study_ratings(database, study.id))
    files = export_files(found)
    paths = {to: zipped(files)} if to.suffix.lower() == ".zip" else {to / file: data for file, data in files.items()}
    try:
        if not force and (taken := next((path for path in paths if path.exists()), None)):
            raise SortieError("export", f"{taken} exists already. Choose another place, or add --force.")
        for path, content in paths.items():
            make_folder(path.parent)
            write_atomically(path, content)
    except OSError as error:
        raise SortieError("export", f"Cannot write to {to}: {error.strerror}.") from error
    if found.counts.why_empty:
        note(found.counts.why_empty)
    written = f"{found.counts}\nWrote {', '.join(files)} to {to}"
    tell({**found.counts.to_json(), "files": [str(path) for path in paths]}, written, as_json)


def delete(name: Name) -> None:
    """Delete a draft, which lets its tables into training."""
    from store.studies.managing import delete_draft

    database, study = _named(name)
    delete_draft(database, study.id)
    say(f"The draft “{study.name}” is deleted.")


def _named(name: str) -> tuple[Database, Study]:
    from store.database import Database
    from store.studies.managing import named_study

    database = Database.existing()
    return database, named_study(database, name)


def _study_json(database: Database, study: Study) -> dict[str, Any]:
    from store.studies.managing import progress

    rated = sum(person.rated for person in progress(database, study.id) if not person.is_excluded)
    described = {"name": study.name, "state": study.state, "systems": study.systems, "design": study.design.to_json()}
    return {**described, **study.workload._asdict(), "rated": rated, "notes": study.notes}


def _print_links(study: Study, made: Sequence[Link], address: str, as_json: bool) -> None:
    found = [{"rater": link.rater, "link": full_link(address, link)} for link in made]
    # Not through `say`, which would turn the tab into spaces.
    lines = "".join("\t".join(filter(None, each.values())) + "\n" for each in found)
    print(json.dumps(found) + "\n" if as_json else lines, end="")
    if made:
        note("A link cannot be shown again. `sortie study links --renew` replaces a lost one.")
    if made and study.design.crowd:
        note(f"The completion code is {study.design.crowd.completion_code}")
    if made and is_local(address):
        note(
            "These open on this machine only. For others, run `sortie app --host` or `--shared`, and use that address."
        )


def _column(role: str) -> Any:
    return typer.Option(help=f"The column that names the {role}. '' for none.", metavar="COLUMN")


def kappa(
    ratings: Annotated[
        Path,
        typer.Argument(
            help="A table with columns item, rater, score and perhaps criterion and system, or with a column for each "
            "rater, or an export of Label Studio, MTurk, Google Forms or Qualtrics.",
            show_default=False,
        ),
    ],
    rows: Annotated[
        Rows | None,
        typer.Option(help="What the rows are. Items have a column for each rater, and raters one for each item."),
    ] = None,
    item: Annotated[str | None, _column("item")] = None,
    system: Annotated[str | None, _column("system")] = None,
    rater: Annotated[str | None, _column("rater")] = None,
    criterion: Annotated[str | None, _column("criterion")] = None,
    score: Annotated[
        list[str] | None,
        typer.Option("--score", "--column", help="A column that holds scores. May be repeated.", metavar="COLUMN"),
    ] = None,
    criterion_in: Annotated[
        Part | None, typer.Option(help="Which part of a header such as ann_fluency names the criterion.")
    ] = None,
    missing: Annotated[
        list[str] | None, typer.Option(help="A code that means no rating, such as -99. May be repeated.")
    ] = None,
    scale: Annotated[
        list[str] | None,
        typer.Option(help="The scores from worst to best: 0,1,2 or 1-5 or bad,fair,good. For one criterion: NAME=1-5."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fleiss' kappa, Krippendorff's alpha and more, from a file of ratings."""
    # SciPy is slow to import, and the other commands do without it.
    from engine.studies.rating_files.reader import analyse_file
    from engine.studies.report.figures import comparisons_section, scores_section

    choices = KappaOptions(rows, item, system, rater, criterion, score or [], criterion_in, missing or [], scale or [])
    found = analyse_file(ratings, choices)
    for line in found.read:
        (note if as_json else say)(line)
    for line in found.notes:
        note(line)
    if as_json:
        print(json.dumps(found.to_json(), allow_nan=False))
        return
    for name, analysis in found.criteria.items():
        say(f"\n{name}", "bold")
        for section in (scores_section(analysis), comparisons_section(analysis)):
            if section.rows:
                _show([list(section.rows[0]), *([str(cell) for cell in row.values()] for row in section.rows)])
                say("\n".join([*section.notes, ""]), "dim")


def _show(rows: list[list[str]]) -> None:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for at, row in enumerate(rows):
        say("  ".join(map(set_cell_size, row, widths)).rstrip(), "" if at else "underline")
