"""An argument that cannot be followed is never shown as checked."""

import pytest

from tests.hosts.hosting import c_host, findings, launch, python_host


@pytest.mark.parametrize(("factor", "notes"), [("np.float32(2)", 0), ("elsewhere.factor()", 1)])
def test_a_value_of_unknown_type_draws_a_note_on_its_launch(tmp_path, factor, notes):
    text = python_host(
        f"import elsewhere\nprogram.scale(queue, (1,), None, elsewhere.array().data, {factor}, np.int32(0))"
    )
    found = findings(tmp_path, text, "host.py")
    assert [(note.code, "'factor' of kernel 'scale'" in note.message) for note in found] == [
        ("not-checked", True)
    ] * notes


def notes_in(folder, text, name):
    found = findings(folder, text, name)
    assert {finding.code for finding in found} <= {"not-checked"}
    return [(note.subject, note.message) for note in found]


@pytest.mark.parametrize(
    ("arguments", "cause", "names"),
    [
        ("elsewhere.buffer(), np.float32(2), np.int32(0)", "argument not followed", "'data' of"),
        ("data, elsewhere.array().data, np.int32(0)", "argument not followed", "'factor' of"),
        ("*elsewhere.arguments()", "argument not seen", "'data', 'factor', 'count' of"),
    ],
)
def test_a_python_launch_names_the_arguments_that_are_not_known(tmp_path, arguments, cause, names):
    text = python_host(f"import elsewhere\nprogram.scale(queue, (1,), None, {arguments})")
    assert [(subject, names in message) for subject, message in notes_in(tmp_path, text, "host.py")] == [(cause, True)]


TWO_OF_THREE = """\
  cl_kernel kernel = clCreateKernel(program, "scale", NULL);
  clSetKernelArg(kernel, 0, sizeof data, &data);
  clSetKernelArg(kernel, 1, sizeof factor, &factor);
"""
SET_COUNT = "clSetKernelArg(kernel, 2, sizeof count, &count);"
HELPERS = f"""\
void elsewhere(cl_kernel kernel);
static void sometimes(cl_kernel kernel, int count) {{ if (count > 1) {SET_COUNT} }}
static void always(cl_kernel kernel, int count) {{ if (count > 1) {SET_COUNT} else {SET_COUNT} }}
"""


@pytest.mark.parametrize(
    ("third", "cause"),
    [
        (SET_COUNT, None),
        (f"{SET_COUNT} clSetKernelArgSVMPointer(kernel, 0, argv);", None),
        (f"if (argc) {SET_COUNT} else {SET_COUNT}", None),
        (f"if (argc) {SET_COUNT} else return 1;", None),
        (f"if (argc) {SET_COUNT} {SET_COUNT}", None),
        ("always(kernel, count); always(kernel, count);", None),
        (f"if (argc) {SET_COUNT}", "argument set on some paths"),
        ("sometimes(kernel, count); sometimes(kernel, count);", "argument set on some paths"),
        ("elsewhere(kernel);", "argument not seen"),
        ("clSetKernelArg(kernel, argc, sizeof count, &count);", "argument not seen"),
        (f"\n#ifdef COUNTED\n{SET_COUNT}\n#endif\n", "argument not seen"),
    ],
)
def test_an_argument_that_may_be_unset_draws_a_note(tmp_path, third, cause):
    notes = notes_in(tmp_path, c_host(TWO_OF_THREE + third + launch("kernel"), HELPERS), "host.c")
    assert [(subject, "'count' of" in message) for subject, message in notes] == ([(cause, True)] if cause else [])


def test_a_call_that_fits_only_one_of_its_kernels_draws_a_note(tmp_path):
    body = """\
  cl_kernel kernel = clCreateKernel(program, argc ? "scale" : "gather", NULL);
  clSetKernelArg(kernel, 1, sizeof factor, &factor);"""
    ((cause, message),) = notes_in(tmp_path, c_host(body), "host.c")
    assert cause == "call for several kernels"
    assert "('scratch') of kernel 'gather'" in message


@pytest.mark.parametrize(
    ("made", "expected"),
    [("GLBuffer(context, 0, 1)", []), ("SVM(np.zeros(4))", []), ("Sampler(context, 0, 0, 0)", ["set-arg"])],
)
def test_pyopencl_s_other_objects_are_known(tmp_path, made, expected):
    text = python_host(f"program.scale(queue, (1,), None, cl.{made}, np.float32(2), np.int32(0))")
    assert [finding.code for finding in findings(tmp_path, text, "host.py")] == expected


def test_an_array_s_data_stays_a_buffer_through_a_wrapper(tmp_path):
    body = """def run(*arguments):
    program.scale(queue, (1,), None, *arguments)
def double(buffer):
    run(buffer, np.float32(2), np.int32(0))
def double_array(array):
    double(array.data)"""
    assert findings(tmp_path, python_host(body), "host.py") == ()
