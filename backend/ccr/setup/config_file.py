"""Changing the config file, with the user's comments and layout left as they are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ccr import atomic, config, paths


@contextmanager
def editing() -> Iterator[Any]:
    import tomlkit

    document = tomlkit.parse(config.text() or f"version = {config.VERSION}\n")
    yield document
    paths.make_private_dir(os.path.dirname(config.path()))
    atomic.edit(config.path(), tomlkit.dumps(document).encode())
