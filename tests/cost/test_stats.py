"""`stats`."""

import time
from datetime import datetime

import pytest

from support.transcripts import Transcript


def spend(home, moments, model="claude-sonnet-4-5", tokens=1000, **settings):
    """A session with a request of that many input tokens at each moment."""
    transcript = Transcript(home, **settings)
    for moment in moments:
        transcript.time = datetime.fromisoformat(moment).timestamp() if isinstance(moment, str) else moment
        transcript.prompt("Go").reply("Done.", model=model, usage={"input_tokens": tokens})
    return transcript.write()


def rows(home, *options, zone="UTC"):
    return [(row["key"], row["tokens"]["input"]) for row in home.json("stats", *options, env={"TZ": zone})["rows"]]


def test_every_grouping_adds_up_to_all_the_sessions_hidden_ones_too(home):
    listed = home.with_claude_samples().sessions().values()
    for by in ("day", "week", "month", "project", "model", "session"):
        stats = home.json("stats", "--by", by)
        for kind, count in stats["total"]["tokens"].items():
            assert count == sum(row["tokens"][kind] for row in stats["rows"]) == sum(s["tokens"][kind] for s in listed)
        assert stats["total"]["cost_usd"] == pytest.approx(sum(session["cost_usd"] for session in listed))


def test_days_are_local_whichever_zone_built_the_index(home):
    spend(home, ["2026-03-01T18:14:59Z", "2026-03-01T18:15:01Z", "2026-03-02T03:00:00Z"])
    assert rows(home) == [("2026-03-01", 2000), ("2026-03-02", 1000)]
    assert rows(home, zone="America/Los_Angeles") == [("2026-03-01", 3000)]
    assert rows(home, zone="Asia/Taipei") == [("2026-03-02", 3000)]
    assert rows(home, zone="Asia/Kathmandu") == [("2026-03-01", 1000), ("2026-03-02", 2000)]


def test_a_day_when_the_clocks_go_back_has_25_hours(home):
    spend(home, ["2026-11-01T04:00:01Z", "2026-11-02T04:59:00Z", "2026-11-02T05:00:01Z"])
    assert rows(home, zone="America/New_York") == [("2026-11-01", 2000), ("2026-11-02", 1000)]


def test_weeks_start_on_monday_and_cross_the_new_year(home):
    spend(home, ["2025-12-28T12:00Z", "2025-12-29T12:00Z", "2026-01-04T12:00Z"])
    assert rows(home, "--by", "week") == [("2025-12-22", 1000), ("2025-12-29", 2000)]
    assert rows(home, "--by", "month") == [("2025-12", 2000), ("2026-01", 1000)]


def test_since_cuts_inside_a_session(home):
    transcript = spend(home, ["2020-01-01T12:00Z", "2020-01-02T12:00Z", time.time() - 5 * 86400, time.time()])
    for since, tokens in (("2d", 1000), ("1w", 2000), ("2020-01-02", 3000)):
        assert rows(home, "--by", "session", "--since", since) == [(transcript.id, tokens)]
    assert '"soon"' in home.run("stats", "--since", "soon", status=2).stderr


def test_since_and_until_are_both_included(home):
    spend(home, ["2020-01-01T23:59Z", "2020-01-02T00:00Z", "2020-01-03T23:59Z", "2020-01-04T00:00Z"])
    assert rows(home, "--since", "2020-01-02", "--until", "2020-01-03") == [("2020-01-02", 1000), ("2020-01-03", 1000)]
    assert rows(home, "--until", "2020-01-01") == [("2020-01-01", 1000)]


def test_projects_go_dearest_first_and_can_be_scoped(home):
    cheap, dear = (spend(home, [time.time()], tokens=n, cwd=home.folder(f"p{n}")) for n in (1, 2))
    assert rows(home, "--by", "project") == [(dear.cwd, 2), (cheap.cwd, 1)]
    assert rows(home, "--by", "project", "-p", cheap.cwd) == [(cheap.cwd, 1)]


def test_a_total_says_how_much_it_leaves_unpriced(home):
    spend(home, ["2026-03-01T12:00Z"])
    spend(home, ["2026-03-01T13:00Z"], model="my-model", tokens=500)
    stats = home.json("stats")
    for figures in (stats["total"], *stats["rows"]):
        assert (figures["cost_usd"], figures["priced_cost_usd"], figures["unpriced_tokens"]) == (None, 0.003, 500)
    result = home.run("stats")
    assert result.stdout == "2026-03-01\t1500\t0\t0\t0\t0.0030\t500\n"
    assert "estimates at API prices" in result.stderr and "leaves out 500 tokens" in result.stderr


def test_with_no_sessions(home):
    assert home.json("stats")["rows"] == []
    assert "No sessions yet" in home.run("stats").stderr


@pytest.mark.parametrize("columns", [50, 120])
def test_bars_are_in_proportion_and_fit_the_terminal(home, terminal, columns):
    spend(home, ["2026-03-01T12:00Z", "2026-03-02T12:00Z", "2026-03-02T13:00Z"], tokens=100_000)
    screen = terminal("sh", "-c", "ccr stats; sleep 60", columns=columns).wait_for(r"Total.*\$0\.90", "estimates")
    heading, half, whole = screen.splitlines()[:3]
    assert half.count("█") == whole.count("█") // 2 > 0
    assert len(whole) <= columns and ("Cache read" in heading) == (columns == 120)
