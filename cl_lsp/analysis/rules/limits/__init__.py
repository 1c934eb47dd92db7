"""Rules on what a device has, and how much of it."""
