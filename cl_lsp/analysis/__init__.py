"""Source text in, plain results out. Runs in the worker process."""
