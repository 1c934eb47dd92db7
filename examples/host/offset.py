"""A host is checked against its kernel without being run."""

from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(__file__).with_name("offset.cl").read_text()).build()

values = np.zeros(64, np.float32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
# The kernel takes a float, and reads the bits of this integer as one.
program.offset(queue, values.shape, None, buffer, np.int32(2))
