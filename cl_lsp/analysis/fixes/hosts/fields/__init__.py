"""Renaming a field of a struct that a kernel and its hosts share."""
