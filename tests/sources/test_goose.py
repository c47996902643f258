"""What Goose's sample does not show."""

import json

import pytest

from ccr.errors import CcrError
from ccr.sources.agent import Launch
from support import expected
from support.changes import by_id, refreshed
from support.databases import change

ORIGINAL, FORK, PARENT, CHILD, LAST = (f"20270102_{number}" for number in (1, 4, 5, 6, 7))


@pytest.fixture
def database(home):
    expected.lay_out(home, "goose")
    return home.path / ".local/share/goose/sessions/sessions.db"


def rows(home, **settings):
    return home.sessions(program="ccc", **settings)


def found(home, *query):
    return [row["id"] for row in home.json("search", *query, program="ccc", status=None)]


def add(database, id, role, text, **metadata):
    statement = "INSERT INTO messages (session_id, role, content_json, created_timestamp, metadata_json)"
    parts = json.dumps([{"type": "text", "text": text}])
    change(database, f"{statement} VALUES (?, ?, ?, 1798930000, ?)", id, role, parts, json.dumps(metadata))


def reuse(database, id, kind="user"):
    change(database, "DELETE FROM messages WHERE session_id = ?", id)
    statement = (
        "REPLACE INTO sessions (id, session_type, working_dir, created_at, updated_at, accumulated_input_tokens)"
    )
    change(database, f"{statement} VALUES (?1, ?2, '/new', ?3, ?3, 7)", id, kind, "2027-01-02 22:00:00")
    add(database, id, "user", "Something else")


@pytest.mark.parametrize("id", [ORIGINAL, PARENT])
def test_nothing_passes_to_a_new_session_with_an_old_id(home, database, id):
    before = rows(home)[id]
    reuse(database, id)
    after = rows(home)
    assert (after[id]["title"], after[id]["cwd"], sum(after[id]["tokens"].values())) == ("Something else", "/new", 7)
    assert id not in found(home, before["first_prompt"])
    assert after[FORK]["forked_from"] != id and CHILD not in after


def test_a_new_subagent_with_an_old_id_is_not_the_old_parents(home, database):
    assert rows(home)[PARENT]["tokens"]["input"] == 2300 + 1150
    reuse(database, CHILD, "sub_agent")
    change(database, "UPDATE sessions SET updated_at = '2027-01-02 23:00:00'")
    assert rows(home)[PARENT]["tokens"]["input"] == 2300


def test_a_row_listed_earlier_does_not_resume_the_new_session(database):
    with refreshed(every_agent=True) as catalog:
        session = by_id(catalog)[LAST]
        reuse(database, LAST)
        with pytest.raises(CcrError):
            catalog.store_of(session).resume_command(session, Launch())


def test_newer_columns_give_the_parent_and_the_cached_tokens(home, database):
    for column in ("parent_session_id", "accumulated_cache_read_tokens"):
        change(database, f"ALTER TABLE sessions ADD {column}")
    change(
        database,
        "UPDATE sessions SET parent_session_id = ?, accumulated_cache_read_tokens = 150 WHERE id = ?",
        FORK,
        CHILD,
    )
    assert rows(home)[FORK]["tokens"] == {"input": 1120 + 1000, "output": 32 + 35, "cache_read": 150, "cache_write": 0}


def test_an_early_database_is_read(home, database):
    change(database, "DROP INDEX idx_messages_message_id")
    change(database, "DROP INDEX idx_sessions_type")
    for table, column in (("messages", "message_id"), ("messages", "metadata_json"), ("sessions", "session_type")):
        change(database, f"ALTER TABLE {table} DROP {column}")
    assert rows(home)[ORIGINAL]["prompts"] == 2


def test_a_prompt_that_a_compaction_repeats_counts_once(home, database):
    add(database, ORIGINAL, "user", "zzsummary", userVisible=False)
    add(database, ORIGINAL, "assistant", "The previous message contains a summary of it.", userVisible=False)
    add(database, ORIGINAL, "user", "How should we fix it?")
    assert rows(home)[ORIGINAL]["prompts"] == 2
    assert found(home, "zzsummary", "by:me") == []


def test_the_older_files_are_read_unless_they_were_imported(home, database):
    call = {"name": "developer__text_editor", "arguments": {"command": "write", "path": "/old/zz.py"}}
    lines = [
        {"description": "Early work", "working_dir": "/old"},
        {"role": "user", "created": 1750000000, "content": [{"type": "text", "text": "Write it"}]},
        {"role": "assistant", "content": [{"type": "toolRequest", "id": "1", "toolCall": {"value": call}}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Written."}]},
    ]
    for id in ("20250615_150640", ORIGINAL):
        database.with_name(f"{id}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    row = rows(home)["20250615_150640"]
    assert (row["title"], row["cwd"], row["first_prompt"], row["cost_usd"]) == ("Early work", "/old", "Write it", None)
    assert (found(home, "file:zz.py"), found(home, "cmd:write")) == ([row["id"]], [])
    assert "early format" in home.run("resume", row["id"], status=1).stderr


def test_its_own_variable_moves_the_store(home, database):
    database.parent.rename(home.folder("root/data") / "sessions")
    assert ORIGINAL in rows(home, env={"GOOSE_PATH_ROOT": str(home.path / "root")})


def with_known_model(database, *columns):
    change(database, "UPDATE sessions SET model_config_json = ?", json.dumps({"model_name": "gpt-4o"}))
    for column in columns:
        change(database, f"ALTER TABLE sessions ADD {column}")


def test_the_cost_is_unknown_unless_goose_counted_the_cached_input(home, database):
    with_known_model(database, "accumulated_cache_read_tokens")
    assert rows(home)[ORIGINAL]["cost_usd"] is None
    change(database, "UPDATE sessions SET accumulated_cache_read_tokens = 50")
    assert rows(home)[ORIGINAL]["cost_usd"] == pytest.approx((2000 * 2.5 + 50 * 1.25 + 45 * 10) / 1e6)


def test_a_ledger_prices_each_request_at_its_own_model(home, database):
    with_known_model(database, "accumulated_cache_read_tokens DEFAULT 1000")
    counts = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens"
    change(
        database, f"CREATE TABLE usage_ledger (id INTEGER PRIMARY KEY, session_id, created_timestamp, model, {counts})"
    )
    entry = "INSERT INTO usage_ledger VALUES (NULL, ?, 1798930000, ?, ?, ?, ?, NULL)"
    for id, *spent in ((ORIGINAL, "gpt-4o", 50, 5, 0), (ORIGINAL, "gpt-4o-mini", 2000, 40, 1000)):
        change(database, entry, id, *spent)
    # This one began under a release without the ledger.
    change(database, entry, FORK, None, 120, 2, 0)
    change(database, entry, FORK, "gpt-4o", 1000, 30, 1000)
    whole, partly = map(rows(home).get, (ORIGINAL, FORK))
    assert whole["cost_usd"] == pytest.approx((50 * 2.5 + 5 * 10 + 1000 * 0.15 + 1000 * 0.075 + 40 * 0.6) / 1e6)
    assert (partly["cost_usd"], list(partly["tokens"].values())) == (None, [120, 32, 1000, 0])
