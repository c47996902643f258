"""Real installs, with the dependencies from the package index."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.home import ROOT, TOOLS, find_tool, snapshot
from support.tmux import wait_until
from support.transcripts import session

PYTHON = os.path.realpath(sys.executable)
UV = shutil.which("uv", path=f"{os.environ['PATH']}{os.pathsep}{TOOLS}/bin")
# Taken now, because each test starts by emptying the environment.
INDEX_SETTINGS = {
    "UV_SYSTEM_CERTS": "1",
    **{
        name: value
        for name, value in os.environ.items()
        if re.fullmatch(r"(PIP|UV)_\w*(INDEX|CERT|TLS|CONFIG_FILE)\w*|SSL_CERT_\w+|\w+_CA_BUNDLE|\w+_PROXY", name, re.I)
    },
    "UV_CACHE_DIR": f"{TOOLS}/cache/uv",
    "PIP_CACHE_DIR": f"{TOOLS}/cache/pip",
    "UV_PYTHON_DOWNLOADS": "never",
}

pytestmark = pytest.mark.skipif(not UV, reason="needs uv, which scripts/test provides")


@pytest.fixture(autouse=True)
def no_ccr_on_path(home):
    home.env["PATH"] = f"{home.bin}:/usr/bin:/bin"
    (home.bin / "uv").symlink_to(UV)
    (home.bin / "python3").symlink_to(PYTHON)


@pytest.fixture
def checkout(home):
    folder = home.path / "checkout"
    for name in ("backend", "shell"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "install.sh", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def run(home, *command, status=0, **env):
    env = home.env | INDEX_SETTINGS | env
    done = subprocess.run(command, env=env, input="", capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def resumes_from_the_picker(home, terminal, shell, name="ccr"):
    transcript = session(home, "Mend the leaking tap")
    screen = terminal(find_tool(shell), "-i")
    screen.enter(name)
    screen.wait_for("Mend the leaking tap", "Enter")
    screen.press("Enter")
    (call,) = wait_until(home.calls, screen.screen)
    assert (call["args"], call["cwd"]) == (["--resume", transcript.id], transcript.cwd)
    screen.wait_for("claude ran")
    screen.enter('echo "in $PWD."')
    screen.wait_for(re.escape(f"in {transcript.cwd}."))


def test_a_wheel_built_from_the_sdist_has_every_file_and_resumes_a_session(home, checkout, terminal):
    run(home, "uv", "build", "--python", PYTHON, "--out-dir", "dist", checkout)
    (wheel,) = home.path.glob("dist/*.whl")
    expected = {*snapshot(checkout / "backend"), *(f"ccr/shell/{name}" for name in snapshot(checkout / "shell"))}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("ccr/")} == expected
    assert any(name.startswith("ccr/web/") and name.endswith(".js") for name in expected)
    shutil.rmtree(checkout)
    run(home, "uv", "tool", "install", "--python", PYTHON, wheel)
    run(home, home.path / ".local/bin/ccr", "setup")
    resumes_from_the_picker(home, terminal, "zsh")


def test_installed_from_a_git_url_it_resumes_a_session(home, checkout, terminal):
    git = ("git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], ["commit", "-m", "Add everything"]):
        run(home, *git, *step)
    run(home, "uv", "tool", "install", "--python", PYTHON, f"git+{checkout.as_uri()}")
    shutil.rmtree(checkout)
    run(home, home.path / ".local/bin/ccr", "setup")
    resumes_from_the_picker(home, terminal, "fish")


def test_the_script_installs_with_nothing_but_python(home, checkout, terminal):
    (home.bin / "uv").unlink()
    said = run(home, checkout / "install.sh")
    assert "Linked ccr, ccc, ccr-backend into ~/.local/bin" in said
    assert list(home.data.glob("venv/lib/*/site-packages/ccr/cli/__pycache__/web.*.pyc"))
    assert home.data.stat().st_mode & 0o777 == 0o700
    shutil.rmtree(checkout)
    resumes_from_the_picker(home, terminal, "bash")


def test_the_script_upgrades_and_uninstalls(home, checkout):
    (home.path / ".bashrc").write_text("# mine")
    links = {"CCR_INSTALL_DIR": str(home.path / "my programs"), "XDG_DATA_HOME": str(home.path / "my data")}
    run(home, checkout / "install.sh", "--tip", **links)
    assert list(home.path.glob("my data/ccr/venv/lib/*/site-packages/ccr/cli/__pycache__/web.*.pyc"))
    rc = (home.path / ".bashrc").read_text()
    (checkout / "backend/ccr/render/messages/doctor.py").write_text(
        "MESSAGES = {'help': ('Newer.', ''), 'help_all': 'ab'}"
    )
    run(home, checkout / "install.sh", **links)
    assert (home.path / ".bashrc").read_text() == rc
    assert "could not install" in run(home, checkout / "install.sh", "--from", "gone.whl", status=1, **links)
    assert "Newer." in run(home, home.path / "my programs/ccr", "doctor", "--help")

    (home.folder("my data/ccr/deleted") / "session.jsonl").write_text("{}")
    run(home, checkout / "install.sh", "--uninstall", **links)
    assert (home.path / ".bashrc").read_text() == "# mine"
    assert not os.listdir(home.path / "my programs")
    assert os.listdir(home.path / "my data/ccr") == ["deleted"]


def test_an_environment_of_an_older_python_is_replaced_only_once_the_new_one_works(home, checkout, script):
    old = script("python", 'case "$*" in *version_info*) exit 1 ;; esac', home.folder(".local/share/ccr/venv/bin"))
    before = snapshot(home.data)
    assert "could not install" in run(home, checkout / "install.sh", "--from", "gone.whl", status=1)
    assert snapshot(home.data) == before
    (home.data / "venv").rename(home.data / "venv.old")  # as a killed upgrade leaves it
    home.folder(".local/share/ccr/venv/bin")
    run(home, checkout / "install.sh", "--from", "gone.whl", status=1)
    assert snapshot(home.data) == before
    run(home, checkout / "install.sh")
    assert run(home, old, "-c", "import ccr") == "" and old.is_symlink() and not (home.data / "venv.old").exists()


def test_the_script_prefers_the_python_that_the_project_is_tested_on():
    assert f"\npreferred={(ROOT / '.python-version').read_text()}" in (ROOT / "install.sh").read_text()


def test_the_script_leaves_other_programs_alone(home, checkout, script, terminal):
    script("ccr", "echo router")
    compiler = script("ccc", "echo compiler", home.path / ".local/bin")
    said = run(home, checkout / "install.sh")
    assert "Did not link ccr" in said and "Did not link ccc" in said and "named ccrs" in said
    assert sorted(os.listdir(compiler.parent)) == ["ccc", "ccr-backend"]
    resumes_from_the_picker(home, terminal, "bash", "ccrs")
    run(home, checkout / "install.sh", "--uninstall")
    assert os.listdir(compiler.parent) == ["ccc"] and run(home, compiler) == "compiler\n"


def test_without_debians_venv_package_the_script_names_it(home, script):
    (home.bin / "uv").unlink()
    script("python3", f'case "$*" in *ensurepip* | *"-m pip"*) exit 1 ;; esac\nexec "{PYTHON}" "$@"')
    said = run(home, ROOT / "install.sh", status=1)
    assert f"sudo apt install python3.{sys.version_info.minor}-venv" in said
    assert not home.data.exists()


def test_the_extra_is_dropped_if_the_new_python_cannot_have_it(home, checkout):
    home.folder(".local/share/ccr/venv/lib/python3.14/site-packages/onnxruntime")
    copy = checkout / "install.sh"
    copy.write_text(re.sub(r"(?m)^preferred=.*", "preferred=3.99", copy.read_text()))
    assert "by words alone" in run(home, copy, "--no-rc", PYTHON=PYTHON)
    assert (home.data / "venv/bin/ccr").exists() and not list(home.data.glob("venv/lib/*/site-packages/onnxruntime"))


def test_a_python_that_is_too_old_is_refused(home, script):
    said = run(home, ROOT / "install.sh", status=1, PYTHON=str(script("python3.9", "exit 1")))
    assert "is not Python 3.14 or later" in said
    assert not home.data.exists()


@pytest.mark.parametrize("mac", ["x86_64-apple-darwin", "aarch64-apple-darwin"])
def test_no_dependency_needs_a_compiler_on_a_mac(home, mac):
    command = [UV, "pip", "compile", "--only-binary=:all:", "--python", sys.executable, "--python-platform", mac]
    done = subprocess.run(
        [*command, ROOT / "pyproject.toml"], env=home.env | INDEX_SETTINGS, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
