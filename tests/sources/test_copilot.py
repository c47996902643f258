"""Copilot CLI's older formats, usage, damage and changes. The samples are in the conformance test."""

import fcntl
import json
import os

import pytest

from support.changes import needs_private_trash
from support.home import snapshot

ID, OTHER = "aaaaaaaa-0000-4000-8000-000000000001", "bbbbbbbb-0000-4000-8000-000000000002"
ASKED = "user.message", {"content": "Fix the login"}
RESUMED = "session.resume", {}


def replied(output=0):
    return "assistant.message", {"content": "Done", "outputTokens": output}


def exited(requests, input, output):
    usage = {"inputTokens": input, "outputTokens": output, "cacheReadTokens": 0, "cacheWriteTokens": 0}
    return "session.shutdown", {"modelMetrics": {"gpt-5.4": {"requests": {"count": requests}, "usage": usage}}}


def called(name, arguments, output=""):
    yield "tool.execution_start", {"toolCallId": "c", "toolName": name, "arguments": arguments}
    yield "tool.execution_complete", {"toolCallId": "c", "success": True, "result": {"content": output}}


def write(home, *events, id=ID, workspace=""):
    folder = home.folder(f".copilot/session-state/{id}")
    start = "session.start", {"selectedModel": "gpt-5.4", "context": {"cwd": str(home.folder("work"))}}
    lines = (
        {"type": kind, "data": data, "id": f"{id}{n}", "timestamp": f"2026-06-01T00:00:{n:02}.000Z"}
        for n, (kind, data) in enumerate((start, *events))
    )
    (folder / "events.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (folder / "workspace.yaml").write_text(f"id: {id}\n{workspace}summary_count: 0\n")
    return folder


def rows(home):
    return home.sessions(program="ccc")


def found(home, *query):
    return [row["id"] for row in home.json("search", *query, program="ccc", status=None)]


@pytest.mark.parametrize("last", [exited(1, 3000, 30), exited(2, 4000, 50)], ids=["restarted", "carried on"])
def test_older_totals_count_once(home, last):
    write(home, ASKED, replied(20), exited(1, 1000, 20), RESUMED, ASKED, replied(30), last)
    tokens = rows(home)[ID]["tokens"]
    assert (tokens["input"], tokens["output"]) == (4000, 50)


def test_a_total_is_not_priced_as_one_long_request(home):
    write(home, ASKED, replied(), exited(1, 10_000, 0))
    write(home, ASKED, replied(), exited(70, 700_000, 0), id=OTHER)
    assert rows(home)[OTHER]["cost_usd"] == pytest.approx(70 * rows(home)[ID]["cost_usd"])


def test_a_run_that_left_no_totals_has_an_unknown_cost(home):
    write(home, ASKED, replied(20), exited(1, 1000, 20), RESUMED, ASKED, replied(30))
    row = rows(home)[ID]
    assert (row["tokens"]["output"], row["cost_usd"]) == (50, None)


def test_only_the_users_words_are_the_users(home):
    injected = [{"source": "skill-pdf"}, {"source": "system"}, {"isAutopilotContinuation": True}]
    refused = "permission.completed", {"result": {"kind": "denied-interactively-by-user", "feedback": "zzrefusal"}}
    asked = called("ask_user", {"question": "Which?"}, "User responded: zzanswer")
    write(home, ASKED, *(("user.message", {"content": "zzinjected", **one}) for one in injected), *asked, refused)
    assert rows(home)[ID]["prompts"] == 1
    assert (found(home, "zzinjected"), found(home, "zzanswer zzrefusal by:me")) == ([], [ID])


def test_patches_and_the_older_editor_name_their_files(home):
    patch = called("apply_patch", "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\n")
    write(home, ASKED, *patch, *called("str_replace_editor", {"command": "create", "path": "/b.py"}))
    assert (found(home, "file:work/a.py file:b.py"), found(home, "cmd:create")) == ([ID], [])


@pytest.mark.parametrize("name", ["'it''s: a name'", '"it\'s:\\u0020a name"', ">-\n  it's: a\n\n  name"])
def test_a_name_is_read_however_it_is_quoted_and_replaced_whole(home, name):
    folder = write(home, ASKED, workspace=f"name: {name}\nuser_named: false\n")
    assert rows(home)[ID]["title"] == "it's: a name"
    home.run("rename", ID, "New")
    assert (folder / "workspace.yaml").read_text() == f'id: {ID}\nsummary_count: 0\nname: "New"\nuser_named: true\n'
    assert rows(home)[ID]["title"] == "New"


def test_both_older_formats_are_read_and_refused(home):
    folder = write(home, ASKED, replied())
    (folder / "events.jsonl").rename(folder.with_suffix(".jsonl"))
    ran = {"type": "tool_call_completed", "name": "bash", "arguments": {"command": "make"}, "result": {"log": "ok"}}
    history = {"timeline": [{"type": "user", "text": "Build it"}, ran, {"type": "copilot", "text": "Built"}]}
    (home.folder(".copilot/history-session-state") / f"session_{OTHER}_1759312800000.json").write_text(
        json.dumps(history)
    )
    assert {id: row["title"] for id, row in rows(home).items()} == {ID: "Fix the login", OTHER: "Build it"}
    assert found(home, "cmd:make") == [OTHER]
    for id in (ID, OTHER):
        assert "early format" in home.run("resume", id, "--print", status=1).stderr
        assert "early format" in home.run("rename", id, "New", status=1).stderr


def test_damage_costs_only_itself(home):
    (write(home, ASKED, ("user.message", {"content": "More", "source": 7})) / "workspace.yaml").write_bytes(b"\xff\0")
    (write(home, id=OTHER) / "events.jsonl").write_text("not events\n")
    home.folder(".copilot/session-state/unused")
    assert {id: row["prompts"] for id, row in rows(home).items()} == {ID: 2}
    report = home.run("doctor", program="ccc", status=None).stdout
    assert OTHER in report and "unused" not in report


def test_a_lock_counts_only_while_it_is_held(home):
    folder, older = write(home, ASKED), write(home, ASKED, id=OTHER)
    (folder / "inuse.1.lock").touch()
    (lock := older / f"inuse.{os.getpid()}.lock").touch()
    with open(folder / "inuse.1.hold", "w") as hold:
        fcntl.flock(hold, fcntl.LOCK_EX)
        assert [row["live"] for row in rows(home).values()] == [True, True]
        assert "is running" in home.run("rm", "-y", ID, status=1).stderr
        assert "/rename" in home.run("rename", ID, "New", status=1).stderr
    os.utime(lock, (1, 1))  # so its pid has been reused
    assert [row["live"] for row in rows(home).values()] == [False, False]


@needs_private_trash
def test_trash_takes_the_folder_and_an_older_copy_and_restore_puts_both_back(home):
    folder = write(home, ASKED)
    folder.with_suffix(".jsonl").write_bytes((folder / "events.jsonl").read_bytes())
    before = snapshot(home.path / ".copilot")
    home.run("rm", "-y", ID)
    assert not snapshot(home.path / ".copilot")
    home.run("restore")
    assert snapshot(home.path / ".copilot") == before


def test_totals_that_are_appended_to_a_large_session_replace_its_estimate(home):
    events = ASKED, *called("view", {"path": "/big"}, "a " * 2_200_000), replied(20)
    write(home, *events)
    assert rows(home)[ID]["cost_usd"] is None
    write(home, *events, exited(1, 1000, 20))
    row = rows(home)[ID]
    assert (row["prompts"], row["tokens"]["input"], row["tokens"]["output"]) == (1, 1000, 20) and row["cost_usd"]
