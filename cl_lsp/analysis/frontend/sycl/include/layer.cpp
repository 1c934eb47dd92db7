// Like entry.cpp, for a parse on top of another's preamble: see parsing/layer.py.
