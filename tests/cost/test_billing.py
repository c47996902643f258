"""What is counted, for whom, and at which rates."""

import copy
import itertools
import re
import shutil
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccr.catalog.catalog import Catalog
from ccr.pricing import billing
from ccr.pricing.price_list import PriceList
from ccr.pricing.tariff import Rates, Tariff
from ccr.sources.claude.store import ClaudeCode
from support.changes import by_id
from support.rollouts import Rollout
from support.transcripts import Transcript, line, session

MILLION = 1_000_000


def usage(input=0, output=0, read=0, written=0, **more):
    counts = {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
    return {"input_tokens": input, "output_tokens": output, **counts, **more}


def spend(home, model="claude-sonnet-4-5", **counts):
    return Transcript(home).prompt("Go").reply("Done.", model=model, usage=usage(**counts)).write()


def refreshed():
    catalog = Catalog(["claude"])
    catalog.refresh()
    with closing(catalog):
        return by_id(catalog)


def inputs():
    return {id: listed.tokens.input for id, listed in refreshed().items()}


def fork_of(home, parent, spent):
    """A copy that nothing marks as one, as older versions made them."""
    fork = Transcript(home)
    fork.records = [{**record, "sessionId": fork.id} for record in copy.deepcopy(parent.records)]
    fork.last, fork.time = parent.last, parent.time + 60
    return fork.prompt("Go on").reply("Done.", usage=usage(spent))


@pytest.mark.parametrize("outputs", [(2, 50, 300), (300, 50, 2)])
def test_a_response_counts_once_with_its_largest_usage(home, outputs):
    transcript = Transcript(home).prompt("Go")
    for output in outputs:
        transcript.reply("Part.", message_id="msg_1", usage=usage(10, output, read=1000)).write()
        total = home.json("stats")["total"]
    assert total["tokens"] == {"input": 10, "output": 300, "cache_read": 1000, "cache_write": 0}
    assert total["cost_usd"] == pytest.approx((10 * 3 + 300 * 15 + 1000 * 0.3) / MILLION)


def test_subagents_and_advisors_are_added_at_their_own_models_rates(home):
    advice = {"type": "advisor_message", "model": "claude-opus-4-5", **usage(1000)}
    parent = spend(home, input=100, iterations=[{"type": "message", **usage(100)}, advice])
    subagent = Transcript(home).prompt("Help", isSidechain=True)
    subagent.reply("Done.", model="claude-haiku-4-5", usage=usage(10_000), isSidechain=True)
    path = parent.path.with_suffix("") / "subagents/agent-a1.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"".join(map(line, subagent.records)))
    costs = {row["key"]: row["cost_usd"] for row in home.json("stats", "--by", "model")["rows"]}
    assert costs == pytest.approx({"claude-sonnet-4-5": 0.0003, "claude-opus-4-5": 0.005, "claude-haiku-4-5": 0.01})
    assert inputs() == {parent.id: 11_100}


def test_rewound_turns_were_paid_for_too(home):
    transcript = spend(home, input=100).prompt("Again", parent=None).reply("Done.", usage=usage(7)).write()
    assert inputs() == {transcript.id: 107}


def test_one_hour_cache_writes_cost_more(home):
    short = spend(home, written=1000)
    mixed = spend(home, written=1000, cache_creation={"ephemeral_1h_input_tokens": 400})
    listed = refreshed()
    assert listed[short.id].cost_usd == pytest.approx(1000 * 3.75 / MILLION)
    assert listed[mixed.id].cost_usd == pytest.approx((600 * 3.75 + 400 * 6) / MILLION)


def test_fast_mode_costs_more_and_is_never_priced_as_standard(home):
    standard, fast = (spend(home, "claude-opus-5-6", input=1000, speed=speed) for speed in ("standard", "fast"))
    no_fast_price = spend(home, "claude-haiku-4-5", input=1000, speed="fast")
    listed = refreshed()
    assert listed[fast.id].cost_usd > listed[standard.id].cost_usd > 0
    assert listed[no_fast_price.id].cost_usd is None


@pytest.mark.parametrize("model", ["claude-opus-4-99", "claude-sonnet-4-5-turbo", "claude-sonnet-99", "my-model", ""])
def test_an_unknown_model_is_not_priced_as_its_nearest_name(home, model):
    transcript = spend(home, model, input=100)
    listed = refreshed()[transcript.id]
    assert (listed.cost_usd, listed.unpriced_tokens) == (None, 100)


@pytest.mark.parametrize(
    "model",
    ["claude-sonnet-4-5-20250929", "global.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5@20250929"],
)
def test_a_cloud_s_name_for_a_model_is_priced(home, model):
    transcript = spend(home, model, input=1000)
    assert refreshed()[transcript.id].cost_usd == pytest.approx(0.003)


@pytest.mark.parametrize("region", ["us", "eu", "arn:aws:bedrock:us-east-1:000000000000:inference-profile/us"])
def test_a_regional_bedrock_endpoint_costs_a_tenth_more(home, region):
    transcript = spend(home, f"{region}.anthropic.claude-sonnet-4-5-20250929-v1:0", input=1000)
    assert refreshed()[transcript.id].cost_usd == pytest.approx(0.0033)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_copied_turns_belong_to_the_session_that_paid_in_any_indexing_order(home, order):
    parent = Transcript(home).prompt("Go").reply("Done.", usage=usage(100))
    child = fork_of(home, parent, 20)
    family = [parent, child, fork_of(home, child, 3)]
    for position in order:
        family[position].write()
        one_by_one = inputs()
    shutil.rmtree(home.cache)
    assert one_by_one == inputs() == {member.id: spent for member, spent in zip(family, (100, 20, 3), strict=True)}


def test_a_deleted_parent_s_turns_are_counted_once_and_go_back_when_it_returns(home):
    parent = spend(home, input=100)
    first, second = fork_of(home, parent, 20).write(), fork_of(home, parent, 3)
    second.turn("Later").write()
    before = inputs()
    parent.path.rename(home.path / "aside")
    assert inputs() == {first.id: 120, second.id: 103}
    (home.path / "aside").rename(parent.path)
    assert inputs() == before == {parent.id: 100, first.id: 20, second.id: 103}


def test_a_parent_keeps_its_turns_when_it_carries_on_after_its_fork(home):
    parent = spend(home, input=100)
    fork = fork_of(home, parent, 20).write()
    inputs()
    parent.time += 600
    parent.prompt("More").reply("Done.", usage=usage(3)).write()
    continued = inputs()
    shutil.rmtree(home.cache)
    assert continued == inputs() == {parent.id: 103, fork.id: 20}


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["fork", "grow", "delete"]), st.integers(0, 5), st.booleans()), max_size=8))
def test_after_any_history_each_response_is_billed_once_as_a_fresh_index_would(home, events):
    shutil.rmtree(home.projects, ignore_errors=True)
    family = [spend(home, input=1)]
    for number, (event, position, is_indexed) in enumerate(events, 1):
        member = family[position % len(family)]
        if event == "fork":
            family.append(fork_of(home, member, 2**number).write())
        elif event == "grow":
            member.time += 600
            member.prompt("More").reply("Done.", usage=usage(2**number)).write()
        elif len(family) > 1:
            family.remove(member)
            member.path.unlink()
        if is_indexed:
            inputs()
    spent = {r["message"]["usage"]["input_tokens"] for m in family for r in m.records if r["type"] == "assistant"}
    followed = inputs()
    assert sum(followed.values()) == sum(spent)
    shutil.rmtree(home.cache)
    assert followed == inputs()


