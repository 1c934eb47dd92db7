"""A language server for OpenCL and SYCL kernels."""

__version__ = "0.1.0"
