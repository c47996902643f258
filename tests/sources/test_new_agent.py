"""An agent needs its own package and one line, whatever its store and its ids look like."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from support.home import ROOT

PEARS, PLUMS = "ses_4f1c9aXbQe72", "ses_4f1d00LmNo11"


def change(home, statement, *values):
    with closing(sqlite3.connect(home.folder(".toy") / "toy.db")) as db, db:
        db.execute(statement, values)


@pytest.fixture
def package(home):
    """A copy of ccr with the toy agent added. It is the one that runs."""
    copy = shutil.copytree(ROOT / "backend/ccr", home.path / "source/ccr")
    shutil.copytree(ROOT / "tests/support/toy", copy / "sources/toy")
    with (copy / "sources/__init__.py").open("a") as registry:
        registry.write('AGENTS["toy"] = "ccr.sources.toy"\n')
    home.env["PYTHONPATH"] = str(copy.parent)
    home.stand_in("toy")
    change(home, "CREATE TABLE chats (id, updated, folder, asked, answered)")
    for time, id, fruit in ((1_790_000_000, PEARS, "pears"), (1_790_000_500, PLUMS, "plums")):
        row = id, time, str(home.folder(fruit)), f"graft the {fruit}", "Wait for spring."
        change(home, "INSERT INTO chats VALUES (?, ?, ?, ?, ?)", *row)
    return copy


def decoded(home):
    log = home.path / "decoded"
    log.write_text("")
    home.run("list", program="ccc")
    return log.read_text().split()


def test_it_is_listed_searched_read_completed_and_resumed(home, package):
    assert [(s["id"], s["agent"]) for s in home.json("list", program="ccc")] == [(PLUMS, "toy"), (PEARS, "toy")]
    assert [s["id"] for s in home.json("search", "pears", "agent:toy", program="ccc")] == [PEARS]
    assert "Wait for spring." in home.run("view", PEARS).stdout
    offered = home.run("--as", "ccc", "--complete", "view", "ses_4f1c", program="ccr-backend").stdout
    assert [line.split("\t")[0] for line in offered.splitlines()] == [PEARS]
    home.run("resume", PEARS)
    (call,) = home.calls()
    assert (call["name"], call["args"], call["cwd"]) == ("toy", ["--session", PEARS], str(home.path / "pears"))


@pytest.mark.parametrize("command", [("resume", "--fork"), ("rename", "New"), ("rm", "-y")])
def test_what_it_cannot_do_is_refused_in_a_sentence(home, package, command):
    said = home.run(command[0], PEARS, *command[1:], status=1, program="ccc").stderr
    assert "Toy" in said and said.count("\n") == 1


def test_a_changed_row_has_one_session_read_again(home, package):
    assert sorted(decoded(home)) == [PEARS, PLUMS]
    assert decoded(home) == []
    change(home, "UPDATE chats SET asked = 'pick the pears', updated = updated + 1 WHERE id = ?", PEARS)
    assert decoded(home) == [PEARS]
    assert home.sessions(program="ccc")[PEARS]["title"] == "pick the pears"


def test_a_changed_decoder_reaches_the_sessions_that_are_cached(home, package):
    assert home.sessions(program="ccc")[PEARS]["title"] == "graft the pears"
    decoder = package / "sources/toy/store.py"
    decoder.write_text(decoder.read_text().replace("prompt(asked,", "prompt(asked.upper(),"))
    assert home.sessions(program="ccc")[PEARS]["title"] == "GRAFT THE PEARS"


def test_a_password_that_only_unshown_text_names_is_masked_though_its_store_has_no_files_to_scan(home, package):
    change(home, "UPDATE chats SET asked = ?, answered = 'Logged in with BlueHorse'", "Look\n\nDB_PASSWORD=BlueHorse")
    assert "Logged in with [masked]" in home.run("search", "logged", "--mask", program="ccc").stdout
