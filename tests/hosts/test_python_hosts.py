import pytest

from tests.hosts.hosting import assert_caught, findings, linkage, messages, python_host
from tests.support import marked

ARGUMENTS = "data, np.float32(2), np.int32(16)"
LAUNCH = f"program.scale(queue, (16,), None, {ARGUMENTS})"
FILLED = "values = np.zeros(16, np.float32)\ndata = cl.Buffer(context, 0, hostbuf=values)\n" + LAUNCH


@pytest.mark.parametrize(
    ("body", "right", "wrong", "words"),
    [
        (LAUNCH, "np.float32(2)", "np.float64(2)", "is float (4 bytes), but the host passes float64 (8 bytes)"),
        (LAUNCH, "np.float32(2)", "np.int32(2)", "Pass numpy.float32"),
        (LAUNCH, "np.int32(16)", "16", "a Python number"),
        (LAUNCH, ", np.int32(16)", "", "takes 3 arguments (data, factor, count), but this call passes 2"),
        (LAUNCH, "None, data", "None, np.zeros(4)", "needs a buffer"),
        (LAUNCH, "program.scale", "program.scales", "Did you mean 'scale'?"),
        ("program.gather.set_scalar_arg_dtypes([None, None])", "None, None", "None", "takes 2 arguments"),
        (FILLED, "16, np.float32", "16", "the buffer holds float64"),
        (FILLED, "np.zeros(16, np.float32)", "np.arange(16)", "the buffer holds int64"),
        (FILLED, "np.zeros(16, np.float32)", "np.random.rand(16)", "Use numpy.float32"),
        (
            "a = cl.array.zeros(queue, 16, np.float32)\n" + LAUNCH.replace("data", "a.data"),
            "16, np.float32",
            "16, float",
            "float64",
        ),
        (
            "a = cl.array.zeros(queue, 16, np.float32)\n" + LAUNCH.replace("data", "a.data"),
            "a.data",
            "a",
            "in place of its .data",
        ),
        (LAUNCH, "(16,)", "16", "PyOpenCL needs a tuple"),
        (LAUNCH, "None, data", "(4, 4), data", "Give both as many"),
        ("program.gather(queue, (16,), None, data, cl.LocalMemory(64))", "cl.LocalMemory(64)", "data", "LocalMemory"),
        (
            "k = program.scale\nk.set_scalar_arg_dtypes([None, np.float32, np.int32])\n"
            "k(queue, (16,), None, data, 2, 16)",
            "np.float32,",
            "np.float64,",
            "'factor'",
        ),
        (
            "k = cl.Kernel(program, 'gather')\nk.set_arg(0, data)\nk.set_arg(1, cl.LocalMemory(4))\n"
            "cl.enqueue_nd_range_kernel(queue, k, (16,), None)",
            "k.set_arg(0, data)",
            "",
            "argument 0 ('data') is not set",
        ),
    ],
)
def test_faults(tmp_path, body, right, wrong, words):
    assert_caught(tmp_path, python_host(body), "host.py", right, wrong, words)


def test_the_finding_stands_on_the_argument(tmp_path):
    text = python_host("label = 'größe'; " + LAUNCH.replace("np.int32", "np.int64"))
    assert [marked(text, one.span) for one in findings(tmp_path, text, "host.py")] == ["np.int64(16)"]


