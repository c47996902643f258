import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from ccr.launch import Plan
from ccr.windows.startup import write_script
from ccr.windows.terminals import Terminal
from ccr.windows.window import Window
from support.home import FIXTURES
from support.tmux import wait_until
from support.transcripts import session

AWKWARD = '-it\'s "a" $(touch ran) `touch ran` #(touch ran) #{pid} $HOME \\ " & do shell script "x 🍞\nnext;'
EMULATORS = "ghostty kitty wezterm alacritty foot terminator ptyxis gnome-terminal kgx konsole xfce4-terminal"
EMULATORS += " mate-terminal x-terminal-emulator xterm"


def agent_calls(home):
    return [call for call in home.calls() if call["name"] in ("claude", "codex")]


def run_script(home, script, **variables):
    """As a terminal would. The shell that is left afterwards ends with its input."""
    command = ["/bin/sh", script]
    subprocess.run(
        command, env=home.env | variables, input=b"", capture_output=True, start_new_session=True, timeout=30
    )


def test_an_awkward_folder_name_stays_text_in_every_terminal(home, dashboard):
    folder = home.folder(AWKWARD)
    known = session(home, "Hello", cwd=folder).id
    for program in (*EMULATORS.split(), "wt.exe"):
        home.stand_in(program)
    for application in ("Ghostty", "iTerm", "Terminal"):
        home.folder(f"Applications/{application}.app")
    server = dashboard(env={"DISPLAY": "stand-in", "WSL_DISTRO_NAME": "Debian"})
    found = [terminal["id"] for terminal in server.get("/api/terminals").json]
    assert found == ["ghostty-mac", "iterm", "terminal", "wt", *EMULATORS.split()]

    for terminal in found:
        (home.path / "calls.jsonl").unlink(missing_ok=True)
        assert server.post(f"/api/sessions/{known}/resume", terminal=terminal).status == 200
        (call,) = wait_until(home.calls)
        assert "touch" not in json.dumps(call["args"])
        script = call["args"][-1]
        if terminal == "ghostty-mac":
            script = shlex.split(script)[-1]
        run_script(home, script)
        assert [(call["args"], call["cwd"]) for call in agent_calls(home)] == [(["--resume", known], str(folder))]
        assert not os.path.exists(script)
    assert not list(home.path.rglob("ran"))


