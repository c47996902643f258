"""Captures a search and a blame in the demo, and has Chromium draw them a cell at a time. Then the dashboard.

Run `scripts/screenshot`.
"""

import html
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from ccr.demo import showcase
from support.home import BIN, Home
from support.tmux import Terminal

COLUMNS, LINES = 110, 18
MEMORY = "why were there two orders last night"
LINE = "src/menu/filters.ts:2"
_BACKGROUND, _FOREGROUND = "1b1e26", "dde1ea"
_ANSI = ("1b1e26", "f2777f", "98d185", "e8c476", "7fb2f5", "cf9bef", "6ccbd3", "c4c9d4")
_GREY = "6b7385"
_PAGE = f"""<!doctype html><meta charset="utf-8"><style>
body {{ margin: 0 }}
main {{ width: max-content; display: grid; gap: 10px }}
section {{ padding: 18px 14px; border-radius: 10px; background: #{_BACKGROUND};
  font: 15px/20px "DejaVu Sans Mono", Menlo, "Noto Sans CJK TC", monospace; white-space: pre }}
div {{ display: flex; height: 20px }}
i {{ flex: none; font-style: inherit; text-align: center }}
span {{ display: flex }}
i.bar {{ background: linear-gradient(currentColor 0 0) 4px / 1px 100% no-repeat }}
</style>"""


def search(home: Home) -> str:
    with closing(Terminal(home, (BIN / "ccr", "demo"), COLUMNS, LINES)) as terminal:
        terminal.wait_for("http://localhost")
        terminal.type(MEMORY)
        terminal.wait_for(MEMORY, "^❯.*double orders", "#1 +Three customers")
        return _screen(terminal, "ccr")


def blame(home: Home) -> str:
    with closing(Terminal(home, (BIN / "ccr", "demo", "blame", LINE), COLUMNS, LINES)) as terminal:
        terminal.wait_for("allergen", "resume")
        return _screen(terminal, f"ccr blame {LINE}")


def _screen(terminal: Terminal, command: str) -> str:
    return f"\x1b[32m$\x1b[m \x1b[1m{command}\x1b[m\n{terminal.tmux('capture-pane', '-p', '-e')}"


def to_html(screen: str) -> str:
    def rgb(digits: str) -> tuple[int, int, int]:
        red, green, blue = bytes.fromhex(digits)
        return red, green, blue

    normal, bright = list(map(rgb, _ANSI)), list(map(rgb, (_GREY, *_ANSI[1:])))
    theme = TerminalTheme(rgb(_BACKGROUND), rgb(_FOREGROUND), normal, bright)

    def span(segment: Segment) -> str:
        css = segment.style.get_html_style(theme) if segment.style else ""
        return f'<span style="color: #{_FOREGROUND}; {css}">{"".join(map(_cell, segment.text))}</span>'

    lines = Segment.split_lines(Text.from_ansi(screen.rstrip()).render(Console()))
    return f"<section>{''.join('<div>' + ''.join(map(span, line)) + '</div>' for line in lines)}</section>"


def _cell(character: str) -> str:
    """A fixed width keeps columns straight whichever font has the character. A font's own bars would not join up."""
    if character == "│":
        return '<i class="bar" style="width: 9px"></i>'
    return f'<i style="width: {9 * cell_len(character)}px">{html.escape(character)}</i>'


def dashboard(home: Home, page: Page, picture: Path) -> None:
    showcase.write(str(home.path))
    home.stand_in("kitty")
    command = [str(BIN / "ccc"), "web", "--no-open", "--port", "0"]
    with subprocess.Popen(command, env={**home.env, "DISPLAY": ":0"}, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector("body:not(.scanning) .row >> nth=8")
            page.wait_for_load_state("networkidle")
            page.screenshot(path=picture)
        finally:
            server.terminate()


def main(picture: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home = Home(Path(folder).resolve())
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            device_scale_factor=2, viewport={"width": 1360, "height": 800}
        )
        page.set_content(f"{_PAGE}<main>{to_html(search(home))}{to_html(blame(home))}</main>")
        page.locator("main").screenshot(path=picture, omit_background=True)
        dashboard(home, page, Path(picture).with_name("dashboard.png"))
    print(picture)


if __name__ == "__main__":
    main(sys.argv[1])
