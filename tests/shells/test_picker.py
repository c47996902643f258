"""What happens inside the picker, on the oldest and the newest fzf."""

import json
import shutil
import socket
import subprocess
import sys
import uuid

import psutil

from ccr.render.text import width
from support.changes import needs_private_trash
from support.home import FIXTURES
from support.shells import PICKER, running_claude
from support.tmux import wait_until
from support.transcripts import Transcript, session


def test_header_and_preview(picker, store, home):
    store.ledger.tool("Edit", file_path=f"{store.ledger.cwd}/db/invoice.py").reply("Indexed.").write()
    Transcript(home).prompt("<command-name>/effort</command-name>").write()
    picker.start().open("ccr", "Enter resume", r"\? all actions", "everywhere · 1 hidden", "ccr keep")
    picker.press("Down")
    facts = ["~/src/ledger · fix/n", store.ledger.id, "claude-sonnet-4-5", "5 messages", "440 tokens", "30 days left"]
    picker.wait_for(*facts, "edited  db/invoice.py", "first  Why is it slow", "last  Fix it", "reply  Indexed.")
    picker.press("Escape")
    picker.wait_for_prompt()
    home.run("keep")
    picker.open()
    picker.wait_for(PICKER, absent=["ccr keep"])


def test_sorts_scope_and_hidden_sessions(picker, store, home):
    Transcript(home, home.folder("src/bakery/web"), age=5000).prompt("Headless job", entrypoint="sdk-cli").write()
    picker.start(cwd=store.bakery.cwd).open()
    steps = [
        ("C-o", "title", ["Arrange", "Pause", "Trace"]),
        ("M-s", "size", ["Trace", "Pause", "Arrange"]),
        ("M-s", "cost", ["Trace", "Pause", "Arrange"]),
        ("C-g", "dir", ["Arrange", "Pause", "Trace"]),
        ("C-t", "time", ["Pause", "Trace", "Arrange"]),
        ("M-a", "with hidden", ["Pause", "Headless", "Trace", "Arrange"]),
        ("C-l", "in ~/src/bakery", ["Pause", "Headless"]),
        ("C-l", "everywhere", ["Pause", "Headless", "Trace", "Arrange"]),
    ]
    for key, sign, rows in steps:
        picker.press(key)
        picker.wait_for(sign)
        picker.wait_for_rows(*rows)


def test_a_folder_argument_sets_the_scope_and_other_words_the_query(picker, store):
    picker.start().open("ccr src", "in ~/src")
    picker.wait_for_rows("Pause", "Trace")
    picker.press("C-c")
    picker.wait_for_prompt()
    picker.open("ccr onboarding week", PICKER + " onboarding week")
    picker.wait_for_rows("Arrange")


def test_filtering_sees_cut_text_but_ids_only_by_prefix(picker, store, home):
    long_title = "A title " + "that goes on and on " * 10 + "xylophone"
    chosen = session(home, long_title, id="cafe1234-0000-4000-8000-00000000beef", age=86400)
    picker.start(columns=80, lines=24).open()
    assert "xylophone" not in "".join(picker.rows())
    for query, rows in {
        "xylophone": ["A title"],
        "fix/n": ["Trace"],
        "0beef": [],
        "msgs": [],
        "cafe12": ["A title"],
    }.items():
        picker.press("C-u")
        picker.type(query)
        picker.wait_for(f"❯ {query}")
        picker.wait_for_rows(*rows)
    picker.press("Enter")
    assert picker.call()["args"] == ["--resume", chosen.id]


def test_an_id_prefix_that_is_not_unique_lists_the_candidates(picker, store, home):
    for number in (1, 2):
        session(home, f"Twin {number}", id=f"01a2d64f-000{number}-4000-8000-000000000000", age=number * 500)
    picker.start().open("ccr 01a2d64f")
    picker.wait_for_rows("Twin 1", "Twin 2")


def test_a_rows_passage_does_not_repeat_its_title(picker, home):
    session(home, "Prune the quince", "I cut back the old quince and all of its long and crossing branches", age=100)
    session(home, "Water the quince", "Done", age=200)
    session(home, "Feed " + "each tree and " * 8 + "the quince", "Done", age=300)
    picker.start().open()
    picker.type("/quince")
    picker.wait_for("Prune the quince.*I cut back", "Feed each.*│.*the quince")
    assert [row.count("quince") for row in picker.rows() if "Water" in row] == [1]


