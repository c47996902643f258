"""Failures that the user should read. They carry a catalogue key, so that any layer can raise one in any language."""


class CcrError(Exception):
    """Something could not be done (exit status 1)."""

    exit_status = 1

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key, values)
        self.key = key
        self.values = values

    def __reduce__(self) -> tuple[object, ...]:
        """So that one can come back from a worker process."""
        return type(self), (self.key,), vars(self)


class MisuseError(CcrError):
    """The command line itself is wrong (exit status 2)."""

    exit_status = 2


class AbandonedError(Exception):
    """Nobody is waiting for this result any more."""
