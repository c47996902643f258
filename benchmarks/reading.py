"""Work that reads the transcripts themselves: a deep search, and the viewer."""

from collections.abc import Iterator

from benchmarks.bench import COMMON_WORD, LIST, Bench, expect
from benchmarks.generator.store import RARE_OUTPUT_WORD, RARE_WORD
from benchmarks.indexing import against_version
from benchmarks.results import Result, Target


def deep_search(bench: Bench) -> Iterator[Result]:
    found = {session["id"] for session in bench.json("ccc", "search", "--deep", "--json", RARE_OUTPUT_WORD)}
    expect(found == {session.id for session in bench.store.facts.with_rare_word}, "--deep found the wrong sessions")
    for kind, word, target in (("rare", RARE_OUTPUT_WORD, Target("within", 1.5)), ("common", COMMON_WORD, None)):
        bare = (
            "rg",
            "-l",
            word,
            *filter(lambda name: (bench.store.home / name).exists(), (".claude/projects", ".codex/sessions")),
        )
        ours, ripgrep, listing = bench.warm(("ccc", "search", "--deep", word), bare, LIST)
        yield Result(f"`search --deep`, {kind} word", ours, "`rg -l` + `list`", ripgrep + listing, target)


def last_turns(bench: Bench) -> Iterator[Result]:
    expect(RARE_WORD.encode() in bench.run("ccc", "view")[1], "view lacks the last prompt")
    yield against_version(bench, "`view`, the last 5 turns", ("ccc", "view"), 2)


def search_to_pipe(bench: Bench) -> Iterator[Result]:
    ours, listing = bench.warm(("ccc", "search", COMMON_WORD), ("ccc", "list"))
    yield Result(f"`search {COMMON_WORD}` into a pipe", ours, "`list`", listing, Target("within", 2))
