"""The prompt key and Tab, in every shell."""

import re
import subprocess

import pytest

from support.home import BIN
from support.shells import PICKER, PROMPT


def history(shell):
    shell.press("C-u")
    shell.terminal.enter(shell.pick(zsh="clear; fc -l 1; echo end-$$", other="clear; history | cat; echo end-1"))
    return shell.wait_for(r"^end-\d")


def test_the_key_submits_a_command_line_and_keeps_what_was_typed(shell, store):
    shell.start().type("echo half 'typed")
    shell.press("C-g")
    shell.wait_for_picker()
    shell.type("invoice")
    shell.press("C-f")
    shell.wait_for("claude ran", f"{PROMPT} echo half 'typed\\s*\\Z")
    (call,) = shell.home.calls()
    assert call["tty"]
    assert (call["cwd"], call["args"]) == (store.ledger.cwd, ["--resume", store.ledger.id, "--fork-session"])
    assert f"ccr resume {store.ledger.id} --fork" in history(shell)
    assert shell.state()[0] == store.ledger.cwd


def test_cancelling_keeps_the_line(shell, store):
    shell.start().type("echo kept")
    shell.press("C-g")
    shell.wait_for_picker()
    shell.press("Escape")
    shell.wait_for(f"{PROMPT} echo kept\\s*\\Z", absent=[PICKER])
    shell.press("Enter")
    shell.wait_for("^kept$")
    assert not shell.home.calls()


def test_skipping_permissions_applies_once_and_stays_out_of_the_history(shell, store):
    shell.start().press("C-g")
    shell.wait_for_picker()
    shell.press("M-y")
    shell.wait_for("SKIP PERMISSIONS")
    shell.press("Enter")
    assert shell.call(1)["args"] == ["--resume", store.bakery.id, "--dangerously-skip-permissions"]
    shell.press("Up")
    shell.wait_for(f"{store.bakery.id}\\s*\\Z")
    shell.press("Enter")
    assert shell.call(2)["args"] == ["--resume", store.bakery.id]
    listed = history(shell)
    assert store.bakery.id in listed and "yolo" not in listed and "skip" not in listed


@pytest.mark.parametrize("mode", ["insert", "command"])
def test_the_key_in_vi_mode(shell, store, mode):
    shell.start(after=shell.pick(bash="set -o vi", zsh="bindkey -v; KEYTIMEOUT=1", fish="fish_vi_key_bindings"))
    shell.type("echo vi")
    shell.wait_for("echo vi")
    if mode == "command":
        shell.press("Escape")
        shell.type("0~")
        shell.wait_for("Echo vi")
    shell.press("C-g")
    shell.wait_for_picker()
    shell.press("Enter")
    shell.wait_for("claude ran", f"{PROMPT} .cho vi\\s*\\Z")
    assert shell.home.calls()[0]["args"] == ["--resume", store.bakery.id]


def test_another_key_and_another_name(shell, store):
    shell.start(before=shell.pick(fish="set CCR_CMD back; set CCR_KEY alt-r", other="CCR_CMD=back CCR_KEY=alt-r"))
    shell.press("M-r")
    shell.wait_for_picker("back keep")
    shell.press("Enter")
    assert shell.call()["cwd"] == store.bakery.cwd
    assert f"back resume {store.bakery.id}" in shell.terminal.screen()


def test_tab_completes_commands_options_and_ids(shell, store):
    shell.start(after=shell.pick(zsh="autoload -Uz compinit; compinit -u -D"))
    completions = {
        "ccr proj": "ccr projects",
        "ccr list --exp": "ccr list --expired",
        "ccr --sort tok": "ccr --sort tokens",
        "ccr --sort=mes": "ccr --sort=messages",
        "ccr list -p not": "ccr list -p notes/",
        f"ccc view {store.ledger.id[:6]}": f"ccc view {store.ledger.id}",
    }
    for typed, completed in completions.items():
        shell.type(typed + "\t")
        shell.wait_for(f"{PROMPT} {completed}")
        shell.press("C-u")
        shell.wait_for_prompt()
    newest_first = (store.bakery.id, store.ledger.id, store.notes.id)
    # Tab lists nothing when it has something to add, and random ids may begin alike.
    shared = next(n for n in range(36) if len({id[n] for id in newest_first}) > 1)
    shell.type(f"ccr resume {store.bakery.id[:shared]}\t" + shell.pick(bash="\t"))
    screen = shell.wait_for(*(id[:8] for id in newest_first))
    if shell.name != "bash":
        assert screen.index("Pause a") < screen.index("Trace the")


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("ccr list -p my", "ccr list -p my\\ work/"),
        ("ccr list -p my\\ work/in", "ccr list -p my\\ work/inner/"),
        ("ccr list --project=my", "ccr list --project=my\\ work/"),
        ("ccr list --all --sort=mes", "ccr list --all --sort=messages"),
        ("ccr proj", "ccr projects"),
    ],
)
def test_bash_completes_a_folder_as_a_folder_and_nothing_else(picker, home, typed, completed):
    home.folder("my work/inner")
    home.folder("projects")
    picker.start("IFS=$'\\n\\t'; set -u").type(typed + "\t")
    picker.wait_for(rf"{PROMPT} {re.escape(completed)}\s*\Z")


def test_bash_lists_an_options_values_after_an_equals_sign(picker):
    picker.start().type("ccr --sort=\t\t")
    assert "--sort=messages" not in picker.wait_for("messages", rf"{PROMPT} ccr --sort=\s*\Z")


def test_tab_works_with_no_completion_system_loaded(shell, store):
    shell.start()
    for typed, completed in {"ccr sear": "ccr search", "ccr ./sr": "ccr ./src/"}.items():
        shell.type(typed + "\t")
        shell.wait_for(f"{PROMPT} {completed}")
        shell.press("C-u")
        shell.wait_for_prompt()


def test_the_printed_code_loads_silently_and_starts_no_python(shell, store, home):
    code = home.path / "init"
    code.write_text(home.run("init", shell.name, "--cmd", "again").stdout)
    strict = shell.pick(bash="set -euo pipefail; ", zsh="setopt errexit nounset warncreateglobal; ")

    def run(script, path):
        return subprocess.run(
            [shell.path, "-c", script], env={**home.env, "PATH": path}, capture_output=True, text=True
        )

    without_backend = home.env["PATH"].replace(f"{BIN}:", "")
    loaded = run(f"{strict}source ./init", without_backend)
    assert (loaded.returncode, loaded.stdout, loaded.stderr) == (0, "", "")
    assert "install.sh" in run("source ./init; again list", without_backend).stderr
    assert run(f"{strict}source ./init; again --last; pwd", home.env["PATH"]).stdout.endswith(f"{store.bakery.cwd}\n")
