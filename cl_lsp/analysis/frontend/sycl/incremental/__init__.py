"""Reading only the part of a SYCL file that an edit can have changed."""
