"""Output that cannot be written as it is."""

import json
import os
import resource
import subprocess

import pytest

from ccr.model import Usage
from ccr.render.session_json import encode, encode_array
from support.home import BIN
from support.transcripts import session


def redirected(home, line):
    return subprocess.run(["sh", "-c", f"{BIN}/ccr {line}"], env=home.env, capture_output=True, text=True, check=False)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["list", "list --json", "stats", "search word", "view 1"])
def test_a_full_disk_is_said_once(home, command):
    session(home, "word " * 5000)
    result = redirected(home, f"{command} >/dev/full")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "No space left" in result.stderr
    assert redirected(home, f"{command} >/dev/full 2>&1").returncode == 1


def test_closed_output_is_no_error(home):
    session(home, "word")
    result = redirected(home, "list >&-")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_full_temporary_folder_is_named_and_keeps_no_part_of_a_command(home):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    arguments = ("--reply", home.tmp / "reply", "resume", session(home, "word").id)
    assert "TMPDIR" in home.run(*arguments, program="ccr-backend", status=1, preexec_fn=no_room).stderr
    assert not list(home.tmp.iterdir())


def test_a_path_that_is_not_utf8_is_valid_json():
    rows = [{"path": "/caf\udce9/專案", "tokens": Usage(1)}]
    for data in (encode(rows), encode(rows, for_terminal=True), b"".join(encode_array(rows))):
        (row,) = json.loads(data.decode())
        assert (row["path"], row["tokens"]["input"]) == ("/caf\ufffd/專案", 1)
