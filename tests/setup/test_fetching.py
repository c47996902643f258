import hashlib
import io
import json
import platform
import shutil
import ssl
import subprocess
import sys
import tarfile

import pytest

from ccr.errors import CcrError
from ccr.setup import releases
from support.home import TOOLS, snapshot


def program(version):
    return f"#!/bin/sh\necho '{version}'\n".encode()


def archive(files):
    """A value that is a string makes a symlink."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                tar.addfile(member)
            else:
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def publish(site, name, packed=None, checksums=None):
    release = releases.release_of(name)
    packed = packed or archive({release.member: program("0.73.1 (abc)" if name == "fzf" else "ripgrep 15.1.0")})
    listed = f"{'0' * 64}  other.tar.gz\n{hashlib.sha256(packed).hexdigest()}  {release.archive}\n"
    site.files[f"/{release.folder}/{release.checksums}"] = (checksums or listed).encode()
    # The real site redirects to its storage too.
    site.files[f"/{release.folder}/{release.archive}"] = f"/storage/{name}"
    site.files[f"/storage/{name}"] = packed


@pytest.fixture(autouse=True)
def debian_12(home, script):
    """An fzf that is too old, and no ripgrep."""
    home.env["PATH"] = str(home.bin)
    script("fzf", "echo '0.38.0 (debian)'")
    (home.bin / "rg").unlink(missing_ok=True)


def setup(home, **settings):
    return home.run("setup", "--no-rc", **settings).stderr


def test_the_makers_releases_go_into_ccrs_folder_and_out_again(home, site):
    publish(site, "fzf")
    publish(site, "rg")
    said = setup(home)
    assert "fzf 0.38.0 at ~/bin/fzf is older than 0.60" in said
    assert "Installed fzf 0.73.1 at ~/.local/share/ccr/bin/fzf" in said
    assert "Installed ripgrep 15.1.0 at ~/.local/share/ccr/bin/rg" in said
    assert home.data.stat().st_mode & 0o777 == 0o700
    site.requests.clear()
    assert "Getting" not in setup(home) and not site.requests
    home.run("setup", "--uninstall")
    assert not home.data.exists() and (home.bin / "fzf").exists()


def test_tools_that_will_do_are_left_alone(home, site, script):
    script("fzf", "echo '0.60 (devel)'")
    script("rg", "echo ripgrep 13.0.0")
    setup(home)
    assert not site.requests and not home.data.exists()


def test_no_ripgrep_is_only_a_note(home, site):
    publish(site, "fzf")
    assert "search works without it" in setup(home, status=0)


@pytest.mark.parametrize(
    ("published", "reason"),
    [
        (None, "cannot download"),
        ({"checksums": f"{'1' * 64}  {releases.release_of('fzf').archive}"}, "does not match its published checksum"),
        ({"checksums": "<html>Log in to the hotel's network</html>"}, "no checksum is published"),
        ({"packed": b"not an archive"}, "does not hold the program"),
        ({"packed": archive({"README": b""})}, "does not hold the program"),
        ({"packed": archive({"fzf": "/bin/sh"})}, "does not hold the program"),
        ({"packed": archive({"fzf": b"built for another machine"})}, "does not run here"),
    ],
)
def test_a_bad_download_installs_nothing(home, site, published, reason):
    if published:
        publish(site, "fzf", **published)
    said = setup(home, status=1)
    assert reason in said and "The picker needs fzf 0.60" in said
    assert snapshot(home.data) == {}


def test_only_the_program_comes_out_of_an_archive(home, site):
    publish(site, "fzf", archive({"../outside": b"", str(home.path / "outside"): b"", "fzf": program("0.73.1")}))
    setup(home)
    assert list(snapshot(home.data)) == ["bin/fzf"]
    assert not list(home.path.rglob("outside"))


def test_the_addresses_are_the_makers(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    assert releases.release_of("fzf")[:3] == (
        "junegunn/fzf/releases/download/v0.73.1",
        "fzf-0.73.1-darwin_arm64.tar.gz",
        "fzf_0.73.1_checksums.txt",
    )
    assert releases.release_of("rg")[2:] == (
        "ripgrep-15.1.0-aarch64-apple-darwin.tar.gz.sha256",
        "ripgrep-15.1.0-aarch64-apple-darwin/rg",
    )


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="stands in for Linux's certificates")
def test_a_python_with_no_certificates_uses_the_systems(home, site, monkeypatch):
    certificate, key = home.path / "site.pem", home.path / "site.key"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = site.get_request
    site.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), ("", 0))
    publish(site, "fzf")
    monkeypatch.setenv("CCR_RELEASES_URL", f"https://127.0.0.1:{site.server_port}")
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(home.path / "none"))
    with pytest.raises(CcrError, match="no_download"):
        releases.download("fzf")
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(certificate)])
    assert b"0.73.1" in releases.download("fzf")


def test_users_get_the_fzf_that_the_tests_run():
    # conda-forge's build prints no patch number.
    if not (records := list(TOOLS.glob("new/conda-meta/fzf-*.json"))):
        pytest.skip("the tests' fzf is not from conda-forge")
    assert [json.loads(record.read_text())["version"] for record in records] == [releases.FZF_VERSION]


def test_no_package_manager_is_run(home, site):
    for manager in ("brew", "micromamba", "conda"):
        home.stand_in(manager)
    publish(site, "fzf")
    assert "Installed fzf" in setup(home)
    assert home.calls() == []


@pytest.fixture
def from_first_release(home, script):
    """What 0.1 left: an fzf from Homebrew, and a ripgrep from conda-forge."""
    folder = home.folder(".local/share/ccr/bin")
    (folder / "fzf").symlink_to(script("fzf", "echo 0.61.0", home.path / "cellar"))
    (folder / "fzf.brew").touch()
    (folder / "rg").symlink_to(script("rg", "echo 14.1.0", folder / "ripgrep.conda/bin"))


def test_the_tools_that_0_1_got_still_serve_and_are_cleared(home, site, from_first_release):
    assert "fzf 0.61.0" in setup(home) and not site.requests
    assert "→ brew uninstall fzf" in home.run("setup", "--uninstall").stderr
    assert not home.data.exists() and (home.path / "cellar/fzf").exists()


def test_a_download_replaces_a_link_and_not_homebrews_program(home, site, script, from_first_release):
    theirs = script("fzf", "echo 0.44.1", home.path / "cellar")
    publish(site, "fzf")
    assert "Installed fzf" in setup(home)
    assert "0.44.1" in theirs.read_text()
