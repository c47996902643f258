"""Servers and development tools left running in sessions' folders."""
