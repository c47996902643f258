"""Gemini CLI."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="gemini",
    label="Gemini CLI",
    executable="gemini",
    home_variable="GEMINI_CLI_HOME",
    default_home="~",
    sessions_in=".gemini/tmp",
    marker=".gemini/tmp",
    resume=("--resume", "{id}"),
    resumes_only_in_place=True,
    skip_permissions=("--yolo",),
)
