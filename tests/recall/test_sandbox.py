import sqlite3

import pytest

from ccr.catalog.catalog import Catalog
from ccr.index import scanning
from ccr.index.cache import CacheWriteError
from ccr.recall.tools import Tools
from ccr.search import word_index
from support.home import snapshot
from support.transcripts import session


@pytest.mark.parametrize("is_open_elsewhere", [False, True])
def test_a_cache_that_cannot_be_written_is_read_and_caught_up_with(home, monkeypatch, is_open_elsewhere):
    old = [session(home, f"Webhook {number}") for number in range(3)]
    home.run("search", "webhook")
    other = sqlite3.connect(home.cache / "index.sqlite")
    other.execute("SELECT 1 FROM sessions").fetchall()
    is_open_elsewhere or other.close()
    new, before, work = session(home, "Webhook again"), snapshot(home.cache / "text"), []

    def refuse(_):  # File modes would not stop root.
        raise CacheWriteError("read-only")

    def counted(function):
        return lambda *given: work.append(function.__name__) or function(*given)

    monkeypatch.setattr("ccr.index.cache._try_lock", refuse)
    monkeypatch.setattr(scanning, "_scan", counted(scanning._scan))
    monkeypatch.setattr(word_index, "_document", counted(word_index._document))
    answer = Tools(Catalog(), all_accounts=False).search("webhook")
    assert all(one.id in answer for one in (*old, new))
    assert work == ["_scan", "_document"]
    assert snapshot(home.cache / "text") == before and not list(home.tmp.iterdir())
    other.close()
