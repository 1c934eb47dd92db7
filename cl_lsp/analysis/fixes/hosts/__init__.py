"""Rewriting hosts, so that they keep in step with their kernels."""
