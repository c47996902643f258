"""`--here`, `-p` and `dir:` when the transcript and the disk spell a folder differently."""

import os
import sys

import pytest

from ccr.catalog import selection
from support.changes import refreshed
from support.transcripts import session

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
needs_exact_names = pytest.mark.skipif(sys.platform == "darwin", reason="APFS does not tell these names apart")


def found_from(home, folder):
    here = set(home.sessions("--here", cwd=folder))
    assert set(home.sessions("-p", folder)) == here
    assert {row["id"] for row in home.json("search", "dir:.", cwd=folder)} == here
    return here


@pytest.mark.parametrize(("on_disk", "recorded"), [(DECOMPOSED, COMPOSED), (COMPOSED, DECOMPOSED)])
def test_accents_match_composed_or_not(home, on_disk, recorded):
    inside = session(home, "inside", cwd=home.path / recorded / "app/src")
    session(home, "beside", cwd=home.path / recorded / "apple")
    assert found_from(home, home.folder(f"{on_disk}/app")) == {inside.id}


@needs_exact_names
def test_a_name_that_is_not_utf8_matches_as_the_agent_read_it(home):
    inside = session(home, "inside", cwd=home.path / "caf\ufffd")
    assert found_from(home, home.folder("caf\udce9")) == {inside.id}


@needs_exact_names
def test_siblings_that_the_disk_tells_apart_stay_apart(home):
    own = session(home, "own", cwd=home.folder(COMPOSED))
    for sibling in (home.folder(DECOMPOSED), home.folder(COMPOSED.title()), home.path / COMPOSED.upper()):
        session(home, "a sibling's", cwd=sibling)
    assert found_from(home, home.path / COMPOSED) == {own.id}


@pytest.mark.parametrize("name", ["shop", "deleted"])
def test_case_is_ignored_where_the_volume_ignores_it(home, monkeypatch, name):
    volume = str(home.folder("volume/code/shop").parents[1])
    inside = session(home, "inside", cwd=f"{volume}/Code/{name.title()}/src")
    session(home, "beside", cwd=f"{volume}/Code/Other")

    def ignoring_case(call):
        def lowered(path, **options):
            is_on_volume = str(path).startswith(volume)
            return call(volume + str(path)[len(volume) :].lower() if is_on_volume else path, **options)

        return lowered

    for call in ("stat", "lstat", "listdir"):
        monkeypatch.setattr(os, call, ignoring_case(getattr(os, call)))
    with refreshed() as catalog:
        assert [one.id for one in selection.in_folder(catalog.sessions, f"{volume}/code/{name}")] == [inside.id]


@pytest.mark.parametrize("command", ["prune -y --older-than 0d", "list", "stats", "projects", "search x", "--last"])
def test_an_empty_folder_name_is_misuse(home, command):
    kept = session(home, "x")
    assert "empty value" in home.run(*command.split(), "-p", "", status=2).stderr
    assert kept.path.exists()
