"""Source to model: the only code that touches libclang, pcpp or pycparser."""
