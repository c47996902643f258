"""The sessions that the real CLI wrote, against their EXPECTED.json."""

import pytest

from ccr.catalog.catalog import Catalog
from support.home import CLAUDE_EXPECTED


def test_titles_folders_prompts_and_parents(home):
    listed = home.with_claude_samples().sessions()
    assert listed.keys() == CLAUDE_EXPECTED.keys()
    for id, expected in CLAUDE_EXPECTED.items():
        session, prompts = listed[id], expected["prompts"]
        assert session["title"] == (prompts[0] if expected["title_source"] == "last-prompt" else expected["title"])
        assert session["cwd"] == expected["resume_cwd"]
        assert session["prompts"] == len(prompts)
        assert [session["first_prompt"], session["last_prompt"]] == (prompts[:1] + prompts[-1:] or [None, None])
        assert session["forked_from"] == expected.get("forked_from")


def test_active_path_and_abandoned_prompts(home):
    home.with_claude_samples()
    catalog = Catalog(every_agent=False)
    catalog.refresh()
    for id, expected in CLAUDE_EXPECTED.items():
        conversation = catalog.read(catalog.by_id[id])
        assert [turn.prompt for turn in conversation.active] == expected["prompts"]
        abandoned = [turn.prompt for turn in conversation.turns if turn not in conversation.active]
        assert abandoned == expected["abandoned_prompts"]


def test_tokens_include_subagents_and_leave_out_what_a_fork_inherited(home):
    listed = home.with_claude_samples().sessions()
    names = {
        "input": "input_tokens",
        "output": "output_tokens",
        "cache_read": "cache_read_input_tokens",
        "cache_write": "cache_creation_input_tokens",
    }
    for id, expected in CLAUDE_EXPECTED.items():
        own, subagents = expected["tokens"]["own"], expected["tokens"]["subagents"]
        assert listed[id]["tokens"] == {ours: own[theirs] + subagents[theirs] for ours, theirs in names.items()}


def test_cost_at_the_rates_in_the_sample(home):
    session = home.with_claude_samples().sessions()["f6f6f6f6-0000-4000-8000-0000000000f6"]
    assert session["cost_usd"] == pytest.approx(0.03238, abs=5e-6)


def test_empty_and_headless_sessions_are_hidden(home):
    shown = {session["id"] for session in home.with_claude_samples().json("list")}
    assert {id[:4] for id in CLAUDE_EXPECTED.keys() - shown} == {"b1b1", "b4b4"}
