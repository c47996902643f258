import pytest

from support.tmux import wait_until


@pytest.mark.parametrize("way", ["menu", "key at the prompt"])
def test_the_picker_continues_a_session_in_codex(shell, store, home, way):
    shell.start().type("ccr\r" if way == "menu" else "\x07")
    shell.wait_for_picker()
    shell.type("?codex or\r") if way == "menu" else shell.press("M-w")
    shell.wait_for("Pause a subscription", "❯ continue in Codex", "continue in Claude Code")
    shell.press("Enter")
    shell.wait_for("Carried 1 turn to Codex")
    (call,) = wait_until(lambda: [call for call in home.calls() if call["args"][0] == "resume"])
    (rollout,) = home.codex.rglob(f"*{call['args'][1]}.jsonl")
    assert "Let customers pause" in rollout.read_text()
    assert shell.state() == (store.bakery.cwd, 0)
