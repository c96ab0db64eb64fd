"""The data commands."""

import json
from dataclasses import asdict
from typing import Annotated

import typer
from rich.filesize import decimal

from engine import SortieError
from train.datasets import data_folder, data_folder_for, fetching
from train.datasets.catalogue import PUBLICATIONS, publication_of
from train.examples.label_cache import cache_folder, cached_bytes, clear_cache
from ui.cli.output import note, passing_bar, say
from ui.cli.requests import AsJson, Data, add_group
from ui.workflows.training.data_sets import holding, licence_of, overview, progress_of

Name = Annotated[str, typer.Argument(help=f"One of {', '.join(PUBLICATIONS)}.")]


def register(cli: typer.Typer) -> None:
    add_group(
        cli, "data", "List, get and remove the published data sets.", list_, get, remove, clear_labels, default=default
    )


def default(context: typer.Context, data: Data = None, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_(data, as_json)
    else:  # the options may also come before the command's name
        context.default_map = {context.invoked_subcommand: {"data": data, "as_json": as_json}}


def list_(data: Data = None, as_json: AsJson = False) -> None:
    """List the data sets, with their sources and licences, and what is at hand."""
    folder = data.expanduser().absolute() if data else data_folder()
    answers = [overview(publication, folder) for publication in PUBLICATIONS.values()]
    if as_json:
        labels = {"folder": str(cache_folder()), "bytes": cached_bytes()}
        print(json.dumps({"folder": str(folder), "data_sets": answers, "labels": labels}))
        return
    for publication, answer in zip(PUBLICATIONS.values(), answers, strict=True):
        say(f"{publication.title} ({publication.credit})", "bold")
        say(f"  {publication.address}\n  {licence_of(publication)}")
        if lines := holding(answer):
            say("\n    ".join([f"  At hand, {decimal(answer['bytes'])}:", *lines]), "green")
        else:
            say(f"  Not at hand: sortie data get {publication.name}", "dim")
    say(f"\nData sets are in {folder}.\nCached labels take {decimal(cached_bytes())} in {cache_folder()}.")


def get(
    name: Name,
    source: Annotated[
        str | None, typer.Option("--from", help="A folder, a zip, or a mirror's URL. Default: the publisher.")
    ] = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Download a data set from its publisher, or take your own copy."""
    publication = publication_of(name)
    note(f"{publication.title} ({publication.credit}). {licence_of(publication)}")
    with passing_bar("Starting…") as advance:

        def report(stage: str, done: int, total: int | None) -> None:
            advance(done, total, progress_of(stage, done, total))

        fetched = fetching.fetch(publication, data_folder_for(name, data), source, report)
    if fetched.doubts:
        note(fetched.doubts)
    if as_json:
        print(json.dumps({"name": publication.name, "licence": publication.licence, **asdict(fetched)}, default=str))
    else:
        say(f"{fetched.summary}\n{publication.title} is in {fetched.folder}.")


def remove(name: Name, data: Data = None) -> None:
    """Delete a data set's files."""
    publication = publication_of(name)
    if name.lower() != publication.name:
        raise SortieError("usage", f"{name} is part of {publication.name}, which is removed as a whole.")
    fetching.remove(publication, data_folder_for(name, data))
    say(f"Removed {publication.title}.")


def clear_labels() -> None:
    """Empty the cache of labels. The next run searches for them again."""
    say(f"Freed {decimal(clear_cache())}.")
