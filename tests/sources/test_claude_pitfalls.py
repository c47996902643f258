"""Transcripts as they really turn up: a bad line costs that line, and a bad file costs that file."""

import json
import os
import shutil
import subprocess
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccr.catalog.catalog import Catalog
from ccr.sources import jsonl
from ccr.sources.builder import Builder
from ccr.sources.claude.store import ClaudeCode
from support.changes import by_id
from support.shells import running_claude
from support.transcripts import Transcript, iso, line, session


def listed(home, transcript):
    return home.sessions()[transcript.id]


def prompts(transcript):
    catalog = Catalog(["claude"])
    catalog.refresh()
    return [turn.prompt for turn in catalog.read(by_id(catalog)[transcript.id]).active]


def rewrite(transcript, lines):
    transcript.write().path.write_bytes(b"".join(lines))


@pytest.mark.parametrize("bad", [b"garbage", b"\0" * 50, b"[1, 2]", b'"text"', b'{"type":"user","mess', b"[" * 100_000])
def test_a_bad_line_costs_only_itself_and_doctor_names_it(home, bad):
    transcript = Transcript(home).turn("one").turn("two")
    lines = list(map(line, transcript.records))
    rewrite(transcript, [*lines[:2], bad + b"\n", *lines[2:]])
    found = listed(home, transcript)
    assert (found["first_prompt"], found["last_prompt"], found["messages"]) == ("one", "two", 4)
    report = home.run("doctor", status=None).stdout
    assert transcript.path.name in report and "3" in report.partition(transcript.path.name)[2].partition("\n")[0]


def test_a_torn_last_line_is_read_once_it_is_complete(home):
    transcript = Transcript(home).turn("one" + " padding" * 50_000).write().prompt("two")
    last = line(transcript.records[-1])
    for piece, expected in [(last[:40], 1), (last[40:-1], 2), (b"\n", 2)]:
        with transcript.path.open("ab") as file:
            file.write(piece)
        assert listed(home, transcript)["prompts"] == expected


@pytest.mark.parametrize("damage", [b"\xff\xfe", rb"\ud83d"])
def test_the_rest_of_a_damaged_prompt_is_listed_and_found(home, damage):
    transcript = Transcript(home).turn("before DAMAGE aftermath")
    rewrite(transcript, [line(record).replace(b"DAMAGE", damage) for record in transcript.records])
    assert listed(home, transcript)["title"].replace("\ufffd", "") == "before  aftermath"
    assert [found["id"] for found in home.json("search", "aftermath")] == [transcript.id]


