"""Packing sessions, and unpacking them in another home."""

import io
import json
import shutil
import subprocess
import tarfile
from compression import zstd

import pytest

from ccr.sources.claude.projects import name_for
from support import expected
from support.changes import add_side_files, bundles, mark_running, needs_private_trash, tree
from support.codex import FORK, PARENT, REWOUND, with_codex_samples
from support.home import BIN, FIXTURES, Home, snapshot
from support.rollouts import Rollout
from support.transcripts import Transcript, line, session

pytestmark = needs_private_trash


@pytest.fixture
def box(home):
    return Home(home.path.parent / "box")


def carry(source, target, *ids, options=(), status=0):
    """The outcome of each session, by id."""
    source.run("pack", *ids, "-o", file := source.path / "sessions.ccr")
    return {row["id"]: row["outcome"] for row in target.json("unpack", file, *options, status=status)}


def prompts(home, id):
    return [turn["prompt"] for turn in home.json("view", id, "--all", program="ccc")["turns"]]


def go_on(home, transcript, prompt):
    (path,) = home.projects.glob(f"*/{transcript.id}.jsonl")
    more = Transcript(home, id=transcript.id)
    more.last = [json.loads(text).get("uuid") for text in path.read_bytes().splitlines() if b'"uuid"' in text][-1]
    more.path = path
    more.turn(prompt).write()


def test_a_pipe_carries_side_files_and_maps_the_home_folder(home, box):
    one = session(home, "first")
    add_side_files(one)
    packed = subprocess.run([BIN / "ccr", "pack", one.id], env=home.env, capture_output=True, check=True).stdout
    box.folder("project")
    subprocess.run([BIN / "ccr", "unpack"], env=box.env, input=packed, check=True)
    assert box.sessions()[one.id]["cwd"] == str(box.path / "project")
    (project,) = box.projects.iterdir()
    assert project.name == name_for(str(box.path / "project"))
    assert snapshot(project) | {one.path.name: b""} == snapshot(one.path.parent) | {one.path.name: b""}
    assert {path.name for path in box.claude.iterdir()} == {"projects", "file-history", "tasks", "todos"}
    assert not any(path.stat().st_mode & 0o077 for path in box.claude.rglob("*"))
    assert not list(box.data.glob("incoming/*"))


def test_a_link_among_the_side_files_brings_nothing_into_a_pack(home, box):
    saved, *_ = add_side_files(one := session(home, "first"))
    (home.path / "diary").write_text("not the session's")
    saved.with_name("b2.txt").symlink_to(home.path / "diary")
    carry(home, box, one.id)
    assert [path.name for path in box.claude.rglob("tool-results/*")] == [saved.name]


def test_map_and_account_choose_where_it_goes(home, box):
    one = session(home, "first", cwd="/srv/shop/api")
    box.run("accounts", "add", "work", box.folder(".claude-work"))
    carry(home, box, one.id, options=("--map", f"/srv/shop={box.folder('store')}", "--account", "work"))
    row = box.sessions()[one.id]
    assert (row["cwd"], row["account"]) == (str(box.path / "store/api"), "work")
    assert "no account" in box.run("unpack", home.path / "sessions.ccr", "--account", "play", status=1).stderr
    box.run("unpack", home.path / "sessions.ccr", "--map", "/srv", status=2)


def test_a_tilde_in_a_map_may_mean_the_other_home_even_through_a_link(home, box):
    one, other = session(home, "first"), session(home, "second", cwd=home.folder("other"))
    (link := home.path.parent / "link").symlink_to(home.path)
    said = home.run("pack", one.id, other.id, "-o", "x.ccr", env={"HOME": str(link)}).stderr
    assert "first" in said and "second" in said
    box.run("unpack", home.path / "x.ccr", "--map", "~/project=~/store")
    assert {row["cwd"] for row in box.sessions().values()} == {str(box.path / name) for name in ("store", "other")}


def test_a_continuation_keeps_the_name_given_here_unless_it_has_its_own(home, box):
    one = session(home, "first")
    carry(home, box, one.id)
    box.run("rename", one.id, "Mine")
    go_on(home, one, "second")
    assert (carry(home, box, one.id), box.sessions()[one.id]["title"]) == ({one.id: "replaced"}, "Mine")
    home.run("rename", one.id, "Theirs")
    go_on(home, one, "third")
    assert (carry(home, box, one.id), box.sessions()[one.id]["title"]) == ({one.id: "replaced"}, "Theirs")


def test_a_session_that_runs_in_an_account_with_the_same_projects_is_not_replaced(home, box):
    one = session(home, "first")
    box.folder("project")
    carry(home, box, one.id)
    (box.folder("work") / "projects").symlink_to(box.projects)
    box.run("accounts", "add", "work", box.path / "work", "--agent", "claude")
    registration = mark_running(box, one.id)
    registration.rename(box.folder("work/sessions") / registration.name)
    go_on(home, one, "second")
    assert carry(home, box, one.id, status=1) == {one.id: "refused"}


