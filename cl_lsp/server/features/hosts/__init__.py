"""OpenCL hosts: finding those of open kernel files, and navigating between the two."""
