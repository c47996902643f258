"""`init`."""

import os
import sys

import click

from ccr import paths
from ccr.cli.command import command


@command("resume.help_init")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.option("--cmd", "name", metavar="NAME", help="resume.help_cmd")
def init_command(shell: str, name: str | None) -> None:
    from glob import glob

    if name is not None:
        from ccr.setup.steps import check_name

        check_name(name)
        print(f"set -g CCR_CMD {name}" if shell == "fish" else f"CCR_CMD={name}")
    folder = os.path.join(paths.shell_dir(), shell)
    for path in sorted(glob(f"**/*.{shell}", root_dir=folder, recursive=True), reverse=True):
        with open(os.path.join(folder, path), encoding="utf-8") as file:
            sys.stdout.write(file.read())
