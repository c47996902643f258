"""Qwen Code."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="qwen",
    label="Qwen Code",
    executable="qwen",
    home_variable="QWEN_HOME",
    default_home="~/.qwen",
    sessions_in="projects",
    other_variables=("QWEN_RUNTIME_DIR",),
    resume=("--resume", "{id}"),
    resumes_only_in_place=True,
    fork=("--resume", "{id}", "--fork-session"),
    skip_permissions=("--yolo",),
    rename_inside="/rename",
)
