import http.client
import json
import os
import shutil
import subprocess
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support.home import BIN
from support.tmux import TIMEOUT

# Read now, before each test empties the environment.
BROWSER = shutil.which(os.environ.get("CCR_TEST_BROWSER", "chromium"))
IS_FIREFOX = "firefox" in os.path.basename(BROWSER or "")
expect.set_options(timeout=TIMEOUT * 1000)


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Dashboard:
    def __init__(self, home, arguments, program, env):
        variables = {**home.env, "SHELL": str(home.bin / "bash"), **env}
        self.log = home.path / "dashboard.log"
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [BIN / program, "web", *arguments],
                env=variables,
                cwd=home.path,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.log.read_text()
        self.port = urlsplit(self.address).port
        self.secret = parse_qs(urlsplit(self.address).query)["token"][0]
        self.origin = f"http://127.0.0.1:{self.port}"

    def request(self, method, path, headers=None, body=None):
        """Sends only what it is given: no secret."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        reply = Reply(response.status, response.headers, response.read().decode())
        connection.close()
        return reply

    def get(self, path, **headers):
        return self.request("GET", path, {"Authorization": f"Bearer {self.secret}", **headers})

    def post(self, path, **answers):
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"}
        return self.request("POST", path, headers, json.dumps(answers))

    def stop(self):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def dashboard(home):
    """Starts dashboards, and stops them after the test."""
    home.with_login_profiles()
    started = []

    def start(*arguments, program="ccr", env=None, port=("--port", "0"), browser=("--no-open",)):
        started.append(Dashboard(home, (*port, *browser, *arguments), program, env or {}))
        return started[-1]

    yield start
    for one in started:
        one.stop()
        assert "Traceback" not in one.log.read_text(), one.log.read_text()


@pytest.fixture
def tmux(terminal):
    """A tmux server of the test's own, with `env`, the variables of a program that was started in it."""
    server = terminal("/bin/sh")
    server.env = {"TMUX": f"{server.socket},0,0"}
    return server


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    assert BROWSER, "install chromium, or name a browser in CCR_TEST_BROWSER"
    scratch = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.defpath}
    with sync_playwright() as playwright:
        if IS_FIREFOX:
            # This channel drives an ordinary Firefox, over WebDriver BiDi.
            preferences = {"dom.events.testing.asyncClipboard": True, "ui.primaryPointerCapabilities": 6}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=BROWSER, env=scratch, firefox_user_prefs=preferences
            )
        else:
            yield playwright.chromium.launch(executable_path=BROWSER, env=scratch)


@pytest.fixture
def page(browser):
    """A page that fails the test if a script throws, or asks for anything that is not the dashboard's."""
    permissions = [] if IS_FIREFOX else ["clipboard-read", "clipboard-write"]
    context = browser.new_context(permissions=permissions, timezone_id="UTC")
    opened = context.new_page()
    trouble = []
    opened.on("pageerror", lambda error: trouble.append(error))
    opened.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
    opened.on("request", lambda sent: urlsplit(sent.url).hostname != "127.0.0.1" and trouble.append(sent.url))
    yield opened
    context.close()
    assert not trouble
