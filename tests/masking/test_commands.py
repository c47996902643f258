import json

import pytest

from ccr.masking.signs import BLOCK_SIZE
from support.rollouts import Rollout
from support.secrets import API_KEY, AWS_KEY, DATABASE, PASSWORD, drawn
from support.transcripts import Transcript

_UNUSUAL = (
    "My$ecretPass",
    "correct-horse-battery",
    "swordfishtaco",
    "qWeRtYzXcVbN",
    "84629173",
    "Kx/9+Qz=",
    "ab:12:cd",
    "BlueHorse",
    "marmalade",
    "пароль",
)


def leaks(text):
    return [part for part in (API_KEY[14:22], API_KEY[-12:], AWS_KEY, PASSWORD) if part in text]


@pytest.fixture
def leaky(home):
    made = Transcript(home).prompt("deploy " * 68 + f"{API_KEY} afterwards").reply(f"Connecting to {DATABASE}")
    made.prompt(f"and {PASSWORD} again").tool("Bash", f"id\n{AWS_KEY}", command=f"echo '\n{AWS_KEY}'")
    made.tool("Write", file_path=f"{made.cwd}/.env", content=f"A=1\n{API_KEY}\n")
    return made.reply("Done").write()


@pytest.mark.parametrize("kind", ["md", "json", "html"])
def test_an_export_is_masked_unless_told_otherwise(home, leaky, kind):
    masked = home.run("export", leaky.id, "--tools", "-f", kind)
    assert not leaks(masked.stdout) and "db.internal" in masked.stdout
    assert "Masked 3 secrets" in masked.stderr
    plain = home.run("export", leaky.id, "--tools", "-f", kind, "--no-mask")
    assert len(leaks(plain.stdout)) == 4 and not plain.stderr


@pytest.mark.parametrize(
    "command",
    [
        ("view", "--truncate", "500"),
        ("view", "-r", "2", "--tools", "--json"),
        ("search", "afterwards"),
        ("search", "again", "--json"),
        ("search", "--deep", "--regex", "AKIA.{8}"),
    ],
)
def test_view_and_search_mask_on_request_and_before_they_cut(home, leaky, command):
    assert leaks(home.run(*command).stdout)
    assert not leaks(home.run(*command, "--mask").stdout)


def test_a_secret_that_only_a_tools_output_gives_away_is_masked_in_all_that_leaves(home):
    (home.folder("project") / "db.py").write_text("POOL_SIZE = 12\n")
    made = Transcript(home, age=1).prompt("Look").tool("Bash", DATABASE, command="cat .env")
    made.prompt(f"Log in with {PASSWORD} please").tool("Write", file_path=f"{made.cwd}/db.py", content="POOL_SIZE = 12")
    made.reply(f"Logged in with {PASSWORD}.").write()
    tools = (("search", "logged"), ("read", made.id), ("blame", "db.py"), ("recap",))
    blames = (("blame", "db.py", "--mask"), ("blame", "db.py", "--mask", "--json"))
    for command in (("export",), ("recap", "--json"), *blames, *(("mcp", *tool) for tool in tools)):
        printed = home.run(*command, cwd=made.cwd).stdout
        assert "ogged in with [masked]" in printed and PASSWORD not in printed, command


@pytest.mark.parametrize("kind", ["md", "json", "html"])
def test_a_replaced_line_a_commits_subject_and_a_named_argument_are_masked(home, kind):
    made = Transcript(home).prompt("Tidy up").tool("Edit", file_path="/srv/.env", old_string=API_KEY, new_string="x")
    made.tool("Bash", f"[main abc1234] Drop {AWS_KEY}", command="git commit -F message")
    made.tool("mcp__db__connect", password=PASSWORD).write()
    assert len(leaks(home.run("export", "--tools", "-f", kind, "--no-mask").stdout)) == 4
    assert not leaks(home.run("export", "--tools", "-f", kind).stdout)


def test_an_export_marks_an_image_and_holds_a_long_command_whole(home):
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    made = Transcript(home).prompt([{"type": "text", "text": "Like this"}, image, image])
    made.tool("Bash", command="echo " + "word " * 500 + "finally").write()
    page = home.run("export", "-f", "html").stdout
    assert "[2 images attached]" in page and "finally</pre>" in page
    document = home.run("export").stdout
    assert "[2 images attached]" in document and "finally\n```" in document


def test_a_secret_that_only_an_arguments_name_gives_away_is_masked_where_it_is_repeated(home):
    made = Transcript(home).prompt(f"Use {PASSWORD}").tool("mcp__db__connect", login={"password": PASSWORD}).write()
    assert "Use [masked]" in home.run("export", made.id).stdout
    home.run("resume", made.id, "--with", "codex", "--print")
    assert PASSWORD not in next(home.codex.rglob("rollout-*")).read_text()


@pytest.mark.parametrize("password", ["Winter_2024!", "a3f9c2e1b7d4", "summer-24", "123456a", *_UNUSUAL])
def test_a_password_that_looks_like_a_word_and_a_number_or_a_hash_is_masked_where_it_is_repeated(home, password):
    typed = Transcript(home).turn(f"Set DB_PASSWORD={password}", f"Logged in with {password} at last").write()
    printed = Transcript(home).prompt("Look").tool("Bash", f"DB_PASSWORD={password}", command="cat .env")
    printed.reply(f"Logged in with {password} at last").write()
    nested = json.dumps({"output": f'cat config.json\n{{"password": "{password}"}}'})
    Rollout(home).prompt("Look").tool("shell", nested).reply(f"Logged in with {password} at last").write()
    searches = ("mcp", "search", "logged"), ("recap", "1d")
    for command in (("export", typed.id), ("mcp", "read", printed.id), ("export", printed.id), *searches):
        shown = home.run(*command).stdout
        assert "Logged in with [masked]" in shown and password not in shown, command


