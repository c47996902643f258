import io
import os
import resource
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccr.setup import block, shells
from support.home import BIN, snapshot

RC = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
IS_FUNCTION = {"bash": "typeset -f {} >/dev/null", "zsh": "typeset -f {} >/dev/null", "fish": "functions -q {}"}
every_shell = pytest.mark.parametrize("shell", RC)


def setup(home, *args, **settings):
    return home.run("setup", "--no-tools", *args, **settings).stderr


def uninstall(home, **settings):
    return home.run("setup", "--uninstall", **settings).stderr


def in_new_shell(home, shell, code, **env):
    """What an interactive shell prints, when PATH has no ccr to begin with."""
    env = {**home.env, "PATH": f"{home.bin}:/usr/bin:/bin", **env}
    done = subprocess.run(
        [home.bin / shell, "-ic", code], env=env, input="", capture_output=True, text=True, start_new_session=True
    )
    # Without a terminal, bash remarks on job control.
    complaints = [
        line for line in done.stderr.splitlines() if "job control" not in line and "process group" not in line
    ]
    assert not complaints
    return done.stdout


def has_function(home, shell, name, **env):
    return "yes" in in_new_shell(home, shell, IS_FUNCTION[shell].format(name) + " && echo yes", **env)


@every_shell
def test_a_new_shell_has_the_function_and_finds_the_backend(home, shell):
    assert f"{shell}: created ~/{RC[shell]}" in setup(home)
    assert in_new_shell(home, shell, "true") == ""
    assert has_function(home, shell, "ccr")
    assert in_new_shell(home, shell, "ccr list --json").strip() == "[]"
    assert str(BIN) not in in_new_shell(home, shell, "echo $PATH")


@every_shell
def test_starting_a_shell_starts_no_python(home, script, shell):
    setup(home, "--tip")
    for name in ("ccr-backend", "python", "python3"):
        script(name, 'echo >>"$HOME/started"')
    assert in_new_shell(home, shell, "true").count("Tip: ccr finds") == 1
    assert not (home.path / "started").exists()


def test_the_tip_waits_until_powerlevel10ks_instant_prompt_is_over(home, terminal):
    # Like the theme, this holds back all output until the first prompt is expanded.
    (home.path / ".zshrc").write_text(
        "__p9k_instant_prompt_active=1; exec {screen}>&1 >~/too-early\n"
        "over() { exec >&$screen }; functions -M over; setopt prompt_subst; PS1='${$((over()))+}ready> '\n"
    )
    setup(home, "--tip")
    window = terminal(home.bin / "zsh", "-i")
    window.wait_for("ready>", "Tip: ccr finds")
    assert (home.path / "too-early").read_text() == ""
    window.enter("echo $((6 * 7))")
    window.wait_for("^42.*\nready>", absent=["Tip"])


@every_shell
def test_the_block_is_silent_once_ccr_is_gone(home, shell):
    setup(home, "--tip")
    rc = home.path / RC[shell]
    rc.write_text(rc.read_text().replace("/shell/", "/gone/"))
    assert in_new_shell(home, shell, "echo ready") == "ready\n"


@every_shell
def test_awkward_folder_names_are_quoted(home, shell):
    data = home.folder("it's $(here) \\ 資料")
    setup(home, env={"XDG_DATA_HOME": str(data)})
    assert in_new_shell(home, shell, "command -v ccr-backend") == f"{data}/ccr/path/ccr-backend\n"


def test_python_m_ccr_sets_up_the_same_backend(home):
    home.run("-m", "ccr", "setup", "--no-tools", program="python")
    assert (home.data / "path/ccr-backend").resolve() == (BIN / "ccr-backend").resolve()


def test_a_second_run_changes_nothing_and_keeps_the_choices(home):
    setup(home, "--tip", "--cmd", "back")
    before = snapshot(home.path)
    assert setup(home).count("is up to date") >= 3
    assert snapshot(home.path) == before
    assert "updated" in setup(home, "--no-tip")
    assert "Tip" not in (home.path / ".zshrc").read_text()
    assert "CCR_CMD=back" in (home.path / ".zshrc").read_text()


