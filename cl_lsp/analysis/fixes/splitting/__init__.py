"""`split-struct` in SYCL, where no host has to follow."""
