"""scripts/test on a machine that lacks programs, with a stand-in package manager."""

import shutil
import subprocess

import pytest

from support.home import ROOT


@pytest.fixture
def run_tests(home):
    checkout = home.folder("checkout")
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    only = home.folder("only")
    for name in ("sh", "dirname", "env", "id", "mktemp", "printenv", "rm", "sed"):
        (only / name).symlink_to(shutil.which(name))

    def run(apt_status):
        programs = {
            checkout / "scripts/tools": "",
            home.folder("checkout/.venv/bin") / "pytest": "echo tests ran",
            only / "sudo": '"$@"',
            only / "apt-get": f'echo "apt-get $*"; exit {apt_status}',
        }
        for path, code in programs.items():
            path.write_text(f"#!/bin/sh\n{code}\n")
            path.chmod(0o755)
        variables = {**home.env, "PATH": str(only)}
        return subprocess.run([checkout / "scripts/test"], env=variables, capture_output=True, text=True)

    return run


def test_what_is_missing_is_installed_and_the_tests_run(run_tests):
    *_, installed, last = run_tests(apt_status=0).stdout.splitlines()
    assert {"install", "tmux", "zsh", "ripgrep", "direnv"} <= set(installed.split())
    assert last == "tests ran"


def test_an_install_that_fails_ends_with_the_command_to_run(run_tests):
    result = run_tests(apt_status=1)
    assert result.returncode == 1 and "tests ran" not in result.stdout
    assert "To install:" in result.stderr
