"""Kernels whose data the host compiler and the device compiler see differently.

DPC++ compiles a file twice, and copies the bytes of the host's kernel object into the device's.
"""
