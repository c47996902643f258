"""The index follows the files, reads no more than it must, and survives whatever happens to it."""

import os
import random
import resource
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccr.index import scanning
from ccr.sources import jsonl
from support.changes import indexed
from support.home import BIN
from support.transcripts import Transcript, line, session


def grow(transcript, pick):
    """Add one of the things that a CLI appends."""
    known = [record["uuid"] for record in transcript.records if "uuid" in record] or ["none"]
    word = f"word{pick.randrange(1000)}"
    pick.choice(
        [
            lambda: transcript.turn(word, word),
            lambda: transcript.turn(word, word),
            lambda: transcript.reply(word, message_id="msg_repeated", usage={"output_tokens": pick.randrange(99)}),
            lambda: transcript.tool("Edit", file_path=f"/{word}", failed=pick.random() < 0.3),
            lambda: transcript.prompt(word, parent=pick.choice([*known, None, "missing"])),
            lambda: transcript.add("progress", parent=pick.choice(known)),
            lambda: transcript.add("attachment", uuid="missing"),
            lambda: transcript.add("system", None, subtype="compact_boundary", logicalParentUuid=transcript.last),
            lambda: transcript.note("last-prompt", leafUuid=pick.choice(known[-3:]), explicit=pick.random() < 0.3),
            lambda: transcript.note("summary", summary=word, leafUuid=pick.choice([*known, "missing"])),
            lambda: transcript.note("queue-operation", operation="enqueue", content=word),
            lambda: transcript.note("queue-operation", operation=pick.choice(["remove", "dequeue", "popAll"])),
            lambda: transcript.reply(word, parent=pick.choice(known)),
            lambda: transcript.note("custom-title", customTitle=word),
        ]
    )()


CHANGES = ["append"] * 6 + ["torn", "garbage", "truncate", "rewrite", "replace", "move", "backdate", "fork", "subagent"]


@settings(max_examples=120)
@given(changes=st.lists(st.sampled_from([*CHANGES, "delete"]), min_size=4, max_size=14), seed=st.integers())
def test_any_history_gives_the_index_that_a_fresh_start_gives(home, monkeypatch, changes, seed):
    monkeypatch.setattr(scanning, "WORTH_CONTINUING", 0)
    shutil.rmtree(home.claude, ignore_errors=True)
    caches = Path(tempfile.mkdtemp(dir=home.tmp))
    pick = random.Random(seed)
    transcripts = [session(home, "start")]
    indexed(caches / "kept")
    for number, change in enumerate(changes):
        transcript = pick.choice(transcripts)
        path, content = transcript.path, transcript.path.read_bytes()
        if change == "append":
            for _ in range(pick.randint(1, 3)):
                grow(transcript, pick)
            transcript.write()
        elif change == "torn":
            whole = transcript.turn("torn").write().path.read_bytes()
            cut = pick.choice([pick.randrange(len(content), len(whole)), len(whole) - 1])
            os.truncate(path, cut)
            indexed(caches / "kept")
            with path.open("ab") as file:
                file.write(whole[cut:])
        elif change == "garbage":
            with path.open("ab") as file:
                file.write(pick.choice([b"junk\n", b"\n", b'{"torn']))
        elif change == "truncate":
            os.truncate(path, pick.randrange(len(content) + 1))
        elif change == "rewrite":
            before = path.stat()
            path.write_bytes(content.replace(b"start", b"other").replace(b"word", b"ward"))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        elif change == "replace":
            path.with_suffix(".new").write_bytes(content.replace(b"word", b"longer word") + b"\n")
            path.with_suffix(".new").replace(path)
        elif change == "move":
            transcript.path = path.rename(home.folder(f".claude/projects/moved-{number}") / path.name)
        elif change == "backdate":
            os.utime(path, (1e9, 1e9))
        elif change == "fork":
            transcripts.append(Transcript(home, age=pick.randrange(7200)))
            transcripts[-1].records, transcripts[-1].last = list(transcript.records), transcript.last
            transcripts[-1].turn("forked").write()
        elif change == "subagent":
            (folder := path.with_suffix("") / "subagents").mkdir(parents=True, exist_ok=True)
            with (folder / f"agent-{pick.randrange(2)}.jsonl").open(pick.choice(["ab", "ab", "wb"])) as file:
                file.writelines(map(line, Transcript(home).tool("Write", file_path=f"/sub{number}").records))
        elif len(transcripts) > 1:
            path.unlink()
            transcripts.remove(transcript)
        assert indexed(caches / "kept") == indexed(caches / str(number))


