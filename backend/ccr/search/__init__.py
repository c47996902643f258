"""Finding sessions by what was said or done in them: the query language, narrowing and ranking."""
