"""The keys that change something: rename, pin, trash, undo, and stopping a process."""

from ccr.catalog import keeping
from ccr.errors import CcrError
from ccr.manage import restore, trash
from ccr.manage.titles import quotable
from ccr.manage.trash import Deletion
from ccr.model import Session
from ccr.picker.dialogs import Confirmation, Menu, Outcome, Question, first_few
from ccr.picker.scheduler import Scheduler
from ccr.picker.view import View
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.terminal import output

_NAMED_IN_NOTICE = 3


class Changes:
    """Each method checks what it can at once, and returns the dialog that does the rest."""

    def __init__(self, view: View, scheduler: Scheduler) -> None:
        self._view = view
        self._changes = view.catalog.changes
        self._scheduler = scheduler
        self._held: list[Deletion] = []
        """Kept out of the system Trash until the picker closes, because macOS may not let them be taken back."""

    def rename(self, session: Session) -> Question:
        self._changes.check_rename(session)
        old = text.one_line(session.title)

        def save(new: str) -> None:
            if new.strip() not in ("", old):
                stored = self._changes.rename(session, new)
                self._scheduler.refresh_again([session.id])
                self._view.notice = t("picker.renamed", title=stored), style.GREEN

        return Question(
            [self._view.described(session), t("picker.rename_heading")], t("picker.rename_prompt"), save, old
        )

    def pin(self, sessions: list[Session]) -> None:
        """Unpins only if all of them are pinned."""
        is_pinned = not all(session.pinned for session in sessions)
        try:
            if is_pinned:
                self._scheduler.look_again()
            problems = keeping.pin(self._view.catalog, sessions, is_pinned)
        finally:
            self._scheduler.refresh_again([session.id for session in sessions])
        key = ("keep.pinned" if is_pinned else "keep.unpinned") + "_several" * (len(sessions) > 1)
        done = t(key, title=quotable(sessions[0].title), count=len(sessions))
        self._view.notice = (
            " ".join([done, *map(output.explain, problems[:1])]),
            style.YELLOW if problems else style.GREEN,
        )

    def trash(self, sessions: list[Session]) -> Question:
        warnings = self._changes.check_trash(sessions)
        warnings[:0] = trash.pinned(sessions)
        heading = self._view.named(sessions)
        for warning in warnings[:_NAMED_IN_NOTICE]:
            lines = text.wrap(output.explain(warning), self._view.columns - 4, 3)
            heading += [self._view.paint(line, style.YELLOW) for line in lines]

        def move() -> None:
            try:
                self._scheduler.look_again()
                self._changes.check_trash(sessions)
                self._held.append(self._changes.hold(sessions))
            finally:
                self._scheduler.refresh_again([session.id for session in sessions])
            self._view.notice = t("picker.trashed", titles=_quoted(self._held[-1].titles)), style.GREEN

        return Confirmation(heading, t("picker.trash_question", count=len(sessions)), move)

    def undo(self) -> Outcome:
        """Asks unless this picker made the deletion, since another may be old or large."""
        if self._held:
            self._restore(self._held[-1])
            return None
        deletion = restore.latest(self._changes.restorable())
        titles = [text.cut(text.one_line(title), self._view.columns - 4) for title in deletion.titles]
        heading = first_few([self._view.paint(title, style.BOLD) for title in titles])
        age = units.age(deletion.manifest.deleted_at.timestamp())
        question = t("picker.restore_question", count=len(titles), age=age)
        return Confirmation(heading, question, lambda: self._restore(deletion))

    def _restore(self, deletion: Deletion) -> None:
        try:
            titles = self._changes.restore(deletion)
        except CcrError as error:
            # Trying again would not help, and would keep Ctrl-Z from the deletion before this one.
            if self._held and error.key in ("changes.in_the_way", "changes.nothing_left"):
                trash.release(self._held.pop())
            raise
        finally:
            self._scheduler.refresh_again(deletion.ids)
        del self._held[-1:]
        self._view.notice = t("picker.restored", titles=_quoted(titles)), style.GREEN

    def stop_process(self) -> Menu:
        from ccr.processes.stop import stop
        from ccr.render.processes import lines

        view = self._view
        view.find_processes(session.cwd for session in view.catalog.sessions)
        view.update()
        if not (processes := view.processes):
            raise CcrError("picker.no_processes")
        labels = lines(processes, view.columns - 5, view.paint)

        def end(number: int) -> None:
            process = processes[number]
            stop(process)
            view.processes = [other for other in processes if other is not process]
            view.update()
            view.notice = t("picker.stopped", command=process.command, pid=process.pid), style.GREEN

        def confirm(number: int) -> Question:
            return Confirmation([labels[number]], t("picker.stop_question"), lambda: end(number))

        return Menu([t("picker.stop_heading")], labels, confirm)

    def close(self) -> list[str]:
        """Send the held deletions to the Trash. Returns the folders of those that had to stay with ccr."""
        held, self._held = self._held, []
        return [folder for deletion in held if (folder := trash.release(deletion))]


def _quoted(titles: list[str]) -> str:
    if len(titles) > _NAMED_IN_NOTICE:
        return t("sessions.count", count=len(titles))
    return ", ".join(t("picker.quoted", title=text.cut(text.one_line(title), 40)) for title in titles)
