"""Whatever a person typed is shown as theirs, once; and nothing else is."""

import pytest

from support.changes import refreshed
from support.rollouts import Rollout
from support.transcripts import Transcript, iso, session

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def read(transcript):
    transcript.write()
    with refreshed() as catalog:
        return catalog.read(next(one for one in catalog.sessions if one.id == transcript.id))


def prompts(transcript):
    return [turn.prompt for turn in read(transcript).active]


def queue(transcript, operation, **fields):
    return transcript.note("queue-operation", operation=operation, timestamp=iso(transcript.time), **fields)


def attach(transcript, text):
    return transcript.add("attachment", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": text})


@pytest.mark.parametrize(
    "arguments", [("view",), ("export",), ("export", "--format=html"), ("export", "--format=json")]
)
def test_a_refusal_is_shown_without_the_agents_own_words(home, arguments):
    one = Transcript(home).prompt("prune").tool("Bash", REFUSAL + "spare the quince", failed=True, command="rm x")
    shown = home.run(*arguments, one.reply("Spared.").write().id).stdout
    assert shown.count("spare the quince") == 1 and shown.index("prune") < shown.index("spare the quince")
    assert "want to proceed" not in shown


def test_leaving_a_set_of_questions_shows_the_answers_and_not_the_agents_own_words(home):
    left = (
        "The user wants to clarify these questions.\n    This means more.\n\n    Questions asked:\n"
        '- "Which tree?"\n  Answer: the old\nquince\n- "When?"\n  (No answer provided)'
    )
    one = Transcript(home).prompt("prune").tool("AskUserQuestion", REFUSAL + left, failed=True).write()
    shown = home.run("export", one.id).stdout
    assert "Which tree?" in shown and "quince" in shown and "clarify" not in shown and "No answer" not in shown
    assert home.json("search", "quince", "by:me")


def test_a_tool_that_prints_a_refusal_is_not_the_user(home):
    Transcript(home).prompt("look").tool("Bash", REFUSAL + "spare the quince", command="cat log").write()
    home.run("search", "quince", "by:me", status=1)


@pytest.mark.parametrize("order", ["queue only", "attached first", "attached last", "next turn"])
def test_a_queued_prompt_counts_once_wherever_it_is_recorded(home, order):
    one = queue(Transcript(home).prompt("count").tool("Bash", command="ls"), "enqueue", content="skip nine")
    if order == "attached first":
        attach(one, "skip nine")
    queue(one, "dequeue" if order == "next turn" else "remove")
    if order == "attached last":
        attach(one, "skip nine")
    if order == "next turn":
        one.prompt("skip nine")
    assert prompts(one.reply("Eight.")) == ["count", "skip nine"]


@pytest.mark.parametrize("then", ["stop", "skip nine", None])
def test_a_prompt_that_left_the_queue_and_never_became_a_turn_is_shown_once(home, then):
    one = Transcript(home).turn("count")
    for _ in range(3):
        queue(queue(one, "enqueue", content="skip nine"), "dequeue")
    if then:
        one.turn(then)
    assert home.run("export", one.write().id).stdout.count("skip nine") == 1


def test_a_queued_prompt_that_failed_comes_before_the_next_one_from_the_queue(home):
    one = Transcript(home).turn("count")
    for text in ("skip nine", "skip ten"):
        queue(queue(one, "enqueue", content=text), "dequeue")
    exported = home.run("export", one.turn("skip ten").turn("stop").write().id).stdout
    assert exported.index("skip nine") < exported.index("skip ten") and exported.count("skip") == 2


@pytest.mark.parametrize("fields", ['"tool_use_id":"t","description":"x"', '"description":"x"'])
def test_a_background_tasks_note_in_the_queue_is_not_the_users(home, fields):
    one = queue(queue(Transcript(home).turn("count"), "enqueue", content=f'{{"task_id":"b1",{fields}}}'), "remove")
    assert "task_id" not in home.run("export", one.write().id).stdout


def test_a_queued_prompt_that_was_taken_back_was_not_sent(home):
    one = queue(Transcript(home).prompt("count"), "enqueue", content="skip nine")
    assert "skip nine" not in home.run("export", queue(one, "popAll").reply("Nine.").write().id).stdout


def test_a_prompt_on_one_of_two_parallel_results_leaves_no_branch(home):
    one = Transcript(home).prompt("count")
    calls = [one.respond([{"type": "tool_use", "id": id, "name": "Bash"}], message_id="m").last for id in "ab"]
    first = one.prompt([{"type": "tool_result", "tool_use_id": "a"}], parent=calls[0]).last
    one.prompt([{"type": "tool_result", "tool_use_id": "b"}], parent=calls[1])
    last = one.last
    one.last = first
    attach(one, "and the hedge").last = last
    conversation = read(one.reply("Both counted.").turn("thanks"))
    assert [turn.prompt for turn in conversation.active] == ["count", "and the hedge", "thanks"]
    assert conversation.turns == conversation.active


def test_a_regenerated_reply_replaces_the_first(home):
    one = Transcript(home).prompt("name the tree")
    asked = one.last
    conversation = read(one.reply("Elm.").reply("Oak.", parent=asked))
    assert [turn.reply for turn in conversation.active] == ["Oak."]
    assert [turn.reply for turn in conversation.turns] == ["Elm.", "Oak."]


def test_another_sessions_title_does_not_count(home):
    one = Transcript(home).turn("plant the beans").note("custom-title", customTitle="Theirs", sessionId="other")
    one.write()
    assert home.sessions()[one.id]["title"] == "plant the beans"


@pytest.mark.parametrize(
    ("typed", "title", "prompt"),
    [
        ("<system_instruction>\nYou are inside\n</system_instruction>\nfix it all", "fix it all", "fix it all"),
        ("<notes>mine</notes>\nfix the gate", "fix the gate", "<notes>mine</notes>\nfix the gate"),
        ("<task>fix the gate</task>", "<task>fix the gate</task>", "<task>fix the gate</task>"),
    ],
)
def test_a_hosts_wrapper_leaves_and_a_persons_markup_stays(home, typed, title, prompt):
    session(home, typed)
    assert [(row["title"], row["first_prompt"]) for row in home.json("list")] == [(title, prompt)]


def test_a_first_prompt_that_says_nothing_gives_way_to_the_branch(home):
    one = session(home, "/review", branch="fix/gate")
    assert home.sessions()[one.id]["title"] == "fix/gate: /review"


def test_boilerplate_gives_way_while_many_sessions_share_it(home):
    opening = "Read the project's handbook and follow each of its rules before you start on the task."
    made = [Transcript(home, age=n * 60).turn(opening).turn(f"now repair gate number {n}").write() for n in range(3)]
    assert {row["title"] for row in home.json("list")} == {f"now repair gate number {n}" for n in range(3)}
    made[0].path.unlink()
    assert {row["title"] for row in home.json("list")} == {opening}


def test_a_session_resumes_in_a_later_folder_when_the_first_is_gone(home):
    one = Transcript(home, cwd=home.path / "orchard").turn("rename this folder")
    one.cwd = str(home.folder("grove"))
    one.turn("carry on").write()
    assert "~/orchard is gone" in home.run("resume", one.id).stderr
    assert home.calls()[0]["cwd"] == one.cwd


def test_a_worktree_that_was_kept_on_exit_is_where_the_work_is(home):
    main, tree = home.folder("repo"), home.folder("repo/.claude/worktrees/gate")
    one = Transcript(home, cwd=tree)
    one.note("worktree-state", worktreeSession={"originalCwd": str(main), "worktreePath": str(tree)}).turn("fix gate")
    one.note("worktree-state", worktreeSession=None).note("relocated", relocatedCwd=str(main))
    one.path = Transcript(home, cwd=main, id=one.id).path
    home.run("resume", one.write().id)
    tree.rmdir()
    home.run("resume", one.id)
    assert [call["cwd"] for call in home.calls()] == [str(tree), str(main)]


@pytest.mark.parametrize(
    "typed", ["The hook feedback is too noisy", "Why:\n```\n<system_instruction>mine</system_instruction>\n```"]
)
def test_talking_about_injected_text_is_not_injected_text(home, typed):
    assert prompts(Transcript(home).turn(typed)) == [typed]


def test_a_queued_prompt_that_only_looks_like_a_command(home):
    one = queue(queue(Transcript(home).prompt("build"), "enqueue", content="/tmp is full"), "remove")
    assert prompts(one.reply("Using /var.")) == ["build", "/tmp is full"]


def test_in_codex_a_person_may_repeat_the_agents_words(home):
    thread = Rollout(home, legacy=True).prompt("name it")
    thread.add("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": "oak"}])
    thread.turn("oak").write()
    assert home.sessions(program="ccc")[thread.id]["prompts"] == 2
