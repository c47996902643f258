import json

import pytest

from support.home import BIN
from support.rollouts import Rollout
from support.secrets import DATABASE, PASSWORD
from support.transcripts import Transcript

BY_HAND = (
    "import time\n\n\ndef ping(server):\n    if not server:\n        return None\n    return server.answer_to_ping()\n"
)
RETRY = """

def fetch_with_retry(client, address, attempts=5):
    for attempt in range(attempts):
        response = client.get(address, timeout=DEFAULT_TIMEOUT, headers={'Accept': 'text/plain'})
        if response.status_code < 500:
            return response
        time.sleep(min(2**attempt, LONGEST_PAUSE))
    if not server:
        return None
"""
ANCHOR = "    return server.answer_to_ping()\n"
NAME = "src/net.py"


def writer(home, folder, name=NAME, **settings):
    made = Transcript(home, folder, **settings).turn("What does this do?").turn("Retry when the server fails, please")
    made.prompt("yes do it").tool("Edit", file_path=f"{folder}/{name}", old_string=ANCHOR, new_string=ANCHOR + RETRY)
    return made.reply("All done.\n\n`fetch_with_retry` backs off exponentially, so that a busy server can recover.")


def blamed(home, target, cwd):
    result = home.run("blame", target, "--json", cwd=getattr(cwd, "path", cwd), status=None)
    found = json.loads(result.stdout)
    assert result.returncode == (0 if found else 1)
    assert found or "no session wrote" in result.stderr
    return found


def ids(home, target, cwd):
    return [row["id"] for row in blamed(home, target, cwd)]


@pytest.fixture
def author(home, shop):
    shop.write(NAME, BY_HAND)
    shop.commit(age=86400)
    shop.write(NAME, BY_HAND + RETRY)
    return writer(home, shop.path).write()


def test_a_line_leads_to_its_turn_its_prompt_and_what_was_said(home, shop, author):
    (row,) = blamed(home, f"{NAME}:10", shop)
    (evidence,) = row["evidence"]
    assert (row["id"], row["agent"]) == (author.id, "claude")
    assert evidence | {"time": None} == {
        "kind": "edit",
        "turn": 3,
        "prompt": "yes do it",
        "request": "Retry when the server fails, please",
        "reply": "`fetch_with_retry` backs off exponentially, so that a busy server can recover.",
        "path": NAME,
        "lines": [[10, 10]],
        "time": None,
    }


def test_a_file_is_told_by_ranges_and_a_common_line_goes_with_its_neighbours(home, shop, author):
    assert blamed(home, NAME, shop)[0]["evidence"][0]["lines"] == [[10, 17]]
    assert [ids(home, f"net.py:{line}", shop.path / "src") for line in (6, 7, "17:9")] == [[], [], [author.id]]
    printed = home.run("blame", NAME, cwd=shop.path).stdout
    assert printed.startswith("  1-9  no session\n10-17  [1] turn 3  Retry when the server fails, please\n")


def test_sessions_that_were_indexed_before_the_first_blame_or_after_it_count(home, shop, author):
    author.prompt("Look").tool("Read", "x" * (5 << 20)).write()  # large enough to be continued
    home.run("list")
    author.turn("More").write()
    assert ids(home, f"{NAME}:12", shop) == [author.id]
    author.tool("Write", file_path=shop.write("b.py", "SECOND_FILE = 2"), content="SECOND_FILE = 2").write()
    home.run("list")
    assert ids(home, "b.py", shop) == ids(home, NAME, shop) == [author.id]


def test_reading_quoting_failing_and_repeating_are_not_writing(home, shop, author):
    shop.commit(age=3000)
    path = str(shop.path / NAME)
    Transcript(home, shop.path, age=3300).prompt(RETRY).tool("Read", RETRY, file_path=path).reply(RETRY).write()
    refused = Transcript(home, shop.path, age=3300).prompt("Again")
    refused.tool("Edit", "No", failed=True, file_path=path, old_string="x", new_string=RETRY).write()
    Transcript(home, shop.path, age=600).prompt("Later").tool("Write", file_path=path, content=BY_HAND + RETRY).write()
    assert ids(home, NAME, shop) == [author.id]


def test_quoting_lines_in_another_file_is_not_writing_them(home, shop):
    shop.write(NAME, BY_HAND + RETRY)
    made = Transcript(home, shop.path).prompt("Review").tool("Write", file_path=f"{shop.path}/GONE.md", content=RETRY)
    made.tool("Write", file_path=shop.write("copy.py", RETRY), content=RETRY)
    made.tool("Write", file_path=f"{shop.path}/gone.py", content="def fetch_with_retry(client, address, attempts=5):")
    waiting = {"type": "tool_use", "id": "a", "name": "Write", "input": {"file_path": NAME, "content": RETRY}}
    made.respond([waiting]).write()
    assert ids(home, NAME, shop) == []


