"""Under a memory cap, a huge line costs no other line, and no other session."""

import resource
import sys

import pytest

from support.rollouts import Rollout
from support.transcripts import Transcript, line, session

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

MB = 1 << 20


def capped(megabytes):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes * MB,) * 2)}


@pytest.mark.parametrize("kind", [Transcript, Rollout])
def test_a_huge_prompt_is_abridged_in_the_list_but_searched_and_shown_whole(home, kind):
    prompt = "word " * 10 * MB + "needle"
    huge, small = kind(home).turn(prompt).write(), session(home, "small")
    rows = home.sessions(program="ccc", **capped(400))
    assert rows.keys() == {huge.id, small.id}
    assert rows[huge.id]["first_prompt"] == rows[huge.id]["last_prompt"] == prompt[:999_999] + "…"
    assert [found["id"] for found in home.json("search", "needle", program="ccc")] == [huge.id]
    assert home.json("view", huge.id, program="ccc")["turns"][0]["prompt"] == prompt


def test_a_damaged_line_that_is_too_large_to_mend_is_skipped(home):
    transcript = Transcript(home).turn("before").tool("Bash", "MARK" + "x" * 80 * MB).turn("after").write()
    transcript.path.write_bytes(b"".join(map(line, transcript.records)).replace(b"MARK", b"\\ud83d"))
    assert home.sessions(**capped(300))[transcript.id]["prompts"] == 2
    assert "1 line of this transcript could not be read" in home.run("view", **capped(300)).stderr


def test_a_rollout_with_no_line_break_leaves_the_others_listed(home):
    good, endless = Rollout(home).turn("fine").write(), Rollout(home)
    with endless.path.open("wb") as file:
        file.truncate(300 * MB)
    assert good.id in home.sessions(program="ccc", **capped(300))
