"""`mv`, `pack` and `unpack`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import click

from ccr import atomic, config, paths
from ccr.cli.app import App, json_option, session_argument
from ccr.cli.changing import is_agreed, warn, yes_option
from ccr.cli.command import command
from ccr.errors import CcrError, MisuseError
from ccr.model import session_key
from ccr.render import units
from ccr.render.messages import t
from ccr.terminal import output


def _absolute(folder: str) -> str:
    if not folder:  # a script's unset variable
        raise MisuseError("carrying.empty_folder")
    return os.path.abspath(os.path.expanduser(folder))


def _complete_old(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    """The folders that are gone, which no shell could offer."""
    from click.shell_completion import CompletionItem

    gone = (folder for folder in context.obj.with_every_agent().catalog.folders() if not os.path.isdir(folder))
    near = (folder.removeprefix(os.getcwd() + "/") if typed[:1] != "/" else folder for folder in gone)
    found = sorted(folder for folder in near if folder.startswith(typed) and folder and folder.isprintable())
    return list(map(CompletionItem, found)) or [CompletionItem("", type="dir")]


@command("carrying.help_mv")
@click.argument("old", shell_complete=_complete_old)
@click.argument("new", type=click.Path(file_okay=False))
@click.option("--dry-run", is_flag=True, help="changes.help_dry_run")
@click.option("--force", is_flag=True, help="changes.help_force")
@json_option
@yes_option
@click.pass_obj
def mv_command(app: App, /, old: str, new: str, dry_run: bool, force: bool, as_json: bool, yes: bool) -> None:
    from ccr.catalog.relocating import Relocation
    from ccr.render.rows import brief

    catalog = app.with_every_agent().catalog
    relocation = Relocation(catalog, _absolute(old), _absolute(new))
    names = {"old": units.folder(relocation.old), "new": units.folder(relocation.new)}
    if relocation.old == relocation.new:
        raise MisuseError("carrying.same_folder", **names)
    if not (moves := relocation.moves()):
        raise CcrError("carrying.nothing_there", **names)
    if os.path.basename(new.rstrip("/")) != "." and (inner := relocation.likelier_folder()):
        raise MisuseError("carrying.maybe_inside", inner=units.folder(inner), **names)
    if not (dry_run or relocation.is_possible()):
        raise CcrError("carrying.no_new_folder", **names)
    if as_json:
        rows = [{"id": s.id, "agent": s.agent, "title": s.title, "from": a, "to": b} for s, a, b in moves]
        output.print_json(rows)
    else:
        output.print_lines(brief(move.session) for move in moves)
    sys.stdout.flush()
    relocation.check(moves, force)
    if dry_run or not is_agreed(t("carrying.ask_move", count=len(moves), **names), yes):
        return
    if not yes:
        catalog.refresh()
        moves = relocation.moves()
    warn(relocation.run(moves, force))
    output.say(t("carrying.moved", count=len(moves), **names))


@command("carrying.help_pack")
@session_argument("references", nargs=-1, required=True, metavar="SESSION...")
@click.option("-o", "--output", "target", metavar="FILE", type=click.Path(readable=False), help="carrying.help_output")
@click.pass_obj
def pack_command(app: App, /, references: tuple[str, ...], target: str | None) -> None:
    from ccr.catalog import packing
    from ccr.manage.titles import quotable
    from ccr.render.rows import brief

    catalog = app.with_every_agent().catalog.ready()
    sessions = [app.find(reference) for reference in references]
    packing.check(catalog, sessions)
    if target is None:
        target = f"{sessions[0].id[:8]}.ccr" if sys.stdout.isatty() else "-"
    with _created(os.path.expanduser(target)) as stream:
        entries = packing.pack(catalog, sessions, stream)
    for session in sessions:
        output.say("  " + brief(session))
    for entry in entries:
        if all(entry.id != session.id for session in sessions):
            output.say(t("carrying.packed_base", title=quotable(entry.title)))
    key = "carrying.piped" if target == "-" else "carrying.packed"
    output.say(t(key, count=len(entries), path=units.folder(target)))


@contextmanager
def _created(target: str) -> Iterator[IO[bytes]]:
    """A file appears only when it is whole, and replaces only another pack."""
    from ccr.manage import packs

    if target == "-" and sys.stdout.isatty():
        raise MisuseError("carrying.not_to_terminal")
    try:
        if target == "-":
            yield sys.stdout.buffer
        elif os.path.exists(target) and not os.path.isfile(target):
            with open(target, "wb") as file:
                yield file
        else:
            path = os.path.realpath(target)
            is_archived = paths.is_within(path, os.path.realpath(paths.data_dir()))
            if os.path.exists(path) and os.path.getsize(path) and (is_archived or not packs.is_pack(path)):
                raise CcrError("carrying.exists", path=target)
            with atomic.writing(path, path + atomic.DRAFT_SUFFIX) as draft:
                yield draft
    except BrokenPipeError:
        raise
    except OSError as error:
        path = target if error.filename is None or atomic.DRAFT_SUFFIX in error.filename else error.filename
        raise CcrError("carrying.pack_failed", path=path, reason=error.strerror or error) from error


def _pair(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not (old and new):
        raise MisuseError("carrying.bad_map", value=text)
    return _absolute(old), os.path.realpath(_absolute(new))


def _complete_account(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in (config.DEFAULT_ACCOUNT, *config.load().accounts) if name.startswith(typed)]


@command("carrying.help_unpack")
@click.argument("source", metavar="[FILE]", default="-", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--map", "maps", metavar="OLD=NEW", multiple=True, help="carrying.help_map")
@click.option("--account", metavar="NAME", shell_complete=_complete_account, help="carrying.help_account")
@json_option
@click.pass_obj
def unpack_command(app: App, /, source: str, maps: tuple[str, ...], account: str | None, as_json: bool) -> int:
    from ccr.catalog import packing
    from ccr.manage.titles import quotable
    from ccr.render.text import one_line

    pairs, catalog = list(map(_pair, maps)), app.with_every_agent().catalog
    if source == "-" and sys.stdin.isatty():
        raise MisuseError("carrying.needs_file")
    with click.open_file(source, "rb") as stream:
        arrivals, notes = packing.unpack(catalog, stream, "stdin" if source == "-" else source, account, pairs)
    rows = []
    for entry, store, outcome, before, refusal in arrivals:
        session = catalog.by_key.get(session_key(store.id, entry.id), before)
        cwd = session.cwd if session else entry.cwd
        rows.append({"id": entry.id, "agent": entry.agent, "title": entry.title, "cwd": cwd, "outcome": outcome})
        values = {"title": quotable(entry.title), "id": one_line(entry.id), "folder": units.folder(cwd)}
        output.say(output.explain(refusal) if refusal else t(f"carrying.{outcome}", **values))
    gone = {row["cwd"] for row in rows if row["outcome"] in ("added", "replaced") and not os.path.isdir(row["cwd"])}
    warn([*notes, *(CcrError("carrying.folder_missing", folder=folder) for folder in sorted(gone - {""}))])
    if as_json:
        output.print_json(rows)
    return int(any(arrival.refusal for arrival in arrivals))
