"""What happens after the picker has closed on a choice."""

from typing import NamedTuple

from ccr.catalog import finding
from ccr.catalog.catalog import Catalog
from ccr.catalog.resuming import Intent
from ccr.launch import quote
from ccr.model import Session
from ccr.terminal import handoff, output
from ccr.terminal.caller import Caller
from ccr.terminal.resume import open_session


class Decision(NamedTuple):
    session: Session
    intent: Intent


def act_on(decision: Decision, catalog: Catalog, caller: Caller) -> None:
    session, intent = decision
    if caller.mode != "widget":
        open_session(catalog, session, intent, caller)
        return
    # A program started inside a widget has no usable terminal, so the shell submits a command line instead.
    flags = {
        "--cd": intent.action == "cd",
        "--new": intent.action == "new",
        "--fork": intent.launch.fork,
        "--remote": intent.launch.remote,
        "--print": intent.only_print,
        "--copy": intent.copy,
    }
    reference = finding.reference_to(catalog, session)
    if intent.launch.skip_permissions:
        handoff.arm(caller, reference)
    words = [caller.command_name, "resume", quote(reference, caller.shell), *(flag for flag, on in flags.items() if on)]
    output.print_lines([" ".join(words)])
