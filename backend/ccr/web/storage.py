"""The little that the dashboard keeps between runs, in ccr's private data folder."""

import os

from ccr import atomic, paths


def path(name: str) -> str:
    return os.path.join(paths.make_private_dir(os.path.join(paths.data_dir(), "web")), name)


def recall(name: str) -> str:
    try:
        with open(path(name), encoding="ascii", errors="ignore") as file:
            return file.read().strip()
    except FileNotFoundError:
        return ""


def remember(name: str, value: str) -> None:
    atomic.write(path(name), f"{value}\n".encode())
