"""Device profiles: the limits that kernels are checked against."""
