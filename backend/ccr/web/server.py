"""Listening on the loopback address until interrupted."""

import errno
import logging
import os
import socket
import threading
import webbrowser

from waitress.server import create_server

from ccr import sources
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.render import units
from ccr.render.messages import t
from ccr.terminal import output
from ccr.terminal.caller import Caller
from ccr.web import storage
from ccr.web.access import HOST, Gate
from ccr.web.library import Library
from ccr.web.routes import create_app


def serve(caller: Caller, port: int, open_browser: bool) -> None:
    listener = _listen(port)
    gate = Gate(listener.getsockname()[1])
    library = Library(Catalog(sources.listed_by(caller.program)))
    # Waitress warns whenever a request has to wait for a thread, as some do on every page load.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(caller, library, gate)
    server = create_server(app, sockets=[listener], threads=8, max_request_body_size=1 << 16)
    print(gate.address(), flush=True)
    output.say(t("web.running"))
    if gate.may_have_leaked:
        output.say(t("web.old_secret", path=units.folder(storage.path("secret"))))
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(gate.single_use_address(),), daemon=True).start()
    library.refresh()
    server.run()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CcrError("web.port_in_use", port=port) from error
        raise CcrError("web.cannot_listen", port=port, reason=os.strerror(error.errno or 0)) from error
