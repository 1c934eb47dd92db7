"""Kernels' sizes against the devices' limits: hovers, hints, lenses and the budget view."""
