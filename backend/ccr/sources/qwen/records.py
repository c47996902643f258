"""A transcript's records."""

import os
import re
from contextlib import suppress
from datetime import datetime

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.sources import editing
from ccr.sources.discovery import Location
from ccr.sources.gemini.parts import Content
from ccr.sources.jsonl import Count, first_record, read_lines

_OUTSIDE_THE_CHAIN = ("session_artifact_", "session_sources_snapshot", "managed_session_")


class Message(Struct):
    parts: Content = None


class Usage(Struct):
    input: Count = field(default=0, name="promptTokenCount")
    output: Count = field(default=0, name="candidatesTokenCount")
    cached: Count = field(default=0, name="cachedContentTokenCount")
    thoughts: Count = field(default=0, name="thoughtsTokenCount")
    total: Count = field(default=0, name="totalTokenCount")


class Event(Struct):
    name: str = field(default="", name="event.name")
    model: str = ""
    input: Count = field(default=0, name="input_token_count")
    output: Count = field(default=0, name="output_token_count")
    cached: Count = field(default=0, name="cached_content_token_count")
    thoughts: Count = field(default=0, name="thoughts_token_count")
    total: Count = field(default=0, name="total_token_count")


class _Payload(Struct, rename="camel"):
    custom_title: str = ""
    title_source: str = ""
    display_text: str = ""
    phase: str = ""
    raw_command: str = ""
    sent_to_model: bool = False
    compressed_history: list[Message] = []
    ui_event: Event | None = None


class _Outcome(Struct):
    status: str = ""


class _Origin(Struct, rename="camel"):
    session_id: str = ""


class Record(Struct, rename="camel"):
    uuid: str = ""
    parent_uuid: str | None = ""
    type: str = ""
    subtype: str = ""
    provenance: str = "real_user"
    timestamp: datetime | None = None
    cwd: str = ""
    version: str = ""
    git_branch: str | None = None
    model: str = ""
    message: Message = field(default_factory=Message)
    usage_metadata: Usage | None = None
    system_payload: _Payload = field(default_factory=_Payload)
    tool_call_result: _Outcome = field(default_factory=_Outcome)
    forked_from: _Origin | None = None

    @property
    def is_in_chain(self) -> bool:
        return bool(self.uuid) and not self.subtype.startswith(_OUTSIDE_THE_CHAIN)


RECORD = Decoder(Record)


def is_filed_under(transcript: str, folder: str) -> bool:
    # JavaScript replaces each half of a surrogate pair.
    name = re.sub(r"[^a-zA-Z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)
    return name == os.path.basename(transcript.rpartition("/chats/")[0])


def is_own_folder(transcript: str, folder: str) -> bool:
    if is_filed_under(transcript, folder) or is_filed_under(transcript, os.path.realpath(folder)):
        return True
    with suppress(OSError), open(transcript, "rb") as stream:
        return (first_record(stream, RECORD) or Record()).cwd == folder
    return True


def title_record(location: Location, title: str) -> dict[str, object]:
    """What `/rename` writes. A resume follows the parents from the last record, so this must hang on the last."""
    from uuid import uuid4

    last = Record()
    for record in read_lines(location.path, RECORD, []):
        last = record if record.is_in_chain else last
    return {
        "uuid": str(uuid4()),
        "parentUuid": last.uuid or None,
        "sessionId": location.id,
        "timestamp": editing.now(),
        "type": "system",
        "subtype": "custom_title",
        "cwd": last.cwd,
        "version": last.version,
        "systemPayload": {"customTitle": title, "titleSource": "manual"},
    }
