"""Claude Code."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="claude",
    label="Claude Code",
    executable="claude",
    home_variable="CLAUDE_CONFIG_DIR",
    default_home="~/.claude",
    sessions_in="projects",
    other_variables=("CCR_PROJECTS_DIR",),
    # --resume and --remote-control both take an optional value, so the id goes first.
    resume=("--resume", "{id}"),
    fork=("--resume", "{id}", "--fork-session"),
    remote=("--remote-control",),
    skip_permissions=("--dangerously-skip-permissions",),
    session_variable="CLAUDE_CODE_SESSION_ID",
    mcp_scope=("--scope", "user"),
)
