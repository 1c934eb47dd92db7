"""A variable that holds one of several kernels is held to what all of them need."""

import pytest

from tests.hosts.hosting import assert_caught, c_host, cpp_host, launch, messages, python_host

TWINS = {
    "k.cl": """\
kernel void plain(global float *data, int count) { data[0] = count; }
kernel void tiled(global float *data, int count, local float *tile) { tile[0] = count; data[0] = tile[0]; }
"""
}
SET_COUNT = "clSetKernelArg(kernel, 1, sizeof(int), &count);"
USE = f"""
  clSetKernelArg(kernel, 0, sizeof data, &data); {SET_COUNT}
  if (argc > 1) clSetKernelArg(kernel, 2, 64, NULL);
  {launch("kernel")}"""
PLAIN, TILED = (f'clCreateKernel(program, "{name}", NULL)' for name in ("plain", "tiled"))
CHOICES = {
    "branches": f"cl_kernel kernel = NULL; if (argc > 1) kernel = {TILED}; else kernel = {PLAIN};",
    "name": 'cl_kernel kernel = clCreateKernel(program, argc > 1 ? "tiled" : "plain", NULL);',
    "table of names": 'char *names[] = {"plain", "tiled"}; cl_kernel kernel = clCreateKernel(program, names[argc], 0);',
    "table of kernels": f"cl_kernel all[2]; all[0] = {PLAIN}; all[1] = {TILED}; cl_kernel kernel = all[argc];",
    "directives": f"cl_kernel kernel;\n#ifdef A\nkernel = {TILED};\n#endif\n#ifdef B\nkernel = {PLAIN};\n#endif\n",
}


@pytest.mark.parametrize("case", CHOICES)
def test_what_fits_neither_is_reported_for_each(tmp_path, case):
    text = c_host(CHOICES[case] + USE)
    assert messages(tmp_path, text, "host.c", TWINS) == []
    found = messages(tmp_path, text.replace("sizeof(int)", "sizeof(size_t)"), "host.c", TWINS)
    assert [message.split("'")[3] for message in found] == ["plain", "tiled"]


@pytest.mark.parametrize("made", ['(program, "NAME")', '{program, "NAME"}'])
def test_a_declaration_in_each_branch_of_a_directive(tmp_path, made):
    plain, tiled = (f"cl::Kernel kernel{made.replace('NAME', name)};" for name in ("plain", "tiled"))
    text = cpp_host(f"""#ifndef TILED\n{plain}\n#else\n{tiled}\n#endif
      kernel.setArg(0, data); kernel.setArg(1, 4);
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(4));""")
    assert messages(tmp_path, text, "host.cpp", TWINS) == []
    found = messages(tmp_path, text.replace("kernel.setArg(1, 4);", ""), "host.cpp", TWINS)
    assert ["'count'" in message and "'plain'" in message for message in found] == [True]


def test_an_argument_that_neither_gets(tmp_path):
    found = messages(tmp_path, c_host(CHOICES["branches"] + USE.replace(SET_COUNT, "")), "host.c", TWINS)
    assert [message.partition("but ")[2] for message in found] == [
        "argument 1 ('count') is not set before this launch."
    ] * 2


@pytest.mark.parametrize(
    "choice",
    [
        f"cl_kernel other(void), kernel = argc > 1 ? other() : {PLAIN};",
        'cl_kernel kernel = clCreateKernel(program, argc > 1 ? argv[1] : "plain", NULL);',
        f"cl_kernel kernel = argc > 1 ? clCreateKernel(program, argv[1], NULL) : {PLAIN};",
    ],
)
def test_quiet_if_one_of_them_is_unknown(tmp_path, choice):
    assert messages(tmp_path, c_host(choice + USE.replace("sizeof(int)", "8")), "host.c", TWINS) == []


def test_a_switch_on_a_known_value_takes_one_case(tmp_path):
    helper = f"""void run(cl_program program, cl_mem data, int count, int mode) {{
      cl_kernel kernel; size_t size = 1;
      switch (mode) {{ case 0: kernel = {PLAIN}; break; case 1: case 2: kernel = {TILED}; break; }}
      clSetKernelArg(kernel, 0, sizeof data, &data); {SET_COUNT} {launch("kernel")} }}"""
    text = c_host("run(program, data, count, 0);", helper)
    assert_caught(tmp_path, text, "host.c", "count, 0);", "count, 2);", "argument 2 ('tile') is not set", TWINS)


def test_a_vector_of_names(tmp_path):
    body = """
      std::vector<std::string> names = {"plain", "tiled"};
      std::vector<cl::Kernel> kernels, again(2);
      for (const auto &name : names) kernels.push_back(cl::Kernel(program, name.c_str()));
      for (size_t i = 0; i < names.size(); i++) again[i] = cl::Kernel(program, names[i].c_str());
      kernels[1].setArg(2, cl::Local(64));
      again[1].setArg(2, cl::Local(64));"""
    assert messages(tmp_path, cpp_host(body), "host.cpp", TWINS) == []
    found = messages(tmp_path, cpp_host(body.replace("[1]", "[0]")), "host.cpp", TWINS)
    assert found == ["kernel 'plain' takes 2 arguments, so there is no index 2."] * 2


@pytest.mark.parametrize(
    "choice", ["program.tiled if input() else program.plain", 'getattr(program, "tiled" if input() else "plain")']
)
def test_python(tmp_path, choice):
    text = python_host(
        f"kernel = {choice}\nkernel.set_arg(1, np.int32(1))\nkernel(queue, (4,), None, data, np.int32(1))"
    )
    assert messages(tmp_path, text, "host.py", TWINS) == []
    assert len(messages(tmp_path, text.replace("int32", "int64", 1), "host.py", TWINS)) == 2


WAYS = {
    "host.c": c_host(
        f"cl_kernel kernel = {PLAIN}; put(kernel, 0, argv[0], data, 0); put(kernel, 1, argv[1], 0, count);",
        """void put(cl_kernel kernel, int index, char *kind, cl_mem buffer, int number) {
          if (*kind == 'b') clSetKernelArg(kernel, index, sizeof buffer, &buffer);
          else clSetKernelArg(kernel, index, sizeof number, &number); }""",
    ),
    "host.py": python_host("""kernel = program.plain
for index, value in enumerate([data, 1]):
    if isinstance(value, float):
        kernel.set_arg(index, np.float32(value))
    elif isinstance(value, int):
        kernel.set_arg(index, np.int32(value))
    else:
        kernel.set_arg(index, value)"""),
}


@pytest.mark.parametrize("name", WAYS)
def test_of_several_ways_to_set_any_argument_one_must_fit(tmp_path, name):
    assert messages(tmp_path, WAYS[name], name, TWINS) == []
    assert messages(tmp_path, WAYS[name].replace("int number", "long number").replace("int32", "int64"), name, TWINS)