def test_the_same_is_skipped_a_continuation_replaces_and_a_divergence_is_refused(home, box):
    one = session(home, "first")
    box.folder("project")
    assert carry(home, box, one.id) == {one.id: "added"}
    before = tree(box.claude)
    assert (carry(home, box, one.id), tree(box.claude)) == ({one.id: "same"}, before)

    go_on(home, one, "second")
    assert carry(box, home, one.id) == {one.id: "older"}
    registration = mark_running(box, one.id)
    assert carry(home, box, one.id, status=1) == {one.id: "refused"}
    registration.unlink()
    assert carry(home, box, one.id) == {one.id: "replaced"}
    assert (prompts(box, one.id), len(bundles(box))) == (["first", "second"], 1)

    go_on(box, one, "third")
    assert carry(box, home, one.id) == {one.id: "replaced"}
    assert (home.sessions()[one.id]["cwd"], home.sessions()[one.id]["path"]) == (one.cwd, str(one.path))

    go_on(home, one, "here"), go_on(box, one, "there")
    other, before = session(home, "another"), prompts(box, one.id)
    assert carry(home, box, one.id, other.id, status=1) == {one.id: "refused", other.id: "added"}
    assert prompts(box, one.id) == before


@pytest.mark.parametrize("folder", ["claude", "codex", "gemini", "copilot", "pi", "qwen", "vibe"])
def test_each_agents_samples_arrive_whole(home, box, folder):
    expected.lay_out(home, folder)
    before = home.sessions(program="ccc")
    assert set(carry(home, box, *before).values()) == {"added"}
    same = ("cwd", "prompts", "messages", "tokens", "first_prompt", "last_prompt")
    after = box.sessions(program="ccc")
    assert {id: [after[id][n] for n in same] for id in after} == {id: [before[id][n] for n in same] for id in before}
    assert set(carry(home, box, *before).values()) == {"same"}


def test_a_codex_thread_takes_its_whole_lineage(home, box):
    with_codex_samples(home)
    assert carry(home, box, FORK, REWOUND).keys() == {PARENT, FORK, REWOUND}
    assert all(prompts(box, id) == prompts(home, id) for id in (FORK, REWOUND))


def test_a_codex_fork_is_refused_where_its_base_has_other_bytes(home, box):
    base = Rollout(home, cwd="/srv").turn("first").write()
    carry(home, box, base.id)
    with next(box.codex.rglob("rollout-*")).open("ab") as file:
        file.write(line({"type": "event_msg", "payload": {"type": "thread_settings_applied"}}))
    early = base.fork().turn("early").write()
    late = base.event("thread_settings_applied").write().fork().turn("late").write()
    assert carry(home, box, early.id, late.id, status=1) == {base.id: "same", early.id: "added", late.id: "refused"}


def test_an_archived_session_can_be_packed(home, box):
    one = session(home, "first")
    home.run("pin", one.id)
    one.path.unlink()
    home.run("list")
    assert carry(home, box, one.id) == {one.id: "added"}


def test_pack_refuses_what_it_cannot_take_and_replaces_only_a_pack(home):
    one, id = session(home, "first"), next(iter(expected.lay_out(home, "goose")))
    assert "no files of its own" in home.run("pack", id, "-o", "x.ccr", status=1).stderr
    before = one.path.read_bytes()
    assert "is not a pack" in home.run("pack", one.id, "-o", one.path, status=1).stderr
    assert (one.path.read_bytes(), (home.path / "x.ccr").exists()) == (before, False)


def repacked(data, change):
    """`change` is given the manifest, and a list of each other member's header and content."""
    with tarfile.open(fileobj=io.BytesIO(zstd.decompress(data))) as tar:
        (_, manifest), *members = [(member, tar.extractfile(member).read()) for member in tar]
    totals, manifest = {}, json.loads(manifest)
    change(manifest, members, totals)
    manifest |= {"files": len(members), "bytes": sum(len(content) for _, content in members)} | totals
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as tar:
        for header, content in [(tarfile.TarInfo("manifest.json"), json.dumps(manifest).encode()), *members]:
            header.size = len(content)
            tar.addfile(header, io.BytesIO(content))
    return zstd.compress(out.getvalue())


def adding(name, kind=tarfile.REGTYPE):
    def change(manifest, members, totals):
        header = tarfile.TarInfo(name.format(id=manifest["sessions"][0]["id"]))
        header.type, header.linkname = kind, "../../../elsewhere"
        members.append((header, b"x" * (kind == tarfile.REGTYPE)))

    return lambda data: repacked(data, change)


