"""Text that has left the agents' files leaves the cache too."""

import shutil

import pytest

from ccr.index import scanning
from ccr.search.query import parse
from support.changes import refreshed
from support.home import snapshot
from support.rollouts import Rollout
from support.transcripts import Transcript, line, session

SECRET = "zebracrossing"


def holders(home):
    return [name for name, content in snapshot(home.cache).items() if SECRET[:10].encode() in content]


def indexed(home, *arguments, **settings):
    assert home.json("search", SECRET, *arguments, **settings) and holders(home)


@pytest.mark.parametrize("size", [600_000, scanning.WORTH_CONTINUING + 600_000])
def test_a_key_that_was_blanked_in_place_is_gone_once_the_transcript_grows(home, size):
    one = Transcript(home).turn("start").tool("Bash", "x" * (size // 2)).turn(f"the key is {SECRET}")
    one.tool("Bash", "x" * (size // 2)).turn("end").write()
    indexed(home)
    with one.path.open("r+b") as file:
        file.seek(file.read().index(SECRET.encode()))
        file.write(b"*" * len(SECRET))
    one.turn("more").write()
    home.run("search", SECRET, status=1)
    assert holders(home) == []


def test_an_open_picker_can_search_on_while_no_file_holds_the_trashed_text(home):
    gone, kept = session(home, f"{SECRET} webhook"), session(home, "webhook retries")
    with refreshed() as catalog:
        list(catalog.preparing_searches())
        home.run("rm", gone.id, "-y")
        catalog.refresh()
        assert not catalog.can_search_at_once and holders(home) == []
        results = catalog.search_meanwhile(parse("webhook"), catalog.sessions)
        assert [(one.id, results.matches(one)[0].text) for one in results.sessions] == [(kept.id, "webhook retries")]
        assert catalog.search_meanwhile(parse(SECRET), catalog.sessions).sessions == []


def test_expired_prompts_go_with_the_history_file(home):
    session(home, "something else")
    entry = {"display": SECRET, "timestamp": 1_700_000_000_000, "project": "/p", "sessionId": Transcript(home).id}
    (home.claude / "history.jsonl").write_bytes(line(entry))
    indexed(home, "--expired")
    (home.claude / "history.jsonl").unlink()
    home.run("list")
    assert holders(home) == []


def test_a_config_folder_that_is_gone_takes_its_text_along(home):
    session(home, SECRET)
    other = home.claude.rename(home.path / "other")
    indexed(home, env={"CLAUDE_CONFIG_DIR": str(other)})
    shutil.rmtree(other)
    session(home, "something else")
    home.run("list")
    assert holders(home) == []


def test_the_next_run_finishes_a_removal_that_was_cut_short(home, monkeypatch):
    session(home, "something else")
    doomed = session(home, SECRET)
    indexed(home)
    doomed.path.unlink()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ccr.index.cache.Cache.purge", lambda _: (_ for _ in ()).throw(KeyboardInterrupt))
        with refreshed():
            pass
    assert holders(home)
    home.run("list")
    assert holders(home) == []


@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: bytes(len(content))], ids=["cut", "zeroed"])
def test_a_damaged_search_file_is_made_again(home, damage):
    session(home, "first words", reply=SECRET)
    indexed(home)
    for pattern in (
        "text/*/text",
        "text/*/contents",
        "text/*/meta.json",
        "words/contents",
        "words/meta.json",
        "words/*.term",
        "words/*.idx",
    ):
        path = next(home.cache.glob(pattern))
        path.write_bytes(damage(path.read_bytes()))
        assert home.json("search", SECRET) and home.json("search", SECRET[2:-2])


def test_a_key_that_was_blanked_for_an_agent_that_is_not_listed(home):
    path = Rollout(home).turn(SECRET).write().path
    indexed(home, program="ccc")
    with path.open("r+b") as file:
        file.write(path.read_bytes().replace(SECRET.encode(), b"*" * len(SECRET)))
    home.run("list", status=None)
    assert holders(home) == []
