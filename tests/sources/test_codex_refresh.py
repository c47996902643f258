"""Whatever Codex does to its rollouts between two runs, the index ends up as a fresh one would."""

import os
import random
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ccr.sources import jsonl
from support.changes import refreshed
from support.home import snapshot
from support.rollouts import Rollout, tokens
from support.transcripts import line

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BRANCHINGS = ["fork", "rewind", "subagent"]
CHANGES = ["append"] * 5 + BRANCHINGS * 2 + ["torn", "garbage", "truncate", "archive", "compress", "name", "delete"]


def contents(cache):
    os.environ["CCR_CACHE"] = str(cache)
    with refreshed(every_agent=True) as catalog:
        for row in catalog.sessions:
            row.priced_cost = round(row.priced_cost, 9)
        details = catalog.details_by_id(catalog.sessions)
        return catalog.sessions, details, set(catalog.problems()), snapshot(cache / "text")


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


@settings(max_examples=40)
@given(changes=st.lists(st.sampled_from(CHANGES), min_size=4, max_size=12), seed=st.integers(), legacy=st.booleans())
def test_any_history_of_rollouts_gives_the_index_that_a_fresh_start_gives(home, monkeypatch, changes, seed, legacy):
    monkeypatch.setattr(jsonl, "WORTH_CONTINUING", 0)
    shutil.rmtree(home.codex, ignore_errors=True)
    kept = Path(tempfile.mkdtemp(dir=home.tmp))
    pick = random.Random(seed)
    rollouts = [Rollout(home, legacy=legacy).turn("start").write()]
    assert len(contents(kept)[0]) == 1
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
            if rollout.legacy and change != "subagent":
                continue  # a base is named by ordinal, and these have none
            mark = rollout.mark()
            grow(rollout, pick).write()
            branch = rollout.rewind(mark) if change == "rewind" else getattr(rollout, change)()
            rollouts.append(branch.turn(change).write())
        elif change == "torn":
            whole = rollout.turn("torn").write().path.read_bytes()
            path.write_bytes(whole[: pick.randrange(len(content), len(whole))])
            contents(kept)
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
        assert contents(kept) == contents(Path(tempfile.mkdtemp(dir=home.tmp)))
