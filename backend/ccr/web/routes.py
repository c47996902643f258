"""The page and its API."""

import json
import os
from functools import partial

from flask import Flask, Response, make_response, render_template, request

from ccr.catalog import keeping
from ccr.catalog.catalog import Catalog, GoneError
from ccr.errors import CcrError, MisuseError
from ccr.launch import Plan, command_line
from ccr.model import Session
from ccr.render import messages, units
from ccr.render.messages import t
from ccr.render.messages.web import MESSAGES
from ccr.render.session_json import encode
from ccr.terminal.caller import Caller
from ccr.terminal.output import explain
from ccr.web import costs, listing, opening, reader, storage
from ccr.web.access import Gate, harden
from ccr.web.filters import Listed, parameters
from ccr.web.launches import Launches
from ccr.web.library import Library, UnknownSessionError
from ccr.web.opening import Answers, UndecidedError
from ccr.web.rows import row
from ccr.windows import desktop, startup, terminals


def create_app(caller: Caller, library: Library, gate: Gate) -> Flask:
    app = Flask(__name__)
    app.before_request(gate.check)
    app.after_request(harden)
    app.register_error_handler(CcrError, _explained)
    app.register_error_handler(UndecidedError, lambda error: _json({"question": error.question}, 409))
    _add_page(app, caller, library, gate)
    lists = listing.Listing()
    _add_lists(app, library, lists)
    _add_reader(app, library, lists)
    _add_pinning(app, library)
    _add_launching(app, library)
    return app


def _json(value: object, status: int = 200) -> Response:
    return Response(encode(value), status, mimetype="application/json")


def _explained(error: CcrError) -> Response:
    status = (
        404 if isinstance(error, UnknownSessionError | GoneError) else 400 if isinstance(error, MisuseError) else 422
    )
    return _json({"error": explain(error)}, status)


def _add_page(app: Flask, caller: Caller, library: Library, gate: Gate) -> None:
    @app.get("/")
    def page() -> Response:
        language = messages.language()
        texts = {
            name.removeprefix("page_"): messages.in_language(pair)
            for name, pair in MESSAGES.items()
            if name.startswith("page_")
        }
        html = render_template(
            "index.html",
            t=t,
            language=language,
            name=caller.command_name,
            texts=texts,
            key=gate.earned_key(),
        )
        return gate.without_old_cookie(make_response(html))

    def progress() -> Response:
        failure = library.failure and explain(CcrError("web.scan_failed", reason=library.failure))
        state = {"scanning": library.is_scanning, "is_long": library.is_scan_long, "version": library.version}
        return _json({**state, **library.progress._asdict(), "failure": failure})

    @app.get("/api/status")
    def status() -> Response:
        library.refresh()
        return progress()

    @app.post("/api/rescan")
    def rescan() -> Response:
        library.refresh(force=True)
        return progress()


def _add_lists(app: Flask, library: Library, lists: listing.Listing) -> None:
    def prepared() -> tuple[Listed, listing.Window]:
        given = request.args.to_dict()
        filters, window = parameters(given, Listed), parameters(given, listing.Window)
        if filters.expired:
            library.include_expired()
        if window.wait:
            library.refresh(wait=True)
        return filters, window

    @app.get("/api/sessions")
    def sessions() -> Response:
        filters, window = prepared()
        with library.catalog() as catalog:
            found = lists.find(catalog, filters, library.version, window)
            response = Response(listing.page(library, found, window), mimetype="application/json")
            response.headers["X-Total-Count"] = str(len(found.sessions))
            if not window.offset:
                response.headers["X-Summary"] = json.dumps(listing.summary(catalog, found, filters))
        return response

    @app.get("/api/choices")
    def choices() -> Response:
        filters, _ = prepared()
        with library.catalog() as catalog:
            return _json(listing.choices(catalog, filters))

    @app.get("/api/costs")
    def cost_charts() -> Response:
        filters, _ = prepared()
        period = parameters(request.args.to_dict(), costs.Period)
        with library.catalog() as catalog:
            return _json(costs.charts(catalog, filters, period))


