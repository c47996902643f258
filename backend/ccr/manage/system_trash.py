"""The system's Trash: sending a folder there, and finding it again, which send2trash cannot do."""

import os
import sys
from collections.abc import Callable

from ccr import paths
from ccr.manage import moving


def send(folder: str) -> None:
    """Raises OSError if there is no usable Trash."""
    for place in places():
        # An attempt that was cut short may have left a note, which would make this one choose another name.
        forget(os.path.join(place, os.path.basename(folder)))
    _send2trash()(folder)


def places() -> list[str]:
    """Where a folder from ccr's data folder may land. Each volume has its own Trash."""
    volume = os.path.realpath(paths.data_dir())
    while not os.path.ismount(volume):
        volume = os.path.dirname(volume)
    user = os.getuid()
    if sys.platform == "darwin":
        return [os.path.join(paths.home(), ".Trash"), os.path.join(volume, f".Trashes/{user}")]
    on_volume = (os.path.join(volume, name) for name in (f".Trash/{user}", f".Trash-{user}"))
    return [os.path.join(trash, "files") for trash in (os.path.join(_data_home(), "Trash"), *on_volume)]


def forget(path: str) -> None:
    """Remove the note that a freedesktop.org Trash keeps beside an item, if the item is not there."""
    files, name = os.path.split(path)
    note = os.path.join(os.path.dirname(files), "info", name + ".trashinfo")
    if os.path.basename(files) == "files" and os.path.lexists(note) and not moving.status_of(path):
        os.unlink(note)


def _data_home() -> str:
    return os.path.dirname(paths.data_dir())


def _send2trash() -> Callable[[str], None]:
    # send2trash reads the variable as it is imported, and takes an empty one for the current folder.
    original = os.environ.get("XDG_DATA_HOME")
    if original is not None:
        os.environ["XDG_DATA_HOME"] = _data_home()
    try:
        from send2trash import send2trash
    finally:
        if original is not None:
            os.environ["XDG_DATA_HOME"] = original
    return send2trash