def test_searching_inside_and_reading_at_the_match(picker, store):
    picker.start().open()
    picker.type("retrypol")
    picker.wait_for(r"\[relevance\] ❯ retrypol", "Trace.*The defaultRetryPolicy waits")
    picker.press("C-s")
    picker.wait_for("❯ /retrypol", "agent #1  The defaultRetryPolicy waits")
    picker.wait_for_rows("Trace")
    assert "RetryPol\x1b[" in picker.terminal.screen(colours=True)
    picker.press("C-v")
    picker.wait_for("Why is it slow", "defaultRetryPolicy", absent=[PICKER])
    picker.press("C-z", "C-c")
    wait_until(lambda: picker.press("h") or "SUMMARY OF LESS" in picker.terminal.screen(), picker.terminal.screen)
    picker.press("q")
    picker.wait_for("Why is it slow", absent=[PICKER])
    picker.press("q")
    picker.wait_for("❯ /retrypol")
    picker.press("C-s")
    picker.wait_for("❯ retrypol")
    picker.press("Escape")
    picker.wait_for_rows("Pause", "Trace", "Arrange")
    picker.type('/zerba since: "')
    picker.wait_for("one typo in it", "zebra index")
    picker.wait_for_rows("Trace")


def test_the_reader_opens_at_the_phrase_rather_than_at_one_of_its_words(picker, home):
    transcript = Transcript(home).turn("retry once")
    for number in range(30):
        transcript.turn(f"filler {number}", "The retry policy is here." if number == 14 else "Done.")
    transcript.write()
    picker.start().open("ccr /retry policy", "is here")
    picker.press("C-v")
    picker.wait_for("filler 14", "retry policy is here", absent=[PICKER, "❯ retry once"])


def test_the_menu_runs_an_action_and_a_question_mark_can_be_typed(picker, store):
    picker.start().open()
    picker.type("a?")
    picker.wait_for(r"❯ a\?")
    picker.press("Escape")
    picker.wait_for(r"\[time\] ❯  ")
    picker.wait_for_rows("Pause", "Trace", "Arrange")
    picker.press("Down")
    picker.wait_for("❯.*Trace")
    picker.type("?")
    assert "Ctrl-A" not in picker.wait_for("Alt-P", "Ctrl-F +resume as a fork")
    picker.terminal.enter("skipping")
    picker.wait_for("SKIP PERMISSIONS")
    picker.type("?")
    picker.wait_for("Alt-P")
    picker.terminal.enter("new session")
    call = picker.call()
    assert (call["cwd"], call["args"]) == (store.ledger.cwd, ["--dangerously-skip-permissions"])


def test_enter_during_a_first_run_resumes_the_newest(picker, home):
    for number in range(200):
        session(home, f"Old {number}", "reply " * 5000, age=9000 + number)
    newest = session(home, "Newest", age=-1)
    picker.start().type("ccr\r\r")
    assert picker.call()["args"] == ["--resume", newest.id]


def test_copying_the_id_and_the_command(picker, store):
    picker.start(env={"SSH_TTY": "/dev/null"}).open()
    picker.press("M-i")
    picker.wait_for(f"Copied {store.bakery.id}")
    assert picker.terminal.tmux("show-buffer") == store.bakery.id
    picker.press("M-y", "C-y")
    line = f"cd {store.bakery.cwd} && claude --resume {store.bakery.id} --dangerously-skip-permissions"
    assert line in picker.wait_for("Copied to")
    assert picker.terminal.tmux("show-buffer") == line


@needs_private_trash
def test_trash_asks_first_and_refuses_a_running_session(picker, store, home):
    with running_claude(home, store.bakery.id):
        picker.start().open()
        picker.press("C-d")
        picker.wait_for("Pause a subscription.* running", PICKER)
    picker.press("C-d")
    picker.wait_for("to the Trash")
    picker.terminal.enter("n")
    picker.wait_for(PICKER)
    picker.wait_for_rows("Pause", "Trace", "Arrange")
    picker.press("C-d")
    picker.wait_for("to the Trash")
    picker.terminal.enter("y")
    picker.wait_for_rows("Trace", "Arrange")
    picker.press("Escape")
    picker.wait_for_prompt()
    assert not any(b"Pause" in path.read_bytes() for path in home.cache.rglob("*") if path.is_file())
    picker.open()
    picker.press("C-z")
    picker.wait_for("Pause a subscription", "Restore 1 session, trashed just now")
    assert not store.bakery.path.exists()
    picker.terminal.enter("y")
    picker.wait_for_rows("Pause", "Trace", "Arrange")


def test_expired_sessions_are_shown_on_request_and_not_resumed(picker, store, home):
    entry = {
        "display": "Long forgotten",
        "timestamp": 1.7e12,
        "project": store.notes.cwd,
        "sessionId": str(uuid.uuid4()),
    }
    (home.claude / "history.jsonl").write_text(json.dumps(entry) + "\n")
    picker.start().open()
    picker.press("C-x")
    picker.wait_for_rows("Pause", "Trace", "Arrange", "Long forgotten")
    picker.type("forgotten\r")
    picker.wait_for("cannot be resumed", PICKER)
    assert not home.calls()


