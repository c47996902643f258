"""Codex CLI."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="codex",
    label="Codex",
    executable="codex",
    home_variable="CODEX_HOME",
    default_home="~/.codex",
    sessions_in="sessions",
    other_variables=("CODEX_SQLITE_HOME",),
    resume=("resume", "{id}"),
    fork=("fork", "{id}"),
    skip_permissions=("--dangerously-bypass-approvals-and-sandbox",),
    remembers_skipped_permissions=True,
    session_variable="CODEX_THREAD_ID",
    mcp_scope=(),
)
