"""Cline's files, beyond what the sample has."""

import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from support import expected
from support.plain_files import ccc, found, rows, said, write_json

ID = "1798907266417_9tt10"


@pytest.fixture
def data(home):
    expected.lay_out(home, "cline")
    return home.path / ".cline/data"


def messages_of(data, id=ID):
    return json.loads((data / f"sessions/{id}/{id}.messages.json").read_text())["messages"]


def test_a_subagent_counts_for_its_parent(home, data):
    other = "1798907849743_8w7no"
    (data / f"sessions/{other}/{other}.messages.json").rename(data / f"sessions/{ID}/agent_1.messages.json")
    assert rows(home)[ID]["tokens"]["output"] == 43 + 98
    assert found(home, "file:app.py") == [ID]


@pytest.mark.parametrize(
    "metadata",
    [{"fork": {"forkedFromSessionId": ID, "forkedAt": "2027-02-01T00:00:00Z"}}, {}],
    ids=["fork", "restored checkpoint"],
)
def test_a_copy_does_not_pay_for_its_original(home, data, metadata):
    own = {"id": "new", "role": "assistant", "content": "More.", "ts": 1.9e12, "metrics": {"outputTokens": 5}}
    write_json(data / "sessions/0/0.json", {"started_at": "2027-02-01T00:00:00Z", "metadata": metadata})
    write_json(data / "sessions/0/0.messages.json", {"messages": [*messages_of(data), own]})
    assert [rows(home)[id]["tokens"]["output"] for id in (ID, "0")] == [43, 5]


def test_only_what_was_typed_is_the_users(home, data):
    typed = (
        '<user_input mode="act"><mode_notice>x</mode_notice>\n<user_command slash="go">y</user_command> on</user_input>'
    )
    more = [
        {"role": "user", "content": typed},
        {"role": "user", "content": "zzhook", "metadata": {"displayRole": "system"}},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "ask_question", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "zzanswer"}]},
    ]
    write_json(data / f"sessions/{ID}/{ID}.messages.json", {"messages": messages_of(data) + more})
    assert rows(home)[ID]["last_prompt"] == "/go on"
    assert (found(home, "zzanswer", "by:me"), found(home, "zzhook")) == ([ID], [])


def test_damage_costs_only_itself_and_doctor_names_it(home, data):
    (data / f"sessions/{ID}/{ID}.messages.json").write_text('{"messages": [')
    (data / "db/sessions.db").write_text("not a database")
    assert len(rows(home).keys() - {ID}) == 2
    assert f"{ID}.messages.json" in ccc(home, "doctor", status=None)


def test_it_is_running_by_the_open_database_which_may_be_locked(home, data):
    with closing(sqlite3.connect(data / "db/sessions.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("UPDATE sessions SET status = 'running', updated_at = 'damaged'")
        db.execute("UPDATE sessions SET rowid = 1000 WHERE session_id = ?", (ID,))  # after the damaged rows
        change = "UPDATE sessions SET status = 'idle', pid = ?, updated_at = ? WHERE session_id = ?"
        db.execute(change, (os.getpid(), datetime.now(UTC).isoformat(), ID))
        db.execute("BEGIN EXCLUSIVE")
        assert [id for id, row in rows(home).items() if row["live"]] == [ID]
        db.execute("ROLLBACK")
        db.execute(change, (os.getpid(), "2001-01-01T00:00:00Z", ID))
        assert not rows(home)[ID]["live"]


@pytest.mark.usefixtures("data")
def test_cline_itself_renames_and_nothing_is_trashed(home):
    home.stand_in("cline")
    ccc(home, "rename", ID, "Café")
    assert home.calls()[0]["args"] == ["history", "update", f"--session-id={ID}", "--title=Café"]
    assert "update failed" in ccc(home, "rename", ID, "Café", status=1, env={"STAND_IN_STATUS": "1"})
    assert "cannot be trashed" in ccc(home, "rm", "-y", ID, status=1)


@pytest.mark.parametrize(("variable", "below"), [("CLINE_DATA_DIR", ""), ("CLINE_SESSION_DATA_DIR", "sessions")])
def test_its_variables_move_the_sessions(home, data, variable, below):
    assert len(rows(home, env={variable: str(data.rename(home.path / "moved") / below)})) == 3


def test_a_task_of_an_earlier_version_is_read_but_not_resumed(home):
    shown = [
        {"say": "text", "text": "Build it"},
        {"say": "api_req_started", "text": '{"request": "zzsent", "tokensIn": 7, "tokensOut": 2, "cacheReads": 3}'},
        {"ask": "command", "text": "zzmake"},
        {"say": "tool", "text": '{"tool": "editedExistingFile", "path": "zz.py"}'},
        {"say": "completion_result", "text": "Built."},
    ]
    write_json(home.path / ".cline/data/tasks/1760000000000/ui_messages.json", shown)
    task = {"id": "1760000000000", "cwdOnTaskInitialization": "/work"}
    write_json(home.path / ".cline/data/state/taskHistory.json", [task])
    ((id, row),) = rows(home).items()
    assert (row["cwd"], list(row["tokens"].values())) == ("/work", [7, 2, 3, 0])
    assert said(home, id) == [("Build it", "Built.")]
    assert found(home, "cmd:zzmake", "file:zz.py") == [id]
    assert "can no longer resume" in ccc(home, "resume", id, status=1)
