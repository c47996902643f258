"""The fields of a transcript that ccr reads. msgspec skips the rest, which is most of the bytes."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct
from msgspec.json import Decoder

from ccr.sources.jsonl import Count, decode_leniently


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    is_error: bool | None = None
    # These two are long and seldom needed; see `text_of`.
    thinking: Raw = Raw()
    content: Raw = Raw()


class CacheCreation(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = 0


class ServerToolUse(Struct, gc=False):
    web_search_requests: Count | None = 0


class Tokens(Struct, gc=False):
    input_tokens: Count | None = 0
    output_tokens: Count | None = 0
    cache_read_input_tokens: Count | None = 0
    cache_creation_input_tokens: Count | None = 0
    cache_creation: CacheCreation | None = None
    server_tool_use: ServerToolUse | None = None
    speed: str | None = None


class Iteration(Tokens, gc=False):
    type: str = ""
    model: str | None = None


class ResponseUsage(Tokens, gc=False):
    iterations: list[Iteration] | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] = ""
    usage: ResponseUsage | None = None


class Origin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, rename="camel", gc=False):
    type: str = ""
    prompt: str | list[Block] = ""
    command_mode: str = "prompt"
    origin: Origin | None = None


class ForkedFrom(Struct, rename="camel", gc=False):
    session_id: str | None = None


class WorktreeSession(Struct, rename="camel", gc=False):
    original_cwd: str | None = None
    worktree_path: str | None = None


class Segment(Struct, rename="camel", gc=False):
    head_uuid: str | None = None


class CompactMetadata(Struct, rename="camel", gc=False):
    preserved_segment: Segment | None = None


class Outcome(Struct, rename="camel", gc=False):
    original_file: Raw = Raw()
    answers: Any = None
    """The user's replies to AskUserQuestion, by question."""
    annotations: Any = None

    def typed(self) -> list[tuple[str, str]]:
        found = []
        for question, answer in self.answers.items() if isinstance(self.answers, dict) else ():
            found.append((question, ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)))
            match self.annotations.get(question) if isinstance(self.annotations, dict) else None:
                case {"notes": str(notes)} if notes != answer:
                    found.append(("", notes))
        return found


class Progress(Struct, gc=False):
    message: Record | str | None = None


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str | None = None
    parent_uuid: str | None = ""
    """None marks a root; "" stands for a field that is missing."""
    timestamp: datetime | None = None
    message: Message | None = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    session_id: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    origin: Origin | None = None
    attachment: Attachment | None = None
    tool_use_result: Outcome | str | list[Raw] | None = None
    data: Progress | None = None
    request_id: str | None = None
    request_session_id: str | None = None
    forked_from: ForkedFrom | None = None
    subtype: str | None = None
    operation: str | None = None
    content: str | list[Block] | None = None
    compact_metadata: CompactMetadata | None = None
    logical_parent_uuid: str | None = None
    leaf_uuid: str | None = None
    explicit: bool | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: str | None = None
    relocated_cwd: str | None = None
    worktree_session: WorktreeSession | None = None
    pr_url: str | None = None
    pr_number: Annotated[int, Meta(ge=0, le=2**31)] | None = None


class TitleSidecar(Struct, rename="camel", gc=False):
    custom_title: str | None = None


class SubagentMeta(Struct, gc=False):
    description: str | None = None


RECORD = Decoder(Record)
_CONTENT: Decoder[str | list[Block] | None] = Decoder(str | list[Block] | None)


def text_of(raw: Raw) -> str:
    content = decode_leniently(raw, _CONTENT) if raw else None
    return content if isinstance(content, str) else "\n".join(block.text for block in content or () if block.text)