def test_a_secret_that_masking_moves_into_an_excerpt_is_masked_too(home):
    made = Transcript(home).prompt("Look").tool("Bash", DATABASE, command="cat .env")
    made.reply(f"Rotated {API_KEY} and {API_KEY}, as the notes on the server say, and then tried {PASSWORD}").write()
    assert "then tried [masked]" in home.run("search", "rotated", "--mask").stdout


@pytest.mark.parametrize("early", [20, 12, 5, 0, -3])
def test_a_password_is_found_across_the_blocks_of_a_large_transcript(home, early):
    def write(padding):
        made = Transcript(home, id="7c1e9a52-3f08-4b6d-9e27-d41a5c80b3f6").prompt("Look")
        made.path.unlink(missing_ok=True)
        made.tool("Bash", "x" * padding + " DB_PASSWORD=summer-24", command="cat .env")
        return made.reply("Logged in with summer-24").write().path.read_bytes().index(b"summer-24")

    write(BLOCK_SIZE - early - write(0))
    assert "Logged in with [masked]" in home.run("search", "logged", "--mask").stdout


def test_text_that_the_rule_set_has_cleared_is_shown_again_without_it(home):
    def export(session):
        return home.run("export", session.id, env={"PYTHONPROFILEIMPORTTIME": "1"})

    harmless = Transcript(home).turn(f"Is sha256:{drawn(64, '0123456789abcdef')} the image?").write()
    key = "gsk_" + drawn(52)
    leaking = Transcript(home).turn(f"Try {key}").write()
    assert "kingfisher" in export(harmless).stderr and "kingfisher" not in export(harmless).stderr
    assert key not in export(leaking).stdout + export(leaking).stdout


@pytest.mark.parametrize(
    ("output", "reply"),
    [
        ("DB_PASSWORD=Winter_2024", "root:Winter_2024@tcp(localhost)/app"),
        ("DB_PASSWORD=Winter_2024", "admin%Winter_2024...and"),
        ("DB_PASSWORD=Winter_2024", "7z -pWinter_2024"),
        ("DB_PASSWORD=Winter!", "root with Winter!"),
        ("DB_PASSWORD=Wintering-2024", "root with Wintering-2024"),
        ("DB_PASSWORD=Wint3rX9q", "7z -pWint3rX9q"),
        ("curl -u administrator@example.com:Winter_2024 localhost", "administrator@example.com:Winter_2024"),
    ],
)
def test_a_password_is_masked_in_a_search_whatever_stands_beside_it(home, output, reply):
    Transcript(home).prompt("Look").tool("Bash", output, command="cat notes").reply(f"Logged in as {reply}").write()
    shown = home.run("mcp", "search", "logged").stdout
    assert "[masked]" in shown and "Wint" not in shown


def test_a_session_that_had_no_secret_is_looked_at_again_only_when_it_changes(home):
    def search():
        return home.run("mcp", "search", "logged", env={"PYTHONPROFILEIMPORTTIME": "1"})

    made = Transcript(home).turn("Look", "Logged in with two words").write()
    assert "hyperscan" in search().stderr and "hyperscan" not in search().stderr
    made.tool("Bash", 'DB_PASSWORD="two words"', command="cat .env").write()
    assert "Logged in with [masked]" in search().stdout and "Logged in with [masked]" in search().stdout


def test_a_key_that_only_the_rule_set_knows_by_its_surroundings_is_masked_in_a_search(home):
    key = drawn(32)
    made = Transcript(home).prompt("Look").tool("Bash", f"cloudflare mistral: {key}", command="cat notes")
    made.reply(f"Logged in with {key}").write()
    assert "Logged in with [masked]" in home.run("mcp", "search", "logged").stdout


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat .netrc", "machine a.example\n  login app\n  password Winter_2024"),
        ("curl -X POST \\\n  https://a.example \\\n\t-u admin:Winter_2024", "ok"),
        (["mysql", "-uroot", "-pWinter_2024"], "ok"),
    ],
)
def test_a_password_that_json_writes_in_another_way_is_masked_in_a_search(home, command, output):
    Rollout(home).prompt("Look").tool("shell", output, command=command).reply("Logged in with Winter_2024").write()
    assert "Logged in with [masked]" in home.run("mcp", "search", "logged").stdout


def test_a_saved_output_that_arrives_late_is_looked_at(home):
    made = Transcript(home).prompt("Look").tool("Bash", "saved", command="env")
    made.reply("Logged in with BlueHorse").write()
    (saved := made.path.with_suffix("") / "tool-results").mkdir(parents=True)
    (saved / "b1.txt").write_text("")
    assert "BlueHorse" in home.run("mcp", "search", "logged").stdout
    (saved / "b1.txt").write_text("DB_PASSWORD=BlueHorse\n")
    assert "Logged in with [masked]" in home.run("mcp", "search", "logged").stdout


@pytest.mark.parametrize(
    "damage", [lambda data: data, lambda data: data[:-500], lambda data: data[:-500] + b"x" * 500, lambda data: b""]
)
def test_the_compiled_signs_serve_a_later_run_unless_they_are_damaged(home, damage):
    made = Transcript(home).prompt("Look").tool("Bash", "DB_PASSWORD=BlueHorse", command="env")
    made.reply("Logged in with BlueHorse").write()
    home.run("mcp", "search", "logged")
    (home.cache / "signs").write_bytes(damage((home.cache / "signs").read_bytes()))
    assert "Logged in with [masked]" in home.run("mcp", "search", "logged").stdout
