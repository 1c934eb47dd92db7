"""How an OpenCL program is handed to clang."""
