"""Pins, and the archive."""

import json
import os
import shutil
import subprocess
import time
from compression import zstd

import pytest

from support import expected
from support.changes import add_side_files, bundles, needs_private_trash, run_with_fault, tree
from support.codex import FORK, PARENT, files_of, with_codex_samples
from support.home import BIN, snapshot
from support.rollouts import Rollout
from support.transcripts import Transcript, line, session

pytestmark = needs_private_trash
SAME = ("id", "title", "cwd", "prompts", "messages", "tokens", "cost_usd", "started_at", "last_active", "first_prompt")


def sweep(transcript):
    transcript.path.unlink()
    shutil.rmtree(transcript.path.with_suffix(""), ignore_errors=True)


def kept(home, id):
    (folder,) = home.data.glob(f"archive/*/{id}")
    return folder


def prompts(home, id):
    return [turn["prompt"] for turn in home.json("view", id, "--all", program="ccc")["turns"]]


def test_a_pin_shows_is_found_and_outlasts_the_cache(home):
    pinned, other = session(home, "keep this"), session(home, "not this")
    assert "keep this" in home.run("pin", pinned.id[:8]).stderr
    shutil.rmtree(home.cache)
    assert {id: row["pinned"] for id, row in home.sessions().items()} == {pinned.id: True, other.id: False}
    assert [row["id"] for row in home.json("search", "is:pinned")] == [pinned.id]
    assert [path.name for path in home.data.glob("archive/*/[0-9a-f]*")] == [pinned.id]
    home.run("unpin", pinned.id)
    assert not home.sessions()[pinned.id]["pinned"]
    assert not list(home.data.glob("archive/*/[0-9a-f]*"))
    assert not bundles(home)


def test_prune_spares_a_pinned_session_and_rm_asks_about_it_by_name(home, terminal):
    pinned, other = session(home, "keep this"), session(home, "not this")
    home.run("pin", pinned.id)
    assert '"keep this" is pinned' in home.run("prune", "--older-than", "1min", "-y").stderr
    assert (pinned.path.exists(), other.path.exists()) == (True, False)
    screen = terminal("sh", "-c", '"$@"; exec cat', "sh", BIN / "ccr", "rm", pinned.id)
    screen.wait_for('"keep this" is pinned. Trash it')
    screen.type("y\n")
    screen.wait_for("Moved 1 session")
    home.run("restore")
    assert home.sessions()[pinned.id]["pinned"]


@pytest.mark.parametrize("content", ["{", '{"version": 2}'])
def test_pins_that_cannot_be_read_are_neither_overwritten_nor_ignored(home, content):
    one = session(home, "keep this")
    (home.folder(".local/share/ccr") / "pins.json").write_text(content)
    assert one.id in home.sessions()
    for command in (("pin", one.id), ("prune", "--older-than", "1min", "-y"), ("archive", "off", "-y")):
        assert "pins.json" in home.run(*command, status=1).stderr
    assert (home.data / "pins.json").read_text() == content
    assert one.path.exists()


@pytest.mark.parametrize("place", ["/x\0", "/x\ud800"], ids=["nul", "surrogate"])
def test_a_remembered_path_that_no_system_could_have_costs_only_its_file(home, place):
    one = session(home, "keep this")
    mark = {"agent": "claude", "store": place, "id": one.id, "started_at": 0}
    moved = mark | {"store": str(home.projects), "folders": {one.cwd: place}}
    for name, row in (("pins.json", mark), ("folders.json", moved)):
        (home.folder(home.data) / name).write_text(json.dumps({"version": 1, "sessions": [row]}))
    assert home.sessions()[one.id]["cwd"] == one.cwd
    assert "pins.json is damaged" in home.run("pin", one.id, status=1).stderr


def test_a_pin_does_not_pass_to_another_session_with_a_reused_id(home):
    id = next(iter(expected.lay_out(home, "goose")))
    assert "not archived" in home.run("pin", id).stderr
    assert home.sessions(program="ccc")[id]["pinned"]
    pins = json.loads((home.data / "pins.json").read_text())
    pins["sessions"][0]["started_at"] -= 3600
    (home.data / "pins.json").write_text(json.dumps(pins))
    assert not home.sessions(program="ccc")[id]["pinned"]


