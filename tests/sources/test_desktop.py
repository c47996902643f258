"""Claude Desktop's Cowork conversations, and the titles of its Code tab."""

import json
import uuid

import pytest

from ccr.catalog.catalog import Catalog
from support.changes import by_id
from support.home import snapshot
from support.transcripts import Transcript, session

LINUX, MACOS = ".config/Claude", "Library/Application Support/Claude"


def write_record(home, kind, app=LINUX, below="", **fields):
    path = home.folder(f"{app}/{kind}/{uuid.uuid4()}/{uuid.uuid4()}/{below}") / f"local_{uuid.uuid4()}.json"
    path.write_text(json.dumps({"sessionId": path.stem, "processName": "happy-cray", **fields}))
    return path


def cowork(home, **fields):
    transcript = Transcript(home, cwd="/sessions/happy-cray")
    fields = {"cliSessionId": transcript.id, "title": "Plan the week", "cwd": transcript.cwd, **fields}
    transcript.record = write_record(home, "local-agent-mode-sessions", **fields)
    storage = transcript.record.with_suffix("")
    transcript.path = storage / ".claude/projects/-sessions-happy-cray" / transcript.path.name
    prompt = "<uploaded_files>\n<file>a.pdf</file>\n</uploaded_files>\nDraft the onboarding plan"
    transcript.prompt(prompt, entrypoint="sdk-ts").reply("Here it is.").write()
    (storage / "audit.jsonl").write_text("{}\n")
    return transcript


def code_tab(home, transcript, **fields):
    return write_record(
        home, "claude-code-sessions", **{"cliSessionId": transcript.id, "title": "From the app", **fields}
    )


def row(id):
    catalog = Catalog(["claude"])
    catalog.refresh()
    return by_id(catalog)[id]


@pytest.mark.parametrize(("app", "below"), [(LINUX, ""), (MACOS, ""), (LINUX, "agent")])
def test_a_cowork_conversation_is_listed_in_the_folder_that_was_shared(home, app, below):
    notes = home.folder("notes")
    transcript = cowork(home, app=app, below=below, userSelectedFolders=[str(notes), "/other"])
    (listed,) = home.json("list")
    assert (listed["id"], listed["origin"], listed["agent"]) == (transcript.id, "desktop", "claude")
    assert (listed["title"], listed["cwd"]) == ("Plan the week", str(notes))
    assert (listed["first_prompt"], listed["tokens"]["output"]) == ("Draft the onboarding plan", 10)
    assert row(transcript.id).expires_from is None


def test_a_path_inside_the_virtual_machine_is_never_the_folder(home):
    in_vm, on_host = cowork(home), cowork(home, cwd=str(home.path), userSelectedFolders=[])
    listed = home.sessions()
    assert (listed[in_vm.id]["cwd"], listed[on_host.id]["cwd"]) == (None, str(home.path))


def test_a_damaged_record_costs_only_what_it_held(home):
    torn, lost_id, odd = cowork(home), cowork(home, cliSessionId=None), cowork(home, title=7, userSelectedFolders=[3])
    torn.record.write_text('{"title": "Pl')
    write_record(home, "local-agent-mode-sessions", cliSessionId=str(uuid.uuid4()))
    titles = {id: listed["title"] for id, listed in home.sessions().items()}
    prompt = "Draft the onboarding plan"
    assert titles == {torn.id: prompt, lost_id.id: "Plan the week", odd.id: prompt}


def test_cowork_opens_as_a_fork_and_is_never_changed(home):
    notes = home.folder("notes")
    transcript = cowork(home, userSelectedFolders=[str(notes)])
    before = snapshot(home.path / LINUX)
    home.run("resume", transcript.id)
    (call,) = home.calls()
    assert (call["args"], call["cwd"]) == (["--resume", str(transcript.path), "--fork-session"], str(notes))
    assert "Desktop" in home.run("rename", transcript.id, "New", status=1).stderr
    assert "Desktop" in home.run("rm", "-y", transcript.id, status=1).stderr
    assert snapshot(home.path / LINUX) == before


def test_the_code_tab_title_is_shown_and_followed(home):
    transcript = Transcript(home).turn("Fix the build").title("From the model").write()
    record = code_tab(home, transcript)
    listed = home.sessions()[transcript.id]
    assert (listed["title"], listed["origin"]) == ("From the app", "cli")
    record.write_text(
        json.dumps({"cliSessionId": str(uuid.uuid4()), "priorCliSessionIds": [transcript.id], "title": "B"})
    )
    assert home.sessions()[transcript.id]["title"] == "B"
    record.write_text(json.dumps({"cliSessionId": transcript.id, "title": "New session"}))
    assert home.sessions()[transcript.id]["title"] == "From the model"


def test_a_name_given_in_claude_code_beats_the_code_tab_title(home):
    transcript = Transcript(home).turn("Fix the build").note("custom-title", customTitle="Mine").write()
    code_tab(home, transcript)
    assert home.sessions()[transcript.id]["title"] == "Mine"


def test_a_code_tab_session_is_an_ordinary_one_and_its_record_stays(home):
    transcript = session(home, "Fix the build")
    record = code_tab(home, transcript)
    home.run("resume", transcript.id)
    assert home.calls()[0]["args"] == ["--resume", transcript.id]
    home.run("rename", transcript.id, "Renamed")
    assert home.sessions()[transcript.id]["title"] == "Renamed"
    home.run("rm", "-y", transcript.id)
    assert record.exists() and not transcript.path.exists()


def test_a_desktop_session_expires_only_once_it_is_continued_elsewhere(home):
    transcript = Transcript(home).prompt("Fix the build", entrypoint="claude-desktop").write()
    assert row(transcript.id).expires_from is None
    transcript.turn("And the tests").write()
    assert row(transcript.id).expires_from == pytest.approx(transcript.path.stat().st_mtime)
