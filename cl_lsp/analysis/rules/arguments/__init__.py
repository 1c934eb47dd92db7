"""Rules on what a kernel is passed."""
