"""Kimi Code."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="kimi",
    label="Kimi Code",
    executable="kimi",
    home_variable="KIMI_CODE_HOME",
    default_home="~/.kimi-code",
    sessions_in="sessions",
    marker="sessions",
    former_home="~/.kimi",
    other_variables=("KIMI_SHARE_DIR",),
    resume=("--session", "{id}"),
    resumes_only_in_place=True,
    fork=("fork", "{id}"),
    skip_permissions=("--auto",),
    remembers_skipped_permissions=True,
    rename_inside="/title",
)
