"""One module for each module of `queries/`. Each is imported when its first query comes."""
