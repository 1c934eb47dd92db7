"""What the fixes for races and overruns share: each is tried on a copy of the program before it is offered."""
