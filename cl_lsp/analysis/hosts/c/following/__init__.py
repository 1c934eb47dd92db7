"""Running the code of a host with abstract values."""
