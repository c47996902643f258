"""Every way of narrowing gives the sessions that a naive scan of the decoded text gives."""

import json
import re
import shutil
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccr import tools
from ccr.catalog.catalog import Catalog
from ccr.render.passages import passage_lines
from ccr.render.style import Palette
from ccr.search import corpus as packed
from ccr.search.query import Query, parse
from ccr.search.terms import Term, TypoTerm
from support.transcripts import Transcript

PIECES = [
    *'abAB_-/."\\ \n\t',
    "retry",
    "Policy",
    "ß",
    "SS",
    "É",
    "é",
    "e\u0301",
    "ﬁ",
    "fi",
    "İ",
    "Σ",
    "ς",
    "K",
    "資",
    "料",
    "🚀",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join)


def naive_fold(text):
    return re.sub("[ \n\t]+", " ", normalize("NFC", text.casefold()))


@settings(max_examples=80)
@given(
    said=st.lists(st.tuples(TEXT, TEXT, st.booleans()), min_size=2, max_size=5),
    cuts=st.lists(st.tuples(st.integers(0, 99), st.integers(0, 9), st.integers(1, 9)), min_size=3, max_size=6),
)
def test_with_ripgrep_and_without_it(home, monkeypatch, said, cuts):
    assert tools.ripgrep()
    shutil.rmtree(home.claude, ignore_errors=True)
    shallow, deep = {}, {}
    for reply, output, is_escaped in said:
        transcript = Transcript(home).turn("0", reply).tool("Read", output=output).write()
        if is_escaped:
            transcript.path.write_text("".join(json.dumps(record) + "\n" for record in transcript.records))
        shallow[transcript.id], deep[transcript.id] = [reply], [reply, output]
    texts = [text for both in deep.values() for text in both]
    terms = [texts[n % len(texts)][start : start + length].swapcase() for n, start, length in cuts]

    for way in ("ripgrep", "python"):
        with monkeypatch.context() as patch:
            patch.setattr(packed, "WORTH_RIPGREP", 0)
            if way == "python":
                patch.setattr(tools, "ripgrep", lambda: None)
            catalog = Catalog(["claude"])
            catalog.refresh()
            for term in filter(str.strip, terms):
                for is_deep, corpus in ((False, shallow), (True, deep)):
                    expected = {id for id, all in corpus.items() if any(naive_fold(term) in naive_fold(t) for t in all)}
                    results = catalog.search(
                        Query([Term(term, is_quoted=is_deep)], deep=is_deep, is_exact=True), catalog.sessions
                    )
                    assert {session.id for session in results.sessions} == expected or not expected, (
                        way,
                        term,
                        is_deep,
                    )
                    assert expected or results.allowed_typo or not results.sessions
                    if " " not in naive_fold(term):
                        ranked = catalog.search(Query([Term(term)], deep=is_deep), catalog.sessions)
                        assert {one.id for one in ranked.sessions if not ranked.missing.get(one.key)} >= expected
                    assert all(results.matches(session) for session in results.sessions)
                    others = catalog.search(Query(excluded=[Term(term)], deep=is_deep), catalog.sessions)
                    assert {session.id for session in others.sessions} == corpus.keys() - expected
            catalog.close()


def is_one_typo_from(word, other):
    if len(word) == len(other):
        differing = [n for n in range(len(word)) if word[n] != other[n]]
        swapped = (
            len(differing) == 2
            and word[differing[0] : differing[1] + 1] == other[differing[0] : differing[0] + 2][::-1]
        )
        return len(differing) <= 1 or swapped
    shorter, longer = sorted((word, other), key=len)
    return any(longer[:n] + longer[n + 1 :] == shorter for n in range(len(longer)))


@settings(max_examples=400)
@given(word=st.text("ab資", min_size=4, max_size=7), text=st.text("ab資c", max_size=12))
def test_a_typo_is_one_edit_or_one_swap(word, text):
    lengths = range(max(len(word) - 1, 4), len(word) + 2)
    windows = (text[start : start + length] for start in range(len(text)) for length in lengths)
    expected = any(len(window) >= 4 and is_one_typo_from(word, window) for window in windows)
    assert TypoTerm(word, None).is_in(text.encode()) == expected


@settings(max_examples=150)
@given(
    query=st.lists(st.sampled_from([*PIECES, "not:", "file:", "since:", "by:", "pr:", "in:all", "(", "9"])).map("".join)
)
def test_a_half_typed_query_is_never_an_error(home, query):
    if not home.projects.exists():
        Transcript(home).turn("".join(PIECES), "\x1b]0;" + "".join(PIECES)).write()
    catalog = Catalog(["claude"])
    catalog.refresh()
    results = catalog.search(parse(query, forgiving=True), catalog.sessions)
    for session in results.sessions:
        assert "".join(passage_lines(results.matches(session), 40, Palette(False))).isprintable()
    catalog.close()


@pytest.mark.parametrize(
    ("text", "term", "shown"), [("Große Straße", "strasse", "Straße"), ("ße\u0301x", "é", "e\u0301")]
)
def test_highlights_land_on_the_text_as_it_was_written(text, term, shown):
    from ccr.search.excerpts import find_spans

    assert [text[start:end] for start, end in find_spans(text, [Term(term)], None)] == [shown]


@settings(max_examples=40)
@given(
    said=st.lists(st.lists(st.sampled_from(["ab", "abc", "b", "ca", "x" * 160]), max_size=6), min_size=3, max_size=6),
    keys=st.text("abc \b", min_size=4, max_size=14),
)
def test_what_earlier_keys_found_never_changes_a_later_result(home, said, keys):
    shutil.rmtree(home.claude, ignore_errors=True)
    for number, reply in enumerate(said):
        Transcript(home, age=number + 1).turn(" ".join(["0", *reply[:1]]), " ".join(reply)).write()
    typing, fresh = Catalog(["claude"]), Catalog(["claude"])
    typing.refresh()
    query = ""
    for key in keys:
        query = query[:-1] if key == "\b" else query + key
        fresh.refresh()
        ranked = [[s.id for s in one.search(parse(query), one.sessions).sessions] for one in (typing, fresh)]
        assert ranked[0] == ranked[1]
    typing.close()
    fresh.close()
