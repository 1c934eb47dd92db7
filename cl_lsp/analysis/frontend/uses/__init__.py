"""Answers that fixes need from the syntax tree, as plain data.

Each gives None where it cannot vouch for a complete answer: a macro hides a use, or the text has one that the compiler
did not see, in a skipped `#if` branch or a statement with an error.
"""
