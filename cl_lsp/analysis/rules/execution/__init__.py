"""Rules on what a kernel does when it runs."""
