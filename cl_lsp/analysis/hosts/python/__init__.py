"""PyOpenCL hosts, read with `ast` and never imported."""
