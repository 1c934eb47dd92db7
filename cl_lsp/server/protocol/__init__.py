"""Talking to the editor: messages, its capabilities, URIs, markup and progress."""
