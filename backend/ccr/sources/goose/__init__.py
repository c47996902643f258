"""Goose."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="goose",
    label="Goose",
    executable="goose",
    home_variable="XDG_DATA_HOME",
    default_home="~/.local/share",
    sessions_in="goose/sessions",
    marker="goose/sessions",
    other_variables=("GOOSE_PATH_ROOT",),
    resume=("session", "--resume", "--session-id", "{id}"),
    fork=("session", "--resume", "--session-id", "{id}", "--fork"),
    new=("session",),
)