@pytest.mark.parametrize(
    ("shell", "rc_file"),
    [("bash", ".profile"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish"), ("sh", ".profile")],
)
def test_a_tmux_window_runs_the_users_alias_and_stays_in_the_folder(home, dashboard, tmux, shell, rc_file):
    folder = home.folder(AWKWARD)
    known = session(home, "Hello", cwd=folder).id
    home.stand_in("afterwards")
    with (home.path / rc_file).open("a") as rc:
        rc.write("alias claude='claude --from-alias'\ntest -e ~/calls.jsonl || cd /\nalias cd=false\n")
    server = dashboard(env={**tmux.env, "SHELL": shutil.which(shell), "CLAUDECODE": "1", "PRIVATE_TOKEN": "x"})
    assert server.post(f"/api/sessions/{known}/resume").status == 200

    (call,) = wait_until(home.calls, tmux.screen)
    assert (call["args"], call["cwd"], call["tty"]) == (["--from-alias", "--resume", known], str(folder), True)
    assert not {"CLAUDECODE", "PRIVATE_TOKEN", "CLAUDE_CONFIG_DIR"} & call["env"].keys()
    tmux.wait_for(r"claude ran\n+.*\S")
    tmux.enter("afterwards")
    assert wait_until(lambda: home.calls()[1:], tmux.screen)[0]["cwd"] == str(folder)
    assert not list(home.path.rglob("ran"))


def test_ghostty_on_a_mac_gets_the_command_as_one_word(home, dashboard):
    known = session(home, "Hello").id
    home.folder("Applications/Ghostty.app")
    server = dashboard(env={"XDG_DATA_HOME": str(home.folder("it's $my data"))})
    server.post(f"/api/sessions/{known}/resume", terminal="ghostty-mac")
    arguments = wait_until(home.calls)[0]["args"]
    assert all(word.startswith("--") for word in arguments[arguments.index("--args") :])
    command = arguments[-1].removeprefix("--initial-command=")
    subprocess.run(command, shell=True, env=home.env, input=b"", capture_output=True, start_new_session=True)
    assert [call["args"] for call in agent_calls(home)] == [["--resume", known]]


@pytest.mark.parametrize(("application", "terminal"), [("iTerm", "iterm"), ("Terminal", "terminal")])
def test_the_applescripts_variable_cannot_be_a_reserved_word(home, dashboard, application, terminal):
    known = session(home, "Hello").id
    home.folder(f"Applications/{application}.app")
    dashboard().post(f"/api/sessions/{known}/resume", terminal=terminal)
    script = "\n".join(wait_until(home.calls)[0]["args"])
    (name,) = re.findall(r"^set (\w+) to", script, re.M)
    assert name.startswith("ccr") and script.count(name) == 2


def test_a_terminal_gets_the_desktops_variables_and_no_others(home, dashboard):
    known = session(home, "Hello").id
    home.stand_in("xterm")
    private = {"CLAUDECODE": "1", "ANTHROPIC_API_KEY": "x", "VIRTUAL_ENV": "/x", "CCR_LANG": "en", "PORT": "1"}
    server = dashboard(env={"DISPLAY": "stand-in", **private})
    server.post(f"/api/sessions/{known}/resume", terminal="xterm")
    (call,) = wait_until(home.calls)
    assert call["env"]["DISPLAY"] == "stand-in"
    assert not private.keys() & call["env"].keys()


@pytest.mark.parametrize("setting", ["/other place", ""])
def test_the_plans_account_beats_the_terminals_own(home, dashboard, monkeypatch, setting):
    monkeypatch.setenv("SHELL", "/bin/sh")
    script = write_script(Plan(str(home.path), ["claude"], {"AGENT_HOME": setting}))
    run_script(home, script, AGENT_HOME="the terminal's own")
    (call,) = home.calls()
    assert call["env"].get("AGENT_HOME") == (setting or None)


def test_a_session_from_another_config_folder_resumes_there(home, dashboard, tmux):
    known = session(home, "Hello").id
    moved = str(home.claude.rename(home.path / "work config"))
    dashboard(env={**tmux.env, "CLAUDE_CONFIG_DIR": moved}).post(f"/api/sessions/{known}/resume")
    assert wait_until(home.calls)[0]["env"]["CLAUDE_CONFIG_DIR"] == moved


def test_a_terminal_that_fails_is_reported(home, dashboard):
    known = session(home, "Hello").id
    (home.bin / "xterm").write_text("#!/bin/sh\necho cannot open display >&2\nexit 1\n")
    (home.bin / "xterm").chmod(0o755)
    reply = dashboard(env={"DISPLAY": "stand-in"}).post(f"/api/sessions/{known}/resume", terminal="xterm")
    assert "xterm did not start: cannot open display" in reply.json["error"]
    assert not list((home.data / "windows").iterdir())


def test_a_window_is_still_watched_when_macos_will_not_describe_its_process(home, dashboard, monkeypatch):
    def refuse(process):
        raise SystemError("proc_cmdline returned a result with an exception set")

    for name, value in (home.env | {"SHELL": "/bin/sh"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("psutil.Process.cmdline", refuse)
    window = Window(Terminal("sh", "sh", ("/bin/sh",)), Plan(str(home.path), ["sleep", "2"]), "")
    assert window.outcome.result(timeout=30)


def test_ccc_resumes_a_codex_thread_with_its_own_home(home, dashboard, tmux):
    moved = home.path / "codex home"
    shutil.copytree(FIXTURES / "codex", moved)
    server = dashboard(program="ccc", env={**tmux.env, "CODEX_HOME": str(moved)})
    thread = server.get("/api/sessions?agent=codex").json[0]
    server.post(f"/api/sessions/{thread['id']}/resume", **({} if thread["cwd_exists"] else {"folder": str(home.path)}))
    (call,) = wait_until(home.calls)
    assert call["name"] == "codex" and thread["id"] in call["args"]
    assert call["env"]["CODEX_HOME"] == str(moved)
