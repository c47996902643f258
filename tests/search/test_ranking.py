"""Finding a session from half a memory."""

import pytest

from support.changes import mark_running
from support.transcripts import Transcript, session


def found(home, *query):
    return [result["id"] for result in home.json("search", *query, status=None)]


def said(home, *replies):
    """Sessions that differ only in a reply. The first is the oldest."""
    return [session(home, "go", reply, age=1000 - n).id for n, reply in enumerate(replies)]


@pytest.mark.parametrize(
    "query",
    [
        "stop hooks slow",
        "Why were the stop hooks so slow?",
        "error: stop, hooks (slow)",
        "the session where we slowed stop hooks",
    ],
)
def test_filler_and_punctuation_cost_nothing(home, query):
    wanted, *_ = said(
        home, "An error made the stop hook slow.", "Why were the tests so slow? The session error.", "Stop."
    )
    best = home.json("search", query)[0]
    assert (best["id"], best["missing"]) == (wanted, [])


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("it failed", "failing"),
        ("two policies", "policy"),
        ("defaultRetryPolicy", "retry policies"),
        ("retry_policy", "retryPolicy"),
        ("retryPolicy", "retry_policy"),
        ("PostHog", "posthog"),
        ("HTTPServer", "server"),
    ],
)
def test_forms_and_parts_of_words_match(home, written, typed):
    wanted, _ = said(home, f"About {written} today.", "About nothing today.")
    (result,) = home.json("search", typed)
    assert result["id"] == wanted and written in result["matches"][0]["text"]


def test_a_rare_word_beats_a_common_one_and_a_whole_word_beats_a_part(home):
    rare, *_ = said(home, "quince", "apple", "apple", "apple")
    assert found(home, "apple quince")[0] == rare
    whole, part = said(home, "the auth flow", "the author, the author and the author")
    assert found(home, "auth") == [whole, part]


def test_the_users_own_words_beat_the_agents(home):
    mine = Transcript(home, age=900).turn("go").turn("prune the quince", "tend the garden").write()
    theirs = Transcript(home, age=100).turn("go").turn("tend the garden", "prune the quince").write()
    assert found(home, "quince") == [mine.id, theirs.id]


def test_at_most_twenty_sessions_lack_a_word_and_none_with_exact(home):
    whole = said(home, *["slow startup analytics"] * 2, *["slow startup"] * 25)[:2]
    results = home.json("search", "slow startup analytics")
    assert {result["id"] for result in results[:2]} == set(whole)
    assert 0 < len(results[2:]) <= 20 and all(result["missing"] == ["analytics"] for result in results[2:])
    assert "lacks: analytics" in home.run("search", "slow startup analytics").stdout
    assert set(found(home, "--exact", "slow startup analytics")) == set(whole)


def test_every_session_that_holds_all_the_words_is_found(home):
    everyone = said(home, *[f"pears and plum{n}" for n in range(70)], "spears and aplomb, plumbing")
    assert set(found(home, "pears plum")) == set(everyone)


def test_phrases_exclusions_and_filters_stay_strict(home):
    both, _, _ = said(home, "rate limit in redis", "limit the rate in redis", "rate limit in memory")
    assert found(home, "“rate limit” redis not:memory") == [both]
    assert found(home, "redis branch:other") == found(home, "xylophone zeppelin") == []


def test_a_typo_is_forgiven_beside_words_that_match(home):
    wanted, _ = said(home, "deploy to kubernetes", "deploy to the farm")
    best = home.json("search", "deploy kuberentes")[0]
    assert (best["id"], best["missing"]) == (wanted, [])


def test_a_chinese_sentence(home):
    wanted, *_ = said(home, "已修正登入頁面的逾時錯誤", "我們的錯誤訊息需要翻譯", "這個頁面的顏色不對", "今天天氣很好")
    results = home.json("search", "我們修正登入逾時的那次對話")
    assert (results[0]["id"], results[0]["missing"]) == (wanted, [])
    assert home.json("search", "登入資料庫")[0]["missing"] == ["入資料庫"]


def test_an_id_finds_its_session(home):
    one = session(home, "pears")
    session(home, f"see {one.id}")
    assert found(home, one.id)[0] == found(home, one.id[:8])[0] == one.id


def test_a_match_names_the_turn_and_branch_that_view_takes(home):
    one = Transcript(home).turn("root")
    fork = one.last
    one.turn("try quince").prompt("try medlar", parent=fork).reply("ok").turn("then damson").title("Orchard").write()
    for word, place in (("quince", (2, 1)), ("damson", (3, None)), ("orchard", (None, None))):
        (match,) = home.json("search", word)[0]["matches"]
        assert (match["turn"], match.get("branch")) == place
    assert "quince" in home.run("view", "-r", "2", "--branch", "1").stdout


