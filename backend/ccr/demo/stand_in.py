"""What the demo uses in place of the Trash, and of an agent: `python -m ccr.demo.stand_in AGENT ARGS…`."""

import os
import sys

from ccr import paths
from ccr.manage import system_trash
from ccr.sources.script import inventor


def send2trash(path: str) -> None:
    """Into the Trash under HOME. On macOS the real function would use the user's, whatever HOME is."""
    os.rename(path, os.path.join(paths.make_private_dir(system_trash.places()[0]), os.path.basename(path)))


if __name__ == "__main__":
    agent = inventor(sys.argv[1])
    sys.exit(not (hasattr(agent, "answer") and agent.answer(paths.home(), sys.argv[2:])))
