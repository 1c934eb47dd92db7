"""How target devices change the reading of OpenCL source, for both of its front ends."""
