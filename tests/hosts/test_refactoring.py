"""A kernel and its hosts change together, and the hosts then print on PoCL what they did before."""

import re

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.editing.asking import completions, rename, signature, text_of
from tests.hosts.test_running import KERNEL, POCL, PRINTED, PROGRAMS, printed
from tests.server.editor import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")
needs_pocl = pytest.mark.skipif(POCL is None, reason="PoCL is not installed")
HOSTS = {name: (PROGRAMS / name).read_text() for name in ("host.c", "host.cpp", "host.py")}


async def project(editor, hosts=HOSTS, kernel=KERNEL):
    for name, text in {"cl-lsp.toml": "", **hosts}.items():
        editor.write(name, text)
    return await editor.open("mix.cl", kernel)


async def act(buffer, place, words):
    (action,) = [action for action in await buffer.actions(place) if words in action.title]
    buffer.editor.apply(action.edit)
    return action.title


def filled(text, name):
    if name == "host.py":
        return re.sub(r"<FILL_IN_\w+>", "np.int32(0)", text)
    return re.sub(r"FILL_IN_\w+", "zero", text).replace("int main(", "cl_int zero;\nint main(")


def assert_unchanged_output(editor, tmp_path):
    for name in HOSTS:
        files = {"mix.cl": text_of(editor, "mix.cl"), name: filled(text_of(editor, name), name)}
        assert printed(tmp_path / ".run", name, files) == PRINTED, name


def published(editor, name):
    uri = (editor.folder / name).as_uri()
    return next((list(last.diagnostics) for last in reversed(editor.published) if last.uri == uri), None)


@needs_pocl
async def test_renames_reach_every_host_from_either_side(vscode, tmp_path):
    kernel = await project(vscode)
    await rename(kernel, "mix_in", "blend")
    await rename(kernel, "gain;", "factor")
    assert [re.findall("mix_in|gain", text_of(vscode, name)) for name in HOSTS] == [[], [], []]
    assert_unchanged_output(vscode, tmp_path)
    kernel.editor.write("mix.cl", kernel.text)
    kernel.close()
    for name, place, new in (("host.c", '"b|lend"', "stir"), ("host.py", "program.s|tir", "whisk")):
        await rename(host := await vscode.open(name), place, new)
        vscode.write(name, host.text)
        assert [new in text_of(vscode, other) for other in ("mix.cl", *HOSTS)] == [True] * 4


@needs_pocl
async def test_parameters_are_added_moved_and_removed(vscode, tmp_path):
    kernel = await project(vscode)
    assert await act(kernel, "Mix h|ow", "Add a") == "Add a parameter after `how`, and update 3 host files"
    assert "Mix how, int added, long shift" in kernel.text
    assert ["FILL_IN_added" in text_of(vscode, name) for name in HOSTS] == [True] * 3
    with pytest.raises(SyntaxError):
        compile(text_of(vscode, "host.py"), "host.py", "exec")
    assert_unchanged_output(vscode, tmp_path)
    for name in HOSTS:
        vscode.write(name, filled(text_of(vscode, name), name))
    assert "by hand" not in await act(kernel, "int add|ed", "Remove the unused")
    for name in HOSTS:
        vscode.write(name, text_of(vscode, name).replace("cl_int zero;\n", ""))
    assert {name: text_of(vscode, name) for name in ("mix.cl", *HOSTS)} == {"mix.cl": KERNEL, **HOSTS}
    assert "by hand" not in await act(kernel, "long sh|ift", "Move `shift` left")
    assert "long shift, Mix how" in kernel.text
    assert_unchanged_output(vscode, tmp_path)


