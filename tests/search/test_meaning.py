"""Ranking by meaning, with the real model."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from support.changes import needs_private_trash
from support.home import HUB_VARIABLES, Home
from support.tmux import wait_until
from support.transcripts import session

QUERY = "problem with waterfowl"


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("meaning") / "home")
    assert "-y" in home.run("meaning", "on", status=1).stderr and not home.data.exists()
    assert "24 MB" in home.run("meaning", "on", "-y", env=HUB_VARIABLES).stderr
    return home.data / "models"


@pytest.fixture
def geese(home, downloaded):
    shutil.copytree(downloaded, home.data / "models")
    session(home, "There is a problem with the invoice totals in the ledger")
    geese = session(home, "The ducks and geese keep leaving the pond")
    home.run("meaning", "on")
    return geese


def found(home, *query):
    return [result["id"] for result in home.json("search", *query, status=None)]


def vectors(home):
    with closing(sqlite3.connect(home.cache / "index.sqlite")) as db:
        return [data for (data,) in db.execute("SELECT vectors FROM vectors ORDER BY row")]


def test_other_words_find_a_session_until_it_is_turned_off(home, geese):
    assert geese.id in found(home, QUERY) and geese.id not in found(home, "--exact", QUERY)
    assert found(home, "waterfowl") == []
    assert sorted(path.name for path in home.cache.parent.iterdir()) == ["ccr"], "the runtime kept a report"
    home.run("meaning", "off")
    assert geese.id not in found(home, QUERY)
    assert vectors(home) == [] and not (home.data / "models").exists()
    assert home.json("meaning", "status")["on"] is False


def test_a_search_has_new_text_covered_in_the_background(home, geese):
    before = vectors(home)
    geese.turn("Now the swans have gone away from the lake too").write()
    assert home.json("meaning", "status")["covered"] == 1
    home.run("search", "pond")
    wait_until(lambda: home.json("meaning", "status")["covered"] == 2)
    assert all(new.startswith(old) for new, old in zip(vectors(home), before, strict=True)) and vectors(home) != before


@needs_private_trash
def test_vectors_leave_with_their_session(home, geese):
    before = set(vectors(home))
    home.run("rm", "-y", geese.id)
    (gone,) = before - set(vectors(home))
    assert not any(gone[:64] in path.read_bytes() for path in home.cache.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "damage", [None, lambda data: data[:1000], lambda data: data[:-9000] + bytes(99) + data[-8901:]]
)
def test_a_missing_or_damaged_model_costs_only_the_meaning(home, geese, damage):
    (weights,) = home.data.rglob("*.onnx")
    weights.write_bytes(damage(weights.read_bytes())) if damage else weights.unlink()
    result = home.run("search", "geese")
    assert geese.id in result.stdout and "words alone" in result.stderr
    assert "words alone" in home.json("meaning", "status", status=1)["problem"]


def test_a_folder_of_the_users_is_used_in_place_and_never_removed(home, downloaded):
    folder = shutil.copytree(next(downloaded.iterdir()), home.path / "mine")
    session(home, "The ducks and geese keep leaving the pond")
    assert "cannot be used" in home.run("meaning", "on", "--model", home.folder("empty"), status=1).stderr
    home.run("meaning", "on", "--model", "mine")
    assert home.json("meaning", "status") == {
        "on": True,
        "model": str(folder),
        "sessions": 1,
        "covered": 1,
        "problem": None,
    }
    home.run("meaning", "off")
    assert list(folder.rglob("*.onnx"))
