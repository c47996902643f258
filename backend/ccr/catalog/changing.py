"""Renaming, trashing and restoring the catalog's sessions. Refresh it after any of them."""

import os

from ccr.catalog import finding
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.manage import prune, recovery, rename, restore, trash
from ccr.manage.bundle import Deletion
from ccr.model import Session


class Changes:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._index = catalog, catalog.index
        catalog.include_every_store()  # A deletion may be any agent's.

    def check_rename(self, session: Session) -> None:
        rename.check(self._index, session)

    def rename(self, session: Session, title: str) -> str:
        return rename.rename(self._index, session, title)

    def check_trash(self, chosen: list[Session], force: bool = False) -> list[CcrError]:
        return trash.check(self._index, chosen, self._catalog.sessions, force)

    def hold(self, chosen: list[Session], force: bool = False, along_with: Deletion | None = None) -> Deletion:
        return trash.hold(self._index, chosen, force, along_with)

    def prunable(self, matching: list[Session]) -> tuple[list[Session], list[CcrError], list[CcrError]]:
        return prune.sort_out(self._index, matching, self._catalog.sessions)

    def space_freed(self, chosen: list[Session]) -> dict[str, int]:
        return prune.space_freed(self._index, chosen)

    def finish_restores(self) -> list[Deletion]:
        """Those that were interrupted."""
        return [deletion for deletion in recovery.finish_interrupted(self._index) if deletion.sessions]

    def restorable(self) -> list[Deletion]:
        return restore.restorable(self._index)

    def restore(self, deletion: Deletion) -> list[str]:
        return restore.restore(self._index, deletion)

    def to_restore(self, reference: str | None, finished: list[Deletion]) -> list[Deletion]:
        """Someone who repeats an interrupted restore means the one that has just been `finished`."""
        if reference is not None and os.path.realpath(reference) in {os.path.realpath(d.folder) for d in finished}:
            return []
        deletions = self.restorable()
        if reference is None:
            moment = (finished[0] if finished else restore.latest(deletions)).manifest.deleted_at
            rest = (deletion for deletion in deletions if all(deletion.name != one.name for one in finished))
            return [deletion for deletion in rest if deletion.manifest.deleted_at == moment]
        if named := [deletion for deletion in deletions if deletion.name == reference]:
            return named
        try:
            session = finding.among(self.sessions_in([*finished, *deletions]), reference)
        except finding.NoMatchError:
            if os.path.exists(reference) or os.path.isabs(reference):
                return [restore.at_path(reference)]
            raise restore.not_found(CcrError("changes.not_in_trash", reference=reference)) from None
        if any(session.id in deletion.ids for deletion in finished):
            return []
        return restore.with_needs(restore.restorable(self._index, session.store), session.id)

    def sessions_in(self, deletions: list[Deletion]) -> list[Session]:
        """Each as of its latest deletion, in the form that `finding` takes."""
        found: dict[tuple[str, str], Session] = {}
        for deletion in deletions:
            moment = deletion.manifest.deleted_at.timestamp()
            for entry in deletion.sessions:
                session = Session(entry.id, entry.agent, "cli", entry.title, entry.cwd, "", moment, moment, number=-1)
                if store := restore.origin_of(self._index, entry):
                    session.store, session.account = store.id, store.account.name
                found.setdefault((session.store, entry.id), session)
        return list(found.values())
