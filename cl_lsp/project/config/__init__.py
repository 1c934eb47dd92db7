"""Reading and validating configuration, from a file, an editor or the command line."""
