"""Downloading fzf or ripgrep from its makers' release, checked against their published checksums."""

import hashlib
import io
import os
import platform
import ssl
import tarfile
from http.client import HTTPException
from typing import NamedTuple
from urllib.request import urlopen

import truststore

from ccr.errors import CcrError

# The one that the tests run; see scripts/tools.
FZF_VERSION = "0.73.1"
RIPGREP_VERSION = "15.1.0"

_SIZE_LIMIT = 64 << 20
# What `uname` says, and what fzf and ripgrep call it.
_PLATFORMS = {
    ("Darwin", "arm64"): ("darwin_arm64", "aarch64-apple-darwin"),
    ("Darwin", "x86_64"): ("darwin_amd64", "x86_64-apple-darwin"),
    ("Linux", "aarch64"): ("linux_arm64", "aarch64-unknown-linux-gnu"),
    ("Linux", "armv7l"): ("linux_armv7", "armv7-unknown-linux-gnueabihf"),
    ("Linux", "s390x"): ("linux_s390x", "s390x-unknown-linux-gnu"),
    ("Linux", "x86_64"): ("linux_amd64", "x86_64-unknown-linux-musl"),
}


class Release(NamedTuple):
    folder: str
    archive: str
    checksums: str
    member: str
    """The executable's path inside the archive."""


def release_of(program: str) -> Release:
    machine = (platform.system(), platform.machine())
    if machine not in _PLATFORMS:
        raise CcrError("setup.no_release", machine=" ".join(machine))
    fzf_platform, ripgrep_platform = _PLATFORMS[machine]
    if program == "fzf":
        archive, checksums = f"fzf-{FZF_VERSION}-{fzf_platform}.tar.gz", f"fzf_{FZF_VERSION}_checksums.txt"
        return Release(f"junegunn/fzf/releases/download/v{FZF_VERSION}", archive, checksums, "fzf")
    stem = f"ripgrep-{RIPGREP_VERSION}-{ripgrep_platform}"
    folder = f"BurntSushi/ripgrep/releases/download/{RIPGREP_VERSION}"
    return Release(folder, f"{stem}.tar.gz", f"{stem}.tar.gz.sha256", f"{stem}/rg")


def download(program: str) -> bytes:
    """The executable itself. Nothing is unpacked to disk, so no name in the archive can decide where a file goes."""
    release = release_of(program)
    listed = (line.split() for line in _get(release, release.checksums).decode(errors="replace").splitlines())
    published = [words[0].lower() for words in listed if words and words[-1].lstrip("*") == release.archive]
    if not published:
        raise CcrError("setup.no_checksum", file=release.archive)
    archive = _get(release, release.archive)
    if hashlib.sha256(archive).hexdigest() != published[0]:
        raise CcrError("setup.bad_checksum", file=release.archive)
    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as files:
            member = files.getmember(release.member)
            if member.isfile() and member.size <= _SIZE_LIMIT and (content := files.extractfile(member)):
                return content.read()
    except tarfile.TarError, KeyError, EOFError:
        pass
    raise CcrError("setup.bad_archive", file=release.archive, member=release.member)


def _get(release: Release, name: str) -> bytes:
    site = os.environ.get("CCR_RELEASES_URL") or "https://github.com"
    address = f"{site.rstrip('/')}/{release.folder}/{name}"
    try:
        # python.org's Python for macOS comes with no certificates of its own.
        with urlopen(address, timeout=30, context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)) as response:
            content: bytes = response.read(_SIZE_LIMIT)
    except (OSError, HTTPException, ValueError) as error:
        raise CcrError("setup.no_download", address=address, reason=getattr(error, "reason", error)) from error
    return content
