"""What Crush's sample does not show."""

import json
import shutil

import pytest

from support import expected
from support.databases import change

LOGIN, RETRY = "4073530d-78d2-4ad7-a432-273eebc9712d", "61d457c4-4060-4359-aea0-2b8515b6fbdb"


@pytest.fixture
def project(home):
    expected.lay_out(home, "crush")
    home.stand_in("crush")
    return home.path / "code/acme-api"


def rows(home, **settings):
    return home.sessions(program="ccc", **settings)


def register(folder, *pairs):
    projects = [{"path": str(path), "data_dir": str(data)} for path, data in pairs]
    (folder / "projects.json").write_text(json.dumps({"projects": projects}))


def test_the_cost_is_unknown_and_not_zero(home, project):
    assert {row["cost_usd"] for row in rows(home).values()} == {None}


def test_a_moved_data_folder_is_passed_on(home, project):
    data = (project / ".crush").rename(home.path / "data")
    register(home.folder("global"), (project, data))
    home.run("resume", LOGIN, env={"CRUSH_GLOBAL_DATA": str(home.path / "global")})
    (call,) = home.calls()
    assert (call["args"], call["cwd"]) == (["--session", LOGIN, "--data-dir", str(data)], str(project))


def test_shared_copied_and_deleted_projects_make_one_row_each(home, project):
    copy = shutil.copytree(project, home.path / "copy")
    pairs = (project / "src", project / ".crush"), (project, ".crush"), (copy, ".crush"), ("/gone", "/gone/.crush")
    register(home.path / ".local/share/crush", *pairs)
    result = home.run("list", "--json", program="ccc")
    assert [row["cwd"] for row in json.loads(result.stdout)] == [str(project)] * 3 and not result.stderr


def test_a_damaged_project_costs_no_other(home, project):
    (project / ".crush/crush.db").write_text("damaged" * 100)
    assert list(rows(home)) == [RETRY]


def test_doctor_names_a_damaged_list_of_projects(home, project):
    (home.path / ".local/share/crush/projects.json").write_text("{")
    assert "not a list of projects" in home.run("doctor", program="ccc", status=None).stdout


def test_an_early_database_marks_its_summary_on_the_session(home, project):
    database = project / ".crush/crush.db"
    change(database, "ALTER TABLE messages DROP is_summary_message")
    change(database, "UPDATE sessions SET summary_message_id = '60231eff-cb1a-4aae-8b27-ef57e469fedd'")
    assert rows(home)[LOGIN]["messages"] == 1


def test_a_shell_command_of_the_users_is_no_prompt(home, project):
    parts = json.dumps([{"type": "shell_command", "data": {"command": "zzmake", "output": "done"}}])
    statement = "INSERT INTO messages (id, session_id, role, parts, created_at, updated_at)"
    change(project / ".crush/crush.db", f"{statement} VALUES ('new', ?, 'user', ?, 1798907070, 0)", LOGIN, parts)
    assert [(row["id"], row["prompts"]) for row in home.json("search", "cmd:zzmake", program="ccc")] == [(LOGIN, 1)]


def test_crush_itself_renames(home, project):
    home.run("rename", LOGIN, "--", "-New name", program="ccc")
    (call,) = home.calls()
    assert call["args"] == ["session", "rename", "--data-dir", str(project / ".crush"), "--", LOGIN, "-New name"]
    assert "update Crush" in home.run("rename", LOGIN, "Other", env={"STAND_IN_STATUS": "1"}, status=1).stderr


def test_an_absurd_time_on_a_session_without_messages_costs_no_row(home, project):
    before, database = rows(home).keys(), project / ".crush/crush.db"
    change(database, "DROP TRIGGER update_sessions_updated_at")
    change(database, f"DELETE FROM messages WHERE session_id = '{LOGIN}'")
    change(database, f"UPDATE sessions SET updated_at = 1e300 WHERE id = '{LOGIN}'")
    assert rows(home).keys() == before
