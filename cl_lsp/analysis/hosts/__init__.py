"""C, C++ and Python programs that build and launch OpenCL kernels.

Each language's reader follows the program with abstract values (`flow`, `values`) and tells a `recorder` what it
does with kernels. `reading.read_host` is the entry point.
"""
