"""An invented project's files, as its sessions leave them."""

import os

from ccr.sources.script import Call, with_parent_folder


class Checkout:
    def __init__(self) -> None:
        self._files: dict[str, str] = {}

    def edit(self, path: str, diff: str) -> Call:
        """Old lines that the file lacks were written by hand, at its end. A diff with no old lines goes there too."""
        lines = diff.splitlines()
        old, new = ("\n".join(line[1:] for line in lines if not line.startswith(other)) for other in "+-")
        before = self._files.get(path, "")
        if old and old in before:
            self._files[path] = before.replace(old, new, 1)
        else:
            start = before and f"{before}\n"
            before, self._files[path] = f"{start}{old}\n" if old else before, f"{start}{new}\n"
        return Call("edit", path, before, old, new)

    def write(self, folder: str) -> None:
        for path, content in self._files.items():
            with open(with_parent_folder(os.path.join(folder, path)), "w", encoding="utf-8") as file:
                file.write(content)
