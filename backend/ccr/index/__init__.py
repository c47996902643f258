"""The cache: one SQLite database, and each session's text in plain files. All of it can be rebuilt."""
