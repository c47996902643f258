import json
import shutil
from datetime import datetime
from urllib.parse import quote

import pytest

from ccr.model import Session
from ccr.web.listing import groups
from support.tmux import wait_until
from support.transcripts import Transcript, session


def ids(sessions):
    return [found["id"] for found in sessions]


def test_the_list_and_the_search_agree_with_the_commands(home, dashboard):
    home.with_claude_samples()
    server = dashboard()
    listed, served = home.json("list"), server.get("/api/sessions").json
    assert len(listed) > 5
    assert served == listed
    assert ids(server.get("/api/sessions?all=1&sort=cost").json) == ids(home.json("list", "--all", "--sort", "cost"))
    assert ids(server.get("/api/sessions?q=the").json) == ids(home.json("search", "the", "--limit", 99))

    window = server.get("/api/sessions?offset=2&limit=3")
    assert ids(window.json) == ids(listed[2:5])
    assert window.headers["X-Total-Count"] == str(len(listed))


def test_the_charts_add_up_to_what_stats_says(home, dashboard):
    for n in range(13):
        session(home, "Work", cwd=home.folder(f"project{n}"), age=3600 + n * 15 * 86400)
    server = dashboard()
    total = home.json("stats")["total"]["cost_usd"]
    charts = server.get("/api/costs?days=0").json
    assert (charts["unit"], charts["project"]["rest"]["label"]) == ("week", "… and 3 more")
    for bars in (charts["timeline"], charts["model"]["top"], charts["project"]["top"] + charts["project"]["others"]):
        assert sum(bar["value"] for bar in bars) == pytest.approx(total)
    week = server.get("/api/costs?days=7").json
    assert (len(week["timeline"]), week["sessions"]) == (7, 1)


def test_a_model_without_a_price_is_not_free(home, dashboard):
    Transcript(home).prompt("Hello").reply("Hi", model="homemade-1").write()
    server = dashboard()
    (row,) = server.get("/api/sessions?worded=1").json
    assert (row["cost_usd"], row["shown"]["cost"]) == (None, "$?")
    assert "no known price (110 tokens)" in server.get("/api/costs").json["note"]


def test_new_and_deleted_sessions_show_up_without_a_rescan(home, dashboard):
    old = session(home, "Old")
    server = dashboard()
    assert ids(server.get("/api/sessions").json) == [old.id]
    new = session(home, "New")
    old.path.unlink()
    wait_until(lambda: ids(server.get("/api/sessions").json) == [new.id])
    assert server.get(f"/api/sessions/{old.id}").status == 404


def test_it_carries_on_after_the_cache_is_deleted(home, dashboard):
    known = session(home, "Hello", "Try a sourdough starter.")
    server = dashboard()
    assert ids(server.get("/api/sessions?q=sourdough").json) == [known.id]
    shutil.rmtree(home.cache)
    server.post("/api/rescan")
    assert ids(server.get("/api/sessions?q=starter").json) == [known.id]


def test_the_reader_says_when_lines_were_lost(home, dashboard):
    known = session(home, "Hello")
    known.path.write_bytes(b"{garbage\n" + known.path.read_bytes())
    transcript = dashboard().get(f"/api/sessions/{known.id}").json
    assert transcript["turns"][0]["prompt"] == ["Hello"]
    assert "1 line of this transcript could not be read" in transcript["warning"]


def test_bad_parameters_are_explained_and_half_typed_queries_are_not_errors(home, dashboard):
    known = session(home, "Hello").id
    server = dashboard()
    for path in ("sessions?limit=-1", "sessions?offset=x", "sessions?sort=x", "costs?days=99999999", "choices?all=x"):
        reply = server.get(f"/api/{path}")
        assert (reply.status, "not valid" in reply.json["error"]) == (400, True)
    assert server.get(f"/api/sessions/{known}/steps/start-0-0").status == 400
    for period in ("since=2026-03&until=2026-02", "since=november"):
        assert "no period" in server.get(f"/api/costs?{period}").json["error"]
    for period in ("since=0002&until=9998", "q=before:1w", "q=since:2d+before:1w", "since=2999", "q=date:1960"):
        assert server.get(f"/api/costs?{period}").status == 200
    for query in ('"hel', "since:", "date:20", "not:", "\0", "("):
        assert server.get(f"/api/sessions?q={quote(query)}").status == 200


def test_with_no_sessions_it_says_where_it_looked(home, dashboard):
    server = dashboard()
    reply = server.get("/api/sessions")
    assert reply.json == []
    assert str(home.projects) in json.loads(reply.headers["X-Summary"])["why_empty"]
    assert server.get("/api/costs?days=0").json["sessions"] == 0


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("2026-04-16", [("Today", 1), ("Yesterday", 1), ("This week", 2), ("This month", 12), ("Earlier", 24)]),
        ("2026-04-13", [("Today", 1), ("Yesterday", 1), ("This month", 11), ("Earlier", 27)]),
        ("2026-05-01", [("Today", 1), ("Yesterday", 1), ("This week", 3), ("Earlier", 35)]),
    ],
)
def test_groups_follow_the_calendar(now, expected):
    midnight = datetime.fromisoformat(now)
    moments = [midnight.timestamp() - days * 86400 for days in range(40)]
    sessions = [Session("id", "agent", "cli", "", "", "", moment, moment) for moment in moments]
    assert groups(sessions, midnight.replace(hour=9)) == expected
