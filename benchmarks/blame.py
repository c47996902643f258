"""How often `blame` names first the session that a commit's trailer names, for the commit and for one of its lines."""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", folder, *arguments]).decode(errors="replace")


def added_line(checkout: Path, commit: str) -> str | None:
    """As FILE:LINE, drawn from those with a letter or a digit in them."""
    lines, name, number = [], "", 0
    for line in git(checkout, "show", "-U0", "-M", "--format=", commit).split("\n"):
        if line.startswith("+++ b/"):
            name = line[6:].rstrip("\t")
        elif hunk := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
        elif line.startswith("+") and not line.startswith("+++ /dev/null"):
            lines += [f"{name}:{number}"] if re.search(r"\w", line) else []
            number += 1
    return random.Random(commit).choice(lines) if lines else None


def verdict(home: Path, checkout: Path, target: str, label: str) -> str:
    variables = {"HOME": str(home), "PATH": os.environ["PATH"], "PYTHONUTF8": "1"}
    command = [str(Path(sys.executable).with_name("ccr")), "blame", "--json", "--", target]
    ids = [
        row["id"]
        for row in json.loads(subprocess.run(command, env=variables, cwd=checkout, capture_output=True).stdout)
    ]
    return "no answer" if not ids else "right" if ids[0] == label else "wrong"


@click.command()
@click.argument("home", type=FOLDER)
@click.argument("repository", type=FOLDER)
def main(home: Path, repository: Path) -> None:
    """HOME is a scratch home folder with the sessions of REPOSITORY, and a commits.json of commits and sessions."""
    verdicts: dict[str, Counter[str]] = {"commits": Counter(), "lines": Counter()}
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Path(scratch)
        git(checkout, "clone", "--quiet", "--shared", str(repository), ".")
        for label in json.loads((home / "commits.json").read_text()):
            git(checkout, "checkout", "--quiet", "--force", "--detach", label["commit"])
            for kind, target in (("commits", label["commit"]), ("lines", added_line(checkout, label["commit"]))):
                if target:
                    verdicts[kind][verdict(home, checkout, target, label["session"])] += 1
    click.echo("| | Asked | Right | Wrong | No answer |\n|---|---|---|---|---|")
    for kind, counts in verdicts.items():
        shares = (f"{counts[name] / counts.total():.1%}" for name in ("right", "wrong", "no answer"))
        click.echo(f"| {kind} | {counts.total()} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main(prog_name="scripts/benchmark blame")