def test_only_what_was_appended_is_read(home, monkeypatch):
    monkeypatch.setattr(scanning, "WORTH_CONTINUING", 0)
    transcript = Transcript(home)
    for number in range(300):
        transcript.turn(f"prompt {number}", "reply " * 200)
    size = transcript.write().path.stat().st_size
    indexed(home.cache)
    starts = []
    real = jsonl.Records.__init__
    monkeypatch.setattr(
        jsonl.Records, "__init__", lambda self, s, *rest: (starts.append(s.tell()), real(self, s, *rest))[1]
    )
    indexed(home.cache)
    transcript.turn("one more").write()
    (found,), *_ = indexed(home.cache)
    assert (starts, found.prompts) == ([size], 301)


def many_sessions(home, count=420):
    """Enough that a refresh uses worker processes."""
    return [session(home, f"prompt {number}", "reply " * 2000, age=number * 60) for number in range(count)]


def test_twenty_processes_at_once_beside_a_growing_transcript_some_killed(home):
    growing = many_sessions(home)[0]
    pick = random.Random(1)
    commands = [["list", "--json"], ["search", "prompt"], ["stats"], ["projects"]]
    processes = []
    for number in range(20):
        command = [BIN / "ccr", *commands[number % 4]]
        processes.append(subprocess.Popen(command, env=home.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE))
        growing.turn(f"more {number}", "reply " * 20_000).write()
    killed = pick.sample(processes, 8)
    while not (home.cache / "index.sqlite").exists():
        time.sleep(0.005)
    for process in killed:
        process.kill()
        growing.turn("between kills").write()
        time.sleep(pick.random() / 10)
    for process in processes:
        errors = process.communicate()[1]
        assert process in killed or (process.returncode, b"Traceback" in errors) == (0, False), errors
    assert indexed(home.cache) == indexed(home.path / "fresh")


def garble(home):
    for path in home.cache.rglob("*"):
        if path.is_file():
            path.write_bytes(b"garbage " * 500)


def garble_pages(home):
    with (home.cache / "index.sqlite").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 40_000)


def sql(statement):
    def run(home):
        with sqlite3.connect(home.cache / "index.sqlite") as connection:
            connection.execute(statement)
        connection.close()

    return run


DAMAGE = {
    "every file": garble,
    "pages": garble_pages,
    "another version": sql("PRAGMA user_version = 1"),
    "a table": sql("DROP TABLE details"),
    "a value": sql("UPDATE sessions SET summary = x'c1'"),
    "the text": lambda home: shutil.rmtree(home.cache / "text"),
    "short text": lambda home: [os.truncate(path, 5) for path in home.cache.glob("text/*/*")],
    "text of the same length": lambda home: [
        path.write_bytes(path.read_bytes().upper()) for path in home.cache.glob("text/*/text")
    ],
    "the links": lambda home: shutil.rmtree(home.cache / "words"),
    "a stray file": lambda home: (home.cache / "text/.DS_Store").touch() or shutil.rmtree(home.cache / "words"),
    "everything": lambda home: shutil.rmtree(home.cache),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_rebuilt(home, damage):
    home.with_claude_samples()
    sessions, results = home.sessions(), home.json("search", "--all", "limit")
    DAMAGE[damage](home)
    assert home.json("search", "--all", "limit") == results
    assert home.sessions() == sessions
    home.run("search", "limit")
    assert sum(path.stat().st_size for path in home.cache.glob("text/*/text")) > 1000


@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize("limit", [0, 3000, 70_000])
def test_with_a_full_disk_listing_searching_and_resuming_still_work(home, limit, is_warm):
    transcripts = many_sessions(home)
    if is_warm:
        home.run("list")
    transcripts[0].turn("a quokka").write()
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))}
    assert len(home.sessions(**full)) == len(transcripts)
    assert [found["id"] for found in home.json("search", "quokka", **full)] == [transcripts[0].id]
    assert transcripts[0].id in home.run("--last", "--print", **full).stdout
    assert indexed(home.cache) == indexed(home.path / "fresh")


def test_two_config_folders_share_a_cache_but_no_rows(home):
    mine = session(home, "mine")
    shutil.move(home.claude, home.path / "other")
    theirs = session(home, "theirs")
    for _ in range(2):
        assert list(home.sessions()) == [theirs.id]
        assert list(home.sessions(env={"CLAUDE_CONFIG_DIR": str(home.path / "other")})) == [mine.id]
    overridden = {"CLAUDE_CONFIG_DIR": str(home.claude), "CCR_PROJECTS_DIR": str(home.path / "other/projects")}
    assert list(home.sessions(env=overridden)) == [mine.id]


def test_the_cache_is_private(home):
    home.with_claude_samples().run("list", umask=0)
    assert {path.stat().st_mode & 0o077 for path in (home.cache, *home.cache.rglob("*"))} == {0}
