"""Why a kernel is slow: the vendors' compilers' figures, and the patterns of its accesses."""