def test_a_deleted_session_stays_listed_searched_read_and_priced_and_resuming_puts_it_back(home):
    home.run("archive", "on")
    one = Transcript(home).turn("about zebras").tool("Bash", output="okapi", command="ls").reply("fine").write()
    add_side_files(one)
    (home.claude / "history.jsonl").write_bytes(line({"sessionId": one.id, "display": "about zebras"}))
    before, files = home.sessions()[one.id], snapshot(one.path.parent)
    assert one.path.stat().st_nlink == 2
    shutil.rmtree(one.path.parent)
    for _ in ("as links", "compressed, in a new cache"):
        (row,) = home.json("list", "--expired")
        assert (row["origin"], [row[name] for name in SAME]) == ("archived", [before[name] for name in SAME])
        assert sorted(path.name for path in kept(home, one.id).iterdir()) == ["manifest.json", "session.ccr"]
        assert home.json("search", "zebras")[0]["id"] == home.json("search", "--deep", "okapi")[0]["id"] == one.id
        assert prompts(home, one.id) == ["about zebras"]
        shutil.rmtree(home.cache)
    assert "resume it" in home.run("rename", one.id, "x", status=1).stderr
    home.run("resume", one.id, "--cd", status=None)
    assert not one.path.exists()
    home.run("resume", one.id)
    assert home.calls()[-1]["args"] == ["--resume", one.id]
    assert snapshot(one.path.parent) == files
    assert time.time() - one.path.stat().st_mtime < 600
    assert [row["origin"] for row in home.json("list")] == ["cli"]
    assert one.path.stat().st_nlink == 2
    assert not list(home.tmp.iterdir())


