"""Finding races and overruns by running a kernel's address arithmetic. Every fault comes with its witness."""
