"""Pi."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="pi",
    label="Pi",
    executable="pi",
    home_variable="PI_CODING_AGENT_DIR",
    default_home="~/.pi/agent",
    sessions_in="sessions",
    other_variables=("PI_CODING_AGENT_SESSION_DIR",),
    resume=("--session", "{id}"),
    fork=("--fork", "{id}"),
    skip_permissions=(),  # it never asks
)
