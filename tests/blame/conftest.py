import subprocess
import time

import pytest


class Checkout:
    def __init__(self, path):
        self.path = path
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, age=0):
        when = f"{int(time.time() - age)} +0000"
        env = {"PATH": "/usr/bin:/bin", "GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.path, env=env, check=True, capture_output=True, text=True
        ).stdout.strip()

    def write(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content.encode())
        return str(self.path / name)

    def commit(self, subject="Save", age=0):
        self.git("add", "-A")
        self.git("commit", "-qm", subject, age=age)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def checkout(home):
    return lambda name: Checkout(home.folder(name))


@pytest.fixture
def shop(checkout):
    return checkout("shop")