@pytest.mark.parametrize("folder", ["claude", "codex", "gemini", "copilot", "pi", "qwen", "kimi", "vibe"])
def test_each_agents_pinned_sessions_are_the_same_from_the_archive(home, folder):
    expected.lay_out(home, folder)
    before = home.sessions(program="ccc")
    home.run("pin", *before, program="ccc")
    held = {path.name for path in home.data.glob("archive/*/[!.]*")}
    assert held
    for id in held:
        entry = json.loads((kept(home, id) / "manifest.json").read_text())["sessions"][0]
        for name, _, rest in (path.partition("/") for path in entry["paths"]):
            if os.path.lexists(path := f"{entry['folders'][name]}/{rest}"):
                (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
    after = home.sessions(program="ccc")
    assert {id for id, row in after.items() if row["origin"] == "archived" and row["pinned"]} == held
    assert {id: [after[id][n] for n in SAME] for id in after} == {id: [before[id][n] for n in SAME] for id in before}


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_the_archive_outlasts_the_agents_whole_folder(home, agent):
    expected.lay_out(home, agent)
    home.run("pin", *(ids := home.sessions(program="ccc").keys()))
    shutil.rmtree(home.path / f".{agent}")
    assert home.sessions(program="ccc").keys() == ids
    home.run("resume", min(ids), "--print", "--in", home.path, status=None)
    assert home.sessions(program="ccc")[min(ids)]["origin"] == "cli"


def test_a_codex_thread_that_grew_and_was_compressed_is_read_whole(home):
    thread = Rollout(home).turn("first").write()
    home.run("pin", thread.id)
    thread.path.rename(old := home.path / "old")
    shutil.copy(old, thread.path)
    thread.turn("second").write()
    (packed := thread.path.with_suffix(".jsonl.zst")).write_bytes(zstd.compress(thread.path.read_bytes()))
    thread.path.unlink()
    home.run("list", program="ccc")
    packed.unlink()
    assert prompts(home, thread.id) == ["first", "second"]


def test_status_and_off_tell_of_copies_that_no_list_shows(home):
    damaged = session(home, "first")
    shutil.copytree(home.claude, work := home.path / ".claude-work")
    home.run("accounts", "add", "work", work)
    home.run("archive", "on")
    home.run("accounts", "remove", "work")
    sweep(damaged)
    home.run("list")
    (pack,) = home.data.rglob("session.ccr")
    pack.write_bytes(pack.read_bytes()[:-9])
    for command in ("status", "off"):
        said = home.run("archive", command).stderr
        assert "1 session from ~/.claude-work/projects" in said and f"{pack.parent} cannot be read" in said


def test_what_agents_call_changes_nothing_but_the_cache(home):
    home.run("archive", "on")
    session(home, "about zebras")
    (home.folder(".local/share/ccr/pending") / "left.ccr-part").touch()
    home.folder(".cache/ccr").joinpath("index.sqlite").write_bytes(b"damaged" * 1000)
    before = tree(home.data)
    for tool in (("search", "zebras"), ("recap", "1d")):
        assert "zebras" in home.run("mcp", *tool).stdout
    assert tree(home.data) == before


def test_a_fork_and_its_archived_parent_pay_once(home):
    parent = session(home, "first", age=7200)
    fork = Transcript(home)
    fork.records, fork.last = [record | {"sessionId": fork.id} for record in parent.records], parent.last
    fork.turn("second").write()
    home.run("archive", "on")
    before = {id: row["tokens"] for id, row in home.sessions().items()}
    sweep(parent)
    after = {id: row["tokens"] for id, row in home.sessions().items()}
    assert sum(one["output"] for one in after.values()) == sum(one["output"] for one in before.values()) == 20


def test_a_pinned_codex_fork_comes_back_with_its_base(home):
    with_codex_samples(home)
    before = prompts(home, FORK)
    home.run("pin", FORK)
    files = {path: path.read_bytes() for id in (PARENT, FORK) for path in files_of(home, id)}
    for path in files:
        path.unlink()
    assert prompts(home, FORK) == before
    home.run("resume", FORK, "--in", home.path)
    assert all(path.read_bytes() == content for path, content in files.items())


def test_a_transcript_that_was_replaced_by_a_shorter_one_keeps_all_its_turns(home):
    one = Transcript(home).turn("first " * 200).turn("second").write()
    home.run("archive", "on")
    one.path.unlink()
    one.path.write_bytes(b"".join(map(line, one.records[2:])))
    home.run("list")
    one.turn("third").write()
    sweep(one)
    whole = [("first " * 200).strip(), "second", "third"]
    assert [prompt.strip() for prompt in prompts(home, one.id)] == whole
    home.run("list")
    home.run("resume", one.id)
    assert one.path.read_bytes() == b"".join(map(line, one.records))
    home.run("list")
    sweep(one)
    assert [prompt.strip() for prompt in prompts(home, one.id)] == whole


def test_prune_spares_an_empty_stub_of_an_archived_session(home):
    one, empty = session(home, "first"), Transcript(home).note("mode", mode="normal").write()
    home.run("archive", "on")
    sweep(one)
    one.note("mode", mode="normal").write()
    assert "the archive has more" in home.run("prune", "--empty", "-y").stderr
    assert not empty.path.exists()
    one.path.unlink()
    assert prompts(home, one.id) == ["first"]


def test_the_copy_follows_a_transcript_to_another_project_folder(home):
    one = session(home, "wanderer")
    add_side_files(one)
    home.run("archive", "on")
    home.run("mv", "-y", one.cwd, home.folder("store"))
    (project,) = home.projects.iterdir()
    files = snapshot(project)
    shutil.rmtree(project)
    home.run("resume", one.id)
    assert [snapshot(folder) for folder in home.projects.iterdir()] == [files]


def test_on_another_volume_it_copies_and_keeps_the_copy_current(home):
    one = session(home, "first")
    assert run_with_fault(home, ["archive", "on"], other_volume=home.claude) == 0
    one.turn("second").write()
    assert run_with_fault(home, ["list"], other_volume=home.claude) == 0
    assert one.path.stat().st_nlink == 1
    sweep(one)
    assert prompts(home, one.id) == ["first", "second"]


@pytest.mark.parametrize("is_swept", [False, True])
def test_rm_takes_the_archived_copy_and_restore_brings_it_back(home, is_swept):
    one = session(home, "a secret")
    home.run("archive", "on")
    if is_swept:
        sweep(one)
    before = home.sessions(), tree(home.data / "archive")
    home.run("rm", "-y", one.id)
    assert home.sessions("--expired") == {}
    assert not list(home.data.glob(f"archive/*/{one.id}"))
    assert not any(b"secret" in content for content in {**snapshot(home.data), **snapshot(home.cache)}.values())
    home.run("restore")
    assert (tree(home.data / "archive"), home.sessions()) == before[::-1]


def test_off_asks_goes_through_the_trash_and_keeps_what_is_pinned(home):
    live, swept, pinned = (session(home, word) for word in ("live", "swept", "pinned"))
    home.run("archive", "on")
    home.run("pin", pinned.id)
    sweep(swept), sweep(pinned)
    status = home.json("archive", "status")
    assert (status["on"], status["stores"][0]["sessions"], status["stores"][0]["archived"]) == (True, 3, 2)
    assert status["stores"][0]["bytes"] - status["stores"][0]["own_bytes"] == live.path.stat().st_size
    assert swept.id in home.run("archive", "off", status=1).stderr
    assert home.json("archive", "status") == status
    home.run("archive", "off", "-y")
    assert home.sessions().keys() == {live.id, pinned.id}
    assert (live.path.stat().st_nlink, home.json("archive", "status")["on"]) == (1, False)
    home.run("restore")
    assert home.sessions()[swept.id]["origin"] == "archived"


def test_off_asks_about_a_side_file_that_only_the_archive_has(home):
    one = session(home, "first")
    output = add_side_files(one)[0]
    home.run("archive", "on")
    output.unlink()
    assert one.id in home.run("archive", "off", status=1).stderr
    home.run("archive", "off", "-y")
    assert [path.read_text() for path in bundles(home)[0].rglob("b1.txt")] == [f"output of {one.id}"]


def test_it_obeys_an_administrators_policy_but_not_a_projects_setting(home):
    old, recent = session(home, "old"), session(home, "recent")
    os.utime(old.path, (0, time.time() - 20 * 86400))
    (home.folder("project/.claude") / "settings.json").write_text('{"cleanupPeriodDays": 1}')
    home.run("archive", "on")
    home.run("pin", old.id)
    sweep(old), sweep(recent)
    assert home.sessions().keys() == {old.id, recent.id}
    (home.folder("managed") / "managed-settings.json").write_text('{"cleanupPeriodDays": 14}')
    assert home.sessions().keys() == {recent.id}
    assert not list(home.data.glob(f"archive/*/{old.id}"))
    assert "administrator's policy" in home.run("archive").stdout
    assert home.json("archive", "status")["stores"][0]["policy"]["days"] == 14


def test_ccr_also_archives_the_agents_that_it_does_not_list(home):
    home.run("archive", "on")
    ids = expected.lay_out(home, "gemini").keys()
    shutil.rmtree(home.cache)
    home.run("list", status=None)
    assert {path.name for path in home.data.glob("archive/gemini-*/[!.]*")} == ids


def test_the_archive_is_found_after_the_config_folder_became_a_link(home):
    one = session(home, "first")
    home.run("pin", one.id)
    sweep(one)
    home.claude.rename(home.path / "dotfiles")
    home.claude.symlink_to("dotfiles")
    for env in ({}, {"CLAUDE_CONFIG_DIR": str(home.path / "dotfiles")}):
        assert [(row["origin"], row["pinned"]) for row in home.json("list", env=env)] == [("archived", True)]
    assert home.json("list", env={"CLAUDE_CONFIG_DIR": str(home.folder("other"))}) == []


@pytest.mark.parametrize(("answer", "is_on"), [("", True), ("n", False)])
def test_setup_asks_once_whether_to_stop_the_deletion(home, terminal, answer, is_on):
    one = session(home, "first")
    command = ("sh", "-c", '"$@"; echo ended; exec cat', "sh", BIN / "ccr", "setup", "--no-rc", "--no-tools")
    screen = terminal(*command)
    screen.wait_for("idle for 30 days", "Stop that")
    screen.type(answer + "\n")
    screen.wait_for("ended")
    assert (one.path.stat().st_nlink == 2, (home.claude / "settings.json").exists()) == (is_on, is_on)
    terminal(*command).wait_for("ended", absent=["Stop that"])


def test_what_a_killed_reader_had_laid_out_goes_with_the_next_run(home):
    one = session(home, "about zebras")
    home.run("pin", one.id)
    sweep(one)
    reader = (
        "from ccr.catalog.catalog import Catalog; from ccr.catalog.keeping import archives\n"
        f"with archives(Catalog(['claude']))[0].staged({one.id!r}) as stage: print(stage.folder, flush=True); input()"
    )
    with subprocess.Popen([BIN / "python", "-c", reader], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        folder = process.stdout.readline().strip()
        home.run("list")
        assert os.listdir(folder)
        process.kill()
    home.run("list")
    assert not os.path.exists(folder)


def test_a_transcript_that_was_cut_by_a_rewind_and_went_on_is_read_as_it_went_on(home):
    id = next(id for id, one in expected.lay_out(home, "copilot").items() if len(one["prompts"]) == 2)
    home.run("pin", id)
    log = home.path / f".copilot/session-state/{id}/events.jsonl"
    events = list(map(json.loads, log.read_text().splitlines()))
    *_, cut = (number for number, event in enumerate(events) if event["type"] == "user.message")
    again = events[cut] | {"timestamp": "2027-01-03T00:00:00Z", "data": {"content": "Another way"}}
    log.unlink()
    log.write_bytes(b"".join(map(line, [*events[:cut], again])))
    home.run("list", program="ccc")
    shutil.rmtree(log.parent)
    assert prompts(home, id)[1:] == ["Another way"]


@pytest.mark.parametrize("kept_lines", [1, 4])
def test_one_that_was_only_cut_is_read_whole(home, kept_lines):
    id = next(iter(expected.lay_out(home, "copilot")))
    home.run("pin", id)
    before, log = prompts(home, id), home.path / f".copilot/session-state/{id}/events.jsonl"
    start = log.read_bytes().splitlines(keepends=True)[:kept_lines]
    log.unlink()
    log.write_bytes(b"".join(start))
    home.run("list", program="ccc")
    shutil.rmtree(log.parent)
    assert prompts(home, id) == before
