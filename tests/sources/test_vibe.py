"""Mistral Vibe's files, beyond what the sample has."""

import fcntl
import json
import shutil

import pytest

from support import expected
from support.changes import needs_private_trash
from support.home import FIXTURES, snapshot
from support.plain_files import append_lines, ccc, found, rows, said, write_json

ID = "446ff0f1-a5c5-a19c-2a78-8950919c97e1"
EDITOR = "edf19a71-f34d-6135-4ffc-01da2850084f"


@pytest.fixture
def root(home):
    expected.lay_out(home, "vibe")
    return home.path / ".vibe/logs/session"


def make_child(root):
    child = (root / "unified" / EDITOR).rename(root / "unified/child-0a")
    (child / "meta.json").unlink()
    write_json(next(child.glob("generations/*")) / "runtime-state.json", {"identity": {"parent_session_id": ID}})


def message(id, role, text, source="harness"):
    return {"id": id, "type": "message", "role": role, "source": source, "content": [{"type": "text", "text": text}]}


def test_a_turn_that_is_only_in_the_journal_is_read(home, root):
    assert rows(home)[ID]["prompts"] == 2
    delta = [
        {"op": "append_entry", "entry": message("a", "user", "Go on", "turn_steer")},
        {"op": "append_entry", "entry": message("b", "user", "A subagent has finished")},
        {"op": "append_entry", "entry": message("c", "assistant", "Do")},
        {"op": "replace_entry", "id": "c", "entry": message("c", "assistant", "Done.")},
        {"op": "append_entry", "entry": message("d", "assistant", "Discarded")},
        {"op": "remove_entry", "id": "d"},
        {"op": "set_envelope", "state": {"session": {"tokenUsage": {"inputTokens": 9, "outputTokens": 999}}}},
    ]
    append_lines(next(root.glob(f"unified/{ID}/journal/*")), {"type": "projection_delta", "payload": {"delta": delta}})
    assert said(home, ID)[2:] == [("Go on", "Done.")]
    assert rows(home)[ID]["tokens"]["output"] == 999


def test_a_subagent_counts_for_its_parent(home, root):
    make_child(root)
    assert (len(rows(home)), rows(home)[ID]["tokens"]["output"]) == (3, 47 + 94)
    assert found(home, "file:app.py") == found(home, "--deep", "greeting") == [ID]


@needs_private_trash
def test_it_is_trashed_with_its_subagents_and_restored(home, root):
    make_child(root)
    before = snapshot(root)
    ccc(home, "rm", "-y", ID)
    assert len(list(root.glob("unified/*"))) == 2
    ccc(home, "restore")
    assert snapshot(root) == before


def test_it_is_running_while_its_lock_is_held(home, root):
    (root / "active").mkdir()
    with (root / f"active/{ID}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "is running" in ccc(home, "rm", "-y", ID, status=1)
    assert not rows(home)[ID]["live"]


@pytest.mark.parametrize("current", ["{", '{"store_format": "mistral.vibe.unified-session-store/v2"}'])
def test_damage_or_a_newer_format_costs_only_that_session(home, root, current):
    (root / "unified" / ID / "CURRENT").write_text(current)
    assert len(rows(home).keys() - {ID}) == 3
    assert ID in ccc(home, "doctor", status=None)


def test_sessions_are_found_where_the_settings_put_them(home, root):
    moved = root.rename(home.path / "moved")
    assert len(rows(home, env={"VIBE_SESSION_LOGGING__SAVE_DIR": str(moved)})) == 4
    (home.path / ".vibe/config.toml").write_text('[session_logging]\nsave_dir = "~/moved"\n')
    assert len(rows(home)) == 4


def test_the_sessions_of_version_2_are_read(home):
    shutil.copytree(FIXTURES / "vibe/legacy/.vibe", home.path / ".vibe")
    sessions = json.loads((FIXTURES / "vibe/legacy/EXPECTED.json").read_text())["sessions"]
    for one in sessions:
        row = rows(home)[one["id"]]
        assert (row["title"], row["cwd"], row["branch"]) == (one["title"], one["cwd"], "main")
        assert (row["tokens"]["input"], row["tokens"]["output"]) == (one["tokens"]["input"], one["tokens"]["output"])
        assert [prompt for prompt, _ in said(home, one["id"])] == one["prompts"]
    assert found(home, "cmd:wc") == [sessions[1]["id"]]


@needs_private_trash
def test_a_session_of_version_2_is_trashed_and_restored(home):
    before = snapshot(shutil.copytree(FIXTURES / "vibe/legacy/.vibe", home.path / ".vibe"))
    ccc(home, "rm", "-y", "c9a5d256")
    assert len(rows(home)) == 1
    ccc(home, "restore")
    assert snapshot(home.path / ".vibe") == before


def test_a_session_of_version_1_is_read_but_not_resumed(home):
    messages = [{"role": role, "content": role.title()} for role in ("system", "user", "assistant")]
    whole = {"metadata": {"session_id": ID}, "messages": messages}
    write_json(home.path / ".vibe/logs/session/session_20251210_101010_446ff0f1.json", whole)
    assert said(home, ID) == [("User", "Assistant")]
    assert "can no longer resume" in ccc(home, "resume", ID, status=1)


def test_the_cost_is_unknown_where_cached_input_was_not_counted(home):
    shutil.copytree(FIXTURES / "vibe/legacy/.vibe", home.path / ".vibe")
    path = min(home.path.glob(".vibe/logs/session/*/meta.json"))
    meta = json.loads(path.read_text()) | {"config": {"active_model": "gpt-4o"}}
    for counted in ({}, {"session_cached_tokens": 0}):
        write_json(path, meta | {"stats": meta["stats"] | counted})
        assert (rows(home)[meta["session_id"]]["cost_usd"] is not None) == bool(counted)
