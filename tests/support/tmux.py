"""A real terminal: tmux on a private socket, typed into and read by polling."""

import re
import shutil
import subprocess
import tempfile
import time

from support.home import find_tool

TIMEOUT = 20


def wait_until(condition, describe=lambda: "the condition never held"):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.03)
    return result


class Terminal:
    def __init__(self, home, command, columns=140, lines=40, env=None, cwd=None):
        # A socket's path must be short, which pytest's folders are not.
        self._folder = tempfile.mkdtemp(prefix="ccr-", dir="/tmp")
        self.socket = f"{self._folder}/tmux"
        self._env = {**home.env, "SHELL": "/bin/sh", **(env or {})}
        size = ("-x", str(columns), "-y", str(lines))
        options = ("set", "-g", "status", "off", ";", "set", "-s", "escape-time", "0", ";")
        self.tmux("-f", "/dev/null", *options, "new-session", "-d", *size, "-c", str(cwd or home.path), *command)

    def tmux(self, *args, check=True):
        command = [find_tool("tmux"), "-u", "-S", self.socket, *map(str, args)]
        return subprocess.run(command, env=self._env, capture_output=True, encoding="utf-8", check=check).stdout

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text.replace(";", r"\;") if text.endswith(";") else text)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, line):
        self.type(line + "\r")

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", "-J", *(["-e"] if colours else []))

    def wait_for(self, *patterns, absent=()):
        """The screen, once it matches every pattern and none of `absent`."""

        def matching():
            screen = self.screen()
            found = all(re.search(pattern, screen, re.M) for pattern in patterns)
            return found and not any(re.search(pattern, screen, re.M) for pattern in absent) and screen

        return wait_until(matching, lambda: f"wanted {patterns} without {absent} on:\n{self.screen()}")

    def close(self):
        self.tmux("kill-server", check=False)
        shutil.rmtree(self._folder, ignore_errors=True)
