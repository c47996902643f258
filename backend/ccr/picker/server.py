"""The backend of one picker: answers fzf's requests, lets the scheduler work between them, and acts on the decision."""

import signal
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from ccr import sources
from ccr.catalog.catalog import Catalog
from ccr.errors import AbandonedError, CcrError
from ccr.model import Session
from ccr.picker import fzf, screen
from ccr.picker.actions import Actions
from ccr.picker.channel import Answer, Channel, Request
from ccr.picker.decision import act_on
from ccr.picker.dialogs import Dialogs, Pager, Question
from ccr.picker.keys import action_of
from ccr.picker.scheduler import Scheduler
from ccr.picker.state import State
from ccr.picker.targets import Appearance, Targets
from ccr.picker.view import Row, View, terminal_columns
from ccr.render import messages, units
from ccr.terminal import output
from ccr.terminal.caller import Caller

_ACTIONS_THAT_ASK = ("trash", "undo", "remote")
_ANSWERS = ("y", "n", "yes", "no")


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
        if server.actions.decision:
            act_on(server.actions.decision, server.catalog, caller)
    except CcrError as error:
        output.say(f"{caller.command_name}: {output.explain(error)}")
        return error.exit_status
    except BrokenPipeError:
        raise
    except OSError as error:
        output.say(f"{caller.command_name}: {messages.t('help.system_error', reason=error)}")
        return 1
    finally:
        server.catalog.close()
    return 0


def _leave(number: int, frame: object) -> None:
    raise KeyboardInterrupt