def test_an_edit_of_part_of_a_line_counts(home, shop, author):
    shop.commit(age=3000)
    shop.write(NAME, BY_HAND + RETRY.replace("DEFAULT_", "SHORT_"))
    later = Transcript(home, shop.path, age=60).prompt("Sooner")
    later.tool("Edit", file_path=str(shop.path / NAME), old_string="=DEFAULT_", new_string="=SHORT_").write()
    assert ids(home, f"{NAME}:12", shop) == ids(home, shop.commit(), shop) == [later.id]
    shop.write(NAME, BY_HAND + RETRY + "PAUSE=SHORT_PAUSE\n")
    assert later.id not in ids(home, shop.commit(), shop)


def test_a_common_name_branch_or_layout_does_not_make_a_folder_that_is_gone_this_repository(home, checkout):
    ours, made = checkout("a/backend"), Transcript(home, "/gone/b/backend", branch="staging").prompt("Go")
    for name in ("src/main.py", "src/app.py", "src/db.py"):
        ours.write(name, "from collections import defaultdict\n")
        made.tool("Write", file_path=f"{made.cwd}/{name}", content="from collections import defaultdict")
    made.write()
    ours.commit()
    ours.git("branch", "staging")
    assert ids(home, "src/main.py", ours) == []


def test_writing_a_whole_file_claims_only_what_is_new_in_it(home):
    folder = home.folder("plain")
    (folder / "net.py").write_text(BY_HAND + RETRY)
    made = Transcript(home, folder).prompt("Add").tool("Write", file_path=f"{folder}/net.py", content=BY_HAND + RETRY)
    made.records[-1]["toolUseResult"] = {"type": "update", "originalFile": BY_HAND}
    made.write()
    assert [ids(home, f"net.py:{line}", folder) for line in (4, 10)] == [[], [made.id]]


def test_the_latest_edit_of_a_line_wins_and_a_fork_does_not(home, shop, author):
    shop.write(NAME, BY_HAND + RETRY.replace("< 500", "< 429"))
    later = Transcript(home, shop.path, age=60).prompt("Lower it")
    old = "        if response.status_code < 500:\n            return response\n"
    later.tool("Edit", file_path=str(shop.path / NAME), old_string=old, new_string=old.replace("500", "429")).write()
    fork = Transcript(home, shop.path, id="ffffffff-0000-4000-8000-000000000000")
    fork.records = [{**one, "sessionId": fork.id, "forkedFrom": {"sessionId": author.id}} for one in author.records]
    fork.write()
    assert [ids(home, f"{NAME}:{line}", shop) for line in ("12", "13", "10-17")] == [
        [author.id],
        [later.id],
        [author.id, later.id],
    ]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_renamed_and_reformatted_file_keeps_its_author(home, shop, author, is_committed):
    wrapped = RETRY.replace("get(address, ", "get(\n\taddress,\n\t").replace("'})", "'},\n)").replace("'", '"')
    (shop.path / NAME).unlink()
    shop.write("lib/http é.py", "\ufeff" + (BY_HAND + wrapped).replace("    ", "  ").replace("\n", "\r\n"))
    if is_committed:
        shop.commit()
    assert blamed(home, "lib/http é.py:12-15", shop)[0]["evidence"][0]["lines"] == [[12, 15]]


def test_a_small_file_that_was_deleted_is_not_taken_for_a_new_one(home, shop):
    line = "from __future__ import annotations\n"
    shop.write("empty.py", line)
    Transcript(home, shop.path).prompt("Go").tool("Write", file_path=f"{shop.path}/empty.py", content=line).write()
    shop.commit()
    (shop.path / "empty.py").unlink()
    shop.write("new.py", line + BY_HAND)
    assert ids(home, "new.py", shop) == []


def test_one_edited_line_keeps_its_author_through_a_move_that_git_has_not_seen(home, shop):
    line = "RETRY_LIMIT = settings.get('retry_limit', 5)\n"
    shop.write("cart.py", BY_HAND + line)
    made = Transcript(home, shop.path).prompt("Go")
    made.tool("Edit", file_path=f"{shop.path}/cart.py", old_string="", new_string=line).write()
    shop.commit()
    number = BY_HAND.count("\n") + 1
    shop.write("copy.py", BY_HAND + line)
    assert ids(home, f"copy.py:{number}", shop) == []
    (shop.path / "cart.py").unlink()
    assert ids(home, f"copy.py:{number}", shop) == [made.id]


