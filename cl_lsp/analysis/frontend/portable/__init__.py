"""The front end without libclang: pcpp and pycparser read OpenCL C declarations, and no function bodies."""
