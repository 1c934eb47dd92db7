"""Rules on what an OpenCL host does with its kernels."""
