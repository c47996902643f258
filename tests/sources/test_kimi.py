"""Kimi Code's files, beyond what the sample has."""

import hashlib
import json
import os
import time

import pytest

from support import expected
from support.changes import needs_private_trash
from support.home import snapshot
from support.plain_files import append_lines, ccc, found, rows, said, write_json

ID = "session_74722c6b-bb81-4575-8b13-0cfb97d86be3"
FORK = "session_464ab1ac-3644-475a-9249-ab26783c5450"


@pytest.fixture
def folder(home):
    expected.lay_out(home, "kimi")
    return next(home.path.glob(f".kimi-code/sessions/*/{ID}"))


def user(text, **origin):
    message = {"role": "user", "content": [{"type": "text", "text": text}], "origin": origin}
    return {"type": "context.append_message", "message": message}


def test_only_what_was_typed_is_a_prompt(home, folder):
    append_lines(
        folder / "agents/main/wire.jsonl",
        user("zzhook", kind="hook_result"),
        user("<bash-input>\nwc &lt;zzfile\n</bash-input>", kind="shell_command", phase="input"),
        user("zzinstructions", kind="skill_activation", trigger="user-slash", skillName="review", skillArgs="it"),
        user("steered", kind="user"),
    )
    assert [prompt for prompt, _ in said(home, ID)[2:]] == ["/skill:review it", "steered"]
    assert found(home, 'cmd:"wc <zzfile"') == [ID]
    assert found(home, "zzhook") == found(home, "zzinstructions") == []


def test_an_undo_takes_back_the_prompts_that_cut_into_its_turn(home, folder):
    undo = {"type": "context.undo", "count": 1}, {"type": "context.undone", "fromTurnId": 1}
    append_lines(folder / "agents/main/wire.jsonl", user("steered", kind="user"), *undo)
    assert rows(home)[ID]["prompts"] == 1


def test_damage_costs_only_itself_and_doctor_names_it(home, folder):
    (folder / "state.json").write_text("{")
    assert (len(rows(home)), rows(home)[ID]["prompts"]) == (6, 2)
    assert f"{ID}/state.json" in ccc(home, "doctor", status=None)
    assert "cannot write the name" in ccc(home, "rename", ID, "Name", status=1)


@needs_private_trash
def test_it_is_renamed_trashed_and_restored(home, folder):
    state = json.loads((folder / "state.json").read_text())
    ccc(home, "rename", ID, "Café")
    named = {"title": "Café", "titleKind": "custom", "isCustomTitle": True}
    assert json.loads((folder / "state.json").read_text()) == state | named
    before, paid = snapshot(folder), rows(home)[FORK]["tokens"]
    ccc(home, "rm", "-y", ID)
    assert not folder.exists()
    assert rows(home)[FORK]["tokens"] == paid
    ccc(home, "restore")
    assert (snapshot(folder), rows(home)[ID]["title"]) == (before, "Café")


@pytest.mark.parametrize("place", ["presence/1-a.json", f"../../../locks/sessions/{ID}.lock"])
def test_it_is_running_while_the_process_that_claimed_it_is(home, folder, place):
    claim = {"pid": os.getpid(), "hostname": os.uname().nodename, "startedAt": time.time() * 1000}
    write_json(folder / place, claim)
    assert "is running" in ccc(home, "rm", "-y", ID, status=1)
    assert "/title" in ccc(home, "rename", ID, "Name", status=1)
    write_json(folder / place, claim | {"hostname": "elsewhere"})
    assert "may be running" in ccc(home, "rm", "-y", ID, status=1)
    write_json(folder / place, claim | {"startedAt": 1000})
    assert not rows(home)[ID]["live"]


def test_the_python_clis_sessions_are_read_until_they_are_migrated(home):
    project = home.folder("project")
    bucket = home.path / ".kimi/sessions" / hashlib.md5(bytes(project)).hexdigest()
    write_json(home.path / ".kimi/kimi.json", {"work_dirs": [{"path": str(project)}]})
    call = {"id": "1", "function": {"name": "Shell", "arguments": '{"command": "zzmake"}'}}
    events = {
        "TurnBegin": {"user_input": "Build it"},
        "ToolCall": call,
        "ContentPart": {"type": "text", "text": "Built."},
        "StatusUpdate": {"token_usage": {"input_other": 7, "output": 2, "input_cache_read": 3}},
    }
    shown = ({"timestamp": 1.7e9, "message": {"type": type, "payload": one}} for type, one in events.items())
    append_lines(bucket / "later/wire.jsonl", *shown)
    messages = [{"role": "user", "content": "Build it"}, {"role": "assistant", "content": "Built."}]
    checkpoint = {"role": "user", "content": [{"type": "text", "text": "<system>CHECKPOINT 0</system>"}]}
    append_lines(bucket / "first.jsonl", checkpoint, messages[0], messages[1] | {"tool_calls": [call]})

    assert said(home, "first") == said(home, "later") == [("Build it", "Built.")]
    assert sorted(found(home, "cmd:zzmake")) == ["first", "later"]
    row = rows(home)["later"]
    assert (row["cwd"], list(row["tokens"].values())) == (str(project), [7, 2, 3, 0])
    assert "can no longer resume" in ccc(home, "resume", "later", status=1)

    copy = home.path / ".kimi-code/sessions/wd_project_0/ses_later"
    write_json(copy / "state.json", {"workDir": str(project), "createdAt": "2026-01-01T00:00:00Z"})
    append_lines(copy / "agents/main/wire.jsonl", *({"type": "context.append_message", "message": m} for m in messages))
    assert rows(home).keys() == {"first", "ses_later"}
    assert said(home, "ses_later") == [("Build it", "Built.")]
