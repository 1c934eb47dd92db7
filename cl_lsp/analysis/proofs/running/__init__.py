"""Running one work-group of a kernel: all its work-items at once, statement by statement."""
