"""No transcript text reaches the terminal as a control sequence, and both languages say everything."""

import contextlib
import io
import pkgutil
import re
import shutil
from importlib import import_module
from string import Formatter

from hypothesis import given, settings
from hypothesis import strategies as st

from ccr.catalog.catalog import Catalog
from ccr.cli.main import run
from ccr.picker import view
from ccr.picker.state import State
from ccr.render import messages, text
from ccr.terminal.caller import Caller
from support.home import ROOT
from support.transcripts import Transcript

HOSTILE = [
    "\x1b[2J",
    "\x1b]52;c;QQ==\a",
    "\x1b[35;47m",
    "\x9b1A",
    "\r",
    "\n",
    "\t",
    "\b",
    "\u202e",
    "\u2066",
    "\x7f",
    "x",
    "語",
]
TEXT = st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=6).map(lambda parts: "needle" + "".join(parts) + "!")
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@settings(max_examples=25)
@given(hostile=TEXT)
def test_in_every_command_and_in_the_picker(home, monkeypatch, hostile):
    shutil.rmtree(home.claude, ignore_errors=True)
    for _ in range(2):
        transcript = Transcript(home, home.folder(hostile), branch=hostile).title(hostile).prompt(hostile)
        transcript.reply(hostile, model=hostile).tool(hostile, command=hostile, output=hostile)
        transcript.tool("Edit", file_path=hostile).write()
    commands = [
        *(
            ["list"],
            ["projects"],
            ["search", "needle"],
            ["view", "--tools"],
            ["view", "--raw"],
            ["tree"],
            ["--last", "--print"],
        ),
        *(["stats", "--by", by] for by in ("model", "project", "session")),
        *(["resume", hostile], ["--complete", "view", ""], ["rm", transcript.id], ["prune", "--larger-than", "1B"]),
    ]
    printed = io.TextIOWrapper(io.BytesIO(), newline="", write_through=True)
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        for command in commands:
            run(Caller(shell="zsh"), command)
    shown = printed.buffer.getvalue().decode()
    assert shown.count("needle") > len(commands)

    monkeypatch.setattr(view, "terminal_columns", lambda: 120)
    monkeypatch.setenv("NO_COLOR", "1")
    catalog = Catalog(["claude"])
    catalog.refresh()
    picker = view.View(catalog, State())
    rows = []
    for query in ("", "needle", "/needle"):
        listing = picker.listing(query, may_wait=True)
        listing.make_first(10)
        rows += listing.lines
    assert len(rows) >= 3 and all(row.count("\t") == 1 and "\n" not in row for row in rows)
    shown += "".join([*rows, *(picker.preview(catalog.sessions[0].key, query, 80) for query in ("", "/needle"))])
    catalog.close()
    assert not CONTROL.search(shown)


@given(content=st.text(), cells=st.integers(2, 30), keep_end=st.booleans())
def test_any_text_fits_its_column_exactly(content, cells, keep_end):
    assert text.width(text.fit(text.one_line(content), cells, keep_end)) == cells


def catalogue():
    topics = (module.name for module in pkgutil.iter_modules(messages.__path__))
    modules = {topic: import_module(f"{messages.__name__}.{topic}") for topic in topics}
    return {f"{topic}.{name}": pair for topic, module in modules.items() for name, pair in module.MESSAGES.items()}


def test_both_languages_take_the_same_values():
    def fields(template):
        return {field for _, field, _, _ in Formatter().parse(template) if field} - {"program"}

    assert [key for key, (english, chinese) in catalogue().items() if fields(chinese) - fields(english)] == []


def test_every_key_in_the_source_is_in_the_catalogue():
    known = catalogue()
    topics = "|".join({key.partition(".")[0] for key in known})
    source = "".join(path.read_text() for path in (ROOT / "backend").rglob("*.py"))
    used = set(re.findall(rf'(?:(?:\bt|Error|__init__|@command)\(\s*|help=)"((?:{topics})\.\w+)"', source))
    assert len(used) > 200 and used <= known.keys()
