"""`copy` and `export`."""

import os
import stat
import sys
from typing import Any

import click

from ccr import paths
from ccr.cli.app import App, session_argument
from ccr.cli.command import command
from ccr.cli.reading import chosen_excerpt, selections, turn_options
from ccr.errors import CcrError
from ccr.render.messages import t
from ccr.terminal import output

_FORMATS = ("md", "json", "html")
_TRANSCRIPT_SUFFIXES = (".jsonl", ".jsonl.zst")


@command("reader.help_copy")
@session_argument()
@turn_options
@click.pass_obj
def copy_command(app: App, /, reference: str | None, **options: Any) -> None:
    from ccr.render.export import turns_as_markdown
    from ccr.render.text import clean
    from ccr.terminal import clipboard

    wants_turns = selections(options) or any(options[name] for name in ("tools", "timestamps", "compact_summaries"))
    session, excerpt, detail, _ = chosen_excerpt(app, reference, options, 1 if wants_turns else None)
    if wants_turns:
        content = turns_as_markdown(session, excerpt, detail)
        done = t("reader.copied_turns", count=len(excerpt.turns), size=len(content))
    else:
        content = clean(next(filter(None, (turn.reply for turn in reversed(excerpt.turns))), ""))
        done = t("reader.copied_reply", size=len(content))
    if not content:
        raise CcrError("reader.nothing_to_copy", id=session.id)
    if not clipboard.copy(content):
        raise CcrError("reader.no_clipboard", id=session.id)
    output.say(done)


@command("reader.help_export")
@session_argument()
@click.option("-f", "--format", "kind", type=click.Choice(_FORMATS), help="reader.help_format")
@click.option("-o", "--output", "target", metavar="FILE", type=click.Path(readable=False), help="reader.help_output")
@click.option("--no-mask", is_flag=True, help="reader.help_no_mask")
@turn_options
@click.pass_obj
def export_command(app: App, /, reference: str | None, kind: str | None, target: str | None, **options: Any) -> None:
    from ccr.render import export
    from ccr.render.session_json import encode
    from ccr.render.text import one_line

    options["mask"] = not options["no_mask"]
    if options["mask"] and sys.stderr.isatty() and not os.path.isdir(paths.secret_rules_dir()):
        output.say(t("reader.first_mask"))
    session, excerpt, detail, mask = chosen_excerpt(app, reference, options)
    kind = kind or os.path.splitext(target or "")[1][1:].lower()
    if kind == "json":
        document = encode(
            export.as_json(session, app.catalog.details(session), excerpt, detail, mask), for_terminal=True
        )
    elif kind in ("html", "htm"):
        from ccr.render.page import as_html

        document = as_html(session, excerpt, detail).encode()
    else:
        document = export.as_markdown(session, excerpt, detail).encode()
    if mask and mask.count:
        output.say(t("reader.masked", count=mask.count))
    if target is None or target == "-":
        sys.stdout.buffer.write(document)
        return
    target = os.path.expanduser(target)
    if _belongs_to_an_agent(app, target):
        raise CcrError("reader.not_over_transcript", path=target)
    _write_private(target, document)
    output.say(t("reader.exported", count=len(excerpt.turns), path=one_line(target)))


def _belongs_to_an_agent(app: App, target: str) -> bool:
    """Whether it is a transcript under any name, is named like one, or is another file in an agent's store."""
    real = os.path.realpath(target)
    if any(name.lower().endswith(_TRANSCRIPT_SUFFIXES) for name in (target, real)):
        return True
    if not os.path.isfile(real):
        return False
    if any(paths.is_within(real, os.path.realpath(store.root)) for store in app.catalog.include_every_store()):
        return True
    transcripts = {session.path for session in app.catalog.ready().sessions}
    return any(os.path.exists(path) and os.path.samefile(path, real) for path in transcripts)


def _write_private(target: str, document: bytes) -> None:
    try:
        with open(target, "wb", opener=paths.open_private) as file:
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                os.fchmod(file.fileno(), 0o600)
            file.write(document)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CcrError("reader.cannot_write", path=target, reason=error.strerror or error) from error
