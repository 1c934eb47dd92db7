"""Kernels in strings. Each becomes the host file with all else blanked, so that offsets need no mapping."""
