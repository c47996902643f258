"""How often a search puts the remembered session first, and in the first five, beside fast-resume."""

import csv
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.stores import TOOLS

OWN_QUERIES = Path(__file__).with_name("queries.tsv")
KINDS = ("keywords", "sentence", "other words", "commit subjects")
_SAYS_NOTHING = re.compile("review|feedback|lint|comment|wip", re.IGNORECASE)
_COMMANDS = {"ccr": ("ccr", "search", "--all", "--json", "--limit=5", "--"), "fr": ("fr", "--json", "--limit=5", "--")}


class Question(NamedTuple):
    kind: str
    query: str
    session: str

    @property
    def half(self) -> str:
        return ("tuning", "held out")[int(self.session[:8], 16) % 2]


def labelled(path: Path) -> Iterator[Question]:
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            yield from (Question(kind, row[kind], row["session"]) for kind in KINDS[:3])


def commit_subjects(home: Path) -> Iterator[Question]:
    """Those of four or more words that say something, and that no session holds verbatim."""
    for commit in json.loads((home / "commits.json").read_text()):
        subject = commit["subject"]
        if len(subject.split()) >= 4 and not _SAYS_NOTHING.search(subject):
            phrase = '"' + subject.replace('"', '\\"') + '"'
            if not found(home, "ccr", phrase):
                yield Question(KINDS[3], subject, commit["session"])


def found(home: Path, program: str, query: str) -> list[str]:
    folders = (str(Path(sys.executable).parent), str(TOOLS / "peers/bin"), *os.get_exec_path())
    variables = {"HOME": str(home), "PATH": os.pathsep.join(folders), "PYTHONUTF8": "1"}
    printed = subprocess.run([*_COMMANDS[program], query], env=variables, capture_output=True).stdout
    rows = json.loads(printed or "[]")
    return [row["id"] for row in (rows["sessions"] if isinstance(rows, dict) else rows)]


def _shares(answers: Iterable[tuple[Question, list[str]]]) -> str:
    places = [(ids[:1] == [question.session], question.session in ids) for question, ids in answers]
    return " / ".join(f"{sum(column) / len(places):.2f}" for column in zip(*places, strict=True)) + f" ({len(places)})"


@click.command()
@click.argument("home", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("queries", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(home: Path, queries: tuple[Path, ...]) -> None:
    """HOME is a scratch home folder with the sessions of entireio/cli, and a commits.json of subjects and sessions.

    QUERIES are more files like benchmarks/queries.tsv. The ranking was tuned on the sessions of one half alone.
    """
    questions = [*(one for path in (OWN_QUERIES, *queries) for one in labelled(path)), *commit_subjects(home)]
    click.echo(f"| First / first five (queries) | {' | '.join(KINDS)} |\n{'|---' * (len(KINDS) + 1)}|")
    for program in _COMMANDS:
        found(home, program, "index")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = pool.map(partial(found, home, program), [question.query for question in questions])
        answers = list(zip(questions, results, strict=True))
        for half in ("tuning", "held out"):
            cells = (_shares(one for one in answers if (one[0].kind, one[0].half) == (kind, half)) for kind in KINDS)
            click.echo(f"| {program}, {half} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(prog_name="scripts/benchmark quality")
