"""The commands for the whole store and who may use it. Each imports it late, since SQLAlchemy is slow to load."""

import json
import sys
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from engine import SortieError
from ui.app.serving import THIS_MACHINE, app_address, is_local, personal_link
from ui.cli.output import confirm, note, say, tell, write_bytes
from ui.cli.requests import AsJson, Yes, add_group

Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]

Name = Annotated[str, typer.Argument(help="The annotator's name.")]
Address = Annotated[str, typer.Option(help="Where annotators reach the app.")]


def register(cli: typer.Typer) -> None:
    cli.command("import")(import_file)
    for command in (export, backup, restore, snapshot, holds, uploads, password):
        cli.command()(command)
    add_group(cli, "people", "Annotators and their personal links.", add, renew, revoke, list_)


def export(
    file: Annotated[Path | None, typer.Argument(help="Default: standard output.", show_default=False)] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="full, gold, results or answers. Default: full, or results for .csv.",
        ),
    ] = None,
    collection: Annotated[str | None, typer.Option(help="Only this collection.")] = None,
    force: Force = False,
) -> None:
    """Write the collections and corrections to a file."""
    from store.database import Database
    from store.transfer import exporting
    from store.transfer.backup import saving
    from store.workbench.collections import named_collection

    chosen, database = exporting.form_for(form, file), Database.existing()
    made = exporting.export(database, chosen, None if collection is None else named_collection(database, collection).id)
    if file is None or str(file) == "-":
        write_bytes(made.content)
    else:
        with saving(database, file, force) as partial:
            partial.write_bytes(made.content)
    note(f"{exporting.UNITS[chosen]} exported: {made.records}.")


def import_file(
    file: Annotated[Path, typer.Argument(help="A full export, or - for standard input.", show_default=False)],
    skip_conflicts: Annotated[
        bool,
        typer.Option("--skip-conflicts", help="Keep the store's revisions where they differ, and import the rest."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add the work in a full export to the store: all of it, or nothing."""
    from store.database import Database
    from store.transfer.importing import import_export

    try:
        content = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        raise SortieError("usage", f"Cannot read {file}: {error.strerror}.") from error
    outcome = import_export(Database(), content, skip_conflicts)
    if as_json:
        print(json.dumps({"added": outcome.added, "notes": outcome.notes, "conflicts": outcome.conflicts}))
        return
    for line in (*outcome.conflicts, *outcome.notes):
        note(line)
    say(outcome.summary)


def backup(
    file: Annotated[Path, typer.Argument(help="The SQLite file to write.", show_default=False)],
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Copy the whole store to one file. The app may be running."""
    from store.database import Database
    from store.transfer.backup import back_up

    database = Database(create=False)
    _show_rows(back_up(database, file, force), f"Backed up {database.name} to {file}.", as_json)


def restore(
    file: Annotated[Path, typer.Argument(help="A backup.", show_default=False)], as_json: AsJson = False
) -> None:
    """Fill an empty store from a backup."""
    from store.database import Database
    from store.transfer import backup

    database = Database()
    _show_rows(backup.restore(database, file), f"Restored {file} into {database.name}.", as_json)


def _show_rows(rows: Mapping[str, int], done: str, as_json: bool) -> None:
    count = f"Rows: {sum(rows.values())}." if any(rows.values()) else "The store is empty."
    tell({"rows": rows}, f"{done} {count}", as_json)


def snapshot(
    into: Annotated[Path | None, typer.Option(help="Where its folder goes. Default: SORTIE_HOME/snapshots.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write all gold to a folder for training, and print its path."""
    from store.database import Database
    from store.transfer.snapshots import take_snapshot

    taken = take_snapshot(Database.existing(), into)
    if as_json:
        print(json.dumps({**taken._asdict(), "folder": str(taken.folder)}))
    else:
        note(taken.summary)
        print(taken.folder)


def holds(
    release: Annotated[str | None, typer.Option(help="End an imported hold, by its name or a part of it.")] = None,
    as_json: AsJson = False,
) -> None:
    """List who holds tables out of training."""
    from store.database import Database
    from store.tables import count_held, release_imported

    database = Database.existing()
    if release is not None:
        release_imported(database, release)
    held = count_held(database)
    if as_json:
        print(json.dumps(held))
    else:
        say("\n".join(f"{count:>6}  {holder}" for holder, count in held.items()) or "No table is held.")


def uploads(
    delete: Annotated[list[str] | None, typer.Option(help="Delete the one with this id. May be repeated.")] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """List the tables that were uploaded, pasted or saved on, or delete some for good."""
    from store.database import Database
    from ui.workflows.uploads import consequences, delete_uploads, earlier_uploads

    database = Database.existing()
    known = {upload.id: upload for upload in earlier_uploads(database)}
    if unknown := set(delete or ()) - known.keys():
        raise SortieError("usage", f"There is no upload “{min(unknown)}”. `sortie uploads` lists them.")
    if chosen := [known.pop(key) for key in dict.fromkeys(delete or ())]:
        confirm("\n".join([*(upload.label for upload in chosen), consequences(chosen)]), yes)
        delete_uploads(database, chosen)
    if as_json:
        print(json.dumps([upload._asdict() for upload in known.values()], default=datetime.isoformat))
    else:
        say("\n".join(upload.label for upload in known.values()) or "There are no uploads.")


def password() -> None:
    """Set the owner's password, from a prompt or from the first line of standard input."""
    from store.database import Database
    from store.people import set_password

    database = Database()
    set_password(database, _read_password())
    say("The password is set, and every earlier login has ended.")


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SortieError("usage", "The password on standard input must be UTF-8 text.") from error


def add(name: Name, address: Address = THIS_MACHINE, as_json: AsJson = False) -> None:
    """Add an annotator, and print their link."""
    from store.database import Database
    from store.people import add_annotator

    _print_link(app_address(address), *add_annotator(Database(), name), as_json)


def renew(name: Name, address: Address = THIS_MACHINE, as_json: AsJson = False) -> None:
    """Print a new link for an annotator. Their old one stops."""
    from store.database import Database
    from store.people import renew_link

    _print_link(app_address(address), *renew_link(Database.existing(), name), as_json)


def _print_link(address: str, name: str, secret: str, as_json: bool) -> None:
    link = personal_link(address, secret)
    print(json.dumps({"name": name, "link": link}) if as_json else link)
    note(f"Send this link to {name}. It cannot be shown again.")
    if is_local(address):
        note("It opens on this machine only. For others, change its beginning to the app's address, or give --address.")


def revoke(name: Name) -> None:
    """Stop an annotator's link. Their work stays."""
    from store.database import Database
    from store.people import revoke_link

    name = revoke_link(Database.existing(), name)
    say(f"The link of {name} is revoked. Their work stays, and any item they held is free.")


def list_(as_json: AsJson = False) -> None:
    """List the annotators."""
    from store.database import Database
    from store.people import all_annotators

    annotators = all_annotators(Database.existing())
    if as_json:
        print(json.dumps([asdict(person) | {"created_at": person.created_at.isoformat()} for person in annotators]))
        return
    for person in annotators:
        say(f"{person.name}: {person.standing}")
    if not annotators:
        note("There are no annotators yet. Add one with: sortie people add NAME")
