"""The libclang front end for OpenCL C and C++ for OpenCL."""
