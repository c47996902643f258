"""Opening a session in a terminal window of its own."""
