"""Where Resume opens its window, and what the page says of it."""

import shlex
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from support.tmux import wait_until
from support.transcripts import session


def resume(page, server):
    page.goto(server.address)
    page.get_by_role("button", name="Resume", exact=True).click()


def windows(tmux, name):
    return tmux.tmux("list-windows", "-t", name, "-F", "#{window_name}").splitlines()


def test_the_window_opens_in_the_tmux_session_that_the_user_is_looking_at(home, dashboard, tmux, terminal, page):
    session(home, "Fix the #{pane_pid} oven")
    tmux.tmux("new-session", "-d", "-s", "work")
    user = terminal("env", "-u", "TMUX", "tmux", "-S", tmux.socket, "attach", "-t", "work")
    wait_until(lambda: tmux.tmux("list-clients"))
    tmux.tmux("new-session", "-d", "-s", "newer")
    resume(page, dashboard(env={**tmux.env, "TMUX_PANE": "%0"}))
    expect(page.locator("#toasts")).to_contain_text("Resuming in tmux (work), in ~/project")
    user.wait_for("claude ran")
    assert windows(tmux, "work")[1:] == ["Fix the pane_pid oven"]
    assert len(windows(tmux, "0")) == len(windows(tmux, "newer")) == 1


def test_a_detached_tmux_gives_way_to_a_window_that_can_be_seen(home, dashboard, tmux, page):
    session(home, "Hello")
    (home.bin / "xterm").write_text('#!/bin/sh\nshift\nexec "$@"\n')
    (home.bin / "xterm").chmod(0o755)
    server = dashboard(env={**tmux.env, "DISPLAY": "stand-in"})
    server.post("/api/terminals", terminal="tmux")
    resume(page, server)
    expect(page.locator("#toasts")).to_contain_text("Resuming in xterm")
    expect(page.locator("#terminal option").last).to_have_text("tmux (0), detached")
    assert (len(home.calls()), len(windows(tmux, "0"))) == (1, 1)


def test_with_only_a_detached_tmux_the_page_says_how_to_get_there(home, dashboard, tmux, terminal, page):
    session(home, "Hello")
    resume(page, dashboard(env=tmux.env))
    command = page.get_by_text("Nobody is attached").inner_text().partition(": ")[2]
    terminal("env", "-u", "TMUX", *shlex.split(command)).wait_for("claude ran")


def test_the_terminal_that_the_dashboard_was_started_in_comes_first(home, dashboard):
    for application in ("Ghostty", "iTerm", "Terminal"):
        home.folder(f"Applications/{application}.app")
    assert dashboard(env={"TERM_PROGRAM": "iTerm.app"}).get("/api/terminals").json[0]["label"] == "iTerm2"
    assert dashboard(env={"SSH_CONNECTION": "a 1 b 22"}).get("/api/terminals").json == []


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "sh"])
def test_an_agent_that_is_not_installed_is_reported(home, dashboard, tmux, page, shell):
    session(home, "Hello")
    (home.bin / "claude").unlink()
    # Only the scratch folder, so that an agent of this machine's cannot be found instead.
    for profile in (".profile", ".zprofile"):
        (home.path / profile).write_text(f"PATH='{home.bin}'\n")
    (home.path / ".config/fish/config.fish").write_text(f"set -gx PATH '{home.bin}'\n")
    resume(page, dashboard(env={**tmux.env, "SHELL": shutil.which(shell), "PATH": str(home.bin)}))
    expect(page.locator("#toasts .bad")).to_contain_text("claude did not start: your shell in tmux (0) has no such")
    expect(page.get_by_text("Resuming")).to_have_count(0)


@pytest.mark.parametrize(
    ("profile", "reason"),
    [
        ("exec zsh -f", "a start-up file ended your shell or replaced it"),
        ("exit", "a start-up file ended your shell or replaced it"),
        ("export STAND_IN_STATUS=3", "claude ended at once, with status 3"),
    ],
)
def test_a_window_without_an_agent_is_not_called_resuming(home, dashboard, tmux, page, profile, reason):
    session(home, "Hello")
    with (home.path / ".profile").open("a") as file:
        file.write(profile + "\n")
    resume(page, dashboard(env=tmux.env))
    expect(page.locator("#toasts .bad")).to_contain_text(reason)
    expect(page.get_by_text("Resuming")).to_have_count(0)
    assert not list((home.data / "windows").iterdir())


def test_two_quick_presses_start_one_agent(home, dashboard, tmux, page):
    known = session(home, "Hello")
    agent = home.bin / "claude"
    agent.write_text(agent.read_text().replace("sys.exit(", "input(); sys.exit("))
    server = dashboard(env=tmux.env)
    page.goto(server.address)
    page.locator(".row .title").focus()
    for _ in range(2):
        with page.expect_response("**/resume"):
            page.keyboard.press("r")
        expect(page.get_by_text("Resuming in tmux")).to_be_visible()
    tmux.wait_for("claude ran")
    assert server.post(f"/api/sessions/{known.id}/resume").status == 200, "as from another tab"
    assert (len(home.calls()), len(windows(tmux, "0"))) == (1, 2)

    server.post(f"/api/sessions/{known.id}/resume", fork=True)
    assert wait_until(lambda: home.calls()[1:])[0]["args"][-1] == "--fork-session"


def test_a_press_soon_after_the_agent_has_quit_starts_it_again(home, dashboard, tmux, page):
    known = session(home, "Hello")
    home.run("pin", known.id)
    known.path.unlink()  # and the first one takes it from the archive
    resume(page, dashboard(env=tmux.env))
    expect(page.get_by_text("Resuming in tmux")).to_be_visible()
    tmux.wait_for(r"claude ran\n+.*\S")
    page.get_by_role("button", name="Resume", exact=True).click()
    assert wait_until(lambda: home.calls()[1:])[0]["args"] == ["--resume", known.id]
    assert known.path.exists()


def test_the_locked_page_has_a_command_that_prints_the_address(home, dashboard, page):
    server = dashboard(env={"XDG_DATA_HOME": str(home.folder("it's $my data"))})
    page.goto(server.origin)
    trouble = page.locator("#trouble")
    expect(trouble).to_contain_text("If it runs as a service")
    trouble.click()  # so it can be selected
    expect(trouble).not_to_contain_text(server.secret)
    command = trouble.inner_text().partition("the address: ")[2].splitlines()[0]
    printed = subprocess.run(command, shell=True, env=home.env, capture_output=True, text=True, check=True).stdout
    assert printed.strip() == server.address
