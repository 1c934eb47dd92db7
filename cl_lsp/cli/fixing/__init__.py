"""Applying fixes from the command line."""
