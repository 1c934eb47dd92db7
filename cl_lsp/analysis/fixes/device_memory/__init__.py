"""Moving a SYCL kernel's data to device memory. The `.hpp` files hold classes that go into the user's file."""
