"""The variables that the agent starts with, in every shell."""

import subprocess

import pytest

from ccr.launch import Plan, quote
from ccr.windows.startup import write_script
from support.tmux import wait_until

VALUE = "($(touch pwned) `touch pwned` 'a=b' \\ * ~\n)"


@pytest.fixture
def direnv(shell, store, home):
    """The line that hooks direnv in, with a key for each of two projects."""
    for name in ("bakery", "ledger"):
        folder = home.path / "src" / name
        (folder / ".envrc").write_text(f"export KEY={name} ONLY_{name.upper()}=1\n")
        subprocess.run(["direnv", "allow", folder], env=home.env, check=True)
    return shell.pick(fish="direnv hook fish | source", other=f'eval "$(direnv hook {shell.name})"')


def keys(call):
    return {name: value for name, value in call["env"].items() if name.startswith(("KEY", "ONLY_"))}


def enter(shell, *words):
    shell.terminal.enter(" ".join(["__ccr_enter", *(quote(word, shell.name) for word in words)]))


@pytest.mark.parametrize("program", ["ccr", "command ccr"])
def test_direnv_gives_the_agent_its_own_projects_variables(shell, store, direnv, program):
    shell.start(after=direnv, cwd=store.ledger.cwd).wait_for("ONLY_LEDGER")
    shell.terminal.enter(f"{program} resume {store.bakery.id}")
    assert keys(shell.call(1)) == {"KEY": "bakery", "ONLY_BAKERY": "1"}
    shell.terminal.enter(f"{program} resume {store.notes.id}")
    assert keys(shell.call(2)) == {}


def test_a_blocked_envrc_neither_loads_nor_stops_a_stand_alone_ccr(picker, store, home):
    (home.path / "src/bakery/.envrc").write_text("export KEY=blocked\n")
    picker.start().terminal.enter("command ccr --last")
    assert keys(picker.call()) == {}


def test_direnv_applies_in_the_dashboards_window(shell, store, direnv, home, terminal, monkeypatch):
    # The system's profile may reset PATH, and no test may reach a real agent.
    path = shell.pick(fish=f"set -gx PATH '{home.bin}' $PATH", other=f"PATH='{home.bin}':$PATH")
    # With no ccr in the rc file.
    rc = shell.pick(bash=".profile", zsh=".zshrc", fish=".config/fish/config.fish")
    shell.write_rc()
    (home.path / rc).write_text(f"{path}\n{direnv}\n")
    monkeypatch.setenv("SHELL", shell.path)
    script = write_script(Plan(store.bakery.cwd, ["claude"]))
    # A tmux server passes on the variables of the folder that it was started in.
    window = terminal("direnv", "exec", store.ledger.cwd, "sh", script)
    assert keys(wait_until(home.calls, window.screen)[0]) == {"KEY": "bakery", "ONLY_BAKERY": "1"}


def test_prompt_hooks_run_once_if_they_set_variables_and_otherwise_not(shell, store, home):
    hooks = ("load_env", "_mise_hook", "_devenv_hook", "mark_prompt")
    define = shell.pick(
        bash='{0}() {{ echo {0} >> "$PWD/ran"; false; }}; PROMPT_COMMAND="{0}; $PROMPT_COMMAND"',
        zsh='{0}() {{ echo {0} >> "$PWD/ran" }}; precmd_functions+=({0})',
        fish="function {0} --on-event fish_prompt; echo {0} >> $PWD/ran; false; end",
    )
    agent = shell.pick(
        fish="function claude; cp ran seen; command claude; end", other="alias claude='cp ran seen; claude'"
    )
    shell.start(after="\n".join([*map(define.format, hooks), agent])).terminal.enter("ccr --last")
    shell.call()
    assert sorted((home.path / "src/bakery/seen").read_text().split()) == ["_mise_hook", "load_env"]


def test_bash_finds_hooks_that_are_not_in_prompt_command(picker, store):
    # A prompt such as starship moves what was in PROMPT_COMMAND to a variable of its own.
    moved = "_direnv_hook() { export KEY=$PWD; }; PROMPT_COMMAND='eval \"$moved\"' moved=_direnv_hook"
    picker.start(f"{moved}\nentered() {{ export ONLY_CD=1; }}; chpwd_functions=(entered)").terminal.enter("ccr --last")
    assert keys(picker.call()) == {"KEY": store.bakery.cwd, "ONLY_CD": "1"}


@pytest.mark.parametrize("wrapper", ["none", "alias", "function"])
def test_a_plans_variables_are_for_the_agent_alone(shell, store, direnv, home, wrapper):
    define = {
        "none": "",
        "alias": "alias claude='claude --mine'",
        "function": shell.pick(
            fish="function claude; command claude --mine $argv; end", other='claude() { command claude --mine "$@"; }'
        ),
    }[wrapper]
    lasting = shell.pick(fish="set -Ux ONLY_LASTING 1", other="export ONLY_LASTING=1")
    shell.start(after=f"{direnv}\n{define}\n{lasting}", env={"ONLY_OLD": "1", "STAND_IN_STATUS": "7"})
    kept = {"KEY": "bakery", "ONLY_BAKERY": "1", "ONLY_OLD": "1", "ONLY_LASTING": "1"}
    for number, unset in enumerate((["ONLY_OLD", "ONLY_BAKERY", "ONLY_NEVER"], ["ONLY_LASTING", "ONLY_OLD"]), 1):
        words = [f"KEY={VALUE}", "ONLY_NEW_2=x", *(f"{name}=" for name in unset)]
        enter(shell, store.bakery.cwd, *words, "claude", "ONLY_ARG=1", "")
        call = shell.call(number)
        assert call["args"] == ["--mine"] * bool(define) + ["ONLY_ARG=1", ""]
        assert keys(call) == {name: kept[name] for name in kept.keys() - unset} | {"KEY": VALUE, "ONLY_NEW_2": "x"}
        assert shell.state() == (store.bakery.cwd, 7)
    shell.terminal.enter("claude")
    assert keys(shell.call(3)) == kept
    assert not list(home.path.rglob("pwned"))


@pytest.mark.parametrize("signal", ["INT", "STOP"])
def test_an_agent_that_is_interrupted_or_suspended_leaves_no_variable_behind(shell, store, home, signal):
    (home.bin / "agent").write_text(f"#!/bin/sh\necho pid $$\n{'kill -STOP $$' if signal == 'STOP' else 'exec cat'}\n")
    (home.bin / "agent").chmod(0o755)
    shell.start(env={"ONLY_OLD": "1"})
    enter(shell, store.bakery.cwd, "KEY=new", "ONLY_OLD=", "agent")
    shell.wait_for(r"pid \d")
    if signal == "INT":
        shell.press("C-c")
    shell.wait_for_prompt()
    shell.terminal.enter("claude")
    assert keys(shell.call()) == {"ONLY_OLD": "1"}


def test_variables_with_no_agent_only_change_folder(shell, store):
    enter(shell.start(), store.bakery.cwd, "KEY=new")
    assert shell.state() == (store.bakery.cwd, 0)
    shell.terminal.enter("claude")
    assert keys(shell.call()) == {}