def _add_reader(app: Flask, library: Library, lists: listing.Listing) -> None:
    transcripts = reader.Reader()

    def searched(catalog: Catalog, session: Session) -> reader.Hits:
        filters = parameters(request.args.to_dict(), Listed)
        search = partial(lists.results_for, catalog, filters, library.version, session)
        return transcripts.hits(session, filters.q, search)

    @app.get("/api/sessions/<path:session_id>")
    def transcript(session_id: str) -> Response:
        wanted = parameters(request.args.to_dict(), reader.Bookmark)
        with library.holding(session_id) as (catalog, session):
            hits, location = searched(catalog, session), catalog.locate(session)
            heading = row(catalog, session, catalog.details(session))
        # Parsing touches nothing that the lock guards, and a huge transcript must not hold up the list.
        places = transcripts.read(catalog, session, location)
        page, agent = reader.page(places, session, wanted, hits), catalog.store_of(session).agent.label
        warning = t("sessions.skipped_lines", count=session.skipped_lines) if session.skipped_lines else ""
        return _json({"session": heading, "warning": warning, "agent": agent, **page})

    @app.get("/api/sessions/<path:session_id>/steps/<place>")
    def step(session_id: str, place: str) -> Response:
        with library.holding(session_id) as (catalog, session):
            hits, location = searched(catalog, session), catalog.locate(session)
        return _json(reader.step_parts(transcripts.read(catalog, session, location), place, session, hits.results))


def _add_pinning(app: Flask, library: Library) -> None:
    @app.post("/api/sessions/<path:session_id>/<any(pin, unpin):action>")
    def pin(session_id: str, action: str) -> Response:
        with library.changing(session_id) as (catalog, session):
            problems = keeping.pin(catalog, [session], action == "pin")
        return _json({"problems": list(map(explain, problems))})


def _answers() -> Answers:
    return parameters(request.get_json() if request.content_length else {}, Answers)


def _add_launching(app: Flask, library: Library) -> None:
    launches = Launches()

    def planned(session_id: str) -> tuple[Plan, Session]:
        with library.holding(session_id) as (catalog, session):
            if session.origin != "archived":
                return opening.plan(catalog, session, _answers()), session
        # Planning puts it back among its agent's files.
        with library.changing(session_id) as (catalog, session):
            return opening.plan(catalog, session, _answers()), session

    @app.get("/api/terminals")
    def available_terminals() -> Response:
        found = terminals.available(storage.recall("terminal"))
        return _json([{"id": terminal.id, "label": opening.label(terminal)} for terminal in found])

    @app.post("/api/terminals")
    def choose_terminal() -> Response:
        storage.remember("terminal", terminals.named(_answers().terminal).id)
        return available_terminals()

    @app.post("/api/sessions/<path:session_id>/command")
    def command(session_id: str) -> Response:
        plan, _ = planned(session_id)
        return _json({"command": command_line(plan, os.path.basename(startup.login_shell()))})

    @app.post("/api/sessions/<path:session_id>/editor")
    def editor(session_id: str) -> Response:
        plan, _ = planned(session_id)
        desktop.open_in_editor(plan.folder)
        return _json({"message": t("web.opened_editor", folder=units.folder(plan.folder))})

    @app.post("/api/sessions/<path:session_id>/resume")
    def resume(session_id: str) -> Response:
        plan, session = planned(session_id)
        terminal = terminals.named(_answers().terminal, storage.recall("terminal"))
        number = launches.open(terminal, plan, session.title)
        return _json({"window": number, **opening.news(terminal, plan, opening.is_fork(session, _answers()))})

    @app.get("/api/windows/<int:number>")
    def started(number: int) -> Response:
        launches.wait_for(number)
        return _json({})
