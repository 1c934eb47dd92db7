"""Reading only the part of an OpenCL file that an edit can have changed."""
