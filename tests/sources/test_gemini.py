"""Gemini CLI beyond its sample: older files, rewritten histories, damage, changes and retention."""

import json
import shutil
import subprocess
import time
from datetime import UTC, datetime
from hashlib import sha256

import pytest

from ccr.manage import keep
from support import expected
from support.changes import by_id, needs_private_trash, refreshed
from support.home import FIXTURES, snapshot
from support.tmux import wait_until

ID = "11111111-2222-4333-8444-555555555555"
LEGACY = json.loads((FIXTURES / "gemini/legacy/EXPECTED.json").read_text())["sessions"]
UPGRADED, OLD = (one["id"] for one in LEGACY)
TICK = {"$set": {}}


@pytest.fixture(autouse=True)
def system(home, monkeypatch):
    path = home.folder("system") / "settings.json"
    home.env["GEMINI_CLI_SYSTEM_SETTINGS_PATH"] = str(path)
    monkeypatch.setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", str(path))
    return path


@pytest.fixture
def legacy(home):
    return shutil.copytree(FIXTURES / "gemini/legacy/.gemini", home.path / ".gemini")


def ccc(home, *args, **settings):
    return home.run(*args, program="ccc", **settings)


def write(home, *lines, idle=0.0):
    chats = home.folder(".gemini/tmp/project/chats")
    (chats.parent / ".project_root").write_text(str(home.folder("project")))
    when = datetime.fromtimestamp(time.time() - idle * 86400, UTC).isoformat()
    path = chats / f"session-2026-01-01T00-00-{ID[:8]}.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in ({"sessionId": ID, "lastUpdated": when}, *lines)))
    return path


def user(id, *texts, **more):
    return {"id": id, "type": "user", "content": [{"text": text} for text in texts], **more}


def reply(id, text, **more):
    return {"id": id, "type": "gemini", "content": text, **more}


def read(id=ID):
    with refreshed(every_agent=True) as catalog:
        conversation = catalog.read(by_id(catalog)[id])
    return [(turn.prompt, turn.reply, turn in conversation.active) for turn in conversation.turns]


def days_left(id=ID):
    with refreshed(every_agent=True) as catalog:
        session = by_id(catalog)[id]
        return keep.days_left(catalog.store_of(session).retention(), session)


def retention(path, **values):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"general": {"sessionRetention": values}}))


def test_each_older_session_is_one_row(home, legacy):
    rows = home.sessions(program="ccc")
    assert len(rows) == len(LEGACY)
    for one in LEGACY:
        row = rows[one["id"]]
        # 0.24.0 kept one request's tokens for a run of tool calls, so the file has only two of that session's four.
        output = 23 + 26 if one["id"] == OLD else one["tokens"]["output"]
        assert (row["cwd"], row["tokens"]["output"]) == (one["cwd"], output)
        assert [prompt for prompt, *_ in read(one["id"])] == one["prompts"]
    assert "early format" in ccc(home, "rename", OLD, "New", status=1).stderr


def test_a_store_that_was_never_upgraded_finds_its_folder(home, legacy):
    shutil.rmtree(legacy / "tmp/acme-api")
    (legacy / "projects.json").unlink()
    rows = home.sessions(program="ccc")
    assert (rows[OLD]["cwd"], rows[UPGRADED]["cwd"]) == (LEGACY[1]["cwd"], None)
    project = home.folder("project")
    next(legacy.glob("tmp/*")).rename(legacy / "tmp" / sha256(bytes(project)).hexdigest())
    home.stand_in("gemini")
    assert "only in the folder" in ccc(home, "resume", UPGRADED, "--in", home.path, status=1).stderr
    ccc(home, "resume", UPGRADED, "--in", project)
    assert [call["args"] for call in home.calls()] == [["--resume", UPGRADED]]


def test_a_session_left_only_in_the_old_folder_is_not_resumed_and_never_expires(home, legacy):
    next(legacy.glob(f"tmp/acme-api/chats/*{OLD[:8]}.json")).unlink()
    assert "early format" in ccc(home, "resume", OLD, status=1).stderr
    assert days_left(OLD) is None


@pytest.mark.parametrize("as_a_set", [False, True])
def test_a_history_that_is_written_anew_shows_once(home, as_a_set):
    turns = [user("a", "yes"), reply("b", "One", model="m"), user("c", "yes"), reply("d", "Two", model="m")]
    anew = [user("s", "Summary"), reply("t", "Got it. Thanks for the additional context!")]
    anew += [user("c2", "yes"), reply("d2", "Two")]
    change = [{"$set": {"messages": anew}}] if as_a_set else [*anew, {"$patch": {"removeIds": list("abcd")}}]
    write(home, *turns, TICK, *change, {"$rewindTo": "c2"}, user("e", "no"))
    assert read() == [("yes", "One", True), ("yes", "Two", False), ("no", "", True)]


def test_a_prompt_that_was_taken_back_is_a_branch(home):
    write(home, user("a", "first"), user("b", "failed"), TICK, {"$patch": {"removeIds": ["b"]}}, user("c", "again"))
    assert read() == [("first", "", True), ("failed", "", False), ("again", "", True)]


def test_only_what_was_typed_is_the_users(home):
    write(
        home,
        user("a", "see @a.py", "\n--- Content from referenced files ---", "zzfile"),
        user("b", "<hook_context>zzhook</hook_context>\n\nhello"),
        user("c", "zzexpanded", displayContent=[{"text": "/review now"}]),
        user("d", "System: Please continue."),
        user("e", "User steering update:\n<user_input>\nzzsteer\n</user_input>\nInternal instruction"),
    )
    assert [prompt for prompt, *_ in read()] == ["see @a.py", "hello", "/review now"]
    assert [row["id"] for row in home.json("search", "zzsteer", "by:me", program="ccc")] == [ID]


