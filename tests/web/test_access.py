import socket
import stat
from urllib.parse import urlsplit

import psutil
import pytest

from support.tmux import wait_until
from support.transcripts import session


@pytest.fixture
def guarded(home, dashboard):
    """A dashboard that could launch things, and a check that some headers get nothing from any part of it."""
    known = session(home, "The launch codes").id
    for program in ("xterm", "code"):
        home.stand_in(program)
    server = dashboard(env={"DISPLAY": "stand-in"})
    reads = ["/", "/static/main.js", "/api/sessions", f"/api/sessions/{known}", "/api/costs", "/api/status", "/nothing"]
    writes = ["/api/rescan", "/api/terminals", *(f"/api/sessions/{known}/{a}" for a in ("resume", "editor", "command"))]

    def assert_refused(headers, query=""):
        for method, path in [*(("GET", path) for path in reads), *(("POST", path) for path in writes)]:
            reply = server.request(method, path + query, headers)
            assert reply.status == 403, (method, path, headers)
            assert "launch codes" not in reply.text and known not in reply.text
            assert server.secret not in reply.text + str(reply.headers)
        assert home.calls() == []

    server.assert_refused = assert_refused
    server.known = known
    server.cookie = server.request("GET", f"/?token={server.secret}").headers["Set-Cookie"].split(";")[0]
    return server


def test_a_request_without_the_secret_gets_nothing_and_launches_nothing(guarded):
    guarded.assert_refused({})
    guarded.assert_refused({"Origin": guarded.origin})
    for wrong in ("", "%C3%A9", guarded.secret[:-1], guarded.secret + "a"):
        guarded.assert_refused({}, f"?token={wrong}")
        guarded.assert_refused({"Authorization": f"Bearer {wrong}"})
        guarded.assert_refused({"Cookie": guarded.cookie.replace(guarded.secret, wrong)})


def test_another_host_or_origin_gets_nothing_even_with_the_secret(guarded, home):
    other_port = f"127.0.0.1:{guarded.port + 1}"
    foreign = [{"Host": host} for host in (f"example.test:{guarded.port}", "127.0.0.1", other_port)]
    foreign += [{"Origin": origin} for origin in ("http://example.test", "null", f"http://{other_port}")]
    foreign += [{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}]
    for headers in foreign:
        guarded.assert_refused({"Cookie": guarded.cookie, **headers}, f"?token={guarded.secret}")

    own = {"Cookie": guarded.cookie, "Origin": guarded.origin}
    assert guarded.request("POST", f"/api/sessions/{guarded.known}/editor", own).status == 200
    assert [call["args"][-1] for call in wait_until(home.calls)] == [str(home.path / "project")]


def test_only_a_post_with_a_whole_indexed_id_launches(guarded, home):
    for action in ("resume", "editor"):
        assert guarded.get(f"/api/sessions/{guarded.known}/{action}").status == 405
        for reference in (guarded.known[:8], "1", "--help", "00000000-0000-4000-8000-000000000000"):
            assert guarded.post(f"/api/sessions/{reference}/{action}").status == 404
        assert guarded.post(f"/api/sessions/{guarded.known}/{action}", folder="/").status == 400
    assert guarded.post(f"/api/sessions/{guarded.known}/resume", terminal="code").status == 422
    assert home.calls() == []


def test_the_secret_moves_to_a_cookie_that_survives_a_restart(home, dashboard):
    first = dashboard()
    reply = first.request("GET", f"/?token={first.secret}&q=bread")
    assert (reply.status, reply.headers["Location"]) == (303, "/?q=bread")
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    assert any(attribute.startswith("Max-Age=") for attribute in attributes)
    assert stat.S_IMODE((home.data / "web/secret").stat().st_mode) == 0o600
    first.stop()

    second = dashboard(port=(), env={"PORT": str(first.port)})
    assert second.address == first.address
    assert second.request("GET", "/?q=bread", {"Cookie": cookie}).status == 200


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
    assert server.secret in server.request("GET", path).headers["Set-Cookie"]
    assert server.request("GET", path).status == 403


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