def test_ccc_has_an_agent_column_and_filters_by_it(picker, store, home):
    shutil.copytree(FIXTURES / "codex", home.codex)
    store.notes.title("codex is not this session's agent").write()
    picker.start().open("ccc", "9/9")
    picker.type("^codex")
    wait_until(lambda: len(picker.rows()) == 6, picker.terminal.screen)
    assert all("codex" in row[:9] for row in picker.rows())
    picker.press("C-r")
    picker.wait_for("Remote Control", PICKER)
    picker.press("Escape")
    picker.wait_for("9/9")
    picker.press("C-a")
    picker.wait_for("only claude")
    picker.wait_for_rows("Pause", "Trace", "codex is not")


def test_the_process_pane_marks_prints_and_stops(picker, store):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
    with subprocess.Popen(command, cwd=store.bakery.cwd, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(psutil.Process(server.pid).net_connections)
            picker.start().open("ccr", f"⚙ :{port}", "⚙ Pause")
            picker.press("Enter")
            picker.call()
            picker.wait_for(f":{port}.*pid {server.pid}.*\nclaude ran")
            picker.open()
            picker.press("M-p")
            picker.wait_for("Choose a process")
            picker.press("Enter")
            picker.wait_for("Stop it")
            assert server.poll() is None
            picker.terminal.enter("y")
            wait_until(lambda: server.poll() is not None)
            picker.wait_for("Stopped", absent=["⚙"])
        finally:
            server.kill()


def test_columns_line_up_and_drop_as_the_terminal_narrows(picker, store, home):
    session(home, "修正登入頁面的錯誤 🚀 " * 8, cwd=home.folder("專案/" + "deep/" * 15 + "end"))
    picker.start(columns=200).open("ccr", r"msgs.*kB.*\$", "│ end ")
    assert len({width(row[: row.rindex("│")]) for row in picker.rows()}) == 1
    picker.terminal.tmux("resize-window", "-x", "70", "-y", "30")
    picker.wait_for("修正.*… *│ end +main", absent=[r"msgs"])


def test_in_chinese(picker, store):
    picker.start(env={"CCR_LANG": "zh"}).open("ccr", r"\[時間\]", "所有資料夾", "2 天前", "所有動作")


def test_with_no_sessions_it_says_where_it_looked(picker, home):
    picker.start(columns=250).open("ccr", f"looked in {home.projects}")


def test_two_config_folders_never_show_each_others_saved_rows(picker, store, home, held_backend):
    picker.terminal.enter("ccr")
    picker.wait_for_rows("Pause", "Trace", "Arrange")
    (home.path / "hold").unlink()
    picker.wait_for_picker()
    picker.press("Escape")
    picker.wait_for_prompt()

    (home.path / "hold").touch()
    picker.terminal.enter("CLAUDE_CONFIG_DIR=~/other ccr")
    wait_until(lambda: any(child.info["name"] == "sleep" for child in picker.descendants()))
    assert not any(child.info["name"] == "fzf" for child in picker.descendants())
    (home.path / "hold").unlink()
    picker.wait_for_picker("No sessions yet")


def test_a_killed_backend_or_a_bad_fzf_option_gives_the_shell_back(picker, store, home):
    picker.start().open()
    next(child for child in picker.descendants() if "--serve-picker" in child.info["cmdline"]).kill()
    picker.press("Enter")
    assert picker.state()[1] != 0
    picker.terminal.enter("CCR_FZF_OPTS=--nonesuch ccr")
    picker.wait_for("fzf did not start; check CCR_FZF_OPTS")
    assert picker.state()[1] == 1
    assert not list(home.tmp.glob("ccr*"))


def test_without_the_shell_function_the_agent_still_starts_in_the_folder(picker, store):
    picker.start().open("command ccr invoice")
    picker.press("Enter")
    call = picker.call()
    assert (call["cwd"], call["args"], call["tty"]) == (store.ledger.cwd, ["--resume", store.ledger.id], True)
    assert picker.state() == (str(picker.home.path), 0)


def test_an_unwritable_cache_does_not_stop_the_picker(picker, store, home):
    (home.path / "file").touch()
    picker.start(env={"CCR_CACHE": str(home.path / "file/cache")}).open()
    picker.type("/zebra")
    picker.wait_for_rows("Trace")
    picker.press("Enter")
    assert picker.call()["args"] == ["--resume", store.ledger.id]