def test_damage_costs_only_itself_and_doctor_names_it(home):
    path = write(home, user("a", "kept"))
    path.write_text(path.read_text() + "{torn\n" + json.dumps(reply("b", "Also", tokens="many")) + "\n")
    path.with_name("session-x-00000000.json").write_text("rubbish")
    path.with_name("session-y-22222222.json").write_text('{"sessionId": "22222222", "messages": [')
    assert read() == [("kept", "Also", True)]
    said = ccc(home, "doctor", status=None).stdout
    assert all(name in said for name in (path.name, "session-x-", "session-y-"))


def test_a_rename_survives_a_torn_line(home):
    path = write(home, user("a", "hello"))
    path.write_text(path.read_text() + '{"id": "to')
    ccc(home, "rename", ID, "Café")
    assert home.sessions(program="ccc")[ID]["title"] == "Café"


@needs_private_trash
def test_a_trash_takes_every_copy_and_a_restore_brings_them_back(home, legacy):
    expected.lay_out(home, "gemini")
    (home.folder(f".gemini/tmp/acme-api/tool-outputs/session-{UPGRADED}") / "out.txt").write_text("output")
    before, ids = snapshot(legacy), (UPGRADED, "a657bdeb-e864-409d-a38a-dd5fdbf3577f")
    ccc(home, "rm", "-y", *ids)
    assert snapshot(legacy).keys() == {name for name in before if not any(id[:8] in name for id in ids)}
    for id in ids:
        ccc(home, "restore", id)
    assert snapshot(legacy) == before


def test_running_goes_by_the_processes_in_its_folder(home):
    write(home, user("a", "hello"), idle=1)
    (home.bin / "node").symlink_to("/bin/sh")
    (home.path / "project/gemini").write_text("read line")

    def start(*args):
        return subprocess.Popen([home.bin / "node", "gemini", *args], cwd=home.path / "project", stdin=subprocess.PIPE)

    def is_live():
        return home.sessions(program="ccc")[ID]["live"]

    with start("--resume", ID):
        wait_until(is_live)
        assert "running" in ccc(home, "rm", "-y", "--force", ID, status=1).stderr
    with start():
        assert not is_live()
        write(home, user("a", "hello"))
        assert "may be running" in ccc(home, "rm", "-y", ID, status=1).stderr
    assert not is_live()


@pytest.mark.parametrize(
    ("values", "left"),
    [
        ({}, 20),
        ({"maxAge": "2w"}, 4),
        ({"maxAge": "36h"}, 0),
        ({"maxAge": "12h"}, None),
        ({"maxAge": "soon"}, None),
        ({"enabled": False}, None),
    ],
)
def test_the_days_left_follow_the_setting_and_geminis_own_clock(home, values, left):
    write(home, user("a", "hello"), idle=10.5)
    retention(home.path / ".gemini/settings.json", **values)
    assert days_left() == left


def test_an_older_copy_beside_a_session_brings_its_deletion_forward(home):
    path = write(home, user("a", "hello"), idle=25.5)
    path.with_suffix(".json").write_text(path.read_text().splitlines()[0])
    write(home, user("a", "hello"))
    assert days_left() == 5


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n  "general": {R: {A}}\n}\n'),
        ('{\n  "url": "a//b" // why\n}', '{\n  "url": "a//b", // why\n  "general": {R: {A}}\n}'),
        ('/* { */ {\n  "general": {}\n}', '/* { */ {\n  "general": {\n    R: {A}\n  }\n}'),
        ('{"general": {R: {"maxAge": /* } */ "7d"}}}', '{"general": {R: {"maxAge": /* } */ "3650d"}}}'),
        ('{"general": {R: null, "x": 1}}', '{"general": {R: {A}, "x": 1}}'),
        ('{"general": {R: {"enabled": false}}}', '{"general": {R: {"enabled": false}}}'),
    ],
)
def test_keep_changes_only_the_age(home, before, after):
    def spelt(text):
        return text.replace("{A}", '{"maxAge": "3650d"}').replace("R:", '"sessionRetention":')

    write(home, user("a", "hello"))
    (settings := home.path / ".gemini/settings.json").write_text(spelt(before))
    home.run("keep")
    assert settings.read_text() == spelt(after)


def test_keep_leaves_alone_a_gemini_that_never_ran(home):
    assert "Gemini" not in home.run("keep").stderr
    assert not (home.path / ".gemini").exists()


def test_doctor_warns_until_keep_even_if_another_agents_settings_are_broken(home):
    write(home, user("a", "hello"))
    assert "Gemini CLI deletes sessions that have been idle for 30 days" in home.run("doctor", status=None).stdout
    (home.folder(".claude") / "settings.json").write_text("{")
    home.run("keep", status=1)
    assert "Gemini CLI keeps idle sessions for 3,650 days" in home.run("doctor", status=None).stdout


def test_what_beats_the_users_setting_is_named(home, system):
    write(home, user("a", "hello"))
    retention(home.path / ".gemini/settings.json", maxCount=50)
    retention(home.path / "project/.gemini/settings.json", maxAge="1w")
    said = home.run("keep").stderr
    assert "~/project/.gemini/settings.json sets general.sessionRetention.maxAge to 7 days" in said
    assert "newest 50 sessions" in said and said.count("But ") == 2
    retention(system, maxAge="14d")
    said = home.run("doctor", status=None).stdout
    assert "~/system/settings.json sets 14 days" in said and "administrator" in said and "7 days" not in said
    assert "newest 50 sessions" in said and days_left() == 14
