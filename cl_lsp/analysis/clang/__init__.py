"""A thin layer over libclang's C interface. No cursor or type may outlive the next parse of its unit."""