@pytest.mark.parametrize(
    "content", [b"", b"\n", b"alias a=b", b"alias a=b\n\n\n", b"# caf\xe9 \xff\n", b"# one\r\n# two\r\n", b"# one\r"]
)
def test_uninstall_restores_each_file_byte_for_byte(home, content):
    home.folder(".config/fish")
    for name in RC.values():
        (home.path / name).write_bytes(content)
        (home.path / name).chmod(0o640)
    before = snapshot(home.path)
    setup(home)
    assert (home.path / ".zshrc").read_bytes().startswith(content)
    assert b"\n" + block.START.encode() in b"\n" + (home.path / ".zshrc").read_bytes()
    uninstall(home)
    assert snapshot(home.path) == before
    assert (home.path / ".zshrc").stat().st_mode & 0o777 == 0o640


@given(st.lists(st.sampled_from([b"\n", b"\r", b"\r\n", b"x", b"\xff", b"# ccr", b"\\", b"\0"])).map(b"".join))
def test_any_content_survives_a_block_coming_changing_and_going(home, content):
    rc = home.path / "rc"
    rc.write_bytes(content)
    assert block.write(str(rc), "first\n")
    assert block.write(str(rc), "second\n")
    assert block.read(str(rc))[0] == "second\n"
    assert block.remove(str(rc))
    assert rc.read_bytes() == content


def test_uninstall_removes_the_files_and_folders_that_setup_created(home):
    home.folder(".local/share")
    before = sorted(home.path.rglob("*"))
    setup(home)
    assert "removed ~/.zshrc" in uninstall(home)
    assert sorted(home.path.rglob("*")) == before
    assert "Nothing that setup adds" in uninstall(home)


def killed_at(step, work):
    """Runs `work` in a process that is killed just before that call into the system. False if there were fewer."""
    calls = count()

    def notice(_frame, event, called):
        is_file_call = event == "c_call" and (called.__module__ == "posix" or isinstance(called.__self__, io.IOBase))
        if is_file_call and next(calls) == step:
            if called.__name__ == "truncate":
                called.__self__.flush()  # It begins with this, in a call of its own.
            os.kill(os.getpid(), signal.SIGKILL)

    if child := os.fork():
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])
    try:
        sys.setprofile(notice)
        work()
    finally:
        sys.setprofile(None)
        os._exit(0)


@pytest.mark.parametrize("action", ["write", "remove"])
@pytest.mark.parametrize("links", [1, 2])
def test_a_kill_at_any_system_call_leaves_the_old_file_or_the_new(home, action, links):
    rc = home.folder("dotfiles") / "rc"
    rc.touch()
    if links == 2:
        (home.path / "twin").hardlink_to(rc)
    old = f"first\n\n{block.START}\n{'a long line' * 9}\n{block.END}\nlast\n"
    new = old.replace("a long line" * 9, "short") if action == "write" else "first\nlast\n"
    for step in count():
        rc.write_text(old)
        if not killed_at(step, lambda: block.write(str(rc), "short\n") if action == "write" else block.remove(str(rc))):
            break
        assert (rc.read_text() if links == 1 else rc.read_text().rstrip("\n") + "\n") in (old, new), step
        assert os.listdir(rc.parent) == ["rc"]
    assert step > 3 and rc.read_text() == new and rc.stat().st_nlink == links


