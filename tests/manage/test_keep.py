import json
import os
import plistlib
import pwd
import time
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccr.catalog.catalog import Catalog
from ccr.manage import keep
from ccr.sources.json_text import with_member
from ccr.sources.store import Retention
from support.changes import refreshed, run_with_fault
from support.home import BIN, snapshot
from support.transcripts import session

KEY = "cleanupPeriodDays"
DAY = 86400


@pytest.fixture
def settings(home):
    return home.folder(".claude") / "settings.json"


def set_days(path, days):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({KEY: days}))
    return str(path)


def test_missing_settings_are_created(home):
    home.run("keep", env={"CLAUDE_CONFIG_DIR": str(home.path / "new")})
    assert (home.path / "new/settings.json").read_text() == '{\n  "cleanupPeriodDays": 3650\n}\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "{\n  K: 400\n}\n"),
        ("{ }", "{\n  K: 400\n}"),
        ('{"a":1.50}', '{"a":1.50,K:400}'),
        ('{ "a": "}\\"é\\u00e9" }', '{ "a": "}\\"é\\u00e9", K: 400 }'),
        ('\ufeff{\r\n\t"a" : [1,\r\n2]\r\n}\r\n', '\ufeff{\r\n\t"a" : [1,\r\n2],\r\n\tK : 400\r\n}\r\n'),
        ('{\n\n    "env": {K: 1}\n}', '{\n\n    "env": {K: 1},\n    K: 400\n}'),
        ('{K:  "7" , "z": {K: 1}, K: 40}', '{K:  400 , "z": {K: 1}, K: 400}'),
    ],
)
def test_only_the_value_changes(home, settings, before, after):
    settings.write_bytes(before.replace("K", f'"{KEY}"').encode())
    assert run_with_fault(home, ["keep", 400]) == 0
    assert settings.read_bytes() == after.replace("K", f'"{KEY}"').encode()


values = st.recursive(st.none() | st.integers() | st.text(max_size=5), lambda inner: st.lists(inner, max_size=3))


@given(st.dictionaries(st.just(KEY) | st.text(max_size=5), values, max_size=4), st.sampled_from([None, 0, 2, "\t"]))
def test_other_members_keep_their_values_and_order(members, indent):
    changed = json.loads(with_member(json.dumps(members, indent=indent, ensure_ascii=False), KEY, 7))
    assert list(changed.items()) == list({**members, KEY: 7}.items())


def test_a_symlink_and_the_mode_stay(home, settings):
    real = home.folder("dotfiles") / "claude.json"
    real.write_text("{}")
    real.chmod(0o640)
    settings.symlink_to("../dotfiles/claude.json")
    home.run("keep")
    assert settings.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert json.loads(real.read_text()) == {KEY: 3650}
    assert os.listdir(real.parent) == ["claude.json"]


@pytest.mark.parametrize("fault", ["killed", "full", "read-only"])
def test_the_change_is_atomic(home, settings, fault):
    home.run("list")
    for step in count():
        settings.write_text('{"a": 1}')
        if (status := run_with_fault(home, ["keep"], fault, step)) is None:
            break
        assert json.loads(settings.read_text()) == ({"a": 1} if status else {"a": 1, KEY: 3650})
    assert step >= 3


def test_a_killed_keep_leaves_nothing_in_the_dotfiles_folder(home, settings):
    real = home.folder("dotfiles") / "claude.json"
    settings.symlink_to(real)
    home.run("list")
    for step in count():
        real.write_text('{"key": "private"}')
        status = run_with_fault(home, ["keep"], "killed", step)
        assert os.listdir(real.parent) == ["claude.json"]
        if status is None:
            break
    assert not any(b"private" in content for content in snapshot(home.data).values())


def test_a_hard_link_stays(home, settings):
    set_days(settings, 100)
    (twin := home.path / "twin.json").hardlink_to(settings)
    for days in (3650, 7):
        home.run("keep", "-y", days)
        assert twin.samefile(settings) and twin.read_text() == json.dumps({KEY: days})


def test_settings_on_another_volume_are_changed(home, settings):
    settings.write_text("{}")
    assert run_with_fault(home, ["keep"], other_volume=home.claude) == 0
    assert json.loads(settings.read_text()) == {KEY: 3650} and os.listdir(home.claude) == ["settings.json"]


@pytest.mark.parametrize("content", [b'{"a": 1,}', b"// note\n{}", b"[]", b'{"a": "\xff"}', b'{"a": NaN}'])
def test_settings_that_do_not_parse_are_left_alone(home, settings, content):
    settings.write_bytes(content)
    assert "settings.json was left alone" in home.run("keep", status=1).stderr
    assert settings.read_bytes() == content
    assert Catalog().stores[0].retention() == Retention(30, False)


@pytest.mark.parametrize("days", ["0", "-1", "x", "9" * 12])
def test_zero_and_nonsense_are_refused(home, settings, days):
    home.run("keep", "-y", "--", days, status=2)
    assert not settings.exists()


