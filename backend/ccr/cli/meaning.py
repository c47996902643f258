"""`meaning`."""

import os
import sys
from typing import TYPE_CHECKING

import click

from ccr.cli.app import App, json_option
from ccr.cli.changing import is_agreed, yes_option
from ccr.cli.command import Group, command
from ccr.errors import CcrError
from ccr.meaning import service
from ccr.render import units
from ccr.render.messages import t
from ccr.setup import config_file
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.meaning.model import Model


@click.group(cls=Group, help="meaning.help", invoke_without_command=True, subcommand_metavar="[COMMAND]")
@click.pass_context
def meaning_command(context: click.Context, /) -> int | None:
    context.obj.with_every_agent()
    return None if context.invoked_subcommand else context.invoke(status_command, as_json=False)


@command("meaning.help_on")
@click.option("--model", "chosen", metavar="NAME_OR_FOLDER", help="meaning.help_model")
@yes_option
@click.pass_obj
def on_command(app: App, /, chosen: str | None, yes: bool) -> None:
    meaning = app.catalog.meaning
    name = chosen or meaning.name or service.DEFAULT_MODEL
    if chosen and (os.path.isdir(chosen) or chosen.startswith((".", "/", "~"))):
        name = os.path.abspath(os.path.expanduser(chosen))
    if not (model := _usable_model(name, yes)):
        return
    with config_file.editing() as document:
        document["meaning"] = meaning.name = name
    count = len(app.catalog.ready().sessions)
    shown = -1
    for done, total in meaning.updating(model, wait=True):
        if sys.stderr.isatty():
            print("\r" + t("meaning.progress", done=done, total=total), end="\x1b[K", file=sys.stderr, flush=True)
        elif shown != (shown := 10 * done // total):
            output.say(t("meaning.progress", done=done, total=total))
    output.say("\r\x1b[K" * sys.stderr.isatty() + t("meaning.is_on", name=units.folder(name), done=count, total=count))


def _usable_model(name: str, yes: bool) -> Model | None:
    """None if the user would rather not download it."""
    service.require_extra()
    try:
        return service.load(name)
    except CcrError:
        if os.path.isabs(os.path.expanduser(name)):
            raise
    from ccr.meaning.download import download

    size = t("meaning.default_size" if name == service.DEFAULT_MODEL else "meaning.unknown_size")
    output.say(
        t("meaning.will_download", name=units.folder(name), size=size, folder=units.folder(service.models_dir()))
    )
    if not is_agreed(t("meaning.ask"), yes):
        return None
    download(name, service.folder_of(name))
    return service.load(name)


@command("meaning.help_off")
@click.pass_obj
def off_command(app: App, /) -> None:
    if app.catalog.meaning.name:
        with config_file.editing() as document:
            del document["meaning"]
    app.catalog.meaning.remove_stored()
    output.say(t("meaning.turned_off"))


@command("meaning.help_status")
@json_option
@click.pass_obj
def status_command(app: App, /, as_json: bool) -> int:
    meaning, sessions = app.catalog.meaning, app.catalog.ready().sessions
    model = meaning.model()
    covered = len({session.key for session in sessions} - meaning.outdated(model)) if model else 0
    if as_json:
        problem = meaning.trouble and output.explain(meaning.trouble)
        facts = {"on": bool(meaning.name), "model": meaning.name or None, "sessions": len(sessions)}
        output.print_json(facts | {"covered": covered, "problem": problem})
    elif meaning.trouble:
        raise meaning.trouble
    else:
        key = "meaning.is_on" if model else "meaning.is_off"
        output.print_lines([t(key, name=units.folder(meaning.name), done=covered, total=len(sessions))])
    return int(bool(meaning.trouble))


@command("meaning.help_on", hidden=True)
@click.pass_obj
def update_command(app: App, /) -> None:
    """A search starts this in the background."""
    meaning = app.catalog.meaning
    if model := meaning.model():
        for _ in meaning.updating(model, wait=False):
            pass


for subcommand in (on_command, off_command, status_command, update_command):
    meaning_command.add_command(subcommand)