def test_a_passage_is_read_without_its_markdown(home):
    said(home, "## Cause\n\n- The **quince** in `tree.py`\n- See [the guide](https://example.com/a)\n\n```sh\nls\n```")
    assert home.json("search", "quince")[0]["matches"][0]["text"] == "The quince in tree.py · See the guide · ls"


def test_filters_for_state_and_account(home):
    running, idle = session(home, "one"), session(home, "two")
    mark_running(home, running.id)
    fork = Transcript(home).prompt("three", forkedFrom={"sessionId": idle.id}).reply("ok").write()
    assert (found(home, "is:running"), found(home, "is:fork")) == ([running.id], [fork.id])
    assert len(found(home, "account:default")) == 3 and found(home, "account:work") == []


def test_a_session_that_grows_is_ranked_by_its_new_words(home):
    one = session(home, "pears")
    session(home, "plums " * 50)
    assert found(home, "pears") == [one.id]
    one.turn("now the failed quince").write()
    assert found(home, "failing quinces") == found(home, "pears") == [one.id]


def test_a_mistyped_command_in_a_script_gets_a_suggestion(home):
    assert "ccr search" in home.run("serach", "foo", status=2).stderr
    assert home.run("help", "search").stdout == home.run("search", "--help").stdout


@pytest.mark.parametrize("typed", ["setting.json", "claude/setting.json", "midnight/crossing"])
def test_a_name_that_is_slightly_off(home, typed):
    (wanted,) = said(home, "Crossing midnight broke .claude/settings.json")
    assert found(home, typed) == [wanted]


@pytest.mark.parametrize("typed", ["f47ac10b-58cc-4372-a567-0e02b2c3d479", "zebra-in-a-hat"])
def test_the_fragments_of_an_unknown_word_find_nothing(home, typed):
    said(home, "In a run of 4372, ac and the 58 cc engine")
    assert found(home, typed) == []


@pytest.mark.parametrize("way", ["--deep", "--exact"])
def test_only_a_word_that_occurs_nowhere_is_allowed_a_typo(home, way):
    holder = Transcript(home).turn("parsnip tests").tool("Bash", output="ECONNRESET", command="ls").write()
    said(home, "parsnap business")
    assert all(result["missing"] for result in home.json("search", way, "parsnip business", status=None))
    assert found(home, way, "ECONNRESAT tests" if way == "--deep" else "parsnop tests")[0] == holder.id


def test_a_long_unspaced_sentence_that_repeats_itself(home):
    sentence = "テストを実行したときにデータベースのタイムアウトでテストがたまに失敗する原因を調べた"
    assert found(home, sentence) == [] and said(home, sentence) == found(home, sentence)


def test_stars_in_code_stay_and_an_emoji_is_a_word(home):
    said(home, "Deploy `a**b` from src/**/*.py with **kwargs")
    (result,) = home.json("search", "deploy 🎉")
    assert (result["matches"][0]["text"], result["missing"]) == ("Deploy a**b from src/**/*.py with **kwargs", ["🎉"])


@pytest.mark.parametrize("speaker", ["me", "agent"])
def test_a_typo_is_forgiven_though_the_other_speaker_made_it_too(home, speaker):
    turn = ["it broke because of the cache", "becuase"][:: 1 if speaker == "me" else -1]
    wanted = session(home, *turn)
    for query in ("becuase", "cache becuase"):
        (result,) = home.json("search", f"by:{speaker} {query}")
        assert (result["id"], result["missing"]) == (wanted.id, [])


def test_words_that_stand_side_by_side_count_for_more(home):
    wanted, _ = said(home, "the rate limit broke in redis", "the limit rate broke in redis")
    assert found(home, "redis rate limit")[0] == wanted


@pytest.mark.parametrize(
    "typed",
    [
        'why "rate limit"?',
        '"rate limit", redis',
        '"rate limit"\'s redis',
        "redis, and “rate limit”\u2019s?",
        '"rate limit"-in-redis',
        '"rate limit", "in redis".',
        '"rate limit"? and "in redis"',
        'redis (the "rate limit")',
        "“rate limit”\uff0c“in redis”\uff1f",
        "“rate limit”的 redis",
    ],
)
def test_punctuation_may_follow_a_phrase(home, typed):
    wanted, _ = said(home, "rate limit in redis", "limit the rate in redis")
    assert found(home, typed) == [wanted]


@pytest.mark.parametrize("typed", ["midnight/crossing", "claude/setting.json"])
def test_a_deep_search_finds_all_that_a_plain_one_does(home, typed):
    (wanted,) = said(home, "Crossing midnight broke .claude/settings.json")
    assert found(home, "--deep", typed) == found(home, typed) == [wanted]


@pytest.mark.parametrize("typed", ['"name": "quince"', '"say("hi"), then"'])
def test_quotes_in_pasted_code_stay_in_the_phrase(home, typed):
    wanted, _ = said(home, '{"name": "quince"} and say("hi"), then', 'then name a quince and say("hi")')
    assert found(home, typed) == [wanted]
