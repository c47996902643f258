"""Codex threads of every build: forks, rewinds, subagents, older shapes, damage and growth."""

import json
import shutil
import tempfile
from compression import zstd

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccr.catalog.catalog import Catalog
from ccr.index import scanning
from ccr.model import Usage
from ccr.sources import jsonl
from ccr.sources.builder import Builder
from support.changes import by_id, indexed
from support.rollouts import Rollout, tokens

APPLIED = "Success. Updated the following files:\nM a.py\n"


def catalog():
    found = Catalog()
    found.refresh()
    return found


def row(rollout):
    return by_id(catalog())[rollout.id]


def store():
    return Catalog(["codex"]).stores[0]


def location_of(rollout):
    return catalog().locate(row(rollout))


def read(rollout):
    return catalog().read(row(rollout))


def prompts(rollout):
    return [turn.prompt for turn in read(rollout).active]


def said(rollout):
    return [(passage.role, passage.text) for passage in catalog().index.rows.passages(row(rollout).key)]


def deep(rollout):
    passages = []
    store().decode(location_of(rollout), Builder("whole", passages.append))
    return [(passage.role, passage.text) for passage in passages]


def patch(*headers):
    return "\n".join(("*** Begin Patch", *(f"*** {header}" for header in headers), "*** End Patch"))


def test_a_fork_of_a_fork_has_only_what_came_before_it(home):
    first = Rollout(home).turn("One")
    second = first.fork().turn("Two")
    third = second.fork().turn("Three").write()
    first.turn("Later in the first").write()
    second.turn("Later in the second").write()
    assert prompts(third) == ["One", "Two", "Three"]
    assert [text for role, text in said(third) if role == "user"] == ["One", "Two", "Three"]
    assert (row(third).tokens, row(third).forked_from) == (Usage(100, 10), second.id)


def test_a_fork_is_not_read_again_when_its_parent_grows_but_follows_its_loss(home):
    parent = Rollout(home).turn("One").write()
    fork = parent.fork().turn("Two").write()
    found = catalog()
    parent.turn("More").write()
    assert [status.total for status in found.refreshing()] == [1]
    parent.path.unlink()
    assert (row(fork).prompts, row(fork).title) == (1, "Two")


def test_rewinds_are_branches_and_all_of_them_are_searchable_and_paid_for(home):
    first = Rollout(home).turn("One")
    after_one = first.mark()
    second = first.turn("Two a").write().rewind(after_one).turn("Two b")
    after_two = second.mark()
    second.turn("Three a").write().rewind(after_two).turn("Three b").write()
    turns = read(first).turns
    parents = {turn.prompt: turn.parent and turn.parent.prompt for turn in turns}
    assert parents == {"One": None, "Two a": "One", "Two b": "One", "Three a": "Two b", "Three b": "Two b"}
    assert prompts(first) == ["One", "Two b", "Three b"]
    assert [text for role, text in said(first) if role == "user"] == list(parents)
    assert (row(first).prompts, row(first).messages, row(first).tokens) == (3, 6, Usage(500, 50))


def test_rewinding_the_first_prompt_or_into_what_a_fork_inherited(home):
    parent = Rollout(home).turn("One")
    after_one = parent.mark()
    fork = parent.turn("Two").write().fork().turn("Three").write()
    fork.rewind(after_one).turn("Other two").write()
    parent.rewind(None).turn("Other one").write()
    assert (prompts(parent), prompts(fork)) == (["Other one"], ["One", "Other two"])


def test_rollouts_and_subagents_that_name_each_other_do_not_hang(home):
    one, other = Rollout(home).turn("One"), Rollout(home).turn("Other")
    one.records[0]["payload"]["history_base"], other.records[0]["payload"]["history_base"] = other.mark(), one.mark()
    looped = one.write().subagent()
    looped.records[0]["payload"]["source"]["subagent"]["thread_spawn"]["parent_thread_id"] = looped.id
    other.write(), looped.write()
    assert by_id(catalog()).keys() == {one.id, other.id}
    assert prompts(one)[-1] == "One"


