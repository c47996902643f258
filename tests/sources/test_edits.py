"""Commands and patches that a careless pattern would take hours over."""

import pytest

from ccr.model import Edit
from ccr.sources import edits
from support.transcripts import Transcript

WRITE = "cat > notes <<END\nkept\nEND\n"
BLOCK = "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n"


@pytest.mark.parametrize(
    "command", [WRITE + "x<<1" * 500_000, f"cd .{' ' * 1_000_000}&\n{WRITE}"], ids=["shifts", "spaces"]
)
def test_a_long_line_does_not_stall_the_index(home, command):
    one = Transcript(home).prompt("p").tool("Bash", command=command).write()
    assert [row["id"] for row in home.json("search", "file:notes")] == [one.id]


def test_unfinished_blocks_do_not_stall_a_reader(home):
    diff = BLOCK + "<<<<<<< SEARCH\n=======\n" * 10_000
    one = Transcript(home).prompt("p").tool("Edit", file_path="/srv/notes", diff=diff).write()
    home.run("view", one.id)
    assert edits.in_fields({"diff": diff}, "notes") == [Edit("notes", "old\n", "new\n")]


def test_the_folder_follows_cd_but_does_not_grow_without_end():
    assert edits.in_command(f"cd a  && cd 'b ' ; {WRITE}", "/srv") == [Edit("/srv/a/b /notes", None, "kept\n")]
    assert len(edits.in_command("cd a\n" * 5000 + WRITE, "/srv")[0].path) < 5000
