import json
import os
import shlex
import time
import uuid

import pytest
from playwright.sync_api import expect

from support.tmux import wait_until
from support.transcripts import Transcript, session


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_resume_opens_one_tmux_window_in_the_folder(home, dashboard, tmux, page):
    known = session(home, "Hello")
    page.goto(dashboard(env=tmux.env).address)
    expect(page.locator("#terminal")).to_have_value("tmux")
    page.get_by_role("button", name="Resume", exact=True).dblclick()
    expect(page.get_by_text("Resuming in tmux (0), in ~/project")).to_be_visible()
    tmux.wait_for("claude ran")
    assert [(call["args"], call["cwd"]) for call in home.calls()] == [(["--resume", known.id], known.cwd)]
    assert len(tmux.tmux("list-windows").splitlines()) == 2


@pytest.mark.parametrize(
    ("label", "program", "argument"),
    [
        ("Ghostty", "open", "Ghostty"),
        ("iTerm2", "osascript", 'tell application "iTerm"'),
        ("Terminal", "osascript", 'tell application "Terminal"'),
    ],
)
def test_the_chosen_mac_terminal_is_remembered_and_used(home, dashboard, page, label, program, argument):
    known = session(home, "Hello")
    for application in ("Ghostty", "iTerm", "Terminal"):
        home.folder(f"Applications/{application}.app")
    first = dashboard()
    page.goto(first.address)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.select_option("#terminal", label=label)
    first.stop()

    page.goto(dashboard().address)
    expect(page.locator("#terminal option:checked")).to_have_text(label)
    click(page, "Resume")
    (call,) = wait_until(home.calls)
    assert call["name"] == program and argument in call["args"]
    with open(shlex.split(call["args"][-1])[-1]) as script:
        assert f"claude --resume {known.id}" in script.read()


def test_copying_the_id_and_the_command_and_opening_the_editor(home, dashboard, page):
    known = session(home, "Hello", cwd=home.folder("it's $(here)"))
    home.stand_in("code")
    page.goto(dashboard().address)
    click(page, known.id[:8])
    expect(page.get_by_text("Copied the id")).to_be_visible()
    assert clipboard(page) == known.id

    click(page, "Open in VS Code and copy the resume command")
    expect(page.get_by_text("Opening ~/it's $(here) in VS Code")).to_be_visible()
    assert shlex.split(clipboard(page)) == ["cd", known.cwd, "&&", "claude", "--resume", known.id]
    assert [call["args"][-1] for call in wait_until(home.calls)] == [known.cwd]


def test_a_folder_that_is_gone_is_asked_about(home, dashboard, tmux, page):
    session(home, "Moved", cwd=home.path / "old/shop", age=0)
    namesake = session(home, "Other", cwd=home.folder("new/shop"))
    page.goto(dashboard(env=tmux.env).address)
    expect(page.locator(".row")).to_have_count(2)
    expect(page.locator(".row").first).to_contain_text("Folder gone")
    page.keyboard.type("jr")
    expect(page.get_by_text("~/old/shop no longer exists")).to_be_visible()
    expect(page.locator("#choices button")).to_contain_text(["~/new/shop", "your home folder"])
    page.keyboard.press("Escape")
    expect(page.locator(".row .title").first).to_be_focused()
    assert len(tmux.tmux("list-windows").splitlines()) == 1

    page.locator(".row .resume").first.click()
    page.locator("#choices").get_by_text("~/new/shop").click()
    assert wait_until(home.calls)[0]["cwd"] == namesake.cwd


def test_a_running_session_offers_a_fork(home, dashboard, tmux, page):
    known = session(home, "Busy")
    (home.folder(".claude/sessions") / "1.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": known.id}))
    page.goto(dashboard(env=tmux.env).address)
    expect(page.locator(".row .badge")).to_have_text("Running")
    click(page, "Resume")
    click(page, "Open a fork")
    assert wait_until(home.calls)[0]["args"] == ["--resume", known.id, "--fork-session"]


def test_a_desktop_conversation_opens_as_a_fork(home, dashboard, tmux, page):
    talk = Transcript(home).turn("Plan the week")
    account = home.folder(".config/Claude/local-agent-mode-sessions/account/organisation")
    (account / "local_1.json").write_text(json.dumps({"cliSessionId": talk.id}))
    talk.path = account / f"local_1/.claude/projects/vm/{talk.id}.jsonl"
    talk.write()
    page.goto(dashboard(env=tmux.env).address)
    expect(page.locator(".row .badge")).to_have_text("Desktop")
    click(page, "Resume")
    expect(page.get_by_text("Opening a fork in tmux (0)")).to_be_visible()
    assert wait_until(home.calls)[0]["args"] == ["--resume", str(talk.path), "--fork-session"]


def test_an_expired_session_is_listed_on_request_and_refused(home, dashboard, tmux, page):
    entry = {"display": "Long ago", "timestamp": (time.time() - 90 * 86400) * 1000, "project": str(home.path / "gone")}
    (home.folder(".claude") / "history.jsonl").write_text(json.dumps(entry | {"sessionId": str(uuid.uuid4())}) + "\n")
    page.goto(dashboard(env=tmux.env).address)
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    page.get_by_label("Expired").check()
    expect(page.locator(".row .title")).to_have_text("Long ago")
    click(page, "Resume")
    expect(page.locator("#toasts .bad")).to_contain_text("expired")
    assert len(tmux.tmux("list-windows").splitlines()) == 1


def test_a_session_that_was_trashed_meanwhile_is_not_resumed(home, dashboard, tmux, page):
    known = session(home, "Hello")
    page.goto(dashboard(env=tmux.env).address)
    expect(page.locator(".row")).to_have_count(1)
    known.path.unlink()
    click(page, "Resume")
    expect(page.get_by_text("trashed")).to_be_visible()
    assert len(tmux.tmux("list-windows").splitlines()) == 1