def test_shortening_asks_and_says_what_it_costs(home, settings, terminal):
    os.utime(session(home, "idle").path, (time.time() - 20 * DAY,) * 2)
    session(home, "fresh")
    assert "deletes 1 session for good" in home.run("keep", 10, status=1).stderr
    assert not settings.exists()
    set_days(settings, 9999)
    screen = terminal("sh", "-c", f'for n in 1 2; do {BIN}/ccr keep; echo "$n: $?"; done; read _')
    screen.wait_for("9,999 days", r"Shorten it\?")
    screen.enter("n")
    screen.wait_for(r"1: 0\n(.*\n)+Shorten it")
    assert json.loads(settings.read_text()) == {KEY: 9999}
    screen.enter("y")
    screen.wait_for("2: 0")
    assert json.loads(settings.read_text()) == {KEY: 3650}


@pytest.mark.parametrize("value", [0, -1, True, "90", 1.5, None])
def test_a_value_that_claude_rejects_counts_as_unset(settings, value):
    set_days(settings, value)
    assert Catalog().stores[0].retention() == Retention(30, False)


def test_a_fifo_is_not_opened(settings):
    os.mkfifo(settings)
    assert Catalog().stores[0].retention() == Retention(30, False)


def test_project_settings_that_delete_sooner_are_named(home, settings):
    for name in ("short", "long", "local", "mended", "broken", ""):
        session(home, "hello", cwd=home.folder(name))
    short = set_days(home.path / "short/.claude/settings.json", 5)
    set_days(home.path / "long/.claude/settings.json", 9999)
    local = set_days(home.path / "local/.claude/settings.local.json", 7)
    set_days(home.path / "mended/.claude/settings.json", 5)
    set_days(home.path / "mended/.claude/settings.local.json", 9999)
    (home.folder("broken/.claude") / "settings.json").write_text("{")
    said = home.run("keep").stderr
    assert "~/short/.claude/settings.json sets cleanupPeriodDays to 5" in said and said.count("But ") == 2
    with refreshed() as catalog:
        assert [(o.path, o.days) for o in keep.overrides(catalog.stores, catalog.sessions)] == [(local, 7), (short, 5)]


def test_a_managed_setting_beats_all_others(home, settings):
    session(home, "hello")
    set_days(home.path / "project/.claude/settings.json", 5)
    set_days(home.path / "managed/managed-settings.json", 14)
    said = home.run("keep").stderr
    assert "managed-settings.json sets cleanupPeriodDays to 14" in said and said.count("But ") == 1
    set_days(home.path / "managed/managed-settings.d/10-legal.json", 21)
    assert Catalog().stores[0].retention() == Retention(21, True)


PROFILE = "com.anthropic.claudecode.plist"
POLICIES = [
    ".claude/remote-settings.json",
    f"managed/{pwd.getpwuid(os.getuid()).pw_name}/{PROFILE}",
    f"managed/{PROFILE}",
    "managed/managed-settings.json",
]


def set_policy(home, name, policy, form=plistlib.FMT_BINARY):
    path = home.folder(os.path.dirname(name)) / os.path.basename(name)
    path.write_bytes(plistlib.dumps(policy, fmt=form) if name.endswith(".plist") else json.dumps(policy).encode())


@pytest.mark.parametrize("rank", range(len(POLICIES)))
def test_keep_and_doctor_name_the_strongest_policy(home, rank):
    session(home, "hello")
    for days, name in enumerate(POLICIES[rank:], 7):
        set_policy(home, name, {KEY: days}, plistlib.FMT_XML if rank == 2 else plistlib.FMT_BINARY)
    said = home.run("keep").stderr
    assert f"~/{POLICIES[rank]} sets cleanupPeriodDays to 7" in said and said.count("But ") == 1
    report = home.run("doctor", status=None).stdout
    assert f"~/{POLICIES[rank]} sets 7 days" in report and "keep stops that" not in report


@pytest.mark.parametrize(
    ("stronger", "days"),
    [({}, 400), ({"$schema": ""}, 400), ({"model": "x"}, 30), ({"model": "x", "managedSourcesBehavior": "merge"}, 400)],
)
def test_a_policy_about_something_else_hides_weaker_ones_unless_it_merges(home, stronger, days):
    set_policy(home, POLICIES[0], stronger)
    set_policy(home, POLICIES[-1], {KEY: 400})
    assert Catalog().stores[0].retention().days == days


@pytest.mark.parametrize("content", [b"", b"bplist00 cut", b"<plist><dict>", plistlib.dumps([KEY])])
def test_a_damaged_profile_is_passed_over(home, content):
    set_policy(home, POLICIES[-1], {KEY: 14})
    (home.path / POLICIES[2]).write_bytes(content)
    assert Catalog().stores[0].retention() == Retention(14, True)


def test_days_left_go_by_the_files_time_and_a_link_never_expires(home):
    ages = {"fresh": 0, "idle": 29.5, "due": 31, "linked": 31}
    for title, days in ages.items():
        path = session(home, title, age=200 * DAY).path
        os.utime(path, (time.time() - days * DAY,) * 2)
    path.symlink_to(path.rename(home.path / "elsewhere.jsonl"))
    with refreshed() as catalog:
        left = {one.title: keep.days_left(Retention(30, False), one) for one in catalog.sessions}
    assert left == {"fresh": 30, "idle": 1, "due": 0, "linked": None}
