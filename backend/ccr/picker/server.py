"""The backend of one picker: answers fzf's requests, does slow work between them, and acts on the choice."""

import gc
import os
import signal
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from functools import cached_property

from ccr.catalog.catalog import Catalog
from ccr.errors import AbandonedError, CcrError
from ccr.model import Session
from ccr.picker import fzf, screen
from ccr.picker.actions import Actions
from ccr.picker.channel import Answer, Channel, Request
from ccr.picker.choice import act_on
from ccr.picker.state import State
from ccr.picker.targets import Targets
from ccr.picker.view import View, terminal_columns
from ccr.render import messages, units
from ccr.terminal import output
from ccr.terminal.caller import Caller

_WAIT_FOR_FIRST_ROWS = 0.25
_PROGRESS_EVERY = 0.5
_CHORE_DELAY = 0.02
_KEYS_DRAIN_IN = 0.015


def serve(caller: Caller, fifo_prefix: str, encoded_state: str | None) -> int:
    state = State.decode(encoded_state) if encoded_state else State()
    messages.set_language(state.language)
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, _leave)
    server = Server(caller, state, Channel(fifo_prefix))
    try:
        try:
            server.run()
        finally:
            for number in (signal.SIGHUP, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
            server.close()
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if server.actions.choice:
            act_on(server.actions.choice, server.catalog, caller)
    except CcrError as error:
        output.say(f"{caller.command_name}: {output.explain(error)}")
        return error.exit_status
    finally:
        server.catalog.close()
    return 0


def _leave(number: int, frame: object) -> None:
    raise KeyboardInterrupt


def _preview_size(request: Request) -> tuple[int, int]:
    columns, _, lines = request.argument.partition(",")
    return int(columns or 80) - 1, int(lines or 24)


class Server:
    def __init__(self, caller: Caller, state: State, channel: Channel) -> None:
        self.catalog = Catalog(caller.every_agent)
        self.view = View(self.catalog, state, caller.every_agent)
        self.actions = Actions(self.view, self)
        self._targets = Targets(self.view, self)
        self._caller = caller
        self._channel = channel
        self._fzf_pid = 0
        self._refresh: Generator[None, None, None] | None = self._refreshing()
        self._chores: Generator[None, None, None] | None = None
        self._needs_reload = False
        self._has_listed = False
        self._is_listing = False
        """Whether the backend, not fzf, is choosing the rows for the start of an id."""
        self._query_before_dialog = ""
        self._is_after_dialog = False
        self._is_dialog_ending = False
        self._keys_drained_at = 0.0
        self._found_processes = False
        self._saved: list[Session] | None = None

    @cached_property
    def fzf_program(self) -> fzf.Fzf:
        return screen.saved_fzf(self._caller.program) or fzf.find()

    def run(self) -> None:
        is_busy = False
        while not self._channel.is_closed:
            # A chore waits for a pause, so that it never gets between a key and its answer.
            timeout = 0 if self._refresh else (0 if is_busy else _CHORE_DELAY) if self._chores else None
            requests = self._channel.receive(_KEYS_DRAIN_IN if self._is_after_dialog else timeout)
            for request in requests:
                self._fzf_pid = request.fzf_pid
                if answer := self._channel.accept(request):
                    self._serve(request, answer)
            if self._found_processes:
                self._found_processes = False
                self.changed()
                self._poke()
            is_busy = not requests
            if self._is_after_dialog:
                if time.monotonic() > self._keys_drained_at:
                    self._keys_drained_at = time.monotonic() + 10 * _KEYS_DRAIN_IN
                    self._poke()
            elif is_busy and not self._channel.is_closed:
                self._step()
        if self._channel.fzf_failed:
            screen.discard(self._caller.program)
            raise CcrError("picker.fzf_failed")

    def close(self) -> None:
        for work in (self._refresh, self._chores):
            if work:
                work.close()
        kept = self.actions.close()
        if not self._refresh:
            self._save_screen()
        # The terminal may have been closed.
        with suppress(OSError):
            for folder in kept:
                output.say(messages.t("picker.no_trash", folder=units.folder(folder)))

    def _step(self) -> None:
        if self._refresh:
            if next(self._refresh, True):
                self._refresh = None
        elif self._chores and next(self._chores, True):
            self._chores = None

    def _refreshing(self) -> Generator[None, None, None]:
        show_at = time.monotonic() + _PROGRESS_EVERY
        for status in self.catalog.refreshing(self.view.state.scope.expired):
            self.view.progress = status
            if self._fzf_pid and time.monotonic() > show_at:
                started = time.monotonic()
                self._load_so_far()
                self._poke()
                show_at = time.monotonic() + max(_PROGRESS_EVERY, 20 * (time.monotonic() - started))
            yield
        self.view.progress = None
        self.changed()
        gc.freeze()
        self._chores = self._doing_chores()

    def _load_so_far(self) -> None:
        self.catalog.load_so_far()
        self.changed()

    def _doing_chores(self) -> Generator[None, None, None]:
        if self._needs_reload and self._has_listed:
            self._poke()
        threading.Thread(target=self._find_processes, daemon=True).start()
        yield
        self._save_screen()
        yield

        import ccr.render.passages  # noqa: F401

        yield from self.catalog.preparing_searches()

    def _save_screen(self) -> None:
        """Also on closing, since a rename or a trash outdates it."""
        if self._saved is not self.catalog.sessions and self.view.state.language is None:
            self._saved = self.catalog.sessions
            with suppress(OSError, CcrError):
                view = View(self.catalog, State(), self._caller.every_agent)
                screen.save(view, self._caller.program, self.fzf_program)

    def _find_processes(self) -> None:
        self.view.find_processes()
        if self.view.processes:
            self._found_processes = True
            self._channel.wake()

    def _poke(self) -> None:
        """Have fzf ask for news. A resize is the one event that another process can cause without a socket."""
        if self._fzf_pid and not self._channel.is_closed:
            with suppress(ProcessLookupError):
                os.kill(self._fzf_pid, signal.SIGWINCH)

    def finish_refresh(self) -> None:
        while self._refresh:
            self._step()

    def refresh_until_known(self, position: int) -> None:
        """Sessions are read newest first, so on a first run the top rows are certain long before the end."""
        self._catch_up()
        if self._refresh and self.view.state.sort == "time":
            self._load_so_far()
            top = self.view.sessions[position - 1 : position]
            if top and top[0].last_active > self.catalog.index.read_back_to():
                return
        self.finish_refresh()

    def refresh_again(self) -> None:
        self.finish_refresh()
        if self._chores:
            self._chores.close()
        self.catalog.refresh(self.view.state.scope.expired)
        self._chores = self.catalog.preparing_searches()
        self.changed()

    def changed(self) -> None:
        """The rows must be listed again."""
        self.view.update()
        self._needs_reload = True

    def _serve(self, request: Request, answer: Answer) -> None:
        # A slow search stops when the next key makes it pointless.
        self.catalog.is_wanted = answer.is_awaited
        try:
            answer.send(self._answer(request))
        except AbandonedError:
            answer.send("")
        except CcrError as error:
            answer.send(output.explain(error) if request.verb == "preview" else "")

    def _answer(self, request: Request) -> str:
        if request.verb in ("rows", "preview", "change"):
            self._catch_up()
        is_query_new = request.query != self._query_before_dialog
        match request.verb:
            case "rows":
                if request.argument not in ("", fzf.fingerprint(self.view.header())):
                    self._poke()
                rows = self._rows(request.query)
                self._targets.rows_sent(is_search=request.query.startswith("/"))
                return rows
            case "preview":
                return self.view.preview(request.row, request.query, *_preview_size(request))
            case "change":
                self._is_listing = bool(self.view.with_id(request.query))
                if self._is_listing:
                    return fzf.LISTED_BY_BACKEND
                return fzf.LISTED_BY_FZF if request.argument == "disabled" else "first"
            case "key" if self._is_after_dialog and request.argument.startswith("resume") and is_query_new:
                # This was typed for the dialog, as in `y` and Enter, and must not launch anything.
                return fzf.RESTORE_QUERY
            case "key":
                self.view.notice, self._query_before_dialog = None, request.query
                return self._with_news(self.actions.run(request.argument, self._targets.of(request)), request)
            case "query":
                return self._query_before_dialog
            case "dialog":
                self._run_dialog()
                return ""
            case _ if self._is_after_dialog:
                self._is_after_dialog = False
                if self._needs_reload:
                    self._poke()
                return fzf.after_dialog(is_query_new)
            case _:
                self._is_after_dialog, self._is_dialog_ending = self._is_dialog_ending, False
                self._keys_drained_at = time.monotonic() + _KEYS_DRAIN_IN
                return self._with_news(self.actions.take_follow_up(), request)

    def _run_dialog(self) -> None:
        self._is_after_dialog, self._is_dialog_ending = False, True
        if self._refresh:
            # Start again afterwards, or other ccr processes would wait for the cache's lock all this time.
            self._refresh.close()
            self._refresh = self._refreshing()
        self.actions.run_dialog()

    def _catch_up(self) -> None:
        """Give a short refresh the time to finish, and show a long one as far as it has got."""
        if self._refresh and not self.catalog.sessions:
            deadline = time.monotonic() + _WAIT_FOR_FIRST_ROWS
            while self._refresh and (time.monotonic() < deadline or not self.view.progress):
                self._step()
            if self._refresh:
                self._load_so_far()

    def _rows(self, query: str) -> str:
        self._needs_reload, self._has_listed = False, True
        if query.startswith("/") or (self._is_listing and self.view.with_id(query)):
            return self.view.rows(self._targets.listed(query))
        return "\n".join([*self.view.filterable_lines(), ""])

    def _with_news(self, actions: str, request: Request) -> str:
        """Add whatever brings the screen up to date."""
        if actions.startswith(("abort", "execute")):
            return actions
        if (columns := terminal_columns()) != self.view.columns:
            self.view.columns = columns
            self.changed()
        steps = [actions, f"change-prompt({self.view.prompt()})"]
        is_from_user = request.verb == "key" or bool(actions)
        # A reload clears the marks, which news alone is no reason to do.
        if self._needs_reload and (is_from_user or not request.selected):
            if is_from_user:
                self._targets.user_changed_rows()
            steps[:0] = [fzf.RELOAD, "refresh-preview"]
        # With a colon, the argument runs to the end, so no text in it can be read as an action.
        return "+".join([*filter(None, steps), f"change-header:{self.view.header()}"])
