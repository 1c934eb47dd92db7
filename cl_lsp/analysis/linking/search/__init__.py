"""Searches of the workspace's text: which files are hosts, which belong together, and which kernel files they name."""
