"""Which OpenCL hosts build and launch which kernels: a join of what was read from hosts with kernels' signatures."""
