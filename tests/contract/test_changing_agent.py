"""A conversation that ccr carries from one real CLI reaches the other's model."""

import pytest

from contract.mock_model import TITLE
from support.home import snapshot
from support.transcripts import Transcript

pytestmark = pytest.mark.contract

SECRET = "ghp_" + "R8x2Lq9TzV4mN7bK1cW5yH3jD6fG0sAaPe2U"


@pytest.fixture(params=["claude to codex", "codex to claude"])
def pair(request, claude, codex):
    return (claude, codex) if request.param.startswith("claude") else (codex, claude)


def test_the_history_reaches_the_other_model_without_its_secrets(pair, model):
    source, target = pair
    screen = source.start()
    source.ask(screen, f"my token is {SECRET} so say zzone")
    source.converse(screen, "create zzfile")
    original = source.only_session()
    before = snapshot(source.home.path / f".{source.name}")
    assert any(SECRET in request for request in model.requests)
    model.requests.clear()

    screen = target.resume(original["id"], "--with", target.name)
    screen.wait_for("heard zzone", "heard zzfile", absent=["earlier_tool_call"])
    target.converse(screen, "say zztwo")
    assert model.conversations[-1] == ["zzone", "zzfile", "zztwo"]
    assert not any(SECRET in request for request in model.requests)
    sent = next(request for request in model.requests if "heard zzone" in request and "zztwo" in request)
    assert all(part in sent for part in ("my token is [masked]", "heard zzfile", "<earlier_tool_call>", "began in"))
    assert snapshot(source.home.path / f".{source.name}") == before

    (new,) = (one for one in source.home.json("list", program="ccc") if one["id"] != original["id"])
    assert (new["agent"], new["title"], new["cwd"], new["prompts"]) == (target.name, TITLE, original["cwd"], 3)
    assert new["tokens"]["output"] == 20
    target.start(*target.picker).wait_for(TITLE)
    target.converse(target.resume(new["id"]), "say zzthree")
    assert model.conversations[-1] == ["zzone", "zzfile", "zztwo", "zzthree"]


def test_a_summary_and_a_prompt_that_was_never_answered_arrive_too(agent, model):
    talk = Transcript(agent.home).turn("say zzcompacted")
    talk.add("system", None, subtype="compact_boundary", logicalParentUuid=talk.last)
    talk.prompt("We agreed to say zzsummary", isCompactSummary=True).turn("say zzkept")
    fork = talk.last
    talk.turn("say zzrewound").prompt("say zzunanswered", parent=fork).write()
    agent.converse(agent.resume(talk.id, "--with", agent.name), "say zznew")
    assert model.conversations[-1] == ["zzsummary", "zzcompacted", "zzkept", "zzunanswered", "zznew"]


def test_a_long_conversation_is_sent_whole_as_it_was_fitted(agent, model):
    talk = Transcript(agent.home)
    for number in range(300):
        talk.turn(f"say zzn{number}", "A long answer. " * 200)
    said = agent.ccr("resume", talk.write().id, "--with", agent.name, "--print")
    carried = int(said.stderr.split()[1])
    agent.converse(agent.resume(said.stdout.split()[-1]), "say zznew")
    assert 40 < carried < 300
    assert model.conversations[-1] == ["zzn0", *(f"zzn{number}" for number in range(300 - carried, 300)), "zznew"]
