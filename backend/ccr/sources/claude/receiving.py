"""A new transcript with another session's messages, in the fewest fields that Claude Code lists and resumes."""

import os
from uuid import uuid4

from msgspec.json import Encoder

from ccr import atomic, paths
from ccr.sources import editing
from ccr.sources.claude import projects
from ccr.sources.store import Message


def write(root: str, folder: str, title: str, messages: list[Message]) -> str:
    id, folder = str(uuid4()), os.path.realpath(folder)
    common = {"isSidechain": False, "timestamp": editing.now(), "sessionId": id, "cwd": folder}
    records: list[dict[str, object]] = []
    for role, text in messages:
        speaker = "assistant" if role == "assistant" else "user"
        message = {"role": speaker, "content": [{"type": "text", "text": text}] if role == "assistant" else text}
        # Without the chain of parents, only the last message would reach the model.
        place = {"parentUuid": records[-1]["uuid"] if records else None, "uuid": str(uuid4())}
        records.append({"type": speaker, **place, **common, "isMeta": role != speaker, "message": message})
    records.append({"type": "ai-title", "aiTitle": title, "sessionId": id})
    project = paths.make_private_dir(os.path.join(root, projects.name_for(folder)))
    atomic.write(os.path.join(project, f"{id}.jsonl"), Encoder().encode_lines(records))
    return id
