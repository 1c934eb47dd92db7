"""Rules on whether a file could be read."""
