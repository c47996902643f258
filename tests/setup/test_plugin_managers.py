import shutil
import subprocess

import pytest

from support.home import ROOT
from support.transcripts import session

FISH_FOLDERS = ("functions", "conf.d", "completions")


def resumes(home, shell):
    transcript = session(home, "hello")
    done = subprocess.run([shell, "-ic", "ccr --last; pwd"], input="", capture_output=True, text=True)
    assert done.stdout.splitlines() == ["claude ran", transcript.cwd], done.stderr


def test_the_root_has_a_link_for_each_fish_file():
    """fisher installs nothing from folders that are links themselves."""
    links = [link for name in FISH_FOLDERS for link in (ROOT / name).glob("*")]
    assert not any((ROOT / name).is_symlink() for name in FISH_FOLDERS)
    assert {link.readlink().as_posix() for link in links} == {
        f"../{path.relative_to(ROOT)}" for path in ROOT.glob("shell/fish/*/*")
    }
    assert all(link.resolve() == ROOT / "shell/fish" / link.relative_to(ROOT) for link in links)


@pytest.mark.parametrize("plugin", [".", "shell/fish"])
def test_the_files_that_fisher_copies_are_enough(home, plugin):
    for name in FISH_FOLDERS:
        if (ROOT / plugin / name).exists():
            shutil.copytree(ROOT / plugin / name, home.path / ".config/fish" / name)
    resumes(home, "fish")
    assert "fish: a plugin manager" in home.run("setup", "--no-tools").stderr


@pytest.mark.parametrize("plugin", [".", "shell/zsh"])
def test_zsh_managers_can_source_the_plugin_through_a_link_and_from_a_function(home, plugin):
    (home.folder("plugins") / "ccr").symlink_to(ROOT / plugin)
    (home.path / ".zshrc").write_text("load() { source $1 }\nload ~/plugins/ccr/ccr.plugin.zsh\n")
    resumes(home, "zsh")
