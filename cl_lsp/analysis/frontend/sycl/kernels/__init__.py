"""From a syntax tree to kernels and their captures."""
