"""Stores of random sessions, to measure on."""
