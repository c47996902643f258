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
    sessions: list[Session]
    """Several are each opened in a window of their own."""
    intent: Intent


def act_on(decision: Decision, catalog: Catalog, caller: Caller) -> None:
    sessions, intent = decision
    if caller.mode != "widget":
        if len(sessions) == 1:
            open_session(catalog, sessions[0], intent, caller)
        else:
            from ccr.terminal.reopen import reopen

            reopen(catalog, sessions, intent, caller)
        return
    # A program started inside a widget has no usable terminal, so the shell submits a command line instead.
    flags = {
        "--cd": intent.action == "cd",
        "--new": intent.action == "new",
        f"--with {intent.receiver}": intent.action == "hand_over",
        "--fork": intent.launch.fork,
        "--remote": intent.launch.remote,
        "--print": intent.only_print,
        "--copy": intent.copy,
    }
    references = [finding.reference_to(catalog, session) for session in sessions]
    if intent.launch.skip_permissions:
        handoff.arm(caller, " ".join(references))
    words = ["resume" if len(sessions) == 1 else "reopen", *(quote(one, caller.shell) for one in references)]
    output.print_lines([" ".join([caller.command_name, *words, *(flag for flag, on in flags.items() if on)])])
