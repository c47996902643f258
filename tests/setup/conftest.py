import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Site(HTTPServer):
    """Stands in for the site that has the makers' releases."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {}
        self.requests = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path)
        if content is None:
            self.send_error(404)
        elif isinstance(content, str):
            self.send_response(302)
            self.send_header("Location", content)
            self.end_headers()
        else:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def site(home, monkeypatch):
    """No test here can reach the real one."""
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        home.env["CCR_RELEASES_URL"] = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("CCR_RELEASES_URL", home.env["CCR_RELEASES_URL"])
        yield server
        server.shutdown()


@pytest.fixture
def script(home):
    """Writes an sh script, by default onto PATH."""

    def write(name, body, folder=home.bin):
        path = folder / name
        folder.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return write
