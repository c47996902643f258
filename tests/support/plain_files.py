"""For the tests of one agent's files."""

import json


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def append_lines(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def rows(home, **settings):
    return home.sessions(program="ccc", **settings)


def said(home, id):
    return [(turn["prompt"], turn["reply"]) for turn in home.json("view", id, program="ccc")["turns"]]


def found(home, *query):
    return [row["id"] for row in home.json("search", "--all", *query, program="ccc", status=None)]


def ccc(home, *args, status=0, **settings):
    """All that it printed."""
    result = home.run(*args, program="ccc", status=status, **settings)
    return result.stdout + result.stderr