SAVINGS = {
    "crlf": lambda records: [line(record)[:-1] + b"\r\n" for record in records],
    "bom": lambda records: [b"\xef\xbb\xbf", *map(line, records)],
    "blank lines": lambda records: [b"\n  \n" + line(record) for record in records],
    "spaces and escapes": lambda records: [json.dumps(record).encode() + b"\n" for record in records],
    "sorted keys": lambda records: [json.dumps(record, sort_keys=True).encode() + b"\n" for record in records],
    "no last newline": lambda records: [b"".join(map(line, records))[:-1]],
    "nul before a record": lambda records: [b"\0\0\0" + line(record) for record in records],
    "repeated records": lambda records: list(map(line, records + records)),
    "unknown records": lambda records: [line({"type": "new", "message": 7, "uuid": []}) + line(r) for r in records],
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_saved_another_way_gives_the_same_result(home, saving):
    transcript = Transcript(home).turn("日本語\u2028split\x85here 🚀").tool("Bash", command="ls").turn("two").write()
    clean = listed(home, transcript)
    assert clean["first_prompt"] == "日本語\u2028split\x85here 🚀"
    rewrite(transcript, SAVINGS[saving](transcript.records))
    assert listed(home, transcript) | {"bytes": 0} == clean | {"bytes": 0}


def test_fields_of_another_type_are_left_out_and_mtime_is_the_last_resort(home):
    transcript = Transcript(home).prompt([None, 5, {"type": "text", "text": "kept"}], gitBranch=3, isMeta="no")
    transcript.reply("reply", usage={"input_tokens": "many", "output_tokens": 7, "cache_read_input_tokens": None})
    transcript.note("custom-title", customTitle=["x"])
    for record in transcript.records:
        record["timestamp"] = None
    os.utime(transcript.write().path, (1.7e9, 1.7e9))
    found = listed(home, transcript)
    assert (found["title"], found["tokens"]["output"], found["last_active"][:19]) == ("kept", 7, iso(1.7e9)[:19])


def test_order_is_by_the_last_message_not_by_mtime(home):
    newer, older = session(home, "newer", age=100), session(home, "older", age=9000)
    older.note("custom-title", customTitle="renamed later").write()
    assert list(home.sessions()) == [newer.id, older.id]


def test_titles(home):
    described = Transcript(home).turn("a prompt")
    described.note("summary", summary="Its own summary", leafUuid=described.last)
    plan = "Implement the following plan:\n\n# Plan: Split the parser\n\nSteps"
    expected = {
        "Its own summary": described,
        "not that summary": Transcript(home).note("summary", summary="Other", leafUuid="x").turn("not that summary"),
        "Split the parser": Transcript(home).turn(plan),
        "From the AI": Transcript(home).turn("p").title("From the AI").note("custom-title", customTitle=""),
        "Named": Transcript(home).turn("p").note("custom-title", customTitle="Named").title("From the AI"),
        "typed": Transcript(home).turn("<system-reminder>\ninjected\n</system-reminder>\ntyped"),
        "project": Transcript(home).add("attachment"),
    }
    for transcript in expected.values():
        transcript.write()
    sessions = home.sessions()
    assert [sessions[transcript.id]["title"] for transcript in expected.values()] == list(expected)


def test_a_name_that_is_only_in_the_sidecar(home):
    transcript = session(home, "prompt")
    (transcript.path.with_suffix("")).mkdir()
    (transcript.path.with_suffix("") / "custom-title.json").write_text('{"customTitle": "Beside it"}')
    assert listed(home, transcript)["title"] == "Beside it"


def test_broken_parent_links_lose_no_turn(home):
    missing = Transcript(home).turn("one").prompt("two", parent="gone").reply("r").turn("three").write()
    cycle = Transcript(home).turn("one").turn("two").turn("three")
    cycle.records[0]["parentUuid"] = cycle.last
    backwards = Transcript(home).turn("one").turn("two").turn("three")
    backwards.records.reverse()
    for transcript in (missing, cycle.write(), backwards.write()):
        assert prompts(transcript) == ["one", "two", "three"]
        assert listed(home, transcript)["last_prompt"] == "three"


def test_a_chain_100000_deep_even_backwards(home):
    transcript = Transcript(home)
    records = [
        {"type": "user", "uuid": str(n), "parentUuid": str(n - 1) if n else None, "message": {"content": f"p{n}"}}
        for n in range(100_000)
    ]
    for ordered in (records, records[::-1]):
        rewrite(transcript, map(line, ordered))
        found = listed(home, transcript)
        assert (found["prompts"], found["first_prompt"], found["last_prompt"]) == (100_000, "p0", "p99999")


def test_the_last_prompt_record_picks_the_branch(home):
    transcript = Transcript(home).turn("root")
    fork = transcript.last
    first = transcript.turn("first").last
    transcript.turn("first, continued").prompt("second", parent=fork).reply("r").write()
    assert prompts(transcript) == ["root", "second"]
    assert prompts(transcript.note("last-prompt", leafUuid=first).write()) == ["root", "first", "first, continued"]
    assert prompts(transcript.note("last-prompt", leafUuid=first, explicit=True).write()) == ["root", "first"]


def test_a_50_mb_line_is_read_whole(home):
    transcript = Transcript(home).turn("start", "word " * 10_000_000 + "needle").turn("end").write()
    assert listed(home, transcript)["last_prompt"] == "end"
    assert home.json("search", "needle")[0]["matches"][0]["text"].endswith("word needle")


def test_a_line_past_the_limit_is_skipped_and_reported(home, monkeypatch):
    monkeypatch.setattr(jsonl, "LINE_LIMIT", 1 << 20)
    transcript = Transcript(home).turn("start", "x" * (2 << 20)).turn("end").write()
    catalog = Catalog(["claude"])
    catalog.refresh()
    found = by_id(catalog)[transcript.id]
    assert (found.prompts, found.messages, found.skipped_lines) == (2, 3, 1)
    assert [problem.kind for problem in catalog.problems()] == ["long_line"]


def test_files_that_cannot_be_read_cost_only_themselves(home):
    good = session(home, "good")
    dangling, fifo, folder = (good.path.with_name(f"{uuid.uuid4()}.jsonl") for _ in range(3))
    dangling.symlink_to("nowhere")
    os.mkfifo(fifo)
    folder.mkdir()
    shutil.copy(good.path, good.path.with_name(f"{uuid.uuid4()}.orphaned-1.jsonl"))
    home.claude.rename(home.path / "elsewhere")
    home.claude.symlink_to("elsewhere")
    assert list(home.sessions()) == [good.id]
    report = home.run("doctor", status=None).stdout
    assert all(path.name in report for path in (dangling, fifo, folder))


def test_a_file_that_fails_or_vanishes_while_it_is_read(home, monkeypatch):
    good, bad = session(home, "good"), session(home, "bad")
    real = ClaudeCode.decode

    def vanishing(store, location, out):
        if location.id == bad.id:
            bad.path.unlink()
        return real(store, location, out)

    monkeypatch.setattr(ClaudeCode, "decode", vanishing)
    catalog = Catalog(["claude"])
    catalog.refresh()
    assert list(by_id(catalog)) == [good.id]
    assert [(problem.kind, problem.path) for problem in catalog.problems()] == [("bad_file", str(bad.path))]


def test_one_id_in_two_folders_is_one_row(home):
    shorter = session(home, "one")
    longer = Transcript(home, home.folder("other"), id=shorter.id).turn("one").turn("two").write()
    assert [(found["path"], found["prompts"]) for found in home.json("list")] == [(str(longer.path), 2)]
    assert shorter.id in home.run("doctor", status=None).stdout


def test_nothing_installed_is_no_error(home):
    for program in ("ccr", "ccc"):
        assert home.json("list", program=program) == []
        assert str(home.projects) in home.run("list", program=program).stderr


def test_listing_changes_no_file_of_the_agents(home):
    def state():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in home.claude.rglob("*")}

    home.with_claude_samples()
    before = state()
    home.run("list", "--expired")
    home.run("search", "--deep", "left-pad")
    assert state() == before


