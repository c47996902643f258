"""The picker with odd fzf settings, no room for temporary files, and clients that go away."""

import os
import shutil
import subprocess
import sys

import pytest

from ccr.picker.channel import Answer
from support.tmux import wait_until

PINK = "255;0;85"


@pytest.mark.parametrize(
    "options",
    [
        "--color=pointer:#ff0055 # was --color=my-old-theme",
        "--color pointer:#ff0055 # it's pink\n--color # the default\n--cycle",
        "--color=nonesuch:1 --color='pointer:#ff0055'",
    ],
)
def test_comments_and_bad_colours_in_the_users_fzf_options(picker, store, options):
    picker.start(env={"FZF_DEFAULT_OPTS": options}).open()
    assert PINK in picker.terminal.screen(colours=True)


def refuse_fifos(home, pattern):
    """As a file system does that is full."""
    mkfifo = home.bin / "mkfifo"
    refusal = f'case $3 in {pattern}) echo "No space left on device" >&2; exit 1;; esac'
    mkfifo.write_text(f'#!/bin/sh\n{refusal}\nexec {shutil.which("mkfifo")} "$@"\n')
    mkfifo.chmod(0o755)


def test_a_full_temporary_folder_is_passed_over(picker, store, home):
    refuse_fifos(home, '"$TMPDIR"/*')
    picker.start().open("ccr", store.bakery.id)
    picker.press("Enter")
    assert picker.call()["args"] == ["--resume", store.bakery.id]


def test_with_no_room_anywhere_the_picker_closes_and_says_why(picker, store, home):
    refuse_fifos(home, "*")
    picker.start().terminal.enter("ccr")
    picker.wait_for("cannot make a file in TMPDIR")
    assert picker.state()[1] == 1


def test_a_reply_that_cannot_be_written_is_an_error_without_a_traceback(picker, store, home):
    picker.start(env={"TMPDIR": str(home.folder("brief"))}).open()
    shutil.rmtree(home.path / "brief")
    picker.press("Enter")
    picker.wait_for("^ccr: .*brief", absent=["Traceback"])
    assert picker.state()[1] == 1


def test_clearing_the_temp_folder_under_a_request_does_not_freeze_the_picker(picker, home, held_backend):
    brief = home.folder("brief")
    picker.terminal.enter(f"TMPDIR={brief} ccr")
    picker.wait_for_rows("Pause", "Trace", "Arrange")
    picker.press("C-o")
    # The rows, the preview and the key.
    wait_until(lambda: len(os.listdir(brief)) >= 3)
    shutil.rmtree(brief)
    held_backend.unlink()
    picker.press("Escape")
    picker.wait_for_prompt()


def test_an_answer_is_awaited_for_as_long_as_its_client_lives():
    """The pipe keeps a reader here, so `select` says nothing, as on macOS."""
    reader, writer = os.pipe()
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as client:
        answer = Answer(writer, client.pid)
        assert answer.is_awaited()
    assert not answer.is_awaited()
    answer.send("")
    os.close(reader)
