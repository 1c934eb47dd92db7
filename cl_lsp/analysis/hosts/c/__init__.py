"""C and C++ hosts, read with libclang."""
