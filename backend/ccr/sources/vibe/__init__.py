"""Mistral Vibe."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="vibe",
    label="Mistral Vibe",
    executable="vibe",
    home_variable="VIBE_HOME",
    default_home="~/.vibe",
    sessions_in="logs/session",
    other_variables=("VIBE_SESSION_LOGGING__SAVE_DIR",),
    resume=("--resume", "{id}"),
    skip_permissions=("--auto-approve",),
)