async def test_closed_hosts_show_one_finding_for_a_new_parameter_until_they_are_updated(vscode):
    kernel = await project(vscode, {name: HOSTS[name] for name in ("host.c", "host.py")})
    kernel.replace("Mix how,", "float bias, Mix how,")
    (finding,) = await eventually(lambda: published(vscode, "host.c"))
    assert (finding.code, "does not pass 'bias'" in finding.message, finding.range.start.line) == ("set-arg", True, 36)
    await eventually(lambda: published(vscode, "host.py"))
    kernel.replace("float bias, ", "")
    await eventually(lambda: published(vscode, "host.c") == published(vscode, "host.py") == [])

    kernel.replace("long shift, ", "")
    kernel.replace(" + shift", "")
    await act(kernel, "mix_|in", "Update the hosts")
    assert "&shift" not in text_of(vscode, "host.c")
    assert "clSetKernelArg(kernel, 2, sizeof count" in text_of(vscode, "host.c")
    assert "out, how, np.int32(3))" in text_of(vscode, "host.py")


async def test_closed_hosts_show_each_placeholder_until_it_is_filled(vscode):
    def lines(name):
        return [found.range.start.line for found in published(vscode, name) or () if "placeholder" in found.message]

    def wanted(name):
        return [number for number, line in enumerate(text_of(vscode, name).splitlines()) if "FILL_IN" in line]

    kernel = await project(vscode)
    await act(kernel, "Mix h|ow", "Add a parameter after")
    kernel.replace("int added", "int extra")
    await eventually(lambda: all(lines(name) == wanted(name) != [] for name in HOSTS))
    for name in HOSTS:
        vscode.write(name, filled(text_of(vscode, name), name))
    await eventually(lambda: not any(published(vscode, name) for name in HOSTS))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("host.c", "int main(", "int twice(int FILL_IN_count) { return abs(FILL_IN_count); }\nint main("),
        ("host.c", "int main(", "int holes(void) { return abs(FILL_IN_HOLES); /* (FILL_IN_count) */ }\nint main("),
        ("host.py", "queue = ", 'print("f(<FILL_IN_count>)")\nprint(, )\nqueue = '),
    ],
)
async def test_a_name_of_the_programs_own_is_no_placeholder(vscode, name, old, new):
    await project(vscode, {})
    host = await vscode.open(name, HOSTS[name].replace(old, new))
    assert "set-arg" not in await host.codes()


async def test_a_placeholder_is_found_in_a_call_of_several_lines(vscode):
    await project(vscode, {})
    host = await vscode.open("host.py", HOSTS["host.py"].replace("out, how, np", "out,\n    <FILL_IN_how>,\n    np"))
    assert "<FILL_IN_how>" in [host.marked(found.range) for found in await host.diagnostics()]


@pytest.mark.parametrize(
    ("name", "right", "wrong", "words", "mended"),
    [
        ("host.c", "sizeof count", "sizeof(long)", "Give the size", "sizeof(count), &count"),
        ("host.c", "sizeof shift, &shift", "sizeof count, &count", "Convert", "sizeof(cl_long), &(cl_long){count}"),
        ("host.c", '"mix_in"', '"mixin"', "Use kernel", '"mix_in"'),
        ("host.cpp", "setArg(next++, 3)", "setArg(next++, 3.0)", "Convert", "static_cast<cl_int>(3.0)"),
        ("host.py", "np.int32(3))", "3)", "Convert", "np.int32(3))"),
        ("host.py", "np.int64(100), np.int32(3)", "np.int32(3)", "Pass `shift`", "how, <FILL_IN_shift>, np.int32(3)"),
        ("host.py", "out, how, np", "out, np.float32(1), how, np", "Drop argument 1", "out, how, np"),
    ],
)
async def test_set_arg_has_fixes(vscode, name, right, wrong, words, mended):
    vscode.write("cl-lsp.toml", "")
    vscode.write("mix.cl", KERNEL)
    host = await vscode.open(name, HOSTS[name].replace(right, wrong, 1))
    (finding,) = [found for found in await host.diagnostics() if found.code == "set-arg"]
    params = types.CodeActionParams(host.identifier, finding.range, types.CodeActionContext([finding]))
    (action,) = [one for one in await vscode.client.text_document_code_action_async(params) if words in one.title]
    vscode.apply(action.edit)
    assert mended in host.text
    if "<FILL_IN_shift>" in mended:
        host.replace("<FILL_IN_shift>", "np.int64(100)")
    assert "set-arg" not in await host.codes()


