"""Whatever Codex does to its rollouts between two runs, the index ends up as a fresh one would."""

import os
import random
import shutil
import tempfile
from compression import zstd
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ccr.index import scanning
from support.changes import indexed
from support.rollouts import Rollout, tokens
from support.transcripts import line

BRANCHINGS = ["fork", "rewind", "subagent"]
CHANGES = ["append"] * 5 + BRANCHINGS * 2 + ["torn", "garbage", "truncate", "archive", "compress", "name", "delete"]


def grow(rollout, pick):
    word = f"word{pick.randrange(1000)}"
    patch = f"*** Begin Patch\n*** Add File: {word}\n*** End Patch"
    additions = [
        lambda: rollout.turn(word, word),
        lambda: rollout.prompt(word, model=pick.choice(["gpt-5", "gpt-5-mini"])),
        lambda: rollout.total(tokens(pick.randrange(1000)), tokens(100)),
        lambda: rollout.tool("apply_patch", "Success. Updated the following files:", input=patch),
        lambda: rollout.tool("exec_command", cmd=word),
        lambda: rollout.event("thread_rolled_back", num_turns=pick.randint(1, 2)),
        lambda: rollout.add("compacted", message=word),
    ]
    return pick.choice(additions)()


def copy_of(parent, pick):
    """An older fork holds its parent's lines. Its own may follow at once, or after a pause."""
    fork = Rollout(parent.home, legacy=True, age=60, forked_from_id=parent.id)
    for record in parent.records:
        fork.add(record["type"], **record["payload"])
    fork.time += pick.choice([0, 5])
    return fork.write()


@settings(max_examples=60)
@given(changes=st.lists(st.sampled_from(CHANGES), min_size=4, max_size=12), seed=st.integers(), legacy=st.booleans())
def test_any_history_of_rollouts_gives_the_index_that_a_fresh_start_gives(home, monkeypatch, changes, seed, legacy):
    monkeypatch.setattr(scanning, "WORTH_CONTINUING", 0)
    shutil.rmtree(home.codex, ignore_errors=True)
    kept = Path(tempfile.mkdtemp(dir=home.tmp))
    pick = random.Random(seed)
    rollouts = [Rollout(home, legacy=legacy).turn("start").write()]
    assert len(indexed(kept)[0]) == 1
    for change in changes:
        rollout = pick.choice(rollouts)
        path, packed = rollout.path, Path(f"{rollout.path}.zst")
        # Codex unpacks a rollout before it writes to it.
        with suppress(FileNotFoundError):
            path.write_bytes(zstd.decompress(packed.read_bytes()))
            packed.unlink()
        content = path.read_bytes()
        if change == "append":
            grow(grow(rollout, pick), pick).write()
        elif change in BRANCHINGS:
            mark = rollout.mark()
            grow(rollout, pick).write()
            if rollout.legacy and change == "rewind":
                rollout.event("thread_rolled_back", num_turns=1).turn(change).write()
            elif rollout.legacy and change == "fork":
                rollouts.append(copy_of(rollout, pick))
            else:
                branch = rollout.rewind(mark) if change == "rewind" else getattr(rollout, change)()
                rollouts.append(branch.turn(change).write())
        elif change == "torn":
            whole = rollout.turn("torn").write().path.read_bytes()
            path.write_bytes(whole[: pick.randrange(len(content), len(whole))])
            indexed(kept)
            path.write_bytes(whole)
        elif change == "garbage":
            path.write_bytes(content + pick.choice([b"junk\n", b"\n", b'{"torn']))
        elif change == "truncate":
            os.truncate(path, pick.randrange(len(content) + 1))
        elif change == "archive":
            rollout.path = path.rename(home.folder(".codex/archived_sessions") / path.name)
        elif change == "compress":
            packed.write_bytes(zstd.compress(content))
            path.unlink()
        elif change == "name":
            with (home.codex / "session_index.jsonl").open("ab") as names:
                names.write(line({"id": rollout.id, "thread_name": f"name {pick.random()}"}))
        elif len(rollouts) > 1:
            rollouts.remove(rollout)
            path.unlink()
        assert indexed(kept) == indexed(Path(tempfile.mkdtemp(dir=home.tmp)))
