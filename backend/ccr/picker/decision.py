"""What happens after the picker has closed on a choice."""

from typing import NamedTuple

from ccr.catalog.catalog import Catalog
from ccr.model import Session
from ccr.terminal import handoff, output
from ccr.terminal.caller import Caller
from ccr.terminal.resume import Intent, open_session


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
    if intent.launch.skip_permissions:
        handoff.arm(caller, session.id)
    output.print_lines([" ".join([caller.command_name, "resume", session.id, *(f for f, on in flags.items() if on)])])
