"""What a row gives its width to."""

import time

import pytest

from ccr.model import Session
from ccr.render.rows import Rows
from ccr.render.style import Palette
from ccr.render.text import width

TITLE = "can you look at why the integration tests have been taking so long since the last release, and fix them"


def row(cwd, branch, title=TITLE, **fields):
    return Session("id", "claude", "cli", title, cwd, "", 0, time.time() - 7200, branch, size=5000, **fields)


NAMESAKES = [
    row("/u/me/workspace/cli/.worktrees/1", "a-long-prefix/retry-uploads", repository="/u/me/workspace/cli"),
    row("/u/me/work/acme/dev/cli", "a-long-prefix/quieter-logs-for-the-nightly"),
    row("/u/me/play/acme/dev/cli", "main"),
]


def lines(sessions, columns, **options):
    rows = Rows(sessions, columns, Palette(False), **options)
    return [rows.line(session) for session in sessions]


def test_at_80_columns_the_project_and_the_branch_tell_rows_apart():
    worktree, work, play = lines(NAMESAKES, 77)
    assert "/cli ⎇" in worktree and "retry-uploads" in worktree
    assert "work/…/cli" in work and "quieter-logs" in work
    assert "play/…/cli" in play


@pytest.mark.parametrize("columns", range(60, 220, 7))
def test_no_figure_is_shown_while_a_branch_is_cut(columns):
    line = lines(NAMESAKES, columns)[1]
    assert NAMESAKES[1].branch in line or not ("msgs" in line or "kB" in line)


def test_what_every_row_shares_waits_for_spare_room():
    sessions = [row("/u/me/shop", "main"), row("/u/me/shop", "fix/basket")]
    assert "shop" not in lines(sessions, 60)[1] and "fix/basket" in lines(sessions, 60)[1]
    assert all(part in lines(sessions, 200)[1] for part in ("/u/me/shop", "fix/basket", "msgs", "kB"))


def test_short_titles_leave_their_room_to_the_rest():
    assert "main" in (line := lines([row("/u/shop", "main", "Tidy up")], 60)[0]) and "shop" in line


def test_the_sorted_column_stays():
    assert "5.0 kB" in lines(NAMESAKES, 50, sort="size")[0]


@pytest.mark.parametrize("sort", ["time", "cost", "dir"])
def test_rows_are_equally_wide_and_fit(sort):
    sessions = [
        *NAMESAKES * 4,
        row("/u/專案/" + "很長的名稱" * 9, "功能/" + "分支" * 30, "修正登入 🚀" * 20),
        row("/u/notes", None, account="a-long-account-name", store="other"),
        row("", None),
    ]
    for columns in range(36, 240):
        (cells,) = set(map(width, lines(sessions, columns, sort=sort)))
        assert cells <= columns
