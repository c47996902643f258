"""Ages and dates, wherever they are typed."""

from datetime import date, datetime

import pytest

from ccr.search import dates
from support.transcripts import Transcript, session


def moment(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.fixture
def wednesday(monkeypatch):
    class Today(date):
        @classmethod
        def today(cls):
            return date(2025, 1, 1)

    monkeypatch.setattr(dates, "date", Today)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Monday", "2024-12-30", "2024-12-31"),
        ("wednesday", "2025-01-01", "2025-01-02"),
        ("thursday", "2024-12-26", "2024-12-27"),
        ("this-week", "2024-12-30", "2025-01-06"),
        ("last-week", "2024-12-23", "2024-12-30"),
        ("this-month", "2025-01-01", "2025-02-01"),
        ("last-month", "2024-12-01", "2025-01-01"),
        ("2024-02..yesterday", "2024-02-01", "2025-01-01"),
        ("monday..friday", "2024-12-30", "2025-01-04"),
        ("friday..monday", "2024-12-27", "2024-12-31"),
        ("today..", "2025-01-01", None),
        ("..2023", None, "2024-01-01"),
    ],
)
def test_words_and_ranges(wednesday, text, start, end):
    assert dates.span(text) == (moment(start) if start else float("-inf"), moment(end) if end else float("inf"))


@pytest.mark.parametrize("text", ["..", "today..yesterday", "1d..1w", "soon..", "..soon", "1d..2d..3d", "0000", "5"])
def test_what_is_not_a_time(text):
    assert dates.span(text) is None


def test_an_m_is_minutes(home):
    recent = session(home, "recent", age=60)
    session(home, "earlier", age=7200)
    assert [row["id"] for row in home.json("search", "since:30m")] == [recent.id]
    assert list(home.sessions("--since", "30m")) == [recent.id]


def test_list_takes_the_sessions_in_use_from_since_until_until(home):
    def used(*days):
        one = Transcript(home)
        for day in days:
            one.time = moment(f"2020-01-{day:02}T23:50")
            one.turn("work")
        return one.write().id

    before, first, last, after, during, idle = used(1), used(2), used(3), used(4), used(1, 2, 9), used(1, 9)
    assert set(home.sessions("--since", "2020-01-02", "--until", "2020-01-03")) == {first, last, during}
    assert {row["id"] for row in home.json("search", "date:2020-01-02..2020-01-03")} == {first, last, during}
    assert set(home.sessions("--until", "2020-01-01")) == {before, during, idle}
    assert set(home.sessions("--since", "2020-01-04")) == {after, during, idle}
    assert "in that time" in home.run("list", "--until", "2019").stderr


@pytest.mark.parametrize("command", ["list", "stats"])
def test_a_bad_period_is_misuse(home, command):
    assert "--until takes" in home.run(command, "--until", "", status=2).stderr
    assert "swap" in home.run(command, "--since", "today", "--until", "2020", status=2).stderr
