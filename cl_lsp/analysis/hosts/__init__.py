"""C, C++ and Python programs that build and launch OpenCL kernels.

`search` finds the hosts and the files that belong with them. Each language's reader follows the program with abstract
values (`values`, `flow`, `heap`), and tells a `recorder` what it does with kernels. `reading.read_host` starts that.
"""
