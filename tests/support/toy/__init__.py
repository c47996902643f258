"""A made-up agent with one SQLite database, as small as an agent's package can be."""

from ccr.sources.agent import Agent

AGENT = Agent(
    name="toy",
    label="Toy",
    executable="toy",
    home_variable="TOY_HOME",
    default_home="~/.toy",
    sessions_in="toy.db",
    resume=("--session", "{id}"),
)
