"""Crush."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="crush",
    label="Crush",
    executable="crush",
    home_variable="XDG_DATA_HOME",
    default_home="~/.local/share",
    sessions_in="crush",
    marker="crush/projects.json",
    other_variables=("CRUSH_GLOBAL_DATA",),
    resume=("--session", "{id}"),
    skip_permissions=("--yolo",),
)
