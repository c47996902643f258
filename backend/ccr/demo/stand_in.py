"""What the demo uses in place of the Trash, and of an agent: `python -m ccr.demo.stand_in AGENT ARGS…`."""

import os
import sys

from ccr import launch, paths
from ccr.manage import system_trash
from ccr.render import units
from ccr.render.messages import t
from ccr.sources.script import inventor


def send2trash(path: str) -> None:
    """Into the Trash under HOME. On macOS the real function would use the user's, whatever HOME is."""
    os.rename(path, os.path.join(paths.make_private_dir(system_trash.places()[0]), os.path.basename(path)))


def main(agent: str, *arguments: str) -> None:
    if not inventor(agent).answer(paths.home(), list(arguments)):
        command = " ".join(map(launch.quote, (agent, *arguments)))
        print(t("demo.would_run", folder=units.folder(os.getcwd()), command=command))


if __name__ == "__main__":
    main(*sys.argv[1:])
