"""Qwen Code beyond its sample: other kinds of record, moved and older files, damage and changes."""

import json
import os
import re
import shutil
import sys

import pytest

from support import expected
from support.changes import by_id, needs_private_trash, refreshed
from support.home import FIXTURES, snapshot

ID = "11111111-2222-4333-8444-555555555555"
REWOUND, DELEGATING = "04dca7be-fe45-447e-b536-fa0f1a7bd980", "14e95580-7f83-4d6e-93eb-9161ac0f8798"


def ccc(home, *args, **settings):
    return home.run(*args, program="ccc", **settings)


def write(home, *records, under=".qwen", chats="chats"):
    project = str(home.folder("project"))
    path = home.folder(f"{under}/projects/{re.sub('[^a-zA-Z0-9]', '-', project)}/{chats}") / f"{ID}.jsonl"
    linked = (
        {"uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "cwd": project, **record}
        for n, record in enumerate(records)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in linked))
    return path


def user(*texts, **more):
    return {"type": "user", "message": {"parts": [{"text": text} for text in texts]}, **more}


def prompts(id=ID):
    with refreshed(every_agent=True) as catalog:
        return [turn.prompt for turn in catalog.read(by_id(catalog)[id]).active]


def test_only_what_was_typed_is_the_users(home):
    command = {"phase": "invocation", "rawCommand": "/review now", "sentToModel": True}
    write(
        home,
        user("hello", "<qwen:user-prompt-submit-context>\nzzhook\n</qwen:user-prompt-submit-context>"),
        user("a task ended", subtype="notification"),
        user("[User message received]: wait", subtype="mid_turn_user_message", systemPayload={"displayText": "wait"}),
        {"type": "system", "subtype": "slash_command", "systemPayload": command},
        user("the command's long text"),
        {"type": "system", "subtype": "session_artifact_event", "parentUuid": None},
    )
    assert prompts() == ["hello", "wait", "/review now"]


@pytest.mark.parametrize(("total", "output"), [(120, 20), (125, 25)])
def test_without_telemetry_replies_are_counted_and_thinking_counts_once(home, total, output):
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "thoughtsTokenCount": 5, "totalTokenCount": total}
    write(home, user("hello"), {"type": "assistant", "usageMetadata": usage | {"cachedContentTokenCount": 30}})
    assert list(home.sessions(program="ccc")[ID]["tokens"].values()) == [70, output, 30, 0]


def test_a_moved_runtime_folder_is_followed(home):
    write(home, user("hello"), under="moved")
    assert ID in home.sessions(program="ccc", env={"QWEN_RUNTIME_DIR": "~/moved"})
    assert not home.sessions(program="ccc")
    (home.folder(".qwen") / "settings.json").write_text('// mine\n{"advanced": {"runtimeOutputDir": "~/moved"}}')
    assert ID in home.sessions(program="ccc")


def test_it_resumes_only_where_it_is_filed(home):
    write(home, user("hello", cwd=str(home.folder("project/.qwen/worktrees/one"))))
    home.stand_in("qwen")
    assert "only in the folder" in ccc(home, "resume", ID, "--in", home.path, status=1).stderr
    ccc(home, "resume", ID)
    assert [call["cwd"] for call in home.calls()] == [str(home.path / "project")]


def test_an_archived_session_is_hidden_and_not_resumed(home):
    write(home, user("hello"), chats="chats/archive")
    assert not home.json("list", program="ccc") and prompts() == ["hello"]
    assert "archived" in ccc(home, "resume", ID, status=1).stderr


@needs_private_trash
def test_the_early_format_is_read_and_trashed_but_not_resumed(home):
    sample = next((FIXTURES / "gemini/legacy/.gemini/tmp").glob("56e*/chats/*66ee8b1a.json"))
    path = home.folder(f".qwen/tmp/{sample.parents[1].name}/chats") / sample.name
    path.write_text(sample.read_text().replace('"gemini"', '"qwen"'))
    ((id, row),) = home.sessions(program="ccc").items()
    assert (row["agent"], row["tokens"]["output"], row["cwd"]) == ("qwen", 49, "/tmp/demo/code/acme-api")
    assert "early format" in ccc(home, "resume", id, status=1).stderr
    ccc(home, "rm", "-y", id)
    assert not path.exists()
    ccc(home, "restore", id)
    assert path.exists()


def test_damage_costs_only_itself_and_doctor_names_it(home):
    path = write(home, user("one"), user("lost"), user("three"))
    path.write_text(path.read_text().replace('"lost"', ""))
    assert prompts() == ["one", "three"]
    assert path.name in ccc(home, "doctor", status=None).stdout


def test_a_rename_keeps_the_rewind(home):
    answers = expected.lay_out(home, "qwen")
    ccc(home, "rename", REWOUND, "Café")
    assert home.sessions(program="ccc")[REWOUND]["title"] == "Café"
    assert prompts(REWOUND) == answers[REWOUND]["prompts"]


@needs_private_trash
def test_a_trash_takes_the_side_files_and_a_restore_brings_them_back(home):
    folder = shutil.copytree(FIXTURES / "qwen/.qwen", home.path / ".qwen")
    (home.folder(f".qwen/file-history/{REWOUND}") / "backup").write_text("old")
    before = snapshot(folder)
    ccc(home, "rm", "-y", REWOUND, DELEGATING)
    assert snapshot(folder).keys() == {name for name in before if REWOUND not in name and DELEGATING not in name}
    for id in (REWOUND, DELEGATING):
        ccc(home, "restore", id)
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({}, "running"),
        ({"pidNs": 1}, "may be running"),
        ({"startedAt": 1000}, None),
        pytest.param({"procStart": "other:1"}, None, marks=pytest.mark.skipif(sys.platform != "linux", reason="/proc")),
    ],
)
def test_a_registration_counts_only_while_its_process_lives(home, fields, refusal):
    write(home, user("hello"))
    (home.folder(".qwen/sessions") / "1.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": ID, **fields}))
    assert home.sessions(program="ccc")[ID]["live"] == bool(refusal)
    if refusal:
        assert refusal in ccc(home, "rm", "-y", ID, status=1).stderr
        assert "/rename" in ccc(home, "rename", ID, "New", status=1).stderr


def test_it_is_not_renamed_while_an_account_that_shares_its_folder_has_it_open(home):
    write(home, user("hello"))
    (home.folder("work") / "projects").symlink_to(home.path / ".qwen/projects")
    home.run("accounts", "add", "work", home.path / "work", "--agent", "qwen")
    (home.folder("work/sessions") / "1.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": ID}))
    before = snapshot(home.path / ".qwen")
    assert "/rename" in ccc(home, "rename", ID, "New", status=1).stderr
    assert snapshot(home.path / ".qwen") == before