@pytest.mark.parametrize("place", ["shop/.claude/worktrees/a", "shop-worktrees/a", "/Users/me/code/shop"])
def test_a_checkout_that_is_gone_still_counts(home, shop, place):
    shop.write(NAME, "LONGEST_PAUSE = 30\n")
    folder = home.path / place
    made = (
        Transcript(home, folder).prompt("Go").tool("Write", file_path=f"{folder}/{NAME}", content="LONGEST_PAUSE = 30")
    )
    assert ids(home, NAME, shop) == []
    made.write()
    assert ids(home, NAME, shop) == [made.id]


def test_a_clone_counts_and_an_unrelated_repository_does_not(home, shop, checkout):
    shop.write(NAME, BY_HAND + RETRY)
    shop.commit()
    other = checkout("elsewhere/shop")
    other.write(NAME, BY_HAND + RETRY + "\n")
    other.commit("Another history")
    writer(home, other.path).write()
    writer(home, home.folder("no-repository")).write()
    gone = Transcript(home, "/gone/blog").prompt("Go")
    gone.tool("Write", file_path=f"/gone/blog/{NAME}", content=BY_HAND).write()
    assert ids(home, NAME, shop) == []
    shop.git("clone", "-q", ".", home.path / "second")
    made = writer(home, home.path / "second", age=7200).write()
    assert ids(home, NAME, shop) == [made.id]


def test_patches_here_documents_and_subagents_count(home, shop):
    for name in "abc":
        shop.write(f"src/{name}.py", RETRY)
    patch = "*** Begin Patch\n*** Update File: src/a.py\n@@\n-old\n" + RETRY.replace("\n", "\n+") + "\n*** End Patch"
    codex = Rollout(home, shop.path).prompt("Patch")
    codex.tool("shell", "Success. Updated the following files:", command=["apply_patch", patch]).write()
    script = f"cd src && cat > b.py <<'EOF'{RETRY}EOF\npytest\ncat <<EOF | wc >c.py{RETRY}EOF"
    shell = Transcript(home, shop.path).prompt("Go").tool("Bash", "Exit code 1", failed=True, command=script).write()
    parent = Transcript(home, shop.path, age=7200).turn("One").turn("Delegate")
    helper = Transcript(home, shop.path)
    helper.time, helper.path = parent.time, parent.path.with_suffix("") / "subagents/agent-a1.jsonl"
    helper.prompt("Job").tool("Write", file_path=str(shop.path / "src/c.py"), content=RETRY).write()
    parent.time += 60
    parent.turn("Three").write()
    found = [blamed(home, f"src/{name}.py:5", shop)[0] for name in "abc"]
    assert [(row["id"], row["evidence"][0]["turn"]) for row in found] == [(codex.id, 1), (shell.id, 1), (parent.id, 2)]


def test_a_commit_goes_to_who_wrote_it_before_who_committed_it_also_after_a_rewrite(home, shop, author):
    commit = shop.commit("Retry failed requests")
    command = "git add -A && git commit -m \"$(cat <<'EOF'\nRetry failed requests\nEOF\n)\""
    committer = Transcript(home, shop.path, age=60).prompt("Commit it")
    committer.tool("Bash", f"[main {commit[:7]}] Retry failed requests\n 1 file changed", command=command).write()
    Transcript(home, shop.path).prompt("Log").tool("Bash", f"[main {commit[:7]}] Retry", command="git log").write()
    for name in (commit, commit[:7], "HEAD"):
        found = [(row["id"], row["evidence"][0]["kind"]) for row in blamed(home, name, shop)]
        assert found == [(author.id, "edit"), (committer.id, "commit")]
    assert ids(home, commit, home.path) == [committer.id]
    assert ids(home, "HEAD~", shop) == []
    shop.git("commit", "-q", "--amend", "-m", "Be patient (#7)\n\n* Retry failed requests")
    assert ids(home, "HEAD", shop) == [author.id, committer.id]


