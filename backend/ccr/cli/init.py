"""`init`."""

import os
import re
import sys

import click

from ccr import paths
from ccr.errors import MisuseError
from ccr.render.messages import t


@click.command(help=t("resume.help_init"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.option("--cmd", "name", metavar="NAME", help=t("resume.help_cmd"))
def init_command(shell: str, name: str | None) -> None:
    from glob import glob

    if name is not None:
        if not re.fullmatch("[A-Za-z_][A-Za-z0-9_-]*", name):
            raise MisuseError("resume.bad_name", name=name)
        print(f"set -g CCR_CMD {name}" if shell == "fish" else f"CCR_CMD={name}")
    folder = os.path.join(paths.shell_dir(), shell)
    for path in sorted(glob(f"**/*.{shell}", root_dir=folder, recursive=True), reverse=True):
        with open(os.path.join(folder, path), encoding="utf-8") as file:
            sys.stdout.write(file.read())