FUNCTOR = re.sub(r"(?s)  cl::Kernel kernel.*?\n\n", "", HOSTS["host.cpp"])
ONE_CALL = re.sub(r"(?s)kernel = cl.Kernel.*?(?=cl.enqueue_copy)", "", HOSTS["host.py"])


@pytest.mark.parametrize(
    ("name", "text", "before", "named", "mended"),
    [
        ("host.cpp", FUNCTOR, "Mix how", "not pass 'bias', so", "out, FILL_IN_bias, how"),
        (
            "host.cpp",
            FUNCTOR,
            "int count",
            "not pass 'bias', so",
            "<cl::Buffer, Mix, cl_long, decltype(FILL_IN_bias), int>",
        ),
        ("host.py", ONE_CALL, "long shift", "It lacks 'bias'.", "how, <FILL_IN_bias>, np.int64"),
    ],
    ids=["functor", "functor-types", "pyopencl"],
)
async def test_a_call_that_lists_its_arguments_is_told_which_one_it_lacks(vscode, name, text, before, named, mended):
    vscode.write("cl-lsp.toml", "")
    vscode.write("mix.cl", KERNEL.replace(before, f"float bias, {before}"))
    host = await vscode.open(name, text)
    (finding,) = [found for found in await host.diagnostics() if found.code == "set-arg"]
    assert named in finding.message
    params = types.CodeActionParams(host.identifier, finding.range, types.CodeActionContext([finding]))
    (action,) = [each for each in await vscode.client.text_document_code_action_async(params) if "Pass" in each.title]
    vscode.apply(action.edit)
    assert (action.title, mended in host.text) == ("Pass `bias` (then fill in the value)", True)


async def test_each_parameter_that_may_be_the_missing_one_is_named(vscode):
    vscode.write("cl-lsp.toml", "")
    vscode.write("mix.cl", KERNEL.replace("int count", "int first, int count"))
    host = await vscode.open("host.cpp", FUNCTOR)
    (finding,) = [found for found in await host.diagnostics() if found.code == "set-arg"]
    assert "one of 'first', 'count'" in finding.message


async def test_a_host_that_cannot_be_edited_is_named_before_anything_changes(launch):
    editor = await launch()
    computed = HOSTS["host.c"].replace('"mix_in"', '"mix" "_in"')
    kernel = await project(editor, {"host.c": computed, "main.rs": 'use opencl3; Kernel::create(&p, "mix_in");'})
    questions, answers = [], [None, types.MessageActionItem("Rename the rest")]
    editor.client.protocol.fm.features[types.WINDOW_SHOW_MESSAGE_REQUEST] = lambda asked: (
        questions.append(asked.message) or answers.pop(0)
    )
    with pytest.raises(JsonRpcException, match=r"main\.rs, host\.c"):
        await rename(kernel, "mix_in", "blend")
    assert (kernel.text, "main.rs, host.c" in questions[0]) == (KERNEL, True)
    assert "main.rs" in await act(kernel, "long sh|ift", "Move `shift` right")
    await rename(kernel, "mix_in", "blend")
    assert "void blend" in kernel.text


@pytest.mark.parametrize(
    ("name", "text", "is_named"),
    [
        ("names.h", 'static const char *NAMES[] = {"mix_in"};\n', True),
        ("names.cpp", 'auto name(bool inward) { return std::string("mix_i") + (inward ? "n" : "o"); }\n', True),
        ("names.c", 'void name(char *out, char *way) { sprintf(out, "mix_i%s", way); }\n', True),
        ("names.py", 'def name(start):\n    return f"{start}ix_in"\n', True),
        ("host.c", HOSTS["host.c"] + '#ifdef TWICE\nvoid f(cl_program p) { make(p, "mix_in"); }\n#endif\n', True),
        ("Makefile", 'CFLAGS += -DKERNEL=\\"mix_in\\"\n', True),
        ("Makefile", "SOURCES = mix_in.c\n", False),
        ("names.c", 'void mix_in(void) { puts("mix_in failed"); /* "mix_in" */ }\n', False),
        ("other/names.h", 'static const char *NAMES[] = {"mix_in"};\n', False),
    ],
    ids=["table", "joined", "printf", "f-string", "inactive", "makefile", "file-name", "unrelated", "another-kernel"],
)
async def test_a_file_that_may_name_the_kernel_out_of_sight_is_named(vscode, name, text, is_named):
    others = {"other/mix.cl": KERNEL} if name.startswith("other/") else {}
    kernel = await project(vscode, {"host.c": HOSTS["host.c"], name: text, **others})
    title = await act(kernel, "long sh|ift", "Move `shift` right")
    assert title.endswith(f"({name} must be changed by hand)" if is_named else "and update host.c")


