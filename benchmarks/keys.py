"""Every key of the picker and of the shell, from the key to the last change that it makes on the screen."""

import os
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator

from benchmarks import screens
from benchmarks.bench import LIST, Bench, expect
from benchmarks.picker import close_picker, open_picker
from benchmarks.shells import is_at_prompt, shell_session, type_command
from benchmarks.stores import LAUNCHED, BenchmarkError
from benchmarks.terminal import DOWN, ENTER, ESCAPE, PAGE_DOWN, Terminal, alt, control
from ccr.picker.keys import keys
from ccr.picker.listing import PAUSE_IN_TYPING

Times = Iterator[tuple[str, float]]

_KEYS = {key.action: key for key in keys(several_agents=True)}
_STARTS_AGENT = ("resume", "fork", "new")
_LEAVES = ("print", "cd")
_OPENS_DIALOG = {"read": "q", "rename": ESCAPE, "trash": ESCAPE, "remote": ESCAPE, "hand_over": ESCAPE}
"""With the key that closes it."""
_TOGGLES = ("hidden", "expired", "here", "contents", "skip_permissions", "pin")
_BACKSPACE = "\x7f"


def times(bench: Bench, shell: str) -> dict[str, float]:
    bench.run(*LIST)
    runs = defaultdict(list)
    with shell_session(bench, shell) as terminal:
        for _ in range(bench.runs):
            for part in (_leaving, _browsing, _changing, _at_prompt):
                for work, seconds in part(bench, terminal):
                    runs[work].append(seconds)
    return {work: statistics.median(seconds) for work, seconds in runs.items()}


def _name(action: str) -> str:
    return f"{_KEYS[action].label} ({action.replace('_', ' ')})"


def _bytes(action: str) -> str:
    modifier, _, letter = _KEYS[action].key.partition("-")
    return {"ctrl": control, "alt": alt}[modifier](letter) if letter else ENTER


def _settled(terminal: Terminal, pressed: str) -> float:
    seconds = terminal.time_to_settle(pressed)
    if seconds is None:
        raise BenchmarkError(f"{pressed!r} changed nothing:\n{terminal.text}")
    # The rest of a long list follows a pause, and must not be counted against the next key.
    time.sleep(PAUSE_IN_TYPING)
    terminal.time_to_settle()
    return seconds


def _leaving(bench: Bench, terminal: Terminal) -> Times:
    """The shell is left in the newest session's folder, which gives Ctrl-L something to narrow to."""
    for action in (*_STARTS_AGENT, *_LEAVES):
        open_picker(bench, terminal)
        is_done = (lambda screen: LAUNCHED in screen) if action in _STARTS_AGENT else is_at_prompt
        yield _name(action), terminal.time_until(_bytes(action), is_done)
    open_picker(bench, terminal)
    yield "Esc (quit)", terminal.time_until(ESCAPE, is_at_prompt)


def _browsing(bench: Bench, terminal: Terminal) -> Times:
    open_picker(bench, terminal)
    for action, closer in _OPENS_DIALOG.items():
        yield _name(action), _settled(terminal, _bytes(action))
        _settled(terminal, closer)
    yield "? (menu)", _settled(terminal, "?")
    _settled(terminal, ESCAPE)
    yield "Down", _settled(terminal, DOWN)
    yield "PgDn", _settled(terminal, PAGE_DOWN)
    yield "A letter (filter)", _settled(terminal, "z")
    _settled(terminal, _BACKSPACE)
    for action in _TOGGLES:
        yield _name(action), _settled(terminal, _bytes(action))
        _settled(terminal, _bytes(action))
    handled = {*_STARTS_AGENT, *_LEAVES, *_OPENS_DIALOG, *_TOGGLES, "undo"}
    # Backwards, so that the sort by time has another to replace.
    for action in reversed([action for action in _KEYS if action not in handled]):
        yield _name(action), _settled(terminal, _bytes(action))
    close_picker(terminal)


def _changing(bench: Bench, terminal: Terminal) -> Times:
    """Each change is made to an old session, and taken back."""
    session = bench.store.facts.with_rare_word[-1]
    modified = os.stat(session.path).st_mtime
    open_picker(bench, terminal)
    yield "An id's prefix, in one burst", _settled(terminal, session.id[:13])
    expect(len(screens.rows(terminal.text)) == 1, f"the id did not single out its session:\n{terminal.text}")
    for edit in ("!", _BACKSPACE):
        _settled(terminal, _bytes("rename"))
        _settled(terminal, edit)
        yield "Enter (save a new name)", _settled(terminal, ENTER)
    _settled(terminal, _bytes("trash"))
    _settled(terminal, "y")
    yield "Enter (confirm a trash)", _settled(terminal, ENTER)
    was_trashed = not os.path.exists(session.path)
    yield _name("undo"), _settled(terminal, _bytes("undo"))
    expect(was_trashed and os.path.exists(session.path), f"trash and undo did not work:\n{terminal.text}")
    os.utime(session.path, (modified, modified))
    close_picker(terminal)


def _at_prompt(bench: Bench, terminal: Terminal) -> Times:
    newest = bench.store.facts.newest
    type_command(terminal, f"ccc resume {newest.id[:7]}")
    yield "Tab at the prompt (an id)", terminal.time_until("\t", lambda screen: newest.id[:8] in screen)
    terminal.time_to_settle(control("u"))
    # The widget opens `ccr`, whose saved rows are not those of `ccc`.
    for is_warm in (False, True):
        seconds = terminal.time_until(control("g"), lambda screen: newest.title[:20] in screen)
        terminal.time_to_settle()
        close_picker(terminal)
        if is_warm:
            yield "Ctrl-G at the prompt", seconds
