"""Pi's older formats, moved folders, damage and changes. The samples are in the conformance test."""

import json
import os
import shutil
import subprocess
import time

import pytest

from ccr.sources import editing
from ccr.sources.pi.naming import append_name
from support.changes import needs_private_trash
from support.home import snapshot

ID, OTHER = "01a2d72e-0000-7000-8000-000000000001", "01a2d72e-0000-7000-8000-000000000002"


def user(content):
    return {"type": "message", "message": {"role": "user", "content": content}}


def reply(*content):
    message = {"role": "assistant", "content": content, "model": "gpt-5.4", "usage": {"input": 10, "output": 2}}
    return {"type": "message", "message": message}


def text(words):
    return {"type": "text", "text": words}


def write(home, *entries, id=ID, folder=None, is_linear=False, project="work", **header):
    cwd = str(home.folder(project))
    folder = home.folder(folder or f".pi/agent/sessions/-{cwd.replace('/', '-')}--")
    lines = [{"type": "session", "id": id, "timestamp": "2026-01-01T00:00:00.000Z", "cwd": cwd, **header}]
    for n, entry in enumerate(entries):
        link = {} if is_linear else {"id": f"e{n}", "parentId": f"e{n - 1}" if n else None}
        lines.append({**link, "timestamp": f"2026-01-01T00:01:{n:02}.000Z", **entry})
    path = folder / f"2026-01-01T00-00-00-000Z_{id}.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def rows(home, **settings):
    return home.sessions(program="ccc", **settings)


def found(home, *query):
    return [row["id"] for row in home.json("search", *query, program="ccc", status=None)]


def test_version_1_is_read_in_order_and_injected_text_is_not_the_users(home):
    hook = {"type": "message", "message": {"role": "hookMessage", "content": "zzinjected"}}
    write(home, user("one"), reply(text("a")), hook, user("two"), reply(text("b")), is_linear=True)
    row = rows(home)[ID]
    assert (row["prompts"], row["last_prompt"], row["tokens"]["input"]) == (2, "two", 20)
    assert (found(home, "zzinjected"), found(home, "--deep", "zzinjected")) == ([], [ID])


def test_skills_files_and_images_are_shown_as_they_were_typed(home):
    skill = '<skill name="pdf" location="/s/SKILL.md">\nzzbody\n</skill>\n\nsplit it'
    files = '<file name="/a.md">\nzzbody\n</file>\n<file name="/b.png"></file>\ncompare'
    write(home, user(skill), user([text(files)]), user([{"type": "image", "data": ""}]))
    prompts = [turn["prompt"] for turn in home.json("view", ID, "--all")["turns"]]
    assert prompts == ["/skill:pdf split it", "@/a.md @/b.png compare", "[Image]"]


def test_what_a_tool_does_through_other_tools_counts(home):
    calls = [{"id": "n", "name": "write", "arguments": {"path": "notes.md"}, "status": "ok"}]
    result = {"role": "toolResult", "toolCallId": "c", "nestedCalls": {"calls": calls}, "usage": {"input": 5}}
    script = reply({"type": "toolCall", "id": "c", "name": "codemode", "arguments": {}})
    write(home, user("go"), script, {"type": "message", "message": result}, {"type": "usage", "usage": {"input": 1}})
    assert found(home, "file:work/notes.md") == [ID]
    assert rows(home)[ID]["tokens"]["input"] == 16


def test_a_fork_does_not_pay_for_a_parent_that_is_gone(home):
    entries = user("one"), reply(text("a")), user("two"), reply(text("b"))
    write(home, *entries, timestamp="2026-01-01T00:01:01.500Z", parentSession=f"/x/2026-01-01T00-00Z_{OTHER}.jsonl")
    assert (rows(home)[ID]["tokens"]["input"], rows(home)[ID]["forked_from"]) == (10, OTHER)


