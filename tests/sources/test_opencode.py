"""What opencode's sample does not show."""

import json
import shutil

import pytest

from support import expected
from support.databases import change
from support.home import FIXTURES

ORIGINAL, FORK = "ses_d28d376a2ffeUcAXjtls3iWq1J", "ses_d28d156c9ffe9Auyz0blkoiBtm"
PARENT, CHILD = "ses_d28cf420cffegcHx99c8w4Bec2", "ses_d28cf1e8fffeT1aXZ2Y0Yq2IXX"
LEGACY = json.loads((FIXTURES / "opencode/legacy/EXPECTED.json").read_text())["sessions"]


@pytest.fixture
def database(home):
    expected.lay_out(home, "opencode")
    return home.path / ".local/share/opencode/opencode.db"


def rows(home, **settings):
    return home.sessions(program="ccc", **settings)


def found(home, *query):
    return [row["id"] for row in home.json("search", *query, program="ccc", status=None)]


def add(database, number, role, *parts, **fields):
    time, id = 1_798_910_000_000 + number, f"msg_z{number}"
    data = json.dumps({"role": role, "time": {"created": time}, **fields})
    change(database, "INSERT INTO message VALUES (?, ?, ?, ?, ?)", id, ORIGINAL, time, time, data)
    for at, part in enumerate(parts):
        change(
            database, "INSERT INTO part VALUES (?, ?, ?, 0, 0, ?)", f"prt_z{number}{at}", id, ORIGINAL, json.dumps(part)
        )


def tool(name, given, status="completed", **state):
    return {"type": "tool", "tool": name, "state": {"status": status, "input": given, **state}}


def test_the_older_files_are_read_but_not_resumed(home):
    shutil.copytree(FIXTURES / "opencode/legacy/.local", home.path / ".local")
    listed = rows(home)
    for one in LEGACY:
        row, paid = listed[one["id"]], one["tokens"]
        assert (row["title"], row["last_prompt"], row["cwd"]) == (one["prompts"][0], one["prompts"][-1], one["cwd"])
        assert list(row["tokens"].values()) == [
            paid["input"] - paid["cache_read"],
            paid["output"],
            paid["cache_read"],
            0,
        ]
        assert "early format" in home.run("resume", one["id"], status=1).stderr
    assert found(home, "cmd:wc", "file:app.py") == [LEGACY[1]["id"]]


def test_a_migrated_session_is_the_one_in_the_database(home, database):
    shutil.copytree(FIXTURES / "opencode/legacy/.local", home.path / ".local", dirs_exist_ok=True)
    change(database, "UPDATE session SET id = ? WHERE id = ?", LEGACY[0]["id"], FORK)
    assert [rows(home)[one["id"]]["path"] == str(database) for one in LEGACY] == [True, False]


def test_other_databases_are_found(home, database):
    database.rename(database.with_name("opencode-beta.db"))
    assert ORIGINAL in rows(home)
    moved = database.with_name("opencode-beta.db").rename(home.path / "my #1.sqlite")
    assert ORIGINAL in rows(home, env={"OPENCODE_DB": str(moved)})


def test_only_what_was_typed_is_the_users(home, database):
    text = {"type": "text", "text": '"say \\"hi\\" twice"\npiped'}
    add(database, 1, "user", text, {"type": "text", "text": "zzinjected", "synthetic": True})
    refusal = "The user rejected permission to use this specific tool call with the following feedback: zzgently"
    asked = tool("question", {"questions": [{"question": "Which?"}]}, metadata={"answers": [["zzblue"]]})
    add(database, 2, "assistant", asked, tool("bash", {"command": "rm x"}, "error", error=refusal))
    add(database, 3, "user", {"type": "text", "text": "The following tool was executed by the user", "synthetic": True})
    add(database, 4, "assistant", tool("bash", {"command": "zzmake"}))
    assert rows(home)[ORIGINAL]["last_prompt"] == 'say "hi" twice\npiped'
    assert found(home, "zzblue", "zzgently", "by:me") == found(home, "cmd:zzmake") == [ORIGINAL]
    assert found(home, "zzinjected") == []


def test_the_files_of_a_patch_are_found(home, database):
    add(database, 1, "assistant", tool("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: src/zz.py\n+1"}))
    assert found(home, "file:/tmp/demo/code/acme-api/src/zz.py") == [ORIGINAL]


@pytest.mark.parametrize(("total", "output"), [(160, 60), (150, 50), (None, 50)])
def test_reasoning_counts_once(home, database, total, output):
    before = rows(home)[ORIGINAL]["tokens"]["output"]
    add(database, 1, "assistant", tokens={"total": total, "input": 100, "output": 50, "reasoning": 10})
    assert rows(home)[ORIGINAL]["tokens"]["output"] == before + output


def test_a_fork_never_pays_for_its_copies_and_an_orphan_is_no_row(home, database):
    before = rows(home)
    change(database, "DELETE FROM session WHERE id IN (?, ?)", ORIGINAL, PARENT)
    home.env["CCR_CACHE"] = str(home.path / "another-cache")
    assert rows(home)[FORK]["tokens"] == before[FORK]["tokens"]
    assert rows(home).keys() == before.keys() - {ORIGINAL, PARENT, CHILD}


def test_a_damaged_part_costs_only_itself(home, database):
    change(database, "UPDATE part SET data = '{' WHERE session_id = ? AND data LIKE '%Freeze%'", ORIGINAL)
    assert rows(home)[ORIGINAL]["messages"] == 3
    assert "opencode.db" in home.run("doctor", program="ccc", status=None).stdout.partition("is damaged")[0][-200:]
