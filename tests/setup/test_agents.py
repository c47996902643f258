from support.home import BIN


def additions(home):
    return [(call["name"], call["args"]) for call in home.calls() if call["args"][1] == "add"]


def test_each_account_gets_the_server_and_the_skill_and_gives_them_back(home):
    work = home.folder("work")
    home.run("accounts", "add", "work", work, "--agent", "codex")
    home.run("setup", "--agents")
    server = [str(BIN / "ccr-backend"), "mcp"]
    assert additions(home) == [
        ("claude", ["mcp", "add", "--scope", "user", "ccr", "--", *server]),
        ("codex", ["mcp", "add", "ccr", "--", *server]),
        ("codex", ["mcp", "add", "ccr", "--", "env", f"CODEX_HOME={work}", *server]),
    ]
    skills = [folder / "skills/ccr/SKILL.md" for folder in (home.claude, home.codex, work)]
    assert all(f"{' '.join(server)} search" in skill.read_text() for skill in skills)
    home.run("setup", "--uninstall")
    assert not any(skill.parent.parent.exists() for skill in skills)


def test_anothers_skill_is_left_alone_and_a_failure_is_named(home):
    skill = home.folder(".claude/skills/ccr") / "SKILL.md"
    skill.write_text("Mine")
    said = home.run("setup", "--agents", env={"STAND_IN_STATUS": "3"}, status=1).stderr
    assert "Claude Code already has another" in said and "Could not change Codex" in said
    home.run("setup", "--uninstall")
    assert skill.read_text() == "Mine" and [name for name, _ in additions(home)] == ["codex"]


def test_a_server_is_removed_only_if_it_is_ccrs_and_the_agent_can_be_asked(home):
    def codex_describes(command):
        (home.bin / "codex").write_text(f'#!/bin/sh\necho "$@" >>"$HOME/asked"; echo "command: {command}"\n')
        (home.bin / "codex").chmod(0o755)

    codex_describes("router")
    assert "Codex already has another" in home.run("setup", "--agents", status=1).stderr
    codex_describes("ccr-backend")
    home.run("setup", "--agents")
    (home.bin / "codex").unlink()
    assert "Could not change Codex" in home.run("setup", "--uninstall", status=1).stderr
    codex_describes("ccr-backend")
    home.run("setup", "--uninstall")
    assert (home.path / "asked").read_text().endswith("mcp remove ccr\n") and not (home.codex / "skills").exists()


def codex_that_has_the_server(home):
    (home.bin / "codex").write_text('#!/bin/sh\necho "$2 $CODEX_HOME" >>"$HOME/asked"; echo "command: ccr-backend"\n')
    return home.path / "asked"


def test_an_account_that_is_removed_gives_them_back(home):
    asked, work = codex_that_has_the_server(home), home.folder("work")
    home.run("accounts", "add", "work", work, "--agent", "codex")
    home.run("setup", "--agents")
    home.run("accounts", "remove", "work")
    assert asked.read_text().endswith(f"remove {work}\n") and not list(work.iterdir())
    assert (home.codex / "skills/ccr/SKILL.md").exists()


def test_a_skill_that_two_accounts_share_stays_for_the_other(home):
    asked, work = codex_that_has_the_server(home), home.folder("work")
    (work / "skills").symlink_to(home.folder(".codex/skills"))
    home.run("accounts", "add", "work", work, "--agent", "codex")
    home.run("setup", "--agents")
    home.run("accounts", "remove", "work")
    assert asked.read_text().endswith(f"remove {work}\n") and (home.codex / "skills/ccr/SKILL.md").exists()


def test_uninstall_reaches_a_folder_that_is_no_longer_in_use(home):
    asked, work = codex_that_has_the_server(home), home.folder("work")
    home.run("setup", "--agents", env={"CODEX_HOME": str(work)})
    home.run("setup", "--uninstall")
    assert asked.read_text().endswith(f"remove {work}\n") and not list(work.iterdir())
    assert "nothing" in home.run("setup", "--agents", "--uninstall").stderr.lower()


def test_a_removed_account_keeps_them_while_the_agent_still_uses_its_folder(home):
    asked, work = codex_that_has_the_server(home), home.folder("work")
    for command in (("accounts", "add", "work", work, "--agent", "codex"), ("setup", "--agents")):
        home.run(*command, env={"CODEX_HOME": str(work)})
    home.run("accounts", "remove", "work", env={"CODEX_HOME": str(work)})
    assert not asked.read_text().endswith(f"remove {work}\n") and (work / "skills/ccr/SKILL.md").exists()