async def test_a_call_with_an_explicit_type_follows(vscode):
    host = HOSTS["host.cpp"].replace("setArg(next++, shift)", "setArg<cl_long>(next++, 100)")
    kernel = await project(vscode, {"host.cpp": host.replace("setArg(next++, 3)", "setArg<int>(next++, 3)")})
    await act(kernel, "long sh|ift", "Move `shift` right")
    await act(kernel, "int co|unt", "Add a parameter")
    assert re.findall("setArg<.*", text_of(vscode, "host.cpp")) == [
        "setArg<int>(next++, 3);",
        "setArg<decltype(FILL_IN_added)>(next++, FILL_IN_added);",
        "setArg<cl_long>(next++, 100);",
    ]


async def test_a_host_that_sets_arguments_of_an_unknown_kernel_is_named(vscode):
    again = "cl_kernel fetch(void);\nvoid again(cl_long shift) { clSetKernelArg(fetch(), 2, sizeof shift, &shift); }\n"
    kernel = await project(vscode, {"host.c": HOSTS["host.c"] + again})
    assert "(host.c must be changed by hand)" in await act(kernel, "long sh|ift", "Move `shift` right")


def inserted(name, before, text):
    return {name: HOSTS[name].replace(before, f"{text}\n{before}", 1)}


FUNCTOR_TYPE = "cl::KernelFunctor<cl::Buffer, Mix, cl_long, int>"
LAUNCH = "(queue, (3,), None, out, how, np.int64(100), np.int32(3))\n"
OUT_OF_REACH = {
    "turned-off": inserted("host.c", "  return 0", "int on = 0; if (on) clSetKernelArg(kernel, 2, 8, &shift);"),
    "method-turned-off": inserted("host.cpp", "  queue.enqueueRead", "if (false) kernel.setArg(2, shift);"),
    "functor-turned-off": inserted("host.cpp", "  queue.enqueueRead", "if (false) functor({1}, out, how, 1, 2);"),
    "named-index": {"host.c": "enum { SHIFT = 2 };\n" + HOSTS["host.c"].replace("kernel, 2,", "kernel, SHIFT,")},
    "type-repeated": inserted("host.cpp", "int main", f"void inspect(const {FUNCTOR_TYPE} &);"),
    "type-shared": {"host.cpp": FUNCTOR.replace('(program, "mix_in");', '(program, "mix_in"), b(program, "b");')},
    "all-kernels": {"host.py": f"{HOSTS['host.py']}program.all_kernels()[0]{LAUNCH}"},
    "importer": {"host.py": HOSTS["host.py"], "again.py": f"from host import *\nkernel{LAUNCH}"},
    "any-kernel": {"host.py": HOSTS["host.py"], "any.c": HOSTS["host.c"].replace('"mix_in"', 'getenv("KERNEL")')},
}


@pytest.mark.parametrize("hosts", OUT_OF_REACH.values(), ids=OUT_OF_REACH)
async def test_a_file_that_an_edit_would_leave_wrong_is_named_and_not_edited(vscode, hosts):
    name, text = list(hosts.items())[-1]
    title = await act(await project(vscode, hosts), "long sh|ift", "right")
    assert (title.endswith(f"({name} must be changed by hand)"), text_of(vscode, name)) == (True, text)


