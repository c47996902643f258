"""The generated parts of the manual. Run this file to write them."""

import re
from pathlib import Path

import click

from ccr.cli import main
from ccr.picker.keys import keys
from ccr.render import messages

DOCS = Path(__file__).resolve().parents[2] / "docs"


def commands_page():
    page = "# Commands\n\n`ccc` takes the same commands, and lists every agent. `scripts/docs` writes this page.\n"
    for name in (main.PICKER, *main.COMMANDS):
        title = f"ccr {name}".strip()
        command = main.command_named(name)
        context = click.Context(command, info_name=title, terminal_width=110)
        page += f"\n## {title}\n\n```text\n{command.get_help(context)}\n```\n"
    return page


def keys_page():
    rows = (
        f"| {key.label} | {'`ccc`: ' * key.only_with_several_agents}{messages.t(f'picker.key_{key.action}')} |\n"
        for key in keys(several_agents=True)
    )
    table = f"<!-- keys -->\n| Key | Action |\n|---|---|\n{''.join(rows)}<!-- /keys -->"
    return re.sub("<!-- keys -->.*<!-- /keys -->", table, (DOCS / "keys.md").read_text(), flags=re.S)


def pages():
    messages.set_language("en")
    return {DOCS / "commands.md": commands_page(), DOCS / "keys.md": keys_page()}


if __name__ == "__main__":
    for path, content in pages().items():
        path.write_text(content)
