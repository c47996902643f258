"""Every sample store, against the answers that came with it."""

import subprocess

import pytest

from ccr.sources.agent import Launch
from support import expected
from support.changes import by_id, refreshed
from support.home import snapshot


@pytest.fixture(params=expected.FOLDERS)
def answers(request, home):
    return expected.lay_out(home, request.param)


def test_sessions_are_listed_read_and_resumed_as_expected(home, answers):
    rows, shown = home.sessions(program="ccc"), {row["id"] for row in home.json("list", program="ccc")}
    assert rows.keys() == answers.keys()
    with refreshed(every_agent=True) as catalog:
        for id, wanted in answers.items():
            row, session = rows[id], by_id(catalog)[id]
            conversation = catalog.read(session)
            prompts = [turn.prompt for turn in conversation.active]
            found = {
                **{name: row[name] for name in ("title", "cwd", "forked_from")},
                "listed": id in shown,
                "prompts": prompts,
                "rewound": [turn.prompt for turn in conversation.turns if turn not in conversation.active],
                "tokens": list(row["tokens"].values()),
                "output_tokens": row["tokens"]["output"],
                "resume": catalog.store_of(session).resume_command(session, Launch()),
            }
            asked = found.keys() & wanted.keys()
            assert {name: found[name] for name in asked} == {name: wanted[name] for name in asked}, id
            assert wanted.get("title_holds", "") in row["title"]
            assert row["prompts"] == len(prompts)
            assert [row["first_prompt"], row["last_prompt"]] == (prompts[:1] + prompts[-1:] or [None, None])


def test_what_was_typed_is_exported_and_found(home, answers):
    for id, wanted in answers.items():
        for typed in wanted.get("typed", wanted.get("prompts", [])[-1:]):
            words = typed.splitlines()[0].replace('"', " ")
            assert id in [row["id"] for row in home.json("search", "--all", f'"{words}"', "by:me", program="ccc")]
            assert typed.splitlines()[0] in home.run("export", id, program="ccc").stdout


def test_commands_and_edits_are_found(home, answers):
    for id, wanted in answers.items():
        commands = [*wanted.get("commands", ()), *wanted.get("user_commands", ())]
        for query in (*(f'cmd:"{one}"' for one in commands), *(f'file:"{one}"' for one in wanted.get("edited", ()))):
            assert id in [row["id"] for row in home.json("search", "--all", query, program="ccc")], query


@pytest.mark.parametrize("agent", [name for name in expected.FOLDERS if name not in ("claude", "codex", "awkward")])
def test_blame_finds_the_edit_that_mended_a_typo(home, agent):
    editors = {id: one for id, one in expected.lay_out(home, agent).items() if one.get("edited")}
    project = home.folder("acme-api")
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    (project / "app.py").write_text('import sys\nprint("hello")\n')
    (row,) = home.json("blame", "app.py", cwd=project)
    assert row["id"] in editors and row["evidence"][0]["lines"] == [[2, 2]]


def test_reading_changes_no_file(home, answers):
    before = snapshot(home.path)
    home.run(
        "search", "--all", "--deep", "nowhere", program="ccc", status=None, env={"CCR_CACHE": str(home.path) + "-cache"}
    )
    assert snapshot(home.path) == before