async def test_a_counter_that_is_set_midway_would_not_follow(vscode):
    kernel = await project(vscode, inserted("host.cpp", "  queue.enqueueND", "next = 3; kernel.setArg(next++, 4);"))
    assert "(host.cpp must be changed by hand)" in await act(kernel, "Mix h|ow", "Add a")


async def test_a_kernel_that_is_made_only_to_be_queried_is_no_obstacle(vscode):
    hosts = inserted("host.py", "kernel = ", "size = program.mix_in.get_work_group_info(0x11B0, context.devices[0])")
    assert (await act(await project(vscode, hosts), "long sh|ift", "right")).endswith("and update host.py")


@pytest.mark.parametrize(
    "files",
    [
        {"cl-lsp.toml": '[[launch]]\nkernel = "mix*"\nlocal = [2]\n'},
        {"host.py": HOSTS["host.py"] + 'open("plan.json")\n', "plan.json": '{"next": "mix_in"}'},
        OUT_OF_REACH["any-kernel"],
    ],
    ids=["launch-table", "data-file", "any-kernel"],
)
async def test_a_rename_asks_about_a_name_that_is_kept_outside_the_code(vscode, monkeypatch, files):
    monkeypatch.setitem(vscode.client.protocol.fm.features, types.WINDOW_SHOW_MESSAGE_REQUEST, lambda _: None)
    with pytest.raises(JsonRpcException, match=f"meant in {list(files)[-1]}"):
        await rename(await project(vscode, files), "mix_in", "blend")


async def test_a_pattern_that_was_seen_to_give_another_name_may_give_this_one(vscode):
    host = HOSTS["host.py"].partition("program.mix_in")[0] + (
        f'def run(way):\n    cl.Kernel(program, "mix_%s" % way){LAUNCH}run("out")\n'
    )
    kernel = await project(vscode, {"host.py": host}, KERNEL + KERNEL.partition("Mix;")[2].replace("mix_in", "mix_out"))
    assert (await act(kernel, "long sh|ift", "right")).endswith("(host.py must be changed by hand)")


async def test_a_file_with_no_host_of_its_own_may_be_the_copy_that_is_run(vscode):
    kernel = await project(vscode, {"src/host.c": HOSTS["host.c"], "src/mix.cl": KERNEL})
    assert (await act(kernel, "long sh|ift", "right")).endswith("host.c must be changed by hand)")


async def test_a_namesake_from_another_file_is_left_alone_in_silence(vscode):
    host = HOSTS["host.c"]
    other = host[host.index("int main") :].replace("main", "other").replace("mix.cl", "twin.cl")
    await rename(await project(vscode, {"host.c": host + other, "twin.cl": KERNEL}), "mix_in", "blend")
    assert text_of(vscode, "host.c") == host.replace("mix_in", "blend") + other


async def test_a_python_block_that_loses_its_only_call_still_parses(vscode):
    host = HOSTS["host.py"].replace("kernel.set_arg(2", "if results.size:  # always\n    kernel.set_arg(2")
    await act(await project(vscode, {"host.py": host}, KERNEL.replace(" + shift", "")), "long sh|ift", "Remove the")
    assert "# always\n    pass\nkernel.set_arg(2, np.int32(6))" in text_of(vscode, "host.py")


async def test_a_kernel_in_an_inactive_branch_is_renamed_in_its_host(vscode):
    source = f"kernel void other() {{}}\n#ifdef MIXING\n{KERNEL}#endif\n"
    await rename(await project(vscode, {"host.c": HOSTS["host.c"]}, source), "mix_in", "blend")
    assert text_of(vscode, "host.c") == HOSTS["host.c"].replace("mix_in", "blend")
    await rename(await vscode.open("host.c"), '"bl|end"', "stir")
    assert text_of(vscode, "mix.cl") == source.replace("mix_in", "stir")


async def test_a_host_of_a_kernel_file_with_a_longer_name_is_not_named(vscode):
    others = {"old/host.c": HOSTS["host.c"].replace("mix.cl", "old_mix.cl"), "old/old_mix.cl": KERNEL}
    kernel = await project(vscode, {"host.c": HOSTS["host.c"], **others})
    assert await act(kernel, "long sh|ift", "Move `shift` right") == "Move `shift` right, and update host.c"


