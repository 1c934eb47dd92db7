"""Rules on SYCL's captures and device code."""
