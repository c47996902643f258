"""A scratch home folder, and ways to run ccr in it with nothing of the real environment."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
BIN = Path(sys.executable).parent
TOOLS = Path(os.environ.get("CCR_TEST_TOOLS", ROOT / ".tools"))
CLAUDE_EXPECTED = json.loads((FIXTURES / "claude/EXPECTED.json").read_text())["sessions"]

HUB_VARIABLES = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "SSL_CERT_")) or name.lower().endswith(("_proxy", "_ca_bundle"))
}
"""What it takes to reach the model hub from here."""

_ORIGINAL_PATH = os.environ["PATH"]
_LINKED = ("fzf", "rg", "tmux", "bash", "zsh", "fish", "less", "git", "direnv")


def find_tool(name):
    """A real program: the one that `scripts/test` fetched, else the system's."""
    return shutil.which(name, path=f"{TOOLS}/new/bin{os.pathsep}{_ORIGINAL_PATH}")


def _stand_in(name):
    return f"""#!{sys.executable} -S
import json, os, sys
call = {{"name": {name!r}, "args": sys.argv[1:], "cwd": os.getcwd(), "env": dict(os.environ), "tty": os.isatty(0)}}
with open(os.path.join(os.environ["HOME"], "calls.jsonl"), "a") as log:
    log.write(json.dumps(call) + "\\n")
print({name!r}, "ran")
sys.exit(int(os.environ.get("STAND_IN_STATUS", 0)))
"""


class Home:
    def __init__(self, path):
        self.path = path
        self.bin = path / "bin"
        self.claude = path / ".claude"
        self.projects = self.claude / "projects"
        self.codex = path / ".codex"
        self.cache = path / ".cache/ccr"
        self.data = path / ".local/share/ccr"
        self.tmp = path / "tmp"
        for folder in (self.bin, self.tmp):
            folder.mkdir(parents=True)
        for name in _LINKED:
            if tool := find_tool(name):
                (self.bin / name).symlink_to(tool)
        # These come first on PATH, so that no test can reach a real agent.
        self.stand_in("claude")
        self.stand_in("codex")
        self.env = {
            "HOME": str(path),
            "PATH": f"{self.bin}:{BIN}:/usr/bin:/bin",
            "TMPDIR": str(self.tmp),
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "TERM": "xterm-256color",
            "TZ": "UTC",
            "PYTHONDONTWRITEBYTECODE": "1",  # under a file size limit, Python leaves half a .pyc behind
            "KF_RULE_CACHE_DIR": str(TOOLS / "cache/secret-rules"),  # or each test would compile them
            "CCR_MANAGED_SETTINGS_DIR": str(path / "managed"),
        }

    def with_login_profiles(self):
        """The system's profile may reset PATH, and no test may reach a real agent. Nor may one open a real window."""
        for profile in (".profile", ".zprofile"):
            (self.path / profile).write_text(f"PATH='{self.bin}':$PATH\n")
        (self.folder(".config/fish") / "config.fish").write_text(f"set -gx PATH '{self.bin}' $PATH\n")
        for opener in ("open", "osascript"):
            self.stand_in(opener)
        # With this, even tmux's default socket is the test's own.
        self.env |= {"TMUX_TMPDIR": str(self.tmp)}
        return self

    def stand_in(self, name):
        """A program that only records how it was called; see `calls`."""
        (self.bin / name).unlink(missing_ok=True)
        (self.bin / name).write_text(_stand_in(name))
        (self.bin / name).chmod(0o755)

    def calls(self):
        log = self.path / "calls.jsonl"
        return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []

    def folder(self, name):
        path = self.path / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def with_claude_samples(self):
        shutil.copytree(FIXTURES / "claude", self.claude, dirs_exist_ok=True, ignore=lambda *_: ["EXPECTED.json"])
        return self

    def run(self, *args, program="ccr", status=0, env=None, cwd=None, stdin="", **settings):
        """Run an executable without a terminal. `status=None` accepts any exit status."""
        result = subprocess.run(
            [BIN / program, *map(str, args)],
            env={**self.env, **(env or {})},
            cwd=cwd or self.path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            start_new_session=True,
            timeout=120,
            check=False,
            **settings,
        )
        assert "Traceback (most recent call last)" not in result.stderr, result.stderr
        assert status is None or result.returncode == status, (result.returncode, result.stdout, result.stderr)
        return result

    def json(self, *args, **settings):
        return json.loads(self.run(*args, "--json", **settings).stdout)

    def sessions(self, *args, **settings):
        """`list --all --json`, by id."""
        return {session["id"]: session for session in self.json("list", "--all", *args, **settings)}


def snapshot(folder):
    """Every file under a folder with its bytes, to compare before and after."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
