import re
import subprocess
import sys

from support.home import ROOT


def test_the_generated_pages_are_current(home):
    """In a new process, since Click's help texts are fixed by whichever language was in force at import."""
    stale = "print(*(p.name for p, text in manual.pages().items() if p.read_text() != text), end='')"
    command = [sys.executable, "-c", f"from support import manual; {stale}"]
    result = subprocess.run(command, cwd=ROOT / "tests", env=home.env, capture_output=True, text=True, check=True)
    assert not result.stdout, f"run scripts/docs to update {result.stdout}"


def test_every_link_between_pages_leads_somewhere():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            headings = re.findall("^#+ (.*)", target.read_text(), re.M) if anchor and target.exists() else []
            if not target.exists() or (anchor and anchor not in [h.lower().replace(" ", "-") for h in headings]):
                broken.append((page.name, name, anchor))
    assert not broken
