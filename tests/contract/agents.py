"""The real CLIs from npm, set up in a scratch home to talk to the mock model, and driven in a terminal."""

import json
import os

from support.home import BIN, TOOLS, find_tool
from support.tmux import wait_until

PACKAGES = TOOLS / "agents"
NODE = find_tool("node")
_KEY = "sk-ant-not-a-real-key-0123456789abcdef"
_ENDED = "ended with status"


class Agent:
    name: str
    program: str
    """The ccr executable that lists it."""
    options: tuple[str, ...]
    ready: str
    """On screen once it takes input."""
    headless: tuple[str, ...]
    picker: tuple[str, ...]

    def __init__(self, home, terminal, model):
        self.home, self.model, self._terminal = home, model, terminal
        self.project, self.other = home.folder("project"), home.folder("other")
        self.configure()

    def link(self, name, program):
        assert program and os.path.exists(program), f"{name} is not installed; run scripts/contract-tests"
        (self.home.bin / name).unlink(missing_ok=True)
        (self.home.bin / name).symlink_to(program)

    def ccr(self, *args, **settings):
        return self.home.run(*args, program=self.program, **settings)

    def sessions(self):
        return self.home.sessions(program=self.program)

    def open(self, *command, cwd):
        return self._terminal("sh", "-c", f'"$@"; echo {_ENDED} $?; exec cat', "sh", *command, cwd=cwd)

    def start(self, *args):
        return self.open(self.home.bin / self.name, *args, *self.options, cwd=self.project)

    def resume(self, id, *options):
        """Through ccr, and from a folder that is not the session's."""
        return self.open(BIN / self.program, "resume", id, *options, "--", *self.options, cwd=self.home.path)

    def ask(self, screen, prompt):
        self._submit(screen, prompt)
        screen.wait_for(f"heard {prompt.split()[-1]}", absent=["esc to interrupt"])

    def quit(self, screen):
        self._submit(screen, "/exit")
        self.wait_for_exit(screen)

    def wait_for_exit(self, screen):
        screen.wait_for(f"{_ENDED} 0")

    def _submit(self, screen, text):
        screen.wait_for(self.ready)
        # As a paste, since an Enter straight after fast typing is taken for a line break.
        screen.type(f"\x1b[200~{text}\x1b[201~")
        screen.wait_for(text)
        screen.press("Enter")

    def converse(self, screen, prompt):
        self.ask(screen, prompt)
        self.quit(screen)

    def new_session(self, prompt):
        self.converse(self.start(), prompt)
        return self.only_session()

    def only_session(self):
        (session,) = wait_until(lambda: self.home.json("list", program=self.program))
        return session


class Claude(Agent):
    name, program = "claude", "ccr"
    options = ("--permission-mode", "acceptEdits")
    ready = "accept edits on"
    headless = ("-p",)
    picker = ("--resume",)

    def configure(self):
        self.link("claude", next(PACKAGES.glob("claude/node_modules/@anthropic-ai/claude-code-*/claude"), None))
        self.home.env |= {
            "ANTHROPIC_API_KEY": _KEY,
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        settings = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [_KEY[-20:]]},
            "projects": {str(folder): {"hasTrustDialogAccepted": True} for folder in (self.project, self.other)},
        }
        (self.home.path / ".claude.json").write_text(json.dumps(settings))


class Codex(Agent):
    name, program = "codex", "ccc"
    # The daemon would copy 300 MB into the scratch home, and outlive the test.
    options = ("--no-daemon",)
    ready = r"(?i)gpt-.* · ~/"
    headless = ("exec", "--skip-git-repo-check")
    picker = ("resume",)

    def configure(self):
        self.link("codex", PACKAGES / "codex/node_modules/@openai/codex/bin/codex.js")
        self.link("node", NODE)
        self.home.env["MOCK_KEY"] = _KEY
        (self.home.folder(".codex") / "config.toml").write_text(f"""
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
projects."{self.project}".trust_level = "trusted"
projects."{self.other}".trust_level = "trusted"

[model_providers.mock]
name = "mock"
base_url = "{self.model.url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
""")
