"""Diagnostics and their fixes."""