def test_old_subagent_files_count_for_their_parent(home):
    parent = session(home, "delegate")
    subagent = Transcript(home, id=parent.id).prompt("task", isSidechain=True).reply("done", isSidechain=True)
    subagent.path = parent.path.with_name("agent-a1b2.jsonl")
    subagent.write()
    assert [found["tokens"]["output"] for found in home.sessions().values()] == [20]


def test_a_session_is_live_only_while_its_own_process_runs(home):
    transcript = session(home, "p")
    with running_claude(home, transcript.id) as process:
        assert listed(home, transcript)["live"]
        registration = home.claude / f"sessions/{process.pid}.json"
        entry = json.loads(registration.read_text())
        registration.write_text(json.dumps(entry | {"procStart": "1", "startedAt": 1e12}))
        assert not listed(home, transcript)["live"]
        registration.write_text(json.dumps(entry))
    assert not listed(home, transcript)["live"]


def test_a_git_worktree_belongs_to_its_repository(home):
    repository, worktree = home.folder("repo"), home.path / "elsewhere/hotfix"
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["commit", "--allow-empty", "-m", "m"], ["worktree", "add", worktree]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    inside = session(home, "in the worktree", cwd=worktree)
    session(home, "beside it", cwd=home.folder("repo2"))
    assert list(home.sessions("--here", cwd=repository)) == [inside.id]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


def _slots(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(item)


@given(data=st.data())
def test_no_input_makes_a_parser_raise(home, data):
    """Any value anywhere in a real transcript or rollout, and any bytes between its lines."""
    from support.home import FIXTURES

    for folder in (home.claude, home.codex):
        shutil.rmtree(folder, ignore_errors=True)
    sample = data.draw(st.sampled_from(sorted(FIXTURES.glob("c*/*/*/*.jsonl")) + sorted(FIXTURES.rglob("rollout-*"))))
    records = [json.loads(text) for text in sample.read_bytes().splitlines()]
    slots = list(_slots(records))
    chosen = data.draw(st.randoms(use_true_random=False, note_method_calls=False))
    values = data.draw(st.lists(JSON, min_size=1, max_size=8))
    step = chosen.randint(5, 40)
    for n, (container, key) in enumerate(slots[chosen.randrange(step) :: step]):
        container[key] = values[n % len(values)]
    lines = [json.dumps(record).encode() + b"\n" for record in records]
    lines.insert(chosen.randrange(len(lines)), data.draw(st.binary(max_size=20)))
    folder = home.folder(".codex/sessions/2027/01/02" if "rollout" in sample.name else ".claude/projects/p")
    (folder / sample.name).write_bytes(b"".join(lines))

    catalog = Catalog()
    catalog.refresh()
    assert not [
        problem for problem in catalog.problems() if problem.kind == "bad_file" and problem.detail != "unknown format"
    ]
    for found in catalog.sessions:
        assert len(catalog.read(found, full=True).active) == found.prompts
        catalog.store_of(found).decode(catalog.locate(found), Builder("whole", lambda passage: None))
    catalog.close()


@pytest.mark.parametrize("count", ["12", 12.0])
def test_token_counts_as_a_gateway_may_spell_them(home, count):
    transcript = Transcript(home).prompt("hi").reply("hello", usage={"input_tokens": count, "output_tokens": "many"})
    assert listed(home, transcript.write())["tokens"] == {"input": 12, "output": 0, "cache_read": 0, "cache_write": 0}
