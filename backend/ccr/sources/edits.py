"""What a tool call wrote to files: from a tool's fields, a patch, or a shell's here-document."""

import os
import re
from collections.abc import Iterator
from typing import Any

from ccr.model import Edit

# Each agent's names for the text that an editing tool replaces, and for what it puts there.
_OLD = ("old_string", "oldString", "old_str", "oldText", "old_text", "old", "before")
_NEW = ("new_string", "newString", "new_str", "newText", "new_text", "new", "after", "new_source", "insert_text")
_CONTENT = ("content", "file_text", "diff")
# An unfinished block matches too, or the search would start over from each marker in it.
_BLOCK = r"(?ms)^[<-]{3,} SEARCH\n(.*?)(?:^={3,}\n|\Z)(.*?)(^[>+]{3,} REPLACE|\Z)"
PATCH = "*** Begin Patch"
_APPLYING = r"(?:cd [^\n;&]+&& *)?apply_?patch\b"
_PATCHED_FILE = r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+)\n?)?"
_HERE_DOCUMENT = r"""(?<!<)<<-? ?\\?(['"]?)(\w+)\1.*\n"""
_TARGET = r"""(?:(?<![\d&>])(>>?)|\btee( -a)?) ?(['"]?)((?:(?<=['"])[^'"]+|[^\s'"<>|&;)]+))"""
_ENTERED_FOLDER = r"""(?:^|[\n;&] *)cd (["']?)([^\n"';&]++)\1 *(?=&&|;|\n)"""
_LONGEST_PATH = 4096


def in_fields(given: Any, path: str) -> list[Edit]:
    """There is always one, so that the file counts as edited even if the tool is unknown."""
    return list(_in_fields(given, path)) or [Edit(path, "", "")]


def _in_fields(given: Any, path: str) -> Iterator[Edit]:
    for fields in given if isinstance(given, list) else [given]:
        if not isinstance(fields, dict):
            continue
        if new := next((name for name in _NEW if isinstance(fields.get(name), str)), None):
            yield Edit(path, text_in(fields, _OLD), fields[new])
        elif content := text_in(fields, _CONTENT):
            blocks = re.findall(_BLOCK, content) if content.lstrip("<-`\n").startswith(" SEARCH") else []
            yield from [Edit(path, old, new) for old, new, end in blocks if end] or [Edit(path, None, content)]
        else:
            for name in ("edits", "edit", "content"):
                yield from _in_fields(fields.get(name), path)


def is_patch(command: str) -> bool:
    return PATCH in command and bool(re.match(_APPLYING, command))


def in_patch(patch: str, cwd: str) -> list[Edit]:
    """The format of `apply_patch`, as a tool's input or inside a command."""
    before, *parts = re.split(_PATCHED_FILE, patch.partition("\n*** End Patch")[0])
    cwd, edits = _folder_after(before, cwd), []
    for start in range(0, len(parts), 4):
        action, path, moved_to, body = parts[start : start + 4]
        *left, path = (resolved(name.strip(), cwd) for name in (path, moved_to) if name)
        hunks = in_hunks(body, path)
        edits += [Edit(old_path, "", "") for old_path in left]
        edits += [Edit(path, None, hunks[0].new)] if action == "Add" else hunks
    return edits


def in_hunks(diff: str, path: str) -> list[Edit]:
    """The body of a unified diff of one file."""

    def side(hunk: str, other: str) -> str:
        return "".join(line[1:] + "\n" for line in hunk.split("\n") if not line.startswith((other, "\\", "***")))

    hunks = [hunk.strip("\n") for hunk in re.split(r"(?m)^@@.*", diff)]
    return [Edit(path, side(hunk, "+"), side(hunk, "-")) for hunk in hunks if hunk] or [Edit(path, "", "")]


def in_command(command: str, cwd: str) -> list[Edit]:
    """Here-documents that `cat` or `tee` put in a file."""
    edits, position, opening = [], 0, re.compile(_HERE_DOCUMENT)
    last_line = command.rfind("\n") + 1  # Nothing opens there, and each `<<` would be read to its end.
    while found := opening.search(command, position, last_line):
        cwd = _folder_after(command[position : found.start()], cwd)
        line = command[command.rfind("\n", 0, found.start()) + 1 : found.end()]
        end = re.compile(rf"(?m)^\t*{found[2]}$|\Z").search(command, found.end())
        assert end
        position = end.end()
        writer = re.search(r"(?:^|[;&|] *)(?:sudo )?(?:cat|tee)\b[^;&]*<<[^;&]*", line.strip())
        if writer and (target := re.search(_TARGET, writer[0])) and not target[4].startswith(("$", "/dev/")):
            is_appended = target[1] == ">>" or target[2]
            edits.append(
                Edit(resolved(target[4], cwd), "" if is_appended else None, command[found.end() : end.start()])
            )
    return edits


def _folder_after(script: str, cwd: str) -> str:
    for quote, folder in re.findall(_ENTERED_FOLDER, script) if "cd " in script else ():
        cwd = resolved(folder if quote else folder.rstrip(" "), cwd[:_LONGEST_PATH])
    return cwd


def resolved(path: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path) if path.startswith("~/") else path))


def text_in(fields: dict[str, Any], names: tuple[str, ...]) -> str:
    for name in names:
        if (value := fields.get(name)) and isinstance(value, str):
            return value
    return ""
