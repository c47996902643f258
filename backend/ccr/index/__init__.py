"""The cache: one SQLite database, and the files that searches derive from it. All of it can be rebuilt."""
