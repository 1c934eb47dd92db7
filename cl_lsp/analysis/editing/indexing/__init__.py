"""Libclang and pcpp for the editing features: a parse becomes a plain index, and a macro its expansion."""
