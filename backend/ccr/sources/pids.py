"""Whether the pid in an agent's file still stands for the process that wrote it."""

# A process that began this long after the file was written is another one with the same pid.
_CLOCK_SLACK = 5.0


def arguments_of(pid: int, written: float | None) -> list[str] | None:
    """That process's command line, which is empty if it cannot be read; None if the process has ended."""
    if not 0 < pid < 2**31:
        return None

    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE or (written and process.create_time() > written + _CLOCK_SLACK):
            return None
        return process.cmdline()
    except psutil.NoSuchProcess:
        return None
    except (psutil.Error, OSError, SystemError, RuntimeError):  # psutil lets the last two through on macOS
        return []
