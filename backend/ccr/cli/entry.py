"""The executables. This module imports almost nothing, because the picker's backend never needs Click."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from ccr.errors import CcrError


def ccr() -> None:
    _finish(lambda: _command(["--as", "ccr", *sys.argv[1:]]))


def ccc() -> None:
    _finish(lambda: _command(["--as", "ccc", *sys.argv[1:]]))


def backend() -> None:
    """What the shell code calls. The options of `Caller` come before the user's arguments."""
    _finish(lambda: _command(sys.argv[1:]))


def _command(arguments: list[str]) -> int:
    from ccr.terminal.caller import Caller

    caller, arguments = Caller.from_arguments(arguments)
    if len(arguments) in (2, 3) and arguments[-2] == "--serve-picker":
        from ccr.picker.server import serve

        return serve(caller, fifo_prefix=arguments[-1], encoded_state=arguments[0] if len(arguments) == 3 else None)

    from ccr.cli.main import run

    return run(caller, arguments)


def _finish(command: Callable[[], int]) -> None:
    if sys.getfilesystemencoding() == "ascii":  # Transcripts name their folders in UTF-8, whatever the locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Start-up and a refresh make many objects and almost no garbage.
    gc.set_threshold(100_000)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by `>&-`
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        getattr(sys, name).reconfigure(errors="replace")
    status = 0
    try:
        status = command()
        sys.stdout.flush()
    except BrokenPipeError:
        status = 0
    except KeyboardInterrupt:
        status = 130
    except (OSError, UnicodeError, CcrError) as error:
        # A command that failed has said why, and what it could not write is still in the buffer.
        if not status:
            _report(error)
        status = status or 1
    # Everything is closed by now, and tearing the interpreter down would add a tenth to a warm command.
    os._exit(status)


def _report(error: Exception) -> None:
    from ccr.terminal import output

    failure = error if isinstance(error, CcrError) else CcrError("help.system_error", reason=error)
    with suppress(OSError):  # stderr may be on the same full disk
        output.say(f"ccr: {output.explain(failure)}")
