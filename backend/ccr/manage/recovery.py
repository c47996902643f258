"""Finishing what a killed process left half done. Every command calls this, so it imports next to nothing."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from ccr.errors import CcrError
from ccr.manage import record, scratch

if TYPE_CHECKING:
    from ccr.index.index import Index
    from ccr.manage.bundle import Deletion


def finish_interrupted(index: Index) -> list[Deletion]:
    """It neither waits nor raises: what cannot be done now is tried again. Returns the restores that it finished."""
    scratch.clear_abandoned()
    with suppress(OSError, CcrError):
        if os.listdir(record.pending_dir()):
            from ccr.manage import journal

            with journal.locked(wait=False):
                return journal.finish_abandoned(index)
    return []
