"""Reading a `.jsonl.zst` rollout as a stream."""

import io
from collections.abc import Callable
from compression import zstd


class Unpacked(io.BufferedIOBase):
    """Raises OSError for damaged data, like any other file that cannot be read.

    Seeking backwards means unpacking from the start, and the reader steps back over every long line. So a second
    stream trails the first, and the two swap there.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._streams = [zstd.open(path), zstd.open(path)]

    def read(self, size: int | None = -1) -> bytes:
        return self._checked(self._streams[0].read, size)

    def readline(self, size: int | None = -1) -> bytes:
        return self._checked(self._streams[0].readline, size)

    def tell(self) -> int:
        return self._streams[0].tell()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if offset < self.tell():
            self._streams.reverse()
        return self._streams[0].seek(offset, whence)

    def close(self) -> None:
        for stream in getattr(self, "_streams", ()):
            stream.close()
        super().close()

    def _checked(self, read: Callable[[int], bytes], size: int | None) -> bytes:
        try:
            return read(-1 if size is None else size)
        except (zstd.ZstdError, EOFError) as error:
            raise OSError(0, str(error), self._path) from error
