"""Turns sessions into text for a terminal, a pipe or a page."""
