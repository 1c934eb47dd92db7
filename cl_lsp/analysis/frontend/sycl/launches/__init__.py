"""What the host code around a launch says about its sizes and its captures."""
