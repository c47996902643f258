"""Ranking by meaning, from a small local model. Only `service` loads without the `meaning` extra."""