async def test_a_functor_still_follows_once_its_placeholder_is_filled(vscode):
    host = re.sub(r"(cl::KernelFunctor<.*>) functor", r"auto functor = \1", FUNCTOR)
    kernel = await project(vscode, {"host.cpp": host})
    await act(kernel, "Mix h|ow", "Add a parameter")
    vscode.write("host.cpp", text_of(vscode, "host.cpp").replace("FILL_IN_added", "0"))
    await act(kernel, "int add|ed", "Remove the unused")
    assert text_of(vscode, "host.cpp") == host


@pytest.mark.parametrize("unknown", ['"mix.cl"', '"mix_in"'])
async def test_a_host_that_takes_the_file_or_the_name_from_its_user_is_named(vscode, unknown):
    host = HOSTS["host.c"].replace(unknown, 'getenv("CHOICE")')
    kernel = await project(vscode, {"host.c": host, "twin.cl": KERNEL})
    assert "(host.c must be changed by hand)" in await act(kernel, "long sh|ift", "Move `shift` right")


async def test_a_field_in_a_shared_header_is_renamed_in_the_host_and_only_there(vscode):
    vscode.write("cl-lsp.toml", "")
    vscode.write("shared.h", "typedef struct { float gain; } Knobs;\n")
    host = (
        '#include "shared.h"\nstruct Other { int gain; };\nint f(Knobs *k, struct Other o) { return k->%s + o.gain; }\n'
    )
    vscode.write("main.c", host % "gain")
    kernel = await vscode.open(
        "k.cl", '#include "shared.h"\nkernel void k(global float *v, Knobs n) { *v = n.gain; }\n'
    )
    await rename(kernel, "n.g|ain", "level")
    assert (text_of(vscode, "main.c"), "level" in text_of(vscode, "shared.h")) == (host % "level", True)


async def test_a_kernel_in_a_string_has_completion_signatures_and_rename(editor):
    text = '''import pyopencl as cl
SOURCE = """
kernel void fill(global float *values) { float limit = 1; values[get_global_id(0)] = clamp(limit, 0.f, limit); }
"""
OTHER = "kernel void other(global float *values) { float limit = 2; values[get_global_id(0)] = limit; }"
program = cl.Program(cl.create_some_context(), SOURCE).build()
program.fill(queue, (1,), None, values)
'''
    editor.write("cl-lsp.toml", "")
    host = await editor.open("run.py", text)
    assert {"limit"} <= (await completions(host, "0.f, lim|it")).keys()
    assert "min" in (await signature(host, "clamp(limit, |"))[1]
    assert list(await completions(host, "program.|fill")) == ["fill", "other"]
    assert await completions(host, "cl.|Program") == {}
    await rename(host, "lim|it = 1", "most")
    await rename(host, "void f|ill", "paint")
    assert host.text == text.replace("fill", "paint").replace("limit", "most", 3)


async def test_a_c_host_completes_the_names_of_kernels(vscode):
    await project(vscode, {})
    host = await vscode.open("host.c", HOSTS["host.c"].replace('"mix_in"', '""'))
    assert (await completions(host, 'clCreateKernel(program, "|"'))["mix_in"].detail == "kernel in mix.cl"
    assert await completions(host, 'fopen("|') == {}


async def test_a_mistake_in_the_configuration_is_a_diagnostic_until_it_is_mended(launch):
    editor = await launch()
    editor.write("cl-lsp.toml", '# ours\ndevices = ["nvidia-h2000"]\n')
    kernel = await editor.open("mix.cl", KERNEL)
    (finding,) = await eventually(lambda: published(editor, "cl-lsp.toml"))
    assert (finding.range.start.line, "nvidia-h200'" in finding.message) == (1, True)
    kernel.close()
    editor.write("cl-lsp.toml", 'devices = ["nvidia-h200"]\n')
    await eventually(lambda: published(editor, "cl-lsp.toml") == [])
