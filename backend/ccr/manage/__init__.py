"""Changing an agent's data: rename, trash, restore and keep. All of it works through `Source`."""
