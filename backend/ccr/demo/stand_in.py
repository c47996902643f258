"""What the demo runs in place of an agent: `python -m ccr.demo.stand_in AGENT ARGS…`."""

import os
import sys

from ccr import launch, paths
from ccr.render import units
from ccr.render.messages import t
from ccr.sources.script import inventor


def main(agent: str, *arguments: str) -> None:
    if not inventor(agent).answer(paths.home(), list(arguments)):
        command = " ".join(map(launch.quote, (agent, *arguments)))
        print(t("demo.would_run", folder=units.folder(os.getcwd()), command=command))


if __name__ == "__main__":
    main(*sys.argv[1:])
