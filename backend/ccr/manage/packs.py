"""A bundle as one stream: a tar, compressed with zstd, whose first file is the manifest."""

import io
import os
import tarfile
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager, suppress
from typing import IO, cast

from ccr.errors import CcrError
from ccr.manage import versioned
from ccr.manage.bundle import MANIFEST, Contents

MOST_BYTES, MOST_FILES = 8 << 30, 100_000
_LARGEST_MANIFEST = 32 << 20
_LARGEST_HEADER = 64 << 10
Members = Iterator[tuple[str, IO[bytes]]]
"""Each file's name in the bundle, and its content."""


class _Packed(Contents, kw_only=True):
    """With totals, since a tar that is cut between two files looks whole."""

    files: int
    bytes: int


def write(stream: IO[bytes], contents: Contents, files: dict[str, str], is_limited: bool = True) -> None:
    """`files` gives the path of each name in the bundle. Of a file that grows meanwhile, the start is taken."""
    statuses = {name: os.stat(path) for name, path in files.items()}
    size = sum(status.st_size for status in statuses.values())
    packed = _Packed(contents.version, contents.home, contents.sessions, contents.names, files=len(files), bytes=size)
    if is_limited:
        _check_limits(packed)
    manifest = versioned.encode(packed)
    options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
    with zstd.ZstdFile(stream, "w", options=options) as compressed, tarfile.open(fileobj=compressed, mode="w") as tar:
        tar.addfile(_header(MANIFEST, len(manifest), 0), io.BytesIO(manifest))
        for name, path in files.items():
            with open(path, "rb") as file:
                tar.addfile(_header(name, statuses[name].st_size, statuses[name].st_mtime), file)


def _header(name: str, size: int, modified: float) -> tarfile.TarInfo:
    header = tarfile.TarInfo(name)
    header.size, header.mtime, header.mode = size, int(modified), 0o600
    return header


def _check_limits(packed: _Packed) -> None:
    if packed.bytes > MOST_BYTES or packed.files > MOST_FILES:
        raise CcrError("carrying.too_large", size=MOST_BYTES >> 30, count=MOST_FILES)


class _Rationed:
    """tarfile reads a long name whole, at whatever size its header claims."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream
        self.ration = _LARGEST_HEADER

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self.ration -= len(data)
        if self.ration < 0:
            raise tarfile.ReadError("oversized header")
        return data


@contextmanager
def reading(stream: IO[bytes], path: str, is_limited: bool = True) -> Iterator[tuple[Contents, Members]]:
    """`path` is for messages. A pack is known to be whole only once all of its members have been read."""
    try:
        with zstd.ZstdFile(stream) as plain:
            rationed = _Rationed(plain)
            with tarfile.open(fileobj=cast(IO[bytes], rationed), mode="r|") as tar:
                first = tar.next()
                if not first or first.name != MANIFEST:
                    raise tarfile.ReadError("no manifest")
                manifest = _opened(tar, first, _LARGEST_MANIFEST, rationed).read()
                packed = versioned.decode(manifest, _Packed, path, "carrying.bad_pack")
                if is_limited:
                    _check_limits(packed)
                yield packed, _members(tar, packed, rationed)
    except (zstd.ZstdError, tarfile.TarError, EOFError, ValueError, RecursionError) as error:
        raise CcrError("carrying.bad_pack", path=path, reason=error) from error


def is_pack(path: str) -> bool:
    with suppress(CcrError), open(path, "rb") as stream, reading(stream, path):
        return True
    return False


def _opened(tar: tarfile.TarFile, member: tarfile.TarInfo, largest: int, rationed: _Rationed) -> IO[bytes]:
    if not member.isreg() or member.issparse():
        raise tarfile.ReadError(f"{member.name!r} is not a plain file")
    if not 0 <= member.size <= largest:
        raise tarfile.ReadError(f"{member.name!r} is too large")
    rationed.ration = member.size + _LARGEST_HEADER
    return cast(IO[bytes], tar.extractfile(member))


def _members(tar: tarfile.TarFile, packed: _Packed, rationed: _Rationed) -> Members:
    files, size = packed.files, packed.bytes
    while (member := tar.next()) and files > 0:
        yield member.name, _opened(tar, member, size, rationed)
        files, size = files - 1, size - member.size
    if member or files or size:
        raise tarfile.ReadError("the files are not those that the manifest counts")
    while rationed.read(_LARGEST_HEADER):  # The checksum is at the very end.
        pass
