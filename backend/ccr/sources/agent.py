"""What there is to say about an agent without looking at its files."""

import os
from collections.abc import Sequence

from msgspec import Struct

from ccr.errors import CcrError


class Launch(Struct, frozen=True):
    """How the user wants a session opened."""

    fork: bool = False
    remote: bool = False
    skip_permissions: bool = False


class Agent(Struct, frozen=True, kw_only=True):
    """The argument lists follow the executable, with `{id}` for the session. None is what the agent cannot do."""

    name: str
    """In JSON and in `agent:`."""
    label: str
    """In a sentence."""
    executable: str
    home_variable: str
    default_home: str
    """What that variable stands for when it is unset. An account's folder is a value of it."""
    sessions_in: str
    """Within that."""
    marker: str = "."
    """Within that too: what exists once the agent has run. Without it, its `store` module is not even imported."""
    former_home: str | None = None
    """Where its early versions kept sessions, if that was elsewhere. It counts as a marker too."""
    other_variables: tuple[str, ...] = ()
    """Any others that move its files."""
    resume: tuple[str, ...]
    fork: tuple[str, ...] | None = None
    new: tuple[str, ...] = ()
    remote: tuple[str, ...] | None = None
    skip_permissions: tuple[str, ...] | None = None
    remembers_skipped_permissions: bool = False
    resumes_only_in_place: bool = False
    """In the folder where the session ran."""
    session_variable: str = ""
    """Holds the session's id in the commands that it runs."""
    mcp_scope: tuple[str, ...] | None = None
    """If it has `mcp add`, `get` and `remove`, and reads `skills` in its folder: what makes a server the user's."""
    rename_inside: str | None = None
    """If an open session would put its old name back: the command that renames it from within."""

    @property
    def variables(self) -> tuple[str, ...]:
        return self.home_variable, *self.other_variables

    def resume_command(self, target: str, launch: Launch) -> list[str]:
        if target.startswith("-"):
            raise CcrError("agents.id_is_a_flag", agent=self.label, id=target)
        words = [word.replace("{id}", target) for word in (self._needed("fork") if launch.fork else self.resume)]
        return self._command([*words, *(self._needed("remote") if launch.remote else ())], launch)

    def new_command(self, launch: Launch) -> list[str]:
        return self._command(self.new, launch)

    def _command(self, words: Sequence[str], launch: Launch) -> list[str]:
        return [self.executable, *words, *(self._needed("skip_permissions") if launch.skip_permissions else ())]

    def _needed(self, ability: str) -> tuple[str, ...]:
        words: tuple[str, ...] | None = getattr(self, ability)
        if words is None:
            raise CcrError(f"agents.no_{ability}", agent=self.label)
        return words


class Account(Struct, frozen=True):
    """One of an agent's config folders."""

    agent: Agent
    folder: str
    name: str | None = None
    """None for the default folder, and for the only one."""
    variable: str = ""
    """What the agent's home variable must be for it to use this folder; empty for unset."""
    is_current: bool = True
    """Whether the agent would use it if it were started here, so that its other variables apply."""

    def settings(self) -> dict[str, str]:
        """What makes the agent use this folder. An empty value unsets a variable."""
        misleading = () if self.is_current else filter(os.environ.get, self.agent.other_variables)
        return {self.agent.home_variable: self.variable, **dict.fromkeys(misleading, "")}

    def environment(self) -> dict[str, str]:
        """This process's, for starting the agent in this folder."""
        settings = self.settings()
        return {name: value for name, value in (os.environ | settings).items() if value or name not in settings}
