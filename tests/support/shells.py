"""An interactive shell in tmux with ccr loaded, the way a user has it."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from support.home import ROOT, TOOLS, find_tool
from support.tmux import wait_until

PROMPT = "ready>"
_OLD = TOOLS / "old/bin"
# Such as a bash 3.2. It takes the place of the old bash, and is `sh` in every setup, as on a Mac.
_CHOSEN_BASH = os.environ.get("CCR_TEST_BASH")
_OLD_BASH = os.path.abspath(_CHOSEN_BASH or _OLD / "bash")
_DASH = _OLD_BASH if _CHOSEN_BASH else find_tool("dash")
assert not _CHOSEN_BASH or os.path.exists(_CHOSEN_BASH), f"CCR_TEST_BASH: there is no {_CHOSEN_BASH}"
# Each shell, with the fzf and the `sh` that it is paired with, so that each of those runs every scenario.
SETUPS = {
    "bash": ("/bin/bash", find_tool("fzf"), _DASH),
    "bash4.4-fzf0.60": (_OLD_BASH, _OLD / "fzf", _OLD_BASH),
    "zsh": (find_tool("zsh"), find_tool("fzf"), _OLD_BASH),
    "fish3-fzf0.60": ("/usr/bin/fish", _OLD / "fzf", _DASH),
    "fish": (find_tool("fish"), find_tool("fzf"), _OLD_BASH),
}
_RC = {
    "bash": (".bashrc", f"PS1='{PROMPT} '", f". '{ROOT}/shell/bash/ccr.bash'"),
    "zsh": (".zshrc", f"PS1='{PROMPT} '", f". '{ROOT}/shell/zsh/ccr.plugin.zsh'"),
    "fish": (
        ".config/fish/config.fish",
        f"set fish_greeting; set -g fish_autosuggestion_enabled 0; function fish_mode_prompt; end\n"
        f"function fish_prompt; printf '{PROMPT} '; end",
        f"set -p fish_function_path '{ROOT}/shell/fish/functions'; source '{ROOT}/shell/fish/conf.d/ccr.fish'",
    ),
}
PICKER = r"\] ❯"


def _exists(path):
    return path and os.path.exists(path)


def is_available(setup):
    return all(map(_exists, SETUPS[setup][:2]))


class Shell:
    def __init__(self, home, open_terminal, setup):
        self.home = home
        path, fzf, sh = SETUPS[setup]
        self.path = str(path)
        self.name = os.path.basename(self.path)
        self._open_terminal = open_terminal
        for name, program in {"fzf": fzf, "sh": sh if _exists(sh) else "/bin/sh", self.name: path}.items():
            (home.bin / name).unlink(missing_ok=True)
            (home.bin / name).symlink_to(program)

    def pick(self, **by_shell):
        """The text for this shell; `other` stands for the rest."""
        return by_shell.get(self.name, by_shell.get("other", ""))

    def write_rc(self, before="", after=""):
        name, prompt, load = _RC[self.name]
        rc = self.home.path / name
        rc.parent.mkdir(parents=True, exist_ok=True)
        rc.write_text("\n".join([prompt, before, load, after, ""]))
        # fish would otherwise spend its first start on the manual pages.
        self.home.folder(".local/share/fish/generated_completions")
        self.home.folder(".cache/fish/generated_completions")

    def start(self, before="", after="", **options):
        self.write_rc(before, after)
        self.terminal = self._open_terminal(self.path, "-i", **options)
        self.type, self.press, self.wait_for = self.terminal.type, self.terminal.press, self.terminal.wait_for
        self.wait_for(PROMPT)
        return self

    def open(self, command="ccr", *patterns):
        """Open the picker, and wait until its backend has replaced the first rows."""
        self.terminal.enter(command)
        return self.wait_for_picker(*patterns)

    def wait_for_picker(self, *patterns):
        self.wait_for(PICKER, *patterns, r"─{20}\n.*\S")
        return self.wait_for(PICKER, *patterns, absent=["Reading sessions", "[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]"])

    def wait_for_prompt(self):
        return self.wait_for(rf"{PROMPT} *\s*\Z", absent=[PICKER])

    def rows(self):
        return [line for line in self.terminal.screen().split("\n") if re.search(r"(ago|now|前|剛) │", line)]

    def wait_for_rows(self, *titles):
        def are_listed():
            rows = self.rows()
            return len(rows) == len(titles) and all(title in row for title, row in zip(titles, rows, strict=True))

        wait_until(are_listed, lambda: f"wanted rows {titles} on:\n{self.terminal.screen()}")

    def mark(self, rows=1):
        """A reload clears fzf's marks, so this first waits until none is on its way."""

        def is_at_rest():
            found = self.descendants()
            of_fzf = {process.pid for process in found if process.info["name"] == "fzf"}
            return not any(one.info["ppid"] in of_fzf or one.info["status"] == psutil.STATUS_RUNNING for one in found)

        # For longer than the backend waits before it sends the rest of the rows.
        wait_until(lambda: all(is_at_rest() and not time.sleep(0.04) for _ in range(8)), self.terminal.screen)
        self.press(*["Tab"] * rows)
        return self.wait_for(rf"\({rows}\)")

    def call(self, number=1):
        """How the stand-in agent was started for the nth time."""
        calls = wait_until(lambda: self.home.calls()[number - 1 :], self.terminal.screen)
        self.wait_for_prompt()
        return calls[0]

    def descendants(self):
        """The shell's processes, each with a few facts in `info`. Any of them may end at any time."""
        found = []
        for process in psutil.Process(int(self.terminal.tmux("display", "-p", "#{pane_pid}"))).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.info = process.as_dict(["name", "cmdline", "status", "ppid"], ad_value=())
                found.append(process)
        return found

    def state(self):
        """The shell's folder and the last exit status."""
        report = self.home.path / "state"
        report.unlink(missing_ok=True)
        self.wait_for_prompt()
        status = self.pick(fish="$status", other="$?")
        self.terminal.enter(f"""printf '%s\\0%s\\0' "$PWD" {status} > ~/state""")
        fields = wait_until(lambda: report.exists() and report.read_text().split("\0")[:-1], self.terminal.screen)
        self.wait_for_prompt()
        return fields[0], int(fields[1])


def running_claude(home, session_id):
    """A process that is registered as that session's CLI. The caller ends it."""

    process = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
    entry = {"pid": process.pid, "sessionId": session_id, "startedAt": time.time() * 1000}
    if sys.platform == "linux":
        with open(f"/proc/{process.pid}/stat") as stat:
            entry["procStart"] = stat.read().rpartition(")")[2].split()[19]
    (home.folder(".claude/sessions") / f"{process.pid}.json").write_text(json.dumps(entry))
    return process


def crashed_claude(home, session_id, age=0, **fields):
    """What a killed CLI leaves behind."""
    with subprocess.Popen(["true"]) as process:
        moment = time.time() - age
    path = home.folder(".claude/sessions") / f"{process.pid}.json"
    entry = {"pid": process.pid, "sessionId": session_id, "startedAt": moment * 1000, "procStart": "1", **fields}
    path.write_text(json.dumps(entry))
    os.utime(path, (moment, moment))
