import json
import os
import shutil

from ccr.catalog.catalog import Catalog
from ccr.setup import data_checkup
from ccr.sources import jsonl
from support.home import snapshot
from support.transcripts import Transcript, line, session


def doctor(home, *args, **settings):
    return home.run("doctor", *args, **settings).stdout


def test_a_good_set_up_has_no_warning(home):
    session(home, "hello")
    home.run("setup", "--no-tools")
    home.run("keep")
    before = snapshot(home.claude)
    report = doctor(home)
    assert report.endswith("All is well.\n"), report
    for expected in (
        "✓ fzf 0.",
        "zsh: ~/.zshrc loads ccr",
        "claude is at ~/bin/claude",
        "1 session in ~/.claude/projects",
    ):
        assert expected in report
    assert snapshot(home.claude) == before


def test_a_machine_with_no_agent_is_not_broken(home):
    for agent in ("claude", "codex"):
        (home.bin / agent).unlink()
    report = doctor(home, env={"SHELL": "/bin/zsh", "PATH": str(home.bin)})
    assert "no sessions in ~/.claude/projects" in report
    assert "! zsh: ~/.zshrc does not load ccr" in report and "· fish:" in report
    assert "! ccr-backend, which the shell function calls, is not on PATH" in report


def test_an_old_fzf_is_broken_and_no_ripgrep_is_a_note(home, script):
    script("fzf", "echo '0.29 (devel)'")
    (home.bin / "rg").unlink(missing_ok=True)
    report = doctor(home, env={"PATH": str(home.bin)}, status=1)
    assert "✗ The picker needs fzf 0.60 or later; there is only fzf 0.29 at ~/bin/fzf\n    → ccr setup" in report
    assert "· No ripgrep" in report


def test_a_block_for_a_ccr_that_moved(home):
    home.run("setup", "--no-tools")
    rc = home.path / ".zshrc"
    rc.write_text(rc.read_text().replace("/shell/", "/elsewhere/"))
    assert "! zsh: the block in ~/.zshrc is for a ccr that has moved" in doctor(home)


def test_a_ccr_that_arrived_after_setup(home, script):
    home.run("setup", "--no-tools")
    script("ccr", "echo router")
    assert "! ~/bin/ccr is another program, and ccr's shell function has the same name" in doctor(home)
    home.run("setup", "--no-tools")
    assert "· ~/bin/ccr is another program\n" in doctor(home)


def test_bad_lines_are_named_by_number_also_when_appended_later(home):
    transcript = session(home, "多位元組的文字")
    with transcript.path.open("ab") as file:
        file.write(b"garbage\n\n")
    home.sessions()
    transcript.turn("more").write()
    with transcript.path.open("ab") as file:
        file.write(b"[1]\n")
    assert f"{transcript.id}.jsonl: 2 unreadable lines, at line 3, 7\n    → Only such lines" in doctor(home)


def test_a_long_line_is_named_with_the_limit(home, monkeypatch):
    for module in (jsonl, data_checkup):
        monkeypatch.setattr(module, "LINE_LIMIT", 8 << 20)
    transcript = session(home, "hello")
    with transcript.path.open("ab") as file:
        file.write(line({"type": "progress", "data": "x" * (20 << 20)}))
    catalog = Catalog(["claude"])
    catalog.refresh()
    (finding,) = data_checkup.transcripts(catalog, show_all=False)
    catalog.close()
    assert finding.text.endswith("1 line over the limit of 8 MiB, at line 3")


def test_bad_files_and_duplicates_are_named_as_harmless_text(home):
    transcript = session(home, "hello")
    other = home.folder(".claude/projects/other\x1b[2J")
    shutil.copy(transcript.path, other)
    os.mkfifo(other / f"{Transcript(home).id}.jsonl")
    report = doctor(home)
    assert "cannot be read: not a regular file" in report and "has the same id as" in report
    assert "\x1b" not in report


def test_many_bad_files_are_cut_short_unless_all_are_asked_for(home):
    for _ in range(12):
        with session(home, "hello").path.open("ab") as file:
            file.write(b"garbage\n")
    assert "… and 2 more files; ccr doctor --all" in doctor(home)
    assert doctor(home, "--all").count("1 unreadable line") == 12


def test_models_with_no_price(home):
    Transcript(home).turn("hello").prompt("again").reply("hi", model="homemade-7b").write()
    assert "no known price, and their tokens: homemade-7b (110)\n" in doctor(home)


def test_short_retention_and_a_project_that_overrides_it(home):
    session(home, "hello")
    assert "deletes sessions that have been idle for 30 days\n    → ccr keep" in doctor(home)
    home.run("keep")
    (home.folder("project/.claude") / "settings.json").write_text(json.dumps({"cleanupPeriodDays": 5}))
    assert "~/project/.claude/settings.json sets 5 days" in doctor(home)


def test_a_cache_that_cannot_be_used_or_is_not_private(home):
    session(home, "hello")
    (home.path / "file").write_text("")
    assert "✗ Cannot use the cache" in doctor(home, env={"CCR_CACHE": str(home.path / "file/cache")}, status=1)
    home.sessions()
    home.cache.chmod(0o755)
    assert "→ chmod 700 ~/.cache/ccr" in doctor(home)


def test_the_report_in_chinese(home):
    session(home, "hello")
    assert "中有 1 個工作階段" in doctor(home, "--lang", "zh")
