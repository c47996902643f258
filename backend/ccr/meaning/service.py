"""Whether ranking by meaning is on, and its model. A search never waits for vectors, and never uses the network."""

import fcntl
import os
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ccr import config, paths
from ccr.errors import CcrError
from ccr.index.index import Index
from ccr.index.vectors import VectorTable, clear
from ccr.model import Progress

if TYPE_CHECKING:
    from threading import Thread

    from ccr.meaning.model import Model
    from ccr.meaning.vectors import Space

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_LOOK_FOR_NEW_VECTORS_AFTER = 3.0
_LOWEST_PRIORITY = 19
_EXTRA = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
Likeness = Callable[[Collection[str], list[str]], dict[str, float]]
"""Given the keys in scope and some candidates: how near in meaning those are, and the nearest others."""


def models_dir() -> str:
    return os.path.join(paths.data_dir(), "models")


def folder_of(model: str) -> str:
    """`model` is a name on the Hub, or a folder of the user's."""
    path = os.path.expanduser(model)
    return path if os.path.isabs(path) else os.path.join(models_dir(), model.replace("/", "--"))


def require_extra() -> None:
    for module in _EXTRA:
        if not find_spec(module):
            raise CcrError("meaning.no_extra", module=module)


def load(model: str) -> Model:
    require_extra()
    try:
        from ccr.meaning.model import Model

        return Model(folder_of(model))
    except ImportError as error:
        raise CcrError("meaning.no_extra", module=error.name) from error


class Meaning:
    def __init__(self, index: Index) -> None:
        self.name = config.load().meaning
        """Empty if it is off."""
        self.trouble: CcrError | None = None
        """Why it is on but not at work."""
        self._index = index
        self._model: Model | None = None
        self._loading: Thread | None = None
        self._space: Space | None = None
        self._space_good_until = 0.0

    def model(self) -> Model | None:
        if self._loading and self._loading.is_alive():
            return None
        if self.name and not (self._model or self.trouble):
            self._load()
        return self._model

    def _load(self) -> None:
        try:
            self._model = load(self.name)
        except CcrError as error:
            self.trouble = error

    def load_aside(self) -> None:
        """For a front end that stays open. Searches go by words alone until it is done."""
        if self.name and not self._loading:
            from threading import Thread

            self._loading = Thread(target=self._load, daemon=True)
            self._loading.start()

    def forget_vectors(self) -> None:
        """The sessions have changed."""
        self._space = None

    def likeness_to(self, text: str) -> Likeness | None:
        if not (model := self.model()):
            return None
        from ccr.meaning.vectors import Space

        if self._space is None or time.monotonic() > self._space_good_until:
            table = VectorTable(self._index.cache, model.id)
            is_first, self._space, self._space_good_until = self._space is None, Space(table), float("inf")
            if table.outdated() and not self._index.cache.unusable_because:
                self._space_good_until = time.monotonic() + _LOOK_FOR_NEW_VECTORS_AFTER
                if is_first:
                    _start_updating()
        return partial(self._space.likeness, model.embed(text))

    def outdated(self, model: Model) -> set[str]:
        return {key for key, _, _ in VectorTable(self._index.cache, model.id).outdated()}

    def updating(self, model: Model, wait: bool) -> Iterator[Progress]:
        """Makes the vectors that are lacking. Unless told to wait, it leaves that to another process that is at it."""
        from ccr.meaning.vectors import update

        os.nice(_LOWEST_PRIORITY)
        with suppress(BlockingIOError), self._turn_to_write(wait):
            for progress in update(self._index, model):
                if config.load().meaning != self.name:
                    return
                yield progress

    def remove_stored(self) -> None:
        import shutil

        shutil.rmtree(models_dir(), ignore_errors=True)
        with self._turn_to_write(wait=True):
            clear(self._index.cache)

    @contextmanager
    def _turn_to_write(self, wait: bool) -> Iterator[None]:
        path = os.path.join(paths.make_private_dir(self._index.cache.folder), "meaning.lock")
        with open(path, "ab", opener=paths.open_private) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield


def _start_updating() -> None:
    from subprocess import DEVNULL, run

    # The shell leaves it to the system, so that it outlives ccr and holds none of its pipes.
    command = ["sh", "-c", '"$@" &', "sh", sys.executable, "-P", "-m", "ccr", "meaning", "update"]
    with suppress(OSError):
        run(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
