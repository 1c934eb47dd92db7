"""What the fixes that reshape a kernel's arguments have in common."""
