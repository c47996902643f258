import re
import socket
import stat
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from zlib import crc32

import psutil
import pytest
from playwright.sync_api import expect

from support.tmux import wait_until
from support.transcripts import session


def key_in(reply):
    return re.search(r'data-key="(\w*)"', reply.text)[1]


def old_cookie(home):
    return f"ccr_{crc32(bytes(home.data)):08x}"


@pytest.fixture
def guarded(home, dashboard):
    """A dashboard that could launch things, and a check that some headers get nothing from any part of it."""
    known = session(home, "The launch codes").id
    for program in ("xterm", "code"):
        home.stand_in(program)
    server = dashboard(env={"DISPLAY": "stand-in"})
    reads = ["/api/sessions", f"/api/sessions/{known}", "/api/costs", "/api/status", "/nothing"]
    writes = [
        "/api/rescan",
        "/api/terminals",
        *(f"/api/sessions/{known}/{a}" for a in ("resume", "editor", "command", "pin")),
    ]

    def assert_refused(headers, query=""):
        for method, path in [*(("GET", path) for path in reads), *(("POST", path) for path in writes)]:
            reply = server.request(method, path + query, headers)
            assert reply.status == 403, (method, path, headers)
            assert "launch codes" not in reply.text and known not in reply.text
            assert server.secret not in reply.text + str(reply.headers)
        for path in ("/", "/static/main.js"):
            reply = server.request("GET", path + query, headers)
            assert not any(private in reply.text for private in (server.secret, server.key, known, str(home.path)))
        assert home.calls() == []

    server.assert_refused = assert_refused
    server.known = known
    server.key = key_in(server.request("GET", f"/?token={server.secret}"))
    return server


def test_a_request_without_the_secret_gets_nothing_and_launches_nothing(guarded, home):
    guarded.assert_refused({})
    guarded.assert_refused({"Origin": guarded.origin})
    for wrong in ("", "%C3%A9", guarded.secret[:-1], guarded.secret + "a"):
        guarded.assert_refused({}, f"?token={wrong}")
        guarded.assert_refused({"Authorization": f"Bearer {wrong}"})
    guarded.assert_refused({"Cookie": f"{old_cookie(home)}={guarded.secret}"})


def test_another_host_or_origin_gets_nothing_even_with_the_secret(guarded, home):
    other_port = f"127.0.0.1:{guarded.port + 1}"
    foreign = [{"Host": host} for host in (f"example.test:{guarded.port}", "127.0.0.1", other_port)]
    foreign += [{"Origin": origin} for origin in ("http://example.test", "null", f"http://{other_port}")]
    foreign += [{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}]
    for headers in foreign:
        guarded.assert_refused({"Authorization": f"Bearer {guarded.key}", **headers}, f"?token={guarded.secret}")

    own = {"Authorization": f"Bearer {guarded.key}", "Origin": guarded.origin}
    assert guarded.request("POST", f"/api/sessions/{guarded.known}/editor", own).status == 200
    assert [call["args"][-1] for call in wait_until(home.calls)] == [str(home.path / "project")]


def test_only_a_post_with_a_whole_indexed_id_launches(guarded, home):
    for action in ("resume", "editor"):
        assert guarded.get(f"/api/sessions/{guarded.known}/{action}").status == 404
        for reference in (guarded.known[:8], "1", "--help", "00000000-0000-4000-8000-000000000000"):
            assert guarded.post(f"/api/sessions/{reference}/{action}").status == 404
        assert guarded.post(f"/api/sessions/{guarded.known}/{action}", folder="/").status == 400
    assert guarded.post(f"/api/sessions/{guarded.known}/resume", terminal="code").status == 422
    assert home.calls() == []