class Server:
    def __init__(self, caller: Caller, state: State, channel: Channel) -> None:
        self._caller = caller
        self._channel = channel
        self._fzf_program = cache(partial(screen.find_fzf, caller.program))
        self.catalog = Catalog(sources.listed_by(caller.program))
        self._view = View(self.catalog, state)
        self._scheduler = Scheduler(self._view, channel, self._save_screen)
        self._targets = Targets(self._view, self._scheduler)
        self.actions = Actions(self._view, self._scheduler)
        self._dialogs = Dialogs(self.actions.attempt)
        self._opened: Appearance | None = None
        self._back_from_pager: Appearance | None = None
        self._version_listed = 0
        self._version_announced = 0
        self._unasked_at: str | None = None
        """The query, if the last key usually asks but did not. Its `y` and Enter must not resume another session."""
        self._height = 0
        self._prompt = self._view.prompt()
        self._saved: list[Session] | None = None

    def run(self) -> None:
        is_idle = False
        while not self._channel.is_closed:
            requests = self._channel.receive(self._scheduler.patience(is_idle))
            for request, answer in requests:
                self._serve(request, answer)
            if (typed := self._channel.typed) is not None and not requests:
                self._get_ahead(typed)
            is_idle = not requests and typed is None and not self._channel.is_closed
            if is_idle:
                self._scheduler.step()
            if 0 < self._version_announced < self._view.version:
                self._version_announced = self._view.version
                self._channel.poke()
        if self._channel.failure:
            screen.discard(self._caller.program)
            raise CcrError(self._channel.failure)

    def close(self) -> None:
        has_refreshed = self._scheduler.has_refreshed
        self._scheduler.close()
        kept = self.actions.close()
        if has_refreshed:
            self._save_screen()
        # The terminal may have been closed.
        with suppress(OSError):
            for folder in kept:
                output.say(messages.t("picker.no_trash", folder=units.folder(folder)))

    def _save_screen(self) -> None:
        """Also on closing, since a rename or a trash outdates it."""
        if self._saved is not self.catalog.sessions and self._view.state.language is None:
            self._saved = self.catalog.sessions
            with suppress(OSError, CcrError):
                view = View(self.catalog, State())
                screen.save(view, self._caller.program, self._fzf_program())

    def _serve(self, request: Request, answer: Answer) -> None:
        self._opened = self._opened or Appearance(request)
        # A slow search stops when the next key makes it pointless.
        self.catalog.is_wanted = answer.is_awaited
        try:
            text = self._answer(request)
        except AbandonedError:
            text = ""
        except CcrError as error:
            text = output.explain(error) if request.verb == "preview" else ""
        if request.verb in ("key", "change"):
            for appearance in filter(None, (self._opened, self._back_from_pager)):
                appearance.hold_up(request)
        answer.send(text)

    def _answer(self, request: Request) -> str | Iterator[str]:
        of_list = self._dialogs.opener or request
        match request.verb:
            case "rows":
                return self._rows(of_list, painted_header=request.argument)
            case "preview":
                return self._preview(request, of_list.query)
            case "pager":
                self._scheduler.release_cache()
                self._dialogs.page()
                return ""
            case _ if self._dialogs.opener:
                return self._with_screen(self._dialogs.handle(request), request)
            case "key":
                return self._key(request)
            case "change":
                self._scheduler.catch_up()
                self._view.listing(request.query)
                self._prompt = self._view.prompt()
                if request.marks:
                    self._targets.keep_marks(request)
                    return fzf.screen(self._prompt, [fzf.UNMARK, fzf.RELOAD, "first"], [self._view.header()])
                return fzf.screen(self._prompt, [fzf.RELOAD, "first"])
            case "back":
                self._back_from_pager = Appearance(request)
        return self._with_screen([], request)

    def _rows(self, request: Request, painted_header: str) -> Iterator[str]:
        self._scheduler.catch_up()
        view = self._view
        self._height = request.height
        listing = view.listing(request.query)
        is_first = painted_header != "-"
        listing.make_first(
            len(view.sessions) if is_first and not request.query else request.position + self._rows_on_screen
        )
        is_header_stale = is_first and painted_header != fzf.fingerprint(view.header())
        if is_header_stale or view.prompt() != self._prompt:
            self._channel.poke()
        self._version_listed = self._version_announced = view.version
        return view.rows(listing)

    @property
    def _rows_on_screen(self) -> int:
        return self._height * (100 - fzf.PREVIEW_PERCENT) // 100 - 2

    def _get_ahead(self, query: str) -> None:
        """A deep search waits for its request, which can be given up."""
        if self.catalog.can_search_at_once and not self._dialogs.opener and "in:all" not in query.lower():
            with suppress(CcrError):
                self._view.listing(query).make_first(self._rows_on_screen)

    def _preview(self, request: Request, query: str) -> str:
        self._scheduler.catch_up()
        key = Row.parse(request.rows[0]).key if request.rows else ""
        columns, _, lines = request.argument.partition(",")
        return self._view.preview(key, query, int(columns or 80) - 1, int(lines or 24))

    def _key(self, request: Request) -> str:
        assert self._opened
        # fzf had read this key before the pager started, and it was meant for the pager.
        if self._back_from_pager and not self._back_from_pager.is_before(request):
            return ""
        action, unasked_at, self._unasked_at = action_of(request.argument), self._unasked_at, None
        if action == "resume" and unasked_at is not None and request.query.removeprefix(unasked_at).lower() in _ANSWERS:
            return self._with_screen([fzf.set_query(unasked_at)], request)
        self._view.notice = None
        target = self._targets.of(request, is_typed_ahead=not self._opened.is_before(request))
        outcome = self.actions.run(action, target)
        if action in _ACTIONS_THAT_ASK and outcome is None:
            self._unasked_at = request.query
        return self._with_screen(self._dialogs.follow(outcome, request), request)

    def _with_screen(self, actions: list[str], request: Request) -> str:
        """Add whatever brings the screen up to date."""
        view, dialog = self._view, self._dialogs.state
        if "abort" in actions:
            return "abort"
        if (columns := terminal_columns()) != view.columns:
            view.columns = columns
            view.update()
        if isinstance(dialog, Question):
            header = dialog.header(fzf.header_room(request.height))
            return fzf.screen(fzf.dialog_prompt(dialog.prompt), actions, header)
        if isinstance(dialog, Pager):
            return fzf.screen(view.prompt(), actions)
        if dialog:
            return "+".join(actions)
        # A reload clears the marks, which news alone is no reason to do.
        if self._version_listed < (view.version_asked_for if request.marks else view.version):
            actions = [*actions, fzf.RELOAD, "refresh-preview"]
        self._version_announced = view.version
        self._prompt = view.prompt()
        return fzf.screen(self._prompt, actions, [view.header()])
