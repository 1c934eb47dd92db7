"""What a kernel takes of each resource that a device limits."""
