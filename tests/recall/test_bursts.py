from ccr.catalog.catalog import Catalog
from ccr.recall.tools import Tools
from support.transcripts import session


def test_a_large_store_is_not_looked_over_for_each_call_but_a_trash_counts_at_once(home, monkeypatch):
    monkeypatch.setattr("ccr.recall.tools._MANY_SESSIONS", 1)
    monkeypatch.setattr("ccr.recall.tools._A_BURST", 3600)
    gone, tools = session(home, "Webhook one"), Tools(Catalog(), all_accounts=False)
    assert gone.id in tools.search("webhook")
    new = session(home, "Webhook two")
    assert new.id not in tools.search("webhook")
    home.run("rm", gone.id, "-y")
    answer = tools.search("webhook")
    assert gone.id not in answer and new.id in answer