def test_subagents_at_any_depth_fold_into_the_thread(home):
    thread = Rollout(home).turn("Delegate").write()
    child = thread.subagent(subagent_history_start_ordinal=5).turn("Delegate", "Copied").turn("Audit").write()
    grandchild = child.subagent().turn("Dig", "Found a zebra")
    grandchild.item("FileChange", id="c", status="completed", changes={"/src/a.py": {}}).write()
    Rollout(home, source={"subagent": "review"}).turn("Nobody's").write()
    found = catalog()
    (session,) = found.sessions
    assert (session.tokens, found.details(session).edited_files) == (Usage(300, 30), ("/src/a.py",))
    assert [subagent.description for subagent in found.read(session).subagents] == ["Audit", "Dig"]
    assert ("subagent", "Found a zebra") in deep(thread) and ("subagent", "Copied") not in deep(thread)
    assert said(thread) == [("user", "Delegate"), ("assistant", "Done.")]


def test_a_server_that_reuses_response_ids_is_still_paid(home):
    for _ in range(2):
        rollout = Rollout(home).prompt("Hello").usage(tokens(100, 40), "resp_1").usage(tokens(200), "resp_1")
        rollout.usage(tokens(200), "resp_1").write()
    assert [session.tokens for session in catalog().sessions] == [Usage(260, 20, 40)] * 2


def test_a_dearer_service_tier_costs_more_while_it_is_on(home):
    rollout = Rollout(home)
    for tier in ("default", "priority", None):
        rollout.event("thread_settings_applied", thread_settings={"service_tier": tier}).turn("Go")
    location = location_of(rollout.write())
    store().decode(location, out := Builder())
    assert [request.mode for request in out.tally.requests.values()] == ["", "service_tier=priority", ""]


def test_running_totals_that_repeat_restart_and_give_way_to_records(home):
    rollout = Rollout(home, legacy=True).turn("Go").total(tokens(100)).total(tokens(100))
    rollout.total(tokens(300, 50, 20), tokens(200, 50)).total(tokens(300, 50, 20), tokens(7, 0, 0))
    rollout.total(tokens(1000, 60, 30))
    rollout.usage(tokens(5)).total(tokens(1005, 60, 40), tokens(5)).write()
    assert row(rollout).tokens == Usage(100 + 150 + 940 + 5, 60, 110)


@pytest.mark.parametrize("is_marked", [True, False])
def test_an_older_fork_pays_for_its_own_turns_only(home, is_marked):
    parent = Rollout(home, legacy=True).turn("One").total(tokens(100))
    fork = Rollout(home, legacy=True, age=60, forked_from_id=parent.id)
    for record in parent.records:
        fork.add(record["type"], **record["payload"])
    if is_marked:
        fork.event("thread_settings_applied", thread_id=fork.id, thread_settings={})
    else:
        fork.time += 5
    fork.turn("Two").total(tokens(350, 0, 30), tokens(250, 0, 20)).write()
    assert (prompts(fork), row(fork).tokens) == (["One", "Two"], Usage(250, 20))


def test_an_older_rollback_cancels_turns(home):
    rollout = Rollout(home, legacy=True).turn("One").turn("Two").turn("Three")
    rollout.event("thread_rolled_back", num_turns=2).turn("Four").write()
    assert prompts(rollout) == ["One", "Four"]
    rollout.event("thread_rolled_back", num_turns=99).write()
    assert (prompts(rollout), row(rollout).hidden) == ([], "empty")


def test_only_patches_that_applied_count_as_edits(home):
    rollout = Rollout(home, cwd="/src").prompt("Edit")
    rollout.tool("apply_patch", APPLIED, input=patch("Update File: a.py", "Move to: ../b.py"))
    rollout.tool("apply_patch", "apply_patch verification failed: no", input=patch("Update File: failed.py"))
    output = json.dumps({"output": APPLIED, "metadata": {"exit_code": 0}})
    rollout.tool("shell", output, command=["apply_patch", patch("Add File: c.py")], workdir="/lib")
    rollout.tool("exec_command", APPLIED, cmd=f"cd sub && apply_patch <<'E'\n{patch('Delete File: d.py')}\nE")
    rollout.item("FileChange", id="x", status="declined", changes={"/src/declined.py": {}})
    rollout.event("patch_apply_end", call_id="y", success=True, changes={"/src/e.py": {}}).write()
    assert catalog().details(row(rollout)).edited_files == (
        "/b.py",
        "/lib/c.py",
        "/src/a.py",
        "/src/e.py",
        "/src/sub/d.py",
    )
    steps = read(rollout).active[0].steps
    assert [step.failed for step in steps] == [False, True, False, False, True, False]


