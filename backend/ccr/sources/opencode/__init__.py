"""opencode."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="opencode",
    label="opencode",
    executable="opencode",
    home_variable="XDG_DATA_HOME",
    default_home="~/.local/share",
    sessions_in="opencode",
    marker="opencode",
    other_variables=("OPENCODE_DB",),
    resume=("--session", "{id}"),
    fork=("--session", "{id}", "--fork"),
    skip_permissions=("--auto",),
)
