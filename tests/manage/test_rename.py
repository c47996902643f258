import errno
import json
import os
import threading
import time

import pytest

from ccr.errors import CcrError
from ccr.manage.rename import rename
from support.changes import mark_running, refreshed
from support.home import FIXTURES, snapshot
from support.transcripts import line, session

RENAMED_BY_CLAUDE = FIXTURES / "claude/projects/-tmp-demo-code-webshop/c3c3c3c3-0000-4000-8000-0000000000c3.jsonl"


def sidecar(transcript):
    return transcript.with_suffix("") / "custom-title.json"


def test_it_appends_exactly_what_claudes_own_rename_does(home):
    title = "Audit: Q1 dépendances 日本語"
    one = session(home, "before", id=RENAMED_BY_CLAUDE.stem)
    before, inode = one.path.read_bytes(), one.path.stat().st_ino
    home.run("rename", "before", title)
    added = one.path.read_bytes().removeprefix(before)
    assert added.count(b"\n") == 2 and added in RENAMED_BY_CLAUDE.read_bytes()
    assert one.path.stat().st_ino == inode
    ours, theirs = (json.loads(sidecar(path).read_text()) for path in (one.path, RENAMED_BY_CLAUDE))
    assert ours == {**theirs, "at": ours["at"]} and len(ours["at"]) == len(theirs["at"])
    assert home.sessions()[one.id]["title"] == title


def test_renaming_again_replaces_the_sidecar_and_keeps_the_place_in_the_list(home):
    older, newer = session(home, "older", age=9000), session(home, "newer")
    home.run("rename", older.id, "several", "words")
    home.run("rename", "several words", "--", "-n $(x)")
    assert [(row["id"], row["title"]) for row in home.json("list")] == [(newer.id, "newer"), (older.id, "-n $(x)")]
    assert json.loads(sidecar(older.path).read_text())["customTitle"] == "-n $(x)"


def test_after_a_torn_last_line(home):
    one = session(home, "before")
    one.path.write_bytes(one.path.read_bytes() + b'{"type":"assist')
    home.run("rename", one.id, "after")
    torn, title, _, end = one.path.read_bytes().split(b"\n")[-4:]
    assert (torn, json.loads(title)["customTitle"], end) == (b'{"type":"assist', "after", b"")


def test_a_line_that_a_running_session_is_still_writing_is_not_split(home, monkeypatch):
    one = session(home, "before")
    mark_running(home, one.id)
    record = line({"type": "progress", "data": "x" * 100})
    with refreshed() as catalog, one.path.open("ab", buffering=0) as agent:
        agent.write(record[:50])
        monkeypatch.setattr(time, "time", lambda: one.path.stat().st_mtime)
        finishing = threading.Timer(0.05, agent.write, [record[50:]])
        finishing.start()
        rename(catalog.index, catalog.sessions[0], "after")
        finishing.join()
    kinds = [json.loads(text)["type"] for text in one.path.read_text().splitlines()]
    assert kinds[-3:] == ["progress", "custom-title", "agent-name"]


def test_control_characters_do_not_get_in(home):
    one = session(home, "before")
    with refreshed() as catalog:
        stored = rename(catalog.index, catalog.sessions[0], " a\x1b[31mb\r\nc\td\u202e\x9b\0\udcff\u2028👩‍💻 ")
    assert stored == home.sessions()[one.id]["title"] == "ab c d 👩‍💻"


def test_every_copy_of_a_duplicated_session_gets_the_name(home):
    one = session(home, "the longer copy")
    other = session(home, "short", id=one.id, cwd=home.folder("other"))
    home.run("rename", one.id, "both")
    assert [copy.path.read_text().count("custom-title") for copy in (one, other)] == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["before", " \t\x07"], 2), (["before", "x" * 1001], 2), (["before"], 2), (["1", "x"], 2), (["abcdef1", "x"], 2)],
)
def test_refusals_change_nothing(home, arguments, status):
    session(home, "before", id="abcdef12-0000-4000-8000-000000000001")
    before = snapshot(home.claude)
    home.run("rename", *arguments, status=status)
    assert snapshot(home.claude) == before


def test_a_transcript_that_has_just_gone_is_not_recreated(home):
    one = session(home, "before")
    with refreshed() as catalog:
        one.path.unlink()
        with pytest.raises(CcrError, match=r"changes\.gone"):
            rename(catalog.index, catalog.sessions[0], "after")
    assert list(one.path.parent.iterdir()) == []


@pytest.mark.parametrize("call", ["write", "fsync"])
def test_a_full_disk_changes_nothing(home, monkeypatch, call):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    session(home, "before")
    before = snapshot(home.claude)
    with refreshed() as catalog, monkeypatch.context() as patch, pytest.raises(CcrError, match="No space left"):
        patch.setattr(os, call, full)
        rename(catalog.index, catalog.sessions[0], "after")
    assert snapshot(home.claude) == before
