"""GitHub Copilot CLI."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="copilot",
    label="Copilot CLI",
    executable="copilot",
    home_variable="COPILOT_HOME",
    default_home="~/.copilot",
    sessions_in="session-state",
    resume=("--resume={id}",),
    remote=("--remote",),
    skip_permissions=("--yolo",),
    remembers_skipped_permissions=True,
    rename_inside="/rename",
)
