import numpy as np
import pyopencl as cl

MIX = np.dtype([("sign", "i1"), ("gain", "f8"), ("unused", "i4"), ("table", "f4", 4), ("offset", "i8")], align=True)

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
with open("mix.cl") as file:
    program = cl.Program(context, file.read()).build()
results = np.zeros(6, np.float32)
out = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, results.nbytes)
how = np.array((-1, 2.5, 0, (1, 2, 3, 4), 7), MIX)
program.mix_in(queue, (3,), None, out, how, np.int64(100), np.int32(3))

kernel = cl.Kernel(program, "mix_in")
kernel.set_arg(0, out)
kernel.set_arg(1, how)
kernel.set_arg(2, np.int64(100))
kernel.set_arg(3, np.int32(6))
cl.enqueue_nd_range_kernel(queue, kernel, (3,), None, (3,))
cl.enqueue_copy(queue, results, out)
for result in results:
    print(f"{result:g}")