def test_a_pull_request_goes_to_who_wrote_it_and_who_opened_it(home, shop, author):
    url = "https://github.com/acme/shop/pull/7"
    shop.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    shop.git("checkout", "-qb", "retry")
    shop.commit()
    opener = Transcript(home, shop.path, age=60, branch="retry").prompt("Open it")
    opener.tool("Bash", url + "\n", command="gh pr create --fill").write()
    Transcript(home, shop.path).prompt(f"Review {url}").tool("Bash", url, command="gh pr view 7").write()
    assert ids(home, url + "/files", home.path) == [author.id, opener.id]
    shop.git("checkout", "-q", "main")
    shop.git("merge", "--no-ff", "retry", "-m", "Merge pull request #7 from acme/retry")
    assert [row["evidence"][0]["kind"] for row in blamed(home, url, shop)] == ["edit", "pr"]
    assert ids(home, url + "0", shop) == ids(home, url.replace("acme", "other"), shop) == []


def test_a_pull_request_that_was_rebased_in_is_found_by_its_commits(home, shop, author):
    url, commit = "https://github.com/acme/shop/pull/7", shop.commit("Retry failed requests")
    shop.git("remote", "add", "origin", "https://github.com/acme/shop")
    opener = Transcript(home, shop.path, age=60, branch="retry").prompt("Ship it")
    opener.tool("Bash", command="git commit -qm 'Retry failed requests'").tool("Bash", url, command="gh pr create")
    opener.write()
    assert ids(home, url, shop) == [author.id, opener.id]
    assert ids(home, commit, shop) == [author.id]  # A subject alone is no evidence.


def test_a_commits_subject_is_masked_by_what_its_author_saw(home, shop):
    made = writer(home, shop.path).tool("Bash", DATABASE, command="cat .env").write()
    shop.write(NAME, BY_HAND + RETRY)
    printed = home.run("blame", shop.commit(f"Log in with {PASSWORD}"), "--mask", cwd=shop.path).stdout
    assert made.id in printed and "Log in with [masked]" in printed


def test_a_commits_subject_is_masked_by_what_its_committer_saw(home, shop, author):
    commit = shop.commit(f"Log in with {PASSWORD}")
    made = Transcript(home, shop.path, age=60).prompt("Commit it").tool("Bash", DATABASE, command="cat .env")
    made.tool("Bash", f"[main {commit[:7]}] Log in with {PASSWORD}", command="git commit -F message").write()
    printed = home.run("blame", commit, "--mask", cwd=shop.path).stdout
    assert printed.index(author.id) < printed.index(made.id) and PASSWORD not in printed


def test_of_two_edits_with_no_line_of_their_own_the_later_wins_though_it_is_longer(home, shop):
    def edit(text, age):
        made = Transcript(home, shop.path, age=age).prompt("Go")
        return made.tool("Edit", file_path=f"{shop.path}/{NAME}", old_string="", new_string=text).write()

    shop.write(NAME, RETRY * 2)
    edit("\n".join(RETRY.split("\n")[4:6]), 86400)
    later = edit(RETRY, 60)
    assert ids(home, f"{NAME}:5", shop) == [later.id]


@pytest.mark.parametrize(
    ("target", "said"),
    [
        (f"{NAME}:99", "has 17 lines"),
        (f"{NAME}:5-2", "has 17"),
        ("src", "not a file"),
        ("--output=x", "not a file here"),
    ],
)
def test_a_bad_target_is_explained(home, shop, author, target, said):
    assert said in home.run("blame", "--", target, cwd=shop.path, status=2).stderr


def test_on_a_terminal_it_opens_the_reader_at_the_edit_and_resumes(home, shop, author, terminal):
    for number in range(30):
        author.turn(f"Later prompt {number}")
    author.write()
    screen = terminal("sh", "-c", f"{BIN}/ccr blame {NAME}:15; exec cat", cwd=shop.path)
    screen.wait_for("v reads that turn")
    screen.type("v\n")
    screen.wait_for(r"\+ +time.sleep", absent=["Later prompt 29"])
    screen.type("q")
    screen.wait_for("(?s)v reads that turn.*v reads that turn")
    screen.type("r\n")
    screen.wait_for("claude ran")
    assert home.calls()[-1]["args"] == ["--resume", author.id]


def test_readers_show_the_diff_and_the_commit(home, shop, author):
    author.tool("Bash", "[main abc1234] Retry <b>", command="git commit -m 'Retry <b>'").write()
    viewed = home.run("view", author.id, "--tools").stdout
    assert f"│  {ANCHOR}" in viewed and "│ +def fetch_with_retry" in viewed and "old_string" not in viewed
    assert "⎇ abc1234 Retry <b>" in home.run("view", author.id).stdout
    assert "```diff\n" in home.run("export", author.id, "--tools").stdout
    page = home.run("export", author.id, "--tools", "-f", "html").stdout
    assert '<span class="gi">+        if response.status_code &lt; 500:' in page and "Retry <b>" not in page
