"""Putting ccr into the user's shells, getting the programs that it needs, and checking all of it."""
