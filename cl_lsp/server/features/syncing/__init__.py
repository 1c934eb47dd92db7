"""Keeping in step with the editor: its buffers, its settings, the files on disk, and its end."""
