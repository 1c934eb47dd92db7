"""Which files are SYCL, and how each is handed to clang."""
