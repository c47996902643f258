import json
import shutil
from collections import Counter
from random import Random

import pytest
from benchmarks.generator import store, vocabulary

from support.home import snapshot

NOW = 1_790_000_000


def test_ccr_lists_what_was_generated(home):
    written = store.generate(str(home.path), sessions=80, seed=3, sizes=((0, 2e4), (1, 3e5)))

    listed = home.sessions(program="ccc")

    assert list(listed) == [session.id for session in written]
    assert len(listed) == 80
    assert {row["agent"] for row in listed.values()} == {"claude", "codex"}
    assert all(row["cost_usd"] for row in listed.values())
    assert all(listed[one.id]["title"] == one.title for one in written if one.title)
    assert all(listed[one.id]["last_prompt"] == one.prompts[-1][1] for one in written)
    assert any(listed[one.id]["prompts"] < len(one.prompts) for one in written), "nothing was rewound"
    assert any(listed[one.id]["prompts"] > len(one.prompts) for one in written), "nothing was forked"


def test_the_planted_words_are_rare(home):
    store.generate(str(home.path), sessions=20, sizes=store.SMALL_SIZES)

    said = home.json("search", store.RARE_WORD)
    printed = home.json("search", "--deep", store.RARE_OUTPUT_WORD)

    assert len(said) == len(store.PLANTED_AT)
    assert {row["id"] for row in printed} == {row["id"] for row in said}
    home.run("search", store.RARE_OUTPUT_WORD, status=1)


def test_a_seed_decides_every_byte(tmp_path):
    def files(seed):
        shutil.rmtree(tmp_path / "store", ignore_errors=True)
        store.generate(str(tmp_path / "store"), sessions=8, seed=seed, sizes=store.SMALL_SIZES, now=NOW)
        return snapshot(tmp_path / "store")

    assert files(1) == files(1) != files(2)


def test_a_session_is_shaped_like_a_real_one(home):
    with open(store.generate_huge(str(home.path), megabytes=12).path, "rb") as transcript:
        lines = transcript.readlines()
    size, shares = sum(map(len, lines)), Counter()
    for line in lines:
        record = json.loads(line)
        shares["progress"] += len(line) / size * (record["type"] == "progress")
        shares["copies"] += len(json.dumps(record.get("toolUseResult", ""))) / size

    assert size == pytest.approx(12e6, rel=0.15)
    assert len(lines) / size * 1e6 == pytest.approx(270, rel=0.2)
    assert sum(not line.isascii() for line in lines) / len(lines) == pytest.approx(1 / 7, rel=0.25)
    assert shares == pytest.approx({"progress": 0.2, "copies": 0.43}, rel=0.2)


def test_more_text_has_more_distinct_words():
    few, many = (len(set(vocabulary.words(Random(1), count))) for count in (10_000, 100_000))
    assert 1000 < few < many / 4