BAD_PACKS = {
    "empty": lambda data: b"",
    "not a pack": lambda data: b"hello\n" * 100,
    "cut short": lambda data: data[:-3],
    "a flipped bit": lambda data: data[:-1] + bytes([data[-1] ^ 1]),
    "a file missing": lambda data: repacked(data, lambda m, members, totals: totals.update(files=2)),
    "larger than it says": lambda data: repacked(data, lambda m, members, totals: totals.update(bytes=5)),
    "over the limit": lambda data: repacked(data, lambda m, members, totals: totals.update(bytes=9 << 30)),
    "no transcript": lambda data: repacked(data, lambda m, members, totals: members.clear()),
    "newer": lambda data: repacked(data, lambda manifest, *_: manifest.update(version=2)),
    "unknown agent": lambda data: repacked(data, lambda manifest, *_: manifest["sessions"][0].update(agent="x")),
    "id with dots": lambda data: repacked(data, lambda manifest, *_: manifest["sessions"][0].update(id="..")),
    "dots": adding("{id}/projects/p/{id}/../../../../../../../../../escaped"),
    "absolute": adding("/{id}/projects/p/{id}/x"),
    "settings": adding("{id}/config/settings.json"),
    "memory": adding("{id}/projects/p/memory/MEMORY.md"),
    "a script": adding("{id}/config/session-env/{id}/hook.sh"),
    "another session": adding("{id}/projects/p/00000000-0000-4000-8000-000000000000.jsonl"),
    "a symlink": adding("{id}/projects/p/{id}", tarfile.SYMTYPE),
    "a hard link": adding("{id}/projects/p/{id}/x", tarfile.LNKTYPE),
    "a name twice": lambda data: repacked(data, lambda m, members, totals: members.append(members[0])),
    "a name too long for the disk": adding("{id}/projects/p/{id}/" + "x" * 300),
    "too deep": lambda data: adding("{id}/projects/p/{id}/" + "a/" * 1400 + "x")(
        adding("{id}/projects/p/{id}/" + "a/" * 700 + "x")(data)
    ),
    "a folder": adding("{id}/projects/p/{id}/x", tarfile.DIRTYPE),
    "a huge name": adding("{id}/projects/p/{id}/" + "x" * 300_000),
}

# These would be refused anyway, but only after they had filled the disk or the memory.
EARLY_REASONS = {"over the limit": "8 GiB", "a huge name": "oversized header"}


def test_a_bad_pack_is_refused_whole(home, box):
    home.run("pack", session(home, "first").id, "-o", "good.ccr")
    good, bad = (home.path / "good.ccr").read_bytes(), home.path / "bad.ccr"
    for name, spoil in BAD_PACKS.items():
        bad.write_bytes(spoil(good))
        result = box.run("unpack", bad, status=None)
        assert result.returncode == 1 and "did not finish" not in result.stderr, name
        assert EARLY_REASONS.get(name, "") in result.stderr, name
        assert {path for path in snapshot(box.path) if not path.startswith(("bin/", ".cache/"))} <= {
            ".local/share/ccr/trash.lock"
        }, name
    bad.write_bytes(repacked(good, lambda *_: None))
    box.run("unpack", bad)


@pytest.mark.parametrize("cwd", ["/x\ud800", "/x\0", "/x" * 5000], ids=["surrogate", "nul", "long"])
def test_a_folder_that_no_system_could_have_is_ignored(home, box, cwd):
    home.run("pack", (one := session(home, "first")).id, "-o", file := home.path / "odd.ccr")
    file.write_bytes(repacked(file.read_bytes(), lambda manifest, *_: manifest["sessions"][0].update(cwd=cwd)))
    assert [row["cwd"] for row in box.json("unpack", file)] == [one.cwd]


def test_the_first_version_of_each_format_is_still_read(home):
    samples = FIXTURES / "keeping"
    shutil.copytree(samples / "data", home.data)
    assert [row["outcome"] for row in home.json("unpack", samples / "pack.ccr")] == ["added"]
    rows = [(row["title"], row["origin"], row["pinned"], row["cwd"]) for row in home.sessions().values()]
    assert sorted(rows) == [
        ("Compressed", "archived", True, "/srv/shop"),
        ("Loose", "archived", False, "/srv/store"),
        ("Packed", "cli", False, str(home.path / "shop")),
    ]


def test_a_codex_rollout_cannot_take_the_id_of_another_threads(home, box):
    theirs, mine = Rollout(box).turn("theirs").write(), Rollout(home).turn("mine").write()
    rewind = mine.rewind(mine.mark()).turn("longer " * 200)
    rewind.path = mine.path.with_name(f"rollout-1-{mine.id}_{theirs.id}.jsonl")
    rewind.write()
    assert carry(home, box, mine.id, status=1) == {mine.id: "refused"}
    assert box.sessions(program="ccc").keys() == {theirs.id}


def test_a_codex_pack_plants_no_other_threads_rollout(home, box):
    mine, stray = Rollout(home).turn("mine").write(), Rollout(home)
    home.run("pack", mine.id, "-o", file := home.path / "odd.ccr")
    file.write_bytes(adding(f"{{id}}/home/sessions/{stray.path.name}")(file.read_bytes()))
    box.run("unpack", file)
    assert [path.name for path in box.codex.rglob("rollout-*")] == [mine.path.name]