@pytest.mark.parametrize("how", ["variable", ".pi/agent", "work/.pi"])
def test_moved_sessions_are_found_and_resumed_by_path(home, how):
    path = write(home, user("moved"), folder="work/kept")
    if how == "variable":
        home.env["PI_CODING_AGENT_SESSION_DIR"] = "~/work/kept"
    else:
        (home.folder(how) / "settings.json").write_text('{"sessionDir": "kept"}')
    write(home, user("usual"), id=OTHER)
    assert rows(home, cwd=home.path / "work").keys() == {ID, OTHER}
    assert f"pi --session {path}" in home.run("resume", ID, "--print", cwd=home.path / "work").stdout


def test_damage_costs_only_itself(home):
    path = write(home, user("one"), reply(text("a")))
    path.write_text(path.read_text() + "{broken\n")
    write(home, id=OTHER).write_text("not a session\n")
    os.mkfifo(path.with_name("pipe.jsonl"))
    assert list(rows(home)) == [ID]
    report = home.run("doctor", program="ccc", status=None).stdout
    assert OTHER in report and "pipe.jsonl" in report


def test_a_name_follows_the_last_entry_that_pi_can_read(home):
    path = write(home, user("one"), reply(text("a")))
    path.write_text(path.read_text() + '{"type":"message","id":"torn"')
    before = rows(home)[ID]
    home.run("rename", ID, "Named")
    assert json.loads(path.read_text().splitlines()[-1])["parentId"] == "e1"
    after = rows(home)[ID]
    assert (after["title"], after["prompts"], after["last_active"]) == ("Named", 1, before["last_active"])


def test_a_name_follows_an_entry_that_was_still_being_written(home, monkeypatch):
    path = write(home, user("one"), reply(text("two")))
    whole = path.read_bytes()
    path.write_bytes(whole[:-20])
    monkeypatch.setattr(editing, "_QUIET_AFTER", 60)
    monkeypatch.setattr(time, "sleep", lambda _: path.write_bytes(whole))
    append_name(str(path), "Named")
    assert [json.loads(line).get("parentId") for line in path.read_text().splitlines()] == [None, None, "e0", "e1"]


@needs_private_trash
def test_trash_takes_an_imported_copy_too_and_restore_puts_both_back(home):
    path = write(home, user("one"))
    shutil.copy(path, path.with_name("exported.jsonl"))
    before = snapshot(home.path / ".pi")
    home.run("rm", "-y", ID)
    assert not snapshot(home.path / ".pi")
    home.run("restore")
    assert snapshot(home.path / ".pi") == before


@needs_private_trash
def test_a_running_pi_protects_the_sessions_of_its_folder_alone(home):
    os.utime(write(home, user("idle"), id=OTHER), (time.time() - 99,) * 2)
    (home.bin / "pi").symlink_to(shutil.which("cat"))
    with subprocess.Popen([home.bin / "pi"], cwd=home.path / "work", stdin=subprocess.PIPE):
        write(home, user("open"))
        write(home, user("elsewhere"), id="far", project="other")
        assert [id for id, row in rows(home).items() if row["live"]] == [ID]
        assert "may be running" in home.run("rm", "-y", OTHER, status=1).stderr
        home.run("rm", "-y", "far", program="ccc")
    home.run("rm", "-y", ID, OTHER)
    assert not rows(home)


def test_a_large_session_that_grew_is_read_as_a_fresh_one_is(home):
    entries = [user("one"), reply(text("a " * 2_200_000)), user("two"), reply(text("b"))]
    lines = write(home, *entries, user("again") | {"parentId": "e1"}, reply(text("c"))).read_text().splitlines(True)
    path = write(home, *entries)
    assert rows(home)[ID]["last_prompt"] == "two"
    with path.open("a") as file:
        file.writelines(lines[-2:])
    assert rows(home) == rows(home, env={"CCR_CACHE": str(home.folder("fresh"))})
    assert (rows(home)[ID]["prompts"], rows(home)[ID]["last_prompt"]) == (2, "again")
