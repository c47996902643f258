import sys

import pytest


@pytest.fixture(autouse=True)
def isolated(home, monkeypatch):
    """Each test has its own managed settings, and its own Trash: send2trash chooses one as it is imported."""
    home.env["CCR_MANAGED_SETTINGS_DIR"] = str(home.path / "managed")
    monkeypatch.setenv("CCR_MANAGED_SETTINGS_DIR", home.env["CCR_MANAGED_SETTINGS_DIR"])
    for name in [name for name in sys.modules if name.startswith("send2trash")]:
        del sys.modules[name]