@pytest.mark.parametrize(
    "body",
    [
        f"arguments = ({ARGUMENTS})\nprogram.scale(queue, (16,), None, *arguments)",
        f"k = program.scale\nk.set_args({ARGUMENTS})",
        f"k = program.scale\nfor i, one in enumerate([{ARGUMENTS}]):\n    k.set_arg(i, one)",
        f"def run(p):\n    p.scale(queue, (16,), None, {ARGUMENTS})\nrun(program)",
        f"def run(program, queue):\n    {LAUNCH}",
        f"kernels = {{'s': program.scale}}\nkernels['s'](queue, (16,), None, {ARGUMENTS})",
        f"getattr(program, 'scale')(queue, (16,), None, {ARGUMENTS})",
        "class Scaler:\n    def __init__(self):\n        self.k = program.scale\n"
        f"    def run(self, q):\n        self.k(q, (16,), None, {ARGUMENTS})",
        f"getattr(program, {{np.int8: 'scale'}}[kind()])(queue, (16,), None, {ARGUMENTS})",
        "class Own(cl.Program):\n    def __init__(self, path):\n        super().__init__(context, open(path).read())\n"
        "    def run(self, name, *rest):\n        getattr(self, name)(queue, (16,), None, *rest)\n"
        f"Own('k.cl').run('scale', {ARGUMENTS})",
        f"for step in range(100):\n    {LAUNCH}.wait()",
        LAUNCH + "\nprint 'in Python', 2" * 9,
        f"{LAUNCH}\nhalf_typed = np.",
    ],
)
def test_habits_are_followed(tmp_path, body):
    assert_caught(tmp_path, python_host(body), "host.py", "np.float32", "np.float64", "'factor'")


@pytest.mark.parametrize(
    "body",
    [
        LAUNCH.replace("np.int32", "np.uint32"),
        LAUNCH.replace("None, data", "None, None"),
        LAUNCH.replace(ARGUMENTS, "data, *unknown()"),
        LAUNCH.replace(ARGUMENTS, ARGUMENTS + ", wait_for=[]"),
        "real = np.float64 if unknown() else np.float32\n" + LAUNCH.replace("np.float32", "real"),
        FILLED.replace("np.zeros(16, np.float32)", "np.zeros(64, np.uint8)"),
        FILLED.replace("np.zeros(16, np.float32)", "np.zeros(8, np.complex64)"),
        FILLED.replace("np.zeros(16, np.float32)", "np.zeros(16).astype('f4')"),
        FILLED.replace("np.zeros(16, np.float32)", "np.zeros(8).view(np.float32)"),
        FILLED.replace("np.zeros(16, np.float32)", "np.zeros(8)\nvalues.dtype = np.float32"),
        "k = program.scale\nconfigure(k)\nk(queue, (16,), None, data, 2.0, 16)",
        "program.paint(queue, (1,), None, unknown(), np.array([1, 0, 0, 1], np.float32))",
        "program.paint(queue, (1,), None, unknown(), cl.cltypes.make_float4(1, 0, 0, 1))",
        "import pytest\nwith pytest.raises(cl.LogicError):\n    program.scale(queue, (16,), None, data)",
        "try:\n    k = program.optional\nexcept AttributeError:\n    k = None",
        "a = [data]\nb = a\nb.append(np.float32(1))\nb += [np.int32(1)]\nprogram.scale(queue, (1,), None, *a)",
        "class A:\n    rate = 0.0\n    def go(self): " + LAUNCH.replace("np.float32(2)", "self.rate"),
        "def go(k, kind):\n    if kind == 'a': k(queue, (1,), None, data)\n"
        f"    else: k(queue, (1,), None, {ARGUMENTS})\ngo(program.weigh, 'a'); go(program.scale, 'b')",
        "cuda_module().get_function('scale')(a(), b(), c(), np.float32(1), block=(8, 1, 1))",
        "if hasattr(program, 'optional'):\n    program.optional(queue, (1,), None)",
    ],
)
def test_quiet(tmp_path, body):
    assert messages(tmp_path, python_host(body), "host.py") == []


def test_an_array_with_an_offset_fills_two_parameters(tmp_path):
    files = {"k.cl": "kernel void shift(global char *base, long offset) {}"}
    text = python_host("""import pyopencl.tools
k = program.shift
k.set_arg_types([cl.tools.VectorArg(np.float32, "values", with_offset=True)])
k(queue, (4,), None, cl.array.zeros(queue, 4, np.float32))""")
    assert messages(tmp_path, text, "host.py", files) == []
    assert "takes 2 arguments" in messages(tmp_path, text.replace("=True", "=False"), "host.py", files)[0]


def test_a_host_is_never_run(tmp_path):
    text = python_host(f"open({str(tmp_path / 'ran')!r}, 'w')\n{LAUNCH}")
    assert linkage(tmp_path, text, "host.py").links
    assert not (tmp_path / "ran").exists()
