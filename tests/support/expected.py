"""Each folder of fixtures with an EXPECTED.json: how it lies in a home folder, and its answers in one shape."""

import json
import shutil
from importlib import import_module
from importlib.util import find_spec

from support.codex import with_codex_samples
from support.home import FIXTURES

FOLDERS = sorted(path.parent.name for path in FIXTURES.glob("*/EXPECTED.json"))


def lay_out(home, folder):
    """Returns what is expected of each session, by id. A fact that the sample does not give is left out."""
    expected = json.loads((FIXTURES / folder / "EXPECTED.json").read_text())
    return _KINDS[folder](home, expected) if folder in _KINDS else _home_folder(home, folder, expected)


def _claude(home, expected):
    home.with_claude_samples()
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return {
        id: {
            "title": one["prompts"][0] if one["title_source"] == "last-prompt" else one["title"],
            "cwd": one["resume_cwd"],
            "prompts": one["prompts"],
            "rewound": one["abandoned_prompts"],
            "forked_from": one.get("forked_from"),
            "tokens": [one["tokens"]["own"][name] + one["tokens"]["subagents"][name] for name in names],
            "resume": ["claude", "--resume", id],
        }
        for id, one in expected["sessions"].items()
    }


def _codex(home, expected):
    with_codex_samples(home)
    threads = expected["threads"]

    def tokens(id):
        paid = [one["tokens_served"] for key, one in threads.items() if id in (key, one.get("parent"))]
        input, cached, output = (sum(one[name] for one in paid) for name in ("input", "cached_input", "output"))
        return [input - cached, output, cached, 0]

    return {
        id: {name: one.get(name) for name in ("cwd", "prompts", "listed", "forked_from")}
        | {"tokens": tokens(id), "title_holds": one["title"] or ""}
        for id, one in threads.items()
        if one["hidden_because"] != "subagent"
    }


def _awkward(home, expected):
    shutil.copytree(FIXTURES / "awkward/claude", home.claude)
    shutil.copytree(FIXTURES / "awkward/codex", home.codex)
    return expected["sessions"]


def _home_folder(home, agent, expected):
    """A module `samples.AGENT` can `adjust` the files and the answers, as for what the agent does not record."""
    for folder in (FIXTURES / agent).glob(".*"):
        shutil.copytree(folder, home.path / folder.name, dirs_exist_ok=True)
    answers = {}
    for one in expected["sessions"]:
        paid = [one["tokens"], *(tokens for kind, tokens in one.get("other_tokens", {}).items() if kind != "inherited")]
        input, output, cached = (sum(tokens[name] for tokens in paid) for name in ("input", "output", "cache_read"))
        answers[one["id"]] = {"rewound": [], "forked_from": None, **one, "tokens": [input - cached, output, cached, 0]}
        answers[one["id"]]["title"] = one["title"] or one["prompts"][0]
    if find_spec(module := f"support.samples.{agent}"):
        import_module(module).adjust(home, answers)
    return answers


_KINDS = {"claude": _claude, "codex": _codex, "awkward": _awkward}
