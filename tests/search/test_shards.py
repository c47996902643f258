"""However the text is split into shards, a search gives the same, and a change costs only a few of them."""

import fcntl
import multiprocessing
import random
import shutil
import time
from functools import partial

import pytest

from ccr.catalog.background import Background
from ccr.search import corpus, shards
from ccr.search.query import parse
from support.changes import refreshed
from support.home import snapshot
from support.transcripts import session

WORDS = ["webhook", "retries", "parseConfig", "migration", "cache", "日誌輪替", "timeout", "deploying"]
QUERIES = ["webhook", "retry config", "the deploy timeout", "ebhoo", '"cache migration"', "輪替", "migrat"]


@pytest.fixture
def talks(home, monkeypatch):
    monkeypatch.setattr(shards, "SMALLEST", 1)
    monkeypatch.setattr(corpus, "WORTH_RIPGREP", 0)
    draw = random.Random(1)
    return [session(home, f"Job only{n}x", reply=" ".join(draw.choices(WORDS, k=10 + n))) for n in range(48)]


def found():
    with refreshed() as catalog:
        return {query: [one.id for one in catalog.search(parse(query), catalog.sessions).sessions] for query in QUERIES}


def shards_in(home):
    return {folder.name for folder in (home.cache / "text").iterdir()}


@pytest.mark.parametrize("worth_a_pool", [0, 10**9])
def test_many_shards_rank_as_one_does(home, talks, monkeypatch, worth_a_pool):
    monkeypatch.setattr(corpus, "WORTH_A_POOL", worth_a_pool)
    split = found()
    assert all(split.values()) and len(shards_in(home)) > 8
    shutil.rmtree(home.cache)
    monkeypatch.setattr(shards, "SMALLEST", 10**9)
    assert found() == split and len(shards_in(home)) == 1


def test_a_trash_takes_every_shard_that_ever_held_the_session_and_no_other(home, talks):
    found()
    talks[5].turn("and then").write()
    found()
    before = shards_in(home)
    holding = {
        name.split("/")[1] for name, data in snapshot(home.cache).items() if "text/" in name and b"only5x" in data
    }
    home.run("rm", talks[5].id, "-y")
    assert len(holding) == 2 and shards_in(home) == before - holding
    assert not any(b"only5x" in data for data in snapshot(home.cache).values())
    after = found()
    shutil.rmtree(home.cache)
    assert after == found()


def test_shards_do_not_pile_up_as_sessions_come_and_grow(home, talks):
    found()
    at_first = len(shards_in(home))
    for number in range(24):
        session(home, "x" * (24 - number))
        talks[0].turn("more").write()
        found()
    assert len(shards_in(home)) <= at_first + 8


def test_a_shard_that_was_left_half_written_goes_with_a_trash(home, talks):
    found()
    (left := home.cache / "text/1").mkdir()
    (left / "text").write_text("only5x")
    home.run("rm", talks[5].id, "-y")
    assert not left.exists()


@pytest.mark.parametrize("form", [(), ("--json",), ("--deep",)])
def test_results_that_are_described_on_several_cores_keep_their_order(home, form):
    for number in range(300):
        session(home, f"Job {number}", reply=f"webhook {'and so on ' * number}")
    everything = home.run("search", "webhook", *form).stdout
    assert everything.count("webhook") >= 300
    assert everything == home.run("search", "webhook", "--mask", *form).stdout  # which stays in one process


def test_a_build_that_is_interrupted_leaves_no_worker_and_no_lock(home, talks, monkeypatch):
    monkeypatch.setattr(corpus, "WORTH_A_POOL", 0)
    monkeypatch.setattr(shards, "fill", lambda *_: time.sleep(600))
    with refreshed() as catalog:
        steps = catalog.preparing_searches()
        assert any(multiprocessing.active_children() for _ in steps)
        steps.close()
        assert not multiprocessing.active_children()
        with (home.cache / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.mark.parametrize("change", ["PRAGMA user_version = 1", "DELETE FROM notes WHERE name = 'state'"])
def test_a_worker_refuses_a_database_that_is_not_its_parents(home, talks, change):
    with refreshed() as catalog:
        state, sessions = catalog.index.cache.note("state", bytes), catalog.index.rows.text_versions()
        write = partial(shards.write_in_worker, str(home.tmp), state)
        assert len(write(shards.Order(1, sessions))) == len(talks)
        catalog.index.cache.db.execute(change)
        with pytest.raises(OSError, match="replaced"):
            write(shards.Order(2, sessions))


def test_a_former_name_leaves_on_closing_if_no_search_came_first(home, talks):
    with refreshed() as catalog:
        for name in ("oldnamexyz", "new name"):
            catalog.changes.rename(one := catalog.sessions[0], name)
            catalog.refresh_only([one.id])
        assert catalog.index.cache.losses()
    assert not any(b"oldnamexyz" in data for data in snapshot(home.cache).values())


def test_a_refresh_of_one_session_finds_its_change_and_purges_its_old_name(home, talks):
    with refreshed() as catalog:
        background, one = Background(catalog, lambda: None), catalog.sessions[0]
        for name in ("oldnamexyz", "new name"):
            catalog.changes.rename(one, name)
            background.refresh_now(False, [one.id])
            while background.has_work:
                background.step()
            assert [found.title for found in catalog.search(parse(f'"{name}"'), catalog.sessions).sessions] == [name]
        assert not any(b"oldnamexyz" in data for data in snapshot(home.cache).values())