@pytest.fixture
def neighbour():
    """Another server on 127.0.0.1. It notes all that it is sent, and its page has a link to `link`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.received += f"{self.path}\n{self.headers}"
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<a href="{server.link}">the dashboard</a>'.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.link, server.address = "", "", f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def expect_open(page):
    expect(page.locator(".row .title")).to_have_text(["Bread"])


def assert_neighbour_gets_nothing(page, neighbour, server):
    key = page.evaluate("localStorage.bearer") or "no key"
    page.evaluate("address => location.assign(address)", neighbour.address)
    page.wait_for_url(neighbour.address)
    seen = neighbour.received + page.evaluate("JSON.stringify([document.cookie, document.referrer, localStorage])")
    assert "Host:" in seen and "Cookie" not in seen and server.secret not in seen and key not in seen


def test_another_server_on_this_machine_gets_nothing_that_opens_the_dashboard(home, dashboard, page, neighbour):
    session(home, "Bread")
    server = dashboard()
    page.goto(server.address)
    expect_open(page)
    assert_neighbour_gets_nothing(page, neighbour, server)


def test_the_address_works_as_a_link_from_another_site(home, dashboard, browser, neighbour):
    session(home, "Bread")
    neighbour.link = dashboard().address
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://localhost:{neighbour.server_port}/")
        page.click("a")
        expect_open(page)


def test_a_bookmark_works_after_a_restart_and_after_a_wrong_token(home, dashboard, page):
    session(home, "Bread")
    first = dashboard()
    page.goto(first.origin)
    expect(page.locator("#trouble")).to_contain_text("This dashboard is locked")
    page.goto(f"{first.address}&q=bread")
    expect_open(page)
    assert page.url == f"{first.origin}/?q=bread"
    assert stat.S_IMODE((home.data / "web/secret").stat().st_mode) == 0o600
    first.stop()

    second = dashboard(port=(), env={"PORT": str(first.port)})
    assert second.address == first.address
    for query in ("token=wrong", "q=bread"):
        page.goto(f"{first.origin}/?{query}")
        expect_open(page)


def test_the_key_that_a_browser_keeps_opens_no_other_port(dashboard):
    first, second = dashboard(), dashboard()
    headers = {"Authorization": f"Bearer {key_in(first.get('/'))}"}
    assert [server.request("GET", "/api/sessions", headers).status for server in (first, second)] == [200, 403]


def test_an_upgrade_keeps_bookmarks_and_scripts_and_expires_the_cookie(home, dashboard, page, neighbour):
    session(home, "Bread")
    (home.folder(".local/share/ccr/web") / "secret").write_text(secret := "x" * 43)
    server = dashboard()
    cookie = {"name": old_cookie(home), "value": secret, "url": server.origin, "httpOnly": True, "sameSite": "Strict"}
    page.context.add_cookies([cookie])
    for _ in range(2):
        page.goto(server.origin)
        expect_open(page)
    assert_neighbour_gets_nothing(page, neighbour, server)
    assert server.secret == secret and server.get("/api/sessions").status == 200
    assert "delete ~/.local/share/ccr/web/secret" in server.log.read_text()

    server.stop()
    for path in (home.data / "web/secret", server.log):
        path.unlink()
    renewed = dashboard(port=("--port", str(server.port)))
    page.goto(renewed.origin)
    expect(page.locator("#trouble")).to_contain_text("This dashboard is locked")
    assert "delete" not in renewed.log.read_text()


def test_a_damaged_secret_is_replaced(home, dashboard):
    (home.folder(".local/share/ccr/web") / "secret").write_bytes(b"\xff\n")
    server = dashboard()
    assert len(server.secret) >= 32
    assert server.request("GET", "/api/sessions?token=").status == 403


def test_the_browser_is_given_an_address_that_works_once(home, dashboard):
    home.stand_in("browser")
    server = dashboard(browser=(), env={"BROWSER": "browser"})
    (address,) = wait_until(home.calls)[0]["args"]
    assert address.startswith(server.origin) and server.secret not in address
    path = "/?" + urlsplit(address).query
    assert key_in(server.request("GET", path)) == key_in(server.get("/")) != ""
    assert key_in(server.request("GET", path)) == ""


def test_every_response_has_a_strict_policy(dashboard):
    server = dashboard()
    for reply in (server.get("/"), server.get("/api/sessions"), server.get("/nothing"), server.request("GET", "/")):
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "http" not in policy


def test_it_listens_on_the_loopback_address_only(dashboard):
    server = dashboard()
    listening = [c.laddr for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == [("127.0.0.1", server.port)]


def test_a_port_in_use_gets_a_clear_message(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = home.run("web", "--no-open", "--port", port, status=1)
    assert f"port {port} is already in use" in result.stderr and "--port" in result.stderr
    assert result.stdout == ""


def test_ctrl_c_stops_it_quietly(home, terminal):
    screen = terminal("/bin/sh", env={"TMUX_TMPDIR": str(home.tmp)})
    screen.enter("ccr web --no-open --port 0")
    screen.wait_for(r"http://127\.0\.0\.1:\d+/\?token=", "Ctrl-C stops it")
    screen.press("C-c")
    screen.enter("echo back-$((1 + 1))")
    screen.wait_for("back-2", absent=["Traceback"])
