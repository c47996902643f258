"""Opens the picker when no saved screen will do: on a first run, with options, or without the shell function."""

import os
import signal
import sys

from ccr import sources
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.model import Progress
from ccr.picker import screen
from ccr.picker.state import State
from ccr.picker.view import View
from ccr.terminal import handoff
from ccr.terminal.caller import Caller

# Enough for the newest few sessions. The backend reads the rest with the picker already open.
_BYTES_BEFORE_PAINTING = 4 << 20


def open_picker(caller: Caller, state: State) -> int:
    try:
        os.close(os.open("/dev/tty", os.O_RDWR))
    except OSError as error:
        raise CcrError("picker.no_terminal") from error
    program = screen.find_fzf(caller.program)
    catalog = Catalog(sources.listed_by(caller.program))
    catalog.refresh(state.scope.expired, budget=_BYTES_BEFORE_PAINTING)
    view = View(catalog, state)
    on_disk = catalog.count_on_disk()
    if len(catalog.sessions) < on_disk:
        view.progress = Progress(len(catalog.sessions), on_disk)
    options, rows = screen.first_screen(view, program)
    catalog.close()

    def command(caller: Caller) -> list[str]:
        backend = [sys.executable, "-P", "-m", "ccr", *caller.as_arguments(), state.encode()]
        return ["sh", screen.script(), "given", program.path, options, rows, *backend]

    if caller.reply:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp("sh", command(caller))

    # The agent must not inherit the picker's signal settings, so this process plays the shell function.
    from tempfile import gettempdir

    try:
        temporary = gettempdir()
    except FileNotFoundError as error:
        raise CcrError("picker.no_fifo") from error
    reply = os.path.join(temporary, f"ccr-{os.getpid()}.{os.urandom(6).hex()}")
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTSTP)}
    status = os.spawnvp(os.P_WAIT, "sh", command(caller._replace(reply=reply)))
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if plan := handoff.take_reply(reply):
        handoff.hand_over(plan, caller)
    return status if status >= 0 else 1
