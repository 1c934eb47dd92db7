"""The vendors' own compilers, for registers, spills and occupancy. Each is optional, and needs no GPU."""
