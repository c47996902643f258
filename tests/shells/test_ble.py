"""bash under ble.sh, which no package that the tests use provides. CCR_TEST_BLE is the path of a built ble.sh."""

import os
import shutil

import pytest

from support.shells import PICKER, PROMPT, Shell

BLE = os.environ.get("CCR_TEST_BLE")


@pytest.mark.skipif(not BLE, reason="CCR_TEST_BLE is not set")
@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    ("keymap", "name", "key"), [("emacs", "ctrl-g", "C-g"), ("vi", "ctrl-g", "C-g"), ("emacs", "alt-r", "M-r")]
)
def test_the_key_resumes_and_keeps_what_was_typed(home, terminal, store, place, keymap, name, key):
    shell = Shell(home, terminal, "bash")
    # ble.sh may keep a cache beside itself, which tests that run at once must not share.
    shutil.copytree(os.path.dirname(BLE), home.path / "ble", ignore=lambda *_: ["cache.d", "run", "tmp"])
    rc = {"before": f"set -o {keymap}; CCR_KEY={name}\n", "after": ""}
    rc[place] += "source ~/ble/ble.sh; bleopt complete_auto_complete= keymap_vi_mode_show:="
    shell.start(**rc, env={"USER": "someone"}).terminal.enter("echo ${BLE_ATTACHED:+attached}")
    shell.wait_for("^attached")
    shell.type("echo kept")
    for ending in ("Escape", "Enter"):
        shell.wait_for(f"{PROMPT} echo kept\\s*\\Z", absent=[PICKER])
        shell.press(key)
        shell.wait_for_picker()
        shell.press(ending)
    shell.wait_for("claude ran", f"{PROMPT} echo kept\\s*\\Z")
    (call,) = home.calls()
    assert (call["cwd"], call["args"], call["tty"]) == (store.bakery.cwd, ["--resume", store.bakery.id], True)
    shell.press("C-u")
    shell.terminal.enter("history")
    shell.wait_for(f"\\d +ccr resume {store.bakery.id}")
