"""What can be asked of a session, and what it answers."""