def test_commands_are_searchable_and_their_output_only_deeply(home):
    rollout = Rollout(home).prompt("# Context from my IDE setup:\nsecret.py\n## My request for Codex:\nRun it")
    rollout.add("response_item", type="message", role="developer", content=[{"type": "input_text", "text": "secret"}])
    rollout.tool("shell", "Exit code: 2\nOutput:\nboom", command=["bash", "-lc", "make test"])
    rollout.item("CommandExecution", id="nested", command=["ls", "a b"], aggregated_output="listing").write()
    assert said(rollout) == [("user", "Run it"), ("command", "make test"), ("command", "ls 'a b'")]
    hidden = " ".join(text for _, text in deep(rollout))
    assert "boom" in hidden and "listing" in hidden and "secret" not in hidden
    assert [step.failed for step in read(rollout).active[0].steps] == [True, False]


def test_a_bad_line_costs_only_itself(home):
    rollout = Rollout(home).turn("One").write()
    with rollout.path.open("ab") as file:
        file.write(
            b'garbage\n\0\0\n[1]\n{"type": "event_msg", "payload": 7}\n{"type": "new", "payload": {"item": 1}}\n'
        )
        file.write(b'{"type":"event_msg","payload":{"type":"user_message","message":"Caf\xff \\ud83d"}}\r\n')
    rollout.turn("Three").write()
    assert prompts(rollout) == ["One", "Caf\ufffd \ufffd", "Three"]
    assert (row(rollout).prompts, row(rollout).skipped_lines) == (3, 3)


def test_compressed_files_with_long_lines_damage_or_a_plain_twin(home):
    long, damaged, twin = (Rollout(home).turn("One") for _ in range(3))
    long.turn("x" * 900_000).turn("Three").turn("y" * 900_000)
    for rollout in (long, damaged, twin):
        packed = zstd.compress(rollout.write().path.read_bytes())
        rollout.path.with_suffix(".jsonl.zst").write_bytes(packed[:40] if rollout is damaged else packed)
    long.path.unlink(), damaged.path.unlink(), twin.turn("Two").write()
    found = catalog()
    assert {id: session.prompts for id, session in by_id(found).items()} == {long.id: 4, twin.id: 2}
    assert [problem.path for problem in found.problems()] == [f"{damaged.path}.zst"]
    assert store().deep_files(location_of(long)) is None
    assert store().removable_paths(location_of(twin)) == [str(twin.path), f"{twin.path}.zst"]


def test_a_large_thread_is_read_from_where_it_stopped(home, monkeypatch):
    rollout = Rollout(home).turn("One").tool("exec_command", "x" * scanning.WORTH_CONTINUING, cmd="cat big").write()
    size, starts, real = row(rollout).size, [], jsonl.Records.__init__
    monkeypatch.setattr(
        jsonl.Records, "__init__", lambda it, file, *rest: starts.append(file.tell()) or real(it, file, *rest)
    )
    assert (row(rollout.turn("Two").write()).prompts, starts) == (2, [size])
    rollout.path.write_bytes(rollout.path.read_bytes().replace(b"One", b"Uno") + b"\n")
    assert (row(rollout).title, starts) == ("Uno", [size, 0])


ACTIONS = {
    "prompt": lambda rollout, n: rollout.prompt(f"Prompt {n}"),
    "reply": lambda rollout, n: rollout.reply(f"Reply {n}"),
    "usage": lambda rollout, n: rollout.usage(tokens(n + 1)),
    "total": lambda rollout, n: rollout.total(tokens(100 * n), tokens(100)),
    "patch": lambda rollout, n: rollout.tool("apply_patch", APPLIED, input=patch(f"Add File: {n}.py")),
    "rollback": lambda rollout, n: rollout.event("thread_rolled_back", num_turns=1),
    "subagent": lambda rollout, n: rollout.subagent().turn("Help").write(),
}


@given(actions=st.lists(st.sampled_from(sorted(ACTIONS)), max_size=12), cuts=st.lists(st.integers(1, 600), max_size=8))
def test_reading_in_pieces_gives_the_same_as_reading_once(home, monkeypatch, actions, cuts):
    monkeypatch.setattr(scanning, "WORTH_CONTINUING", 0)
    shutil.rmtree(home.codex, ignore_errors=True)
    rollout = Rollout(home).turn("Inherited").write().fork().write()
    size = rollout.path.stat().st_size
    for n, action in enumerate(actions):
        ACTIONS[action](rollout, n)
    content = rollout.write().path.read_bytes()
    kept, fresh = (tempfile.mkdtemp(dir=home.tmp) for _ in range(2))
    for cut in (0, *cuts, len(content)):
        size += cut
        rollout.path.write_bytes(content[:size])
        in_pieces = indexed(kept)
    assert in_pieces == indexed(fresh)
