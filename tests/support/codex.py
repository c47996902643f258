"""The threads that the real Codex wrote, and a stand-in for its app server."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing

from support.home import FIXTURES

EXPECTED = json.loads((FIXTURES / "codex/EXPECTED.json").read_text())
THREADS = {id: thread for id, thread in EXPECTED["threads"].items() if thread["hidden_because"] != "subagent"}
LEGACY = EXPECTED["legacy_rollouts"]

PARENT = "01a2d64f-0eb7-7ea0-af8f-e733a2c29c53"
FORK = "01a2d650-96d5-7dc3-8c26-11c1d5ec402f"
RENAMED = "01a2d64f-81de-7030-883d-b48e696e8cda"
REWOUND = "01a2d64f-d320-7b80-ba44-0c9d53a52c8e"
COMPACTED = "01a2d650-97a2-7c01-aa53-3374383b5b04"
DELEGATING = "01a2d650-d715-7e42-9794-36500f61179b"
SUBAGENT = "01a2d650-e6d1-79c1-b842-eee90aacef4e"
ARCHIVED = "01a2d651-a7bd-7ca2-9a5c-8ae32c1251ea"
NO_ENVELOPE = "671fb92b-9617-4a0d-a9a2-84ca8ede6fff"


def with_codex_samples(home, legacy=False):
    """Copy the samples in. The database's paths still name the folder that they were made in, as after a move."""
    skipped = shutil.ignore_patterns("EXPECTED.json", "legacy-rollouts")
    shutil.copytree(FIXTURES / "codex", home.codex, dirs_exist_ok=True, ignore=skipped)
    if legacy:
        shutil.copytree(FIXTURES / "codex/legacy-rollouts", home.codex / "sessions/2027/01/02", dirs_exist_ok=True)
    return home


def files_of(home, id):
    return [home.codex / path for path in EXPECTED["threads"][id]["files"]]


def change_database(home, statement, *values):
    with closing(sqlite3.connect(home.codex / "state_5.sqlite")) as db, db:
        db.execute(statement, values)


_APP_SERVER = """
import json, os, sys, time
home = os.path.expanduser("~")
with open(home + "/app-server.pid", "w") as file:
    file.write(str(os.getpid()))
assert sys.argv[1:] == ["app-server"]
if BEHAVIOUR == "crash":
    sys.exit(1)
steps = []
for line in sys.stdin:
    message = json.loads(line)
    steps.append(message["method"])
    reply = {"result": {}}
    if message["method"] == "thread/name/set":
        assert steps == ["initialize", "initialized", "thread/name/set"]
        if BEHAVIOUR == "hang":
            time.sleep(600)
        if BEHAVIOUR == "refuse":
            reply = {"error": {"code": -32600, "message": "no rollout found"}}
        else:
            with open(home + "/.codex/session_index.jsonl", "a") as log:
                asked = message["params"]
                print(json.dumps({"id": asked["threadId"], "thread_name": asked["name"]}), file=log)
    if "id" in message:
        print("a line that is not JSON", json.dumps({"method": "configWarning"}), sep="\\n")
        print(json.dumps({"id": message["id"], **reply}), flush=True)
"""


def stand_in_app_server(home, behaviour="answer"):
    """A `codex` that logs new names as Codex does, or that will `refuse`, `hang` or `crash`."""
    (home.bin / "codex").write_text(f"#!{sys.executable} -S\nBEHAVIOUR = {behaviour!r}{_APP_SERVER}")
