"""`resume`, `list` and `projects` without a terminal, and `list` on one."""

import subprocess

import pytest

from support.home import BIN
from support.shells import running_claude
from support.transcripts import Transcript, session


@pytest.fixture
def three(home):
    return [
        session(home, "Newest", cwd=home.folder("a"), age=10, id="aaaaaaaa-1111-4000-8000-000000000001"),
        session(home, "-Middle", cwd=home.folder("b"), age=20, id="aaaaaaaa-2222-4000-8000-000000000002"),
        session(home, "Oldest", cwd=home.folder("a/sub"), age=30, id="12345678-3333-4000-8000-000000000003"),
    ]


def test_every_way_to_name_a_session(home, three):
    newest, middle, oldest = three
    ways = [
        (["resume"], newest),
        (["--last"], newest),
        (["b", "--last"], middle),
        (["--last", "oldest"], oldest),
        (["-n", "2"], middle),
        (["resume", "3"], oldest),
        (["resume", "Oldest"], oldest),
        (["resume", "1234"], oldest),
        (["12345678"], oldest),
        ([middle.id.upper()], middle),
        (["resume", "-p", "a/sub"], oldest),
    ]
    for arguments, _ in ways:
        home.run(*arguments)
    assert [(call["cwd"], call["args"]) for call in home.calls()] == [(s.cwd, ["--resume", s.id]) for _, s in ways]


def test_the_agents_exit_status_and_environment(home, three):
    home.run("--last", "--fork", "--remote", status=5, env={"STAND_IN_STATUS": "5"})
    (call,) = home.calls()
    assert call["args"] == ["--resume", three[0].id, "--fork-session", "--remote-control"]
    assert call["env"].keys() - home.env.keys() <= {"STAND_IN_STATUS", "PWD", "__CF_USER_TEXT_ENCODING"}


def test_failures_name_the_remedy_and_start_nothing(home, three):
    gone = session(home, "Gone", cwd=home.path / "gone", age=99)
    candidates = home.run("resume", "aaaa", status=1).stderr
    assert three[0].id in candidates and three[1].id in candidates
    assert "no session matches" in home.run("resume", "12", status=1).stderr
    assert "--in DIR" in home.run("resume", gone.id, status=1).stderr
    assert "needs a terminal" in home.run(status=1).stderr
    assert "only one" in home.run("resume", "1", "--last", status=2).stderr
    assert "--help" in home.run("list", "--nonesuch", status=2).stderr
    with running_claude(home, three[0].id):
        assert "--fork" in home.run("--last", status=1).stderr
    assert not home.calls()
    home.run("resume", gone.id, "--in", "b")
    assert home.calls()[0]["cwd"] == three[1].cwd


def test_a_session_keeps_its_number_under_any_scope_or_sort(home, three):
    Transcript(home, age=1).prompt("headless", entrypoint="sdk-cli").write()

    def numbers(*options):
        rows = [row.split("\t") for row in home.run("list", *options).stdout.splitlines()]
        return [(int(row[0]), row[4]) for row in rows]

    assert numbers() == [(1, "Newest"), (2, "-Middle"), (3, "Oldest")]
    assert numbers("--sort", "title", "2") == [(2, "-Middle"), (1, "Newest")]
    assert numbers("-p", "a") == [(1, "Newest"), (3, "Oldest")]
    assert home.run("-p", "a", "--all", "ls").stdout == home.run("list", "-p", "a", "--all").stdout
    assert numbers("--all") == [(4, "headless"), *numbers()]


def test_json_has_the_documented_fields(home, three):
    listed = home.json("list")
    assert listed == home.json() == home.json("ls", program="ccr-backend")
    assert " ".join(listed[0]) == (
        "id agent account origin title first_prompt last_prompt cwd cwd_exists branch path started_at last_active"
        " prompts messages bytes models live pinned forked_from tokens cost_usd"
    )
    assert home.json("list", env={"TZ": "Asia/Taipei"})[0]["last_active"].endswith("+08:00")
    projects = home.json("projects")
    assert [(project["cwd"], project["sessions"]) for project in projects] == [(s.cwd, 1) for s in three]


def test_a_terminal_gets_twenty_rows_and_a_closed_pipe_is_no_error(home, terminal):
    for number in range(25):
        session(home, f"Job {number} " + "x" * 4000, age=number * 100)
    screen = terminal("/bin/sh", "-c", "ccr list; sleep 99", columns=80).wait_for("20 of 25")
    assert "Job 19" in screen and "Job 20" not in screen
    assert max(map(len, screen.split("\n"))) <= 80
    closed = subprocess.Popen([BIN / "ccr", "--json"], env=home.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    closed.stdout.close()
    assert (closed.stderr.read(), closed.wait()) == (b"", 0)


def test_the_language_comes_from_the_option_the_variable_or_the_locale(home):
    for arguments, env in [(["-l", "zh"], {}), ([], {"CCR_LANG": "zh"}), ([], {"LANG": "zh_TW.UTF-8"})]:
        assert "沒有符合" in home.run("resume", "x", *arguments, env=env, status=1).stderr
    assert "no session" in home.run("--lang=en", "resume", "x", env={"CCR_LANG": "zh"}, status=1).stderr
    assert "列出工作階段" in home.run("-l", "zh", "--help").stdout
