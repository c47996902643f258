"""Past sessions, for an agent: the MCP server, and the same tools as commands."""
