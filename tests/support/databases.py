"""Changing and holding an agent's database, as the agent would."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

_HOLDER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript(sys.argv[2])
print(flush=True)
sys.stdin.read()
"""
LOCK = "PRAGMA locking_mode = EXCLUSIVE; BEGIN IMMEDIATE; CREATE TABLE lock (x); COMMIT; BEGIN EXCLUSIVE"


def change(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement, values)


@contextmanager
def held(path, script="SELECT * FROM sqlite_master", program=sys.executable, arguments=()):
    """Another process runs `script` in WAL mode, and keeps the database open."""
    command = [program, "-c", _HOLDER, path, f"PRAGMA journal_mode = WAL; {script}", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def python_named(home, name):
    """A process of this has an agent's name."""
    link = home.folder("named") / name
    link.symlink_to(shutil.which(sys.executable))
    return link
