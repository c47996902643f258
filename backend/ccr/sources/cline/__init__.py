"""Cline CLI."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="cline",
    label="Cline",
    executable="cline",
    home_variable="CLINE_DIR",
    default_home="~/.cline",
    sessions_in="data/sessions",
    marker="data",
    other_variables=("CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR", "CLINE_DB_DATA_DIR"),
    resume=("--id", "{id}"),
    skip_permissions=("--auto-approve", "true"),
)
