import shutil

from support.home import FIXTURES

_ORIGINAL = "/tmp/demo/code"


def adjust(home, answers):
    projects = str(shutil.copytree(FIXTURES / "crush/projects", home.path / "code"))
    listing = home.path / ".local/share/crush/projects.json"
    listing.write_text(listing.read_text().replace(_ORIGINAL, projects))
    for one in answers.values():
        one["cwd"] = one["cwd"].replace(_ORIGINAL, projects)
        # Crush keeps only the last request's tokens.
        one["tokens"] = [0, 0, 0, 0]