def test_a_disk_that_fills_during_the_write_leaves_the_file_as_it_was(home):
    rc = home.path / ".bashrc"
    rc.write_text(before := f"{block.START}\n{block.END}\nalias mine=1\n")
    said = setup(home, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "bash: cannot change" in said and rc.read_text() == before


def test_lines_added_since_are_kept(home):
    (home.path / ".bashrc").write_text("first")
    setup(home)
    for name in (".bashrc", ".zshrc"):
        with (home.path / name).open("a") as rc:
            rc.write("later\n")
    setup(home, "--tip")
    assert (home.path / ".bashrc").read_text().endswith(f"{block.END}\nlater\n")
    uninstall(home)
    assert (home.path / ".bashrc").read_text() == "first\nlater\n"
    assert (home.path / ".zshrc").read_text() == "later\n"


def test_uninstall_keeps_deleted_sessions(home):
    kept = home.folder(".local/share/ccr/deleted/one") / "session.jsonl"
    kept.write_text("{}")
    setup(home)
    uninstall(home)
    assert snapshot(home.data) == {"deleted/one/session.jsonl": b"{}"}


@pytest.mark.parametrize("target_exists", [True, False])
def test_a_symlinked_rc_file_stays_a_link(home, target_exists):
    target = home.folder("dotfiles") / "zshrc"
    if target_exists:
        target.write_text("# mine\n")
    (home.path / ".zshrc").symlink_to(target)
    setup(home)
    assert block.START in target.read_text()
    uninstall(home)
    assert (home.path / ".zshrc").is_symlink()
    assert snapshot(target.parent) == ({"zshrc": b"# mine\n"} if target_exists else {})


def test_zdotdir_is_found_even_when_only_zshenv_sets_it(home):
    (home.path / ".zshenv").write_text("echo hello\nZDOTDIR=$HOME/.config/zsh\n")
    setup(home)
    assert not (home.path / ".zshrc").exists()
    assert has_function(home, "zsh", "ccr")
    uninstall(home)
    assert not (home.path / ".config").exists()


def test_exported_zdotdir_and_xdg_config_home(home):
    env = {"ZDOTDIR": str(home.folder("z")), "XDG_CONFIG_HOME": str(home.folder("x"))}
    setup(home, env=env)
    assert not (home.path / ".zshrc").exists() and not (home.path / ".config").exists()
    assert has_function(home, "zsh", "ccr", **env) and has_function(home, "fish", "ccr", **env)


def test_only_installed_shells_get_a_file(home):
    (home.bin / "fish").unlink()
    setup(home, env={"PATH": str(home.bin)})
    assert (home.path / ".zshrc").exists() and not (home.path / ".config").exists()


@pytest.mark.parametrize(
    ("existing", "expected"),
    [
        ({}, [".bashrc", ".bash_profile"]),
        ({".profile": ""}, [".bashrc", ".profile"]),
        ({".profile": "", ".bash_profile": "# . ~/.bashrc\n"}, [".bashrc", ".bash_profile"]),
        ({".bash_profile": ". ~/.bashrc\n"}, [".bashrc"]),
    ],
)
def test_on_macos_the_login_file_that_bash_reads_gets_a_block_too(home, monkeypatch, existing, expected):
    for name, content in existing.items():
        (home.path / name).write_text(content)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert [os.path.basename(file.path) for file in shells.rc_files() if file.shell == "bash"] == expected


@pytest.mark.skipif(not shutil.which("dash"), reason="needs dash")
def test_plain_sh_passes_over_the_bash_block(home):
    setup(home, "--tip")
    done = subprocess.run([shutil.which("dash"), "-euc", ". ~/.bashrc"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_block_that_an_editor_converted_to_crlf_is_mended(home):
    setup(home)
    rc = home.path / ".bashrc"
    good = rc.read_bytes()
    rc.write_bytes(good.replace(b"\n", b"\r\n") * 2)
    assert "Windows line endings" in home.run("doctor", status=1).stdout
    setup(home)
    assert rc.read_bytes() == good


def test_half_a_block_is_left_alone_and_the_other_shells_are_set_up(home):
    content = f"{block.START}\nalias mine=1\n"
    (home.path / ".bashrc").write_text(content)
    assert "do not pair up" in setup(home, status=1)
    assert block.START in (home.path / ".zshrc").read_text()
    uninstall(home, status=1)
    assert (home.path / ".bashrc").read_text() == content


def test_an_rc_file_that_cannot_be_written_gets_lines_to_add_by_hand(home):
    (home.path / ".config").write_text("")
    said = setup(home, status=1)
    assert "fish: cannot change" in said and "conf.d/ccr.fish" in said


@pytest.mark.parametrize(
    ("name", "line"),
    [
        (".zshrc", 'eval "$(ccr init zsh)"'),
        (".zshrc", "plugins=(\n  git\n  ccr\n)"),
        (".zshrc", "zinit light someone/ccr"),
        (".zsh_plugins.txt", "someone/ccr"),
    ],
)
def test_a_shell_that_loads_ccr_another_way_gets_no_block(home, name, line):
    (home.path / ".zshrc").write_text("# ccr init zsh\n")
    (home.path / name).write_text(line + "\n")
    assert "needs no block" in setup(home)
    assert block.START not in (home.path / ".zshrc").read_text()


@every_shell
def test_other_programs_named_ccr_and_ccc_are_not_shadowed(home, script, shell):
    script("ccr", "echo router")
    script("ccc", "echo compiler")
    assert "~/bin/ccr is another program, so the shell function is named ccrs" in setup(home)
    assert in_new_shell(home, shell, "ccr; ccc; ccrs list --json; cccs list --json").split() == [
        "router",
        "compiler",
        "[]",
        "[]",
    ]


@pytest.mark.parametrize("name", ["a b", "x;y", "-x", "claude", "end", "ccc", ""])
def test_a_name_that_would_break_the_shell_is_refused(home, name):
    assert "cannot name the function" in setup(home, f"--cmd={name}", status=2)
    assert not (home.path / ".bashrc").exists()
