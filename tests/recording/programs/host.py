import os
import sys
from pathlib import Path

import numpy
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
source = "#define FACTOR 2.0f\n" + Path("scale.cl").read_text()
program = cl.Program(context, source).build([f"-DTILE={os.environ.get('TILE', 16)}", "-Iinclude"])
data = numpy.full(64, 12345.5, numpy.float32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
program.scale(queue, (64,), (16,), buffer, cl.LocalMemory(64), numpy.int32(60))
cl.enqueue_copy(queue, data, buffer)
print(f"{data[0]:.0f}")
sys.exit(7)
