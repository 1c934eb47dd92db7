"""Modules that add facts for rules. See facts.py."""
