"""Short commands, and the line that shows a process."""

import pytest

from ccr.processes.commands import describe
from ccr.processes.scan import Process
from ccr.render import text
from ccr.render.processes import lines, pane
from ccr.render.style import Palette


@pytest.mark.parametrize(
    ("command", "kind", "short"),
    [
        ("node /app/node_modules/vite/bin/vite.js --host", "tool", "vite"),
        ("node /app/node_modules/.pnpm/next@15/node_modules/next/dist/next.js dev", "tool", "next dev"),
        ("node --require ./setup.js --api-key SECRET server.js SECRET", "tool", "node server.js"),
        ("node -e require('SECRET.js') app.js", "tool", "node"),
        ("python3.12 -uc SECRET.py", "tool", "python"),
        ("python3 -m http.server 8000", "tool", "python -m http.server"),
        ("python manage.py runserver SECRET", "tool", "python manage.py runserver"),
        ("java -Dpassword=SECRET.jar -jar app.jar", "tool", "java app.jar"),
        ("npm run dev:api -- SECRET", "tool", "npm run dev:api"),
        ("npx -y serve SECRET", "tool", "npx serve"),
        ("uvx https://me:SECRET@host/tool", "tool", "uvx"),
        ("redis-server --requirepass SECRET", "other", "redis-server"),
        ("node /home/me/claude/server.js", "tool", "node server.js"),
        ("node /home/me/mcp/server.js", "tool", "node server.js"),
        ("node /lib/node_modules/@anthropic-ai/claude-code/cli.js", "agent", "@anthropic-ai/claude-code"),
        ("/home/me/.local/share/claude/versions/2.1.358 --resume", "agent", "2.1.358"),
        ("node /lib/node_modules/@openai/codex/bin/codex.js", "agent", "@openai/codex"),
        ("codex-aarch64-apple-darwin", "agent", "codex-aarch64-apple-darwin"),
        ("npm exec @playwright/mcp@latest", "helper", "npm exec @playwright/mcp@latest"),
        ("node /app/node_modules/typescript/lib/tsserver.js", "helper", "typescript"),
        ("-zsh", "shell", "zsh"),
        ("bash -lc SECRET", "script", "bash"),
        ("", "other", "?"),
    ],
)
def test_what_a_command_line_is_and_how_it_is_shown(command, kind, short):
    assert describe(command.split()) == (kind, short)


def test_a_title_that_a_program_gave_itself_is_shortened_too():
    assert describe(["next-server (v15.0.1)", "", ""]) == ("tool", "next-server")
    assert describe(["postgres: me SECRET [local] idle"]) == ("other", "postgres")


def test_the_line_and_its_colours(home):
    server = Process(8131, (3000,), 9.0, 310_000_000, "next dev", f"{home.path}/src/bakery")
    assert lines([server], 100, Palette(False)) == [
        "⚙ :3000  next dev  ~/src/bakery  pid 8131  9% CPU  310 MB  http://localhost:3000"
    ]
    calm, busy = lines([server, Process(1, (), 50.0, 1, "tsc", "/a")], 100, Palette(True))
    for painted in ("33m:3000", "36m~/src/bakery", "32mhttp://localhost:3000"):
        assert painted in calm
    assert "31m50% CPU" in busy and "[31m" not in calm


def test_lines_fit_any_width_and_hold_no_escape():
    awkward = Process(123456, (1, 2, 3), 250.0, 10**10, "a\x1b]0;x\x07\nb", "/日本語/\x1b[2J" + "long/" * 30 + "end")
    for columns in range(15, 160):
        (line,) = lines([awkward], columns, Palette(False))
        assert text.width(line) <= columns and line.isprintable()
        assert columns < 40 or "end" in line


def test_other_projects_share_one_line_in_the_picker():
    mine, *others = (Process(n, (3000 + n,), 0.0, 1, "vite", f"/src/app{n}") for n in range(4))

    assert pane([], others, 80, Palette(False)) == ["⚙ 3 processes (Alt-P)  app1 :3001 · app2 :3002 · app3 :3003"]
    own, rest = pane([mine], others, 40, Palette(False))
    assert own.startswith("⚙ :3000  vite  /src/app0") and rest.startswith("⚙ 3 more (Alt-P)") and text.width(rest) == 40
