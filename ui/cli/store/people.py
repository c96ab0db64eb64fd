"""The owner's password and annotators' links. The store is imported late, since SQLAlchemy is slow to import."""

import json
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from engine import SortieError
from ui.app.serving import THIS_MACHINE, app_address, is_local, personal_link
from ui.cli.output import note, say
from ui.cli.tables import AsJson

Name = Annotated[str, typer.Argument(help="The annotator's name.")]
Address = Annotated[str, typer.Option(help="Where annotators reach the app.")]


def register(cli: typer.Typer) -> None:
    """Adds this module's commands."""
    cli.command()(password)
    people = typer.Typer(help="Annotators and their personal links.", no_args_is_help=True, rich_markup_mode=None)
    for command in (add, renew, revoke):
        people.command()(command)
    people.command("list")(list_people)
    cli.add_typer(people, name="people")


def password() -> None:
    """Set the owner's password, from a prompt or from the first line of standard input."""
    from store.database import Database
    from store.people.owner import set_password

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
    from store.people.annotators import add_annotator

    _print_link(app_address(address), *add_annotator(Database(), name), as_json)


def renew(name: Name, address: Address = THIS_MACHINE, as_json: AsJson = False) -> None:
    """Print a new link for an annotator. Their old one stops."""
    from store.database import Database
    from store.people.annotators import renew_link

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
    from store.people.annotators import revoke_link

    name = revoke_link(Database.existing(), name)
    say(f"The link of {name} is revoked. Their work stays, and any item they held is free.")


def list_people(as_json: AsJson = False) -> None:
    """List the annotators."""
    from store.database import Database
    from store.people.annotators import all_annotators

    annotators = all_annotators(Database.existing())
    if as_json:
        print(json.dumps([asdict(person) | {"created_at": person.created_at.isoformat()} for person in annotators]))
        return
    for person in annotators:
        say(f"{person.name}: {person.standing}")
    if not annotators:
        note("There are no annotators yet. Add one with: sortie people add NAME")
