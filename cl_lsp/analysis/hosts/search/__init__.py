"""Which files are worth reading: the hosts, the files that they call, and those that define kernels.

It goes by words and by the include graph, and errs towards too many. What a file really does is up to its reader.
"""