def test_new_prices_apply_without_reading_a_transcript_again(home, monkeypatch):
    transcript = spend(home, input=1000)
    assert refreshed()[transcript.id].cost_usd == pytest.approx(0.003)
    dearer = Tariff([0.0], [0.0], [[[Rates(-1, 0.001, 0, 0, 0, 0, 0)]]])
    monkeypatch.setattr(PriceList, "tariff_for", lambda self, model, mode: dearer)
    monkeypatch.setattr(ClaudeCode, "decode", lambda *_: pytest.fail("the transcript was read again"))
    assert refreshed()[transcript.id].cost_usd == pytest.approx(0.003)
    monkeypatch.setattr(billing, "prices_version", lambda: "newer")
    assert refreshed()[transcript.id].cost_usd == pytest.approx(1.0)


def test_only_the_first_sight_of_a_model_imports_the_prices(home):
    def imports(command):
        printed = home.run(command, "--json", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        return set(re.findall(r"\| +(genai_prices|rich)\b", printed))

    transcript = session(home, "hello")
    assert "genai_prices" in imports("stats")
    transcript.turn("again").write()
    assert imports("stats") == imports("list") == set()


def test_prices_that_do_not_load_are_an_error_and_no_session_stays_unpriced(home):
    spend(home, input=1000)
    (home.folder("broken") / "pydantic.py").write_text("import os; os._exit(9)")
    failed = home.run("list", env={"PYTHONPATH": str(home.path / "broken")}, status=1)
    assert "genai-prices" in failed.stderr and "Traceback" not in failed.stderr
    assert home.json("list")[0]["cost_usd"] == pytest.approx(0.003)


def test_a_codex_subagent_whose_parent_is_gone_still_counts(home):
    parent = Rollout(home).turn("delegate")
    parent.subagent().turn("do it").write()
    assert home.sessions(program="ccc") == {}
    assert sum(row["tokens"]["input"] for row in home.json("stats", program="ccc")["rows"]) == 100


def test_a_fork_that_does_not_say_so_is_not_billed_for_its_parent(home):
    parent = Transcript(home).prompt("one").reply("1", usage=usage(100)).write()
    fork = Transcript(home)
    fork.records = [record | {"sessionId": fork.id} for record in parent.records]
    fork.last, fork.time = parent.last, parent.time + 60
    fork.prompt("two").reply("2", usage=usage(7)).write()
    assert inputs() == {parent.id: 100, fork.id: 7}
