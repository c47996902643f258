"""Sessions that live on only in Claude Code's history of typed input."""

import shutil
import uuid

import pytest

from ccr.catalog.catalog import Catalog
from support.changes import by_id
from support.transcripts import line, session

BUSY = "b2b2b2b2-0000-4000-8000-0000000000b2"
RENAMED = "c3c3c3c3-0000-4000-8000-0000000000c3"
ONLY_A_COMMAND = "b4b4b4b4-0000-4000-8000-0000000000b4"


def typed(home, display, id=None, **fields):
    id = id or str(uuid.uuid4())
    entry = {"display": display, "timestamp": 1_700_000_000_000, "project": str(home.path), "sessionId": id, **fields}
    append(home, line(entry))
    return id


def append(home, data):
    with (home.folder(".claude") / "history.jsonl").open("ab") as history:
        history.write(data)


def expired(home, **settings):
    return {id: row for id, row in home.sessions("--expired", **settings).items() if row["origin"] == "expired"}


def catalog():
    found = Catalog(["claude"])
    found.refresh(expired=True)
    return found


def test_deleted_sessions_are_listed_on_request_with_their_prompts(home):
    assert expired(home.with_claude_samples()) == {}
    shutil.rmtree(home.projects)
    assert home.sessions() == {}
    listed = expired(home)
    busy = listed[BUSY]
    assert (busy["title"], busy["cwd"]) == ("Run the slow migration", "/tmp/demo/code/acme-api")
    assert (busy["prompts"], busy["last_prompt"]) == (9, "Summarise @src/app.py in one line")
    assert (busy["cost_usd"], busy["last_active"]) == (None, "2027-01-02T12:12:22.230+00:00")
    assert listed[RENAMED]["title"] == "Audit: Q1 dépendances 日本語"
    assert ONLY_A_COMMAND not in listed

    paste = next((home.claude / "paste-cache").iterdir()).read_text()
    prompts = [turn["prompt"] for turn in home.json("view", BUSY, "--all")["turns"]]
    assert f"Explain this trace: {paste}" in prompts


def test_prompts_and_pastes_are_searchable(home):
    pastes = {"1": {"content": r"a zebra \1"}, "2": {"contentHash": "../history"}}
    id = typed(home, "See [Pasted text #1 +3 lines] and [Pasted text #2]", pastedContents=pastes)
    typed(home, "Something else")
    (found,) = home.json("search", "zebra", "--expired")
    assert (found["id"], found["first_prompt"]) == (id, r"See a zebra \1 and [Pasted text #2]")
    assert home.json("search", "zebra", "--expired", "--deep")[0]["id"] == id
    home.run("search", "zebra", status=1)


def test_commands_are_not_prompts_but_a_path_is(home):
    id = typed(home, "/model opus")
    for display in ("!ls", "/usr/bin/env fails", "/exit"):
        typed(home, display, id)
    assert [(row["title"], row["prompts"]) for row in expired(home).values()] == [("/usr/bin/env fails", 1)]


def test_a_bad_line_costs_only_itself(home):
    id = typed(home, "First")
    append(home, b'garbage\n[1]\n\0\0\n{"display": "No id"}\n{"display": "x", "sessionId": "../../x"}\n')
    typed(home, "Second", id, timestamp="soon", pastedContents=[], project=None)
    append(home, b'{"display": "Caf\xff \\ud83d", "sessionId": "%s"}\n{"display": "To' % id.encode())
    assert [(row["id"], row["prompts"]) for row in expired(home).values()] == [(id, 3)]


def test_a_transcript_in_either_projects_folder_has_not_expired(home):
    in_default, in_other = session(home, "One"), session(home, "Two")
    in_other.path.rename(home.folder("elsewhere/project") / in_other.path.name)
    typed(home, "One", in_default.id)
    typed(home, "Two", in_other.id)
    gone = typed(home, "Three")
    assert expired(home, env={"CCR_PROJECTS_DIR": str(home.path / "elsewhere")}).keys() == {gone}


def test_typing_in_one_session_does_not_reindex_the_others(home):
    quiet, busy = typed(home, "Quiet"), typed(home, "Busy")
    found = catalog()
    typed(home, "More", busy)
    assert [status.total for status in found.refreshing()] == [1]
    assert (by_id(found)[quiet].prompts, by_id(found)[busy].prompts) == (1, 2)


@pytest.mark.parametrize("command", [("resume",), ("resume", "--fork"), ("rename", "New"), ("rm", "-y")])
def test_an_expired_session_cannot_be_resumed_or_changed(home, command):
    id = typed(home, "Gone")
    assert "expired" in home.run(command[0], id, *command[1:], status=1).stderr.lower()
    assert home.calls() == []
    assert expired(home).keys() == {id}
