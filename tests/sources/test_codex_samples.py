"""The threads that the real Codex wrote, against their EXPECTED.json."""

import sqlite3
from compression import zstd
from contextlib import closing

import pytest

from ccr.catalog.catalog import Catalog
from support import codex
from support.changes import by_id
from support.codex import EXPECTED, LEGACY, THREADS, with_codex_samples
from support.home import snapshot


def listed(home):
    return home.sessions(program="ccc")


def read(id, full=False):
    catalog = Catalog()
    catalog.refresh()
    return catalog.read(by_id(catalog)[id], full)


def assert_as_expected(home):
    sessions = listed(home)
    assert sessions.keys() == THREADS.keys()
    for id, expected in THREADS.items():
        session, prompts = sessions[id], expected["prompts"]
        assert session["title"] == (expected["title"] or "notes")
        assert (session["agent"], session["origin"]) == ("codex", "cli")
        assert (session["cwd"], session["branch"]) == (expected["cwd"], expected["git_branch"])
        assert session["prompts"] == len(prompts)
        assert [session["first_prompt"], session["last_prompt"]] == (prompts[:1] + prompts[-1:] or [None, None])
        assert session["forked_from"] == expected.get("forked_from")
        assert session["models"] == ([expected["model"]] if expected["model"] else [])
        assert session["path"].removesuffix(".zst") == str(codex.files_of(home, id)[-1])
        subagents = [thread for thread in EXPECTED["threads"].values() if thread.get("parent") == id]
        assert session["tokens"] == tokens_of(expected, *subagents)
    shown = {session["id"] for session in home.json("list", program="ccc")}
    assert shown == {id for id, thread in THREADS.items() if thread["listed"]}


def tokens_of(*threads):
    total = {name: sum(one["tokens_served"][name] for one in threads) for name in ("input", "cached_input", "output")}
    fresh = total["input"] - total["cached_input"]
    return {"input": fresh, "output": total["output"], "cache_read": total["cached_input"], "cache_write": 0}


def test_every_thread_is_listed_as_expected(home):
    assert_as_expected(with_codex_samples(home))


def test_ccr_leaves_codex_out(home):
    assert with_codex_samples(home).sessions() == {}


def test_compressed_rollouts_read_the_same(home):
    for path in list(with_codex_samples(home).codex.rglob("rollout-*")):
        path.with_name(path.name + ".zst").write_bytes(zstd.compress(path.read_bytes()))
        path.unlink()
    assert_as_expected(home)
    assert [turn.prompt for turn in read(codex.FORK).active] == THREADS[codex.FORK]["prompts"]


@pytest.mark.parametrize("fault", ["missing", "damaged", "truncated", "locked", "name", "cwd", "title", "table"])
def test_the_same_threads_without_a_usable_database(home, fault):
    database = with_codex_samples(home).codex / "state_5.sqlite"
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        match fault:
            case "missing":
                database.unlink()
            case "damaged":
                database.write_bytes(b"not a database" * 999)
            case "truncated":
                database.write_bytes(database.read_bytes()[:9000])
            case "locked":
                db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; UPDATE threads SET name = 'no'")
            case "table":
                db.execute("ALTER TABLE threads RENAME TO conversations")
            case column:
                db.execute(f"ALTER TABLE threads RENAME COLUMN {column} TO gone")
        assert_as_expected(home)


def test_listing_changes_and_creates_no_file(home):
    def state():
        return snapshot(home.codex), {path: path.stat().st_mtime_ns for path in home.codex.rglob("*")}

    before = with_codex_samples(home) and state()
    listed(home)
    assert state() == before


def test_a_name_that_is_only_in_the_log_of_an_open_database(home):
    database = with_codex_samples(home).codex / "state_5.sqlite"
    listed(home)
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        db.execute("UPDATE threads SET name = 'Fresh name', cwd = '/moved' WHERE id = ?", (codex.PARENT,))
        session = listed(home)[codex.PARENT]
        left_by_a_crash = snapshot(home.codex)
    assert (session["title"], session["cwd"]) == ("Fresh name", "/moved")

    for name, content in left_by_a_crash.items():
        (home.codex / name).write_bytes(content)
    assert listed(home)[codex.PARENT]["title"] == "Fresh name"
    assert snapshot(home.codex) == left_by_a_crash

    del left_by_a_crash["state_5.sqlite-shm"]
    (home.codex / "state_5.sqlite-shm").unlink()
    assert listed(home).keys() == THREADS.keys()
    assert snapshot(home.codex) == left_by_a_crash


def test_the_newest_database_in_the_configured_folder_is_used(home):
    codex.change_database(with_codex_samples(home), "UPDATE threads SET name = 'From afar'")
    folder = home.folder("data? 100% #1")
    (home.codex / "state_5.sqlite").rename(folder / "state_10.sqlite")
    (folder / "state_9.sqlite").touch()
    (home.codex / "config.toml").write_text(f'sqlite_home = "{folder}"\n')
    assert listed(home)[codex.PARENT]["title"] == "From afar"


def test_a_row_whose_file_is_gone_is_not_listed(home):
    codex.files_of(with_codex_samples(home), codex.RENAMED)[0].unlink()
    assert listed(home).keys() == THREADS.keys() - {codex.RENAMED}


def test_active_paths_and_rewound_turns(home):
    with_codex_samples(home)
    for id, expected in THREADS.items():
        conversation = read(id)
        assert [turn.prompt for turn in conversation.active] == expected["prompts"]
        rewound = [turn for turn in conversation.turns if turn not in conversation.active]
        assert [turn.prompt for turn in rewound] == expected.get("rewound_prompts", [])
        assert all(turn.parent is conversation.active[0] for turn in rewound)


def test_tools_shell_commands_compactions_and_subagents(home):
    with_codex_samples(home)
    tested, patched = read(codex.PARENT, full=True).active[1:]
    assert [step.kind for step in tested.steps] == ["thinking", "reply", "tool", "thinking", "reply"]
    assert tested.steps[2].text == "echo '12 passed, 1 failed: test_quota_reset'"
    assert tested.steps[2].output.endswith("test_quota_reset\n")
    assert [step.text for step in patched.steps if step.kind == "tool"] == ["/tmp/demo2/code/acme-api/CHANGELOG.md"]
    assert read(codex.RENAMED).active[0].steps[-1].text == "!echo hello from shell"
    assert [step.kind for step in read(codex.COMPACTED).active[1].steps] == ["reply", "compaction"]
    assert [(one.description, one.replies) for one in read(codex.DELEGATING).subagents] == [("/root/fixtures", 1)]


def test_the_older_shapes(home):
    sessions = listed(with_codex_samples(home, legacy=True))
    for id, expected in LEGACY.items():
        session, (prompt,) = sessions[id], expected["prompts"]
        assert (session["first_prompt"], session["cwd"], session["messages"]) == (prompt, expected["cwd"], 2)
        assert [(turn.prompt, turn.reply[:17]) for turn in read(id).active] == [(prompt, "Here is my answer")]
        assert session["tokens"] == (tokens_of() if id == codex.NO_ENVELOPE else tokens_of(expected))


def test_an_older_fork_pays_nothing_even_when_its_parent_is_gone(home):
    parent, _, fork = LEGACY
    next(with_codex_samples(home, legacy=True).codex.rglob(f"*{parent}.jsonl")).unlink()
    session = listed(home)[fork]
    assert (session["tokens"], session["forked_from"]) == (tokens_of(), parent)
