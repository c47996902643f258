"""Talking to the person at the terminal, for the commands and the picker alike."""
