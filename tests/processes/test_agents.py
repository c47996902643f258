"""Which command lines are an agent's own, and which only look like one."""

import pytest

from ccr.processes.commands import describe

MODULES = "/usr/lib/node_modules"


@pytest.fixture
def kind_of(home):
    project = home.folder("project")
    for name in ("bin/gemini", "bin/vibe", "project/pi", "project/node_modules/.bin/qwen", "project/.venv/bin/vibe"):
        (home.path / name).parent.mkdir(parents=True, exist_ok=True)
        (home.path / name).touch()
    return lambda command: describe(command.replace("~", str(home.path)).split(), str(project)).kind


@pytest.mark.parametrize(
    "command",
    [
        "claude",
        "codex app-server",
        "opencode serve",
        f"{MODULES}/opencode-ai/bin/.opencode",
        f"{MODULES}/opencode-ai/node_modules/opencode-linux-x64-baseline/bin/opencode",
        "node --max-old-space-size=8192 ~/bin/gemini",
        f"node {MODULES}/@google/gemini-cli/bundle/gemini.js",
        "npm exec @google/gemini-cli@latest",
        "pnpm dlx opencode-ai",
        f"node {MODULES}/@github/copilot/npm-loader.js",
        f"{MODULES}/@github/copilot-linux-x64/copilot",
        "pi",
        f"node {MODULES}/@earendil-works/pi-coding-agent/dist/bundle/cli.js",
        "node ~/project/node_modules/.bin/qwen",
        f"node --expose-gc {MODULES}/@qwen-code/qwen-code/cli.js",
        "kimi-code",
        "Kimi Code",
        f"node {MODULES}/@moonshot-ai/kimi-code/dist/main.mjs",
        "~/.local/bin/goose session",
        f"node {MODULES}/@aaif/goose/dist/tui.js",
        "python3.12 ~/bin/vibe",
        "python ~/project/.venv/bin/vibe",
        "/opt/tools/lib/python3.12/site-packages/vibe/_bin/vibe-rs",
        "vibe-app-server",
        "uv tool uvx --from mistral-vibe vibe",
        "cline",
        f"{MODULES}/@cline/cli-linux-x64/bin/cline --cline-hub-daemon --port 25463",
        "/opt/homebrew/bin/crush",
        f"node {MODULES}/@charmland/crush/run-crush.js",
        "sh ~/bin/gemini",
    ],
)
def test_an_agents_own_process_is_known(kind_of, command):
    assert kind_of(command) == "agent"


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("python pi", "tool"),
        ("python pi.py", "tool"),
        ("python -m vibe", "tool"),
        ("node gemini.js", "tool"),
        ("node ~/pi/versions/server.js", "tool"),
        ("node ~/project/node_modules/@acme/copilot/server.js", "tool"),
        ("node ~/project/node_modules/vibe/index.js", "tool"),
        ("npm run cline", "tool"),
        ("yarn cline", "tool"),
        ("npm install @openai/codex", "tool"),
        ("./target/debug/crush", "other"),
        ("~/project/bin/goose", "other"),
        ("/tmp/go-build123/b001/exe/pi", "other"),
        ("vibe-code", "other"),
        ("bash pi", "script"),
    ],
)
def test_a_users_program_with_a_like_name_is_not(kind_of, command, kind):
    assert kind_of(command) == kind
