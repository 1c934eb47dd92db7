"""Editing a kernel together with its hosts: the same steps for every editor.

The `editor` is a `vscode.Window` or a `neovim.Session`.
"""

import re

from tests.editors.support import wait_for

HOSTS = ["host.c", "host.cpp", "host.py"]
IN_RUST = 'use opencl3::kernel::Kernel;\nfn make() { Kernel::create(&program, "fill"); }\n'
IN_A_STRING = '''import pyopencl as cl
SOURCE = """
kernel void fill(global float *values) {
  float limit = 1;
  values[get_global_id(0)] = 2 * limit;
}
"""
'''


class Steps:
    def __init__(self, editor, workspace):
        self.editor, self.workspace = editor, workspace

    def text(self, name):
        return (self.workspace / name).read_text()

    def texts(self):
        return {name: self.text(name) for name in ("mix.cl", *HOSTS)}

    def go(self, name, place):
        """Puts the cursor at the `|` of a text that the saved file has."""
        lines = self.text(name)[: self.text(name).index(place.replace("|", "")) + place.index("|")].split("\n")
        self.editor.put_cursor(name, len(lines), len(lines[-1]) + 1)

    def saved(self, read, holds=bool):
        return wait_for(lambda: self.editor.save() or read(), holds)

    def expect_all(self, texts):
        self.saved(self.texts, lambda found: found == texts)

    def expect_in(self, name, *words):
        self.saved(lambda: self.text(name), lambda text: all(word in text for word in words))

    def expect_problems(self, *names):
        wait_for(self.editor.files_with_problems, lambda found: found == set(names))

    def rename_everywhere(self, name, place, old, new):
        wanted = {file: text.replace(old, new) for file, text in self.texts().items()}
        self.go(name, place)
        self.editor.rename(old, new)
        self.expect_all(wanted)

    def undo_to(self, texts):
        self.editor.undo_everywhere()
        self.expect_all(texts)

    def all(self):
        self.one_undo_takes_a_rename_back_in_hosts_that_were_closed()
        self.problems_follow_the_kernel_and_the_configuration()
        self.a_half_typed_call_has_its_parameter_marked()
        self.rename_everywhere("mix.cl", "how.g|ain", "gain", "factor")
        self.rename_everywhere("mix.cl", "void m|ix_in", "mix_in", "blend")
        self.renames_start_from_the_hosts()
        self.a_wrong_size_is_fixed()
        self.parameters_are_moved_removed_and_added()
        self.a_host_completes_the_names_of_kernels()
        self.a_host_that_cannot_be_edited_is_named_first()
        self.a_kernel_in_a_string_is_edited()

    def one_undo_takes_a_rename_back_in_hosts_that_were_closed(self):
        originals = self.texts()
        self.rename_everywhere("mix.cl", "void m|ix_in", "mix_in", "blend")
        self.undo_to(originals)
        self.editor.close_others()

    def problems_follow_the_kernel_and_the_configuration(self):
        self.go("mix.cl", "|Mix how")
        self.editor.type("float bias, ")
        self.expect_problems(*HOSTS)
        wait_for(lambda: self.editor.lines_with_problems("host.c"), lambda lines: lines == [37])  # not at 38 and 39 too
        self.editor.revert()
        self.expect_problems()
        (self.workspace / "cl-lsp.toml").write_text('\ndevices = ["nvidia-h2000"]\n')
        self.expect_problems("cl-lsp.toml")
        assert self.editor.lines_with_problems("cl-lsp.toml") == [2]
        (self.workspace / "cl-lsp.toml").write_text("")
        self.expect_problems()
        self.expect_in("mix.cl", "*out, Mix how")

    def a_half_typed_call_has_its_parameter_marked(self):
        self.go("mix.cl", "get_global_id(0);|")
        self.editor.type(" clamp(i, ")
        self.editor.put_cursor("mix.cl", 10, len("  int i = get_global_id(0); clamp(i, ") + 1)
        assert re.search(r"\bmin", self.editor.marked_parameter())
        self.editor.revert()
        self.saved(lambda: "clamp" not in self.text("mix.cl"))

    def parameters_are_moved_removed_and_added(self):
        self.go("mix.cl", "long sh|ift")
        self.editor.act("Move `shift` left, and update 3 host files")
        self.expect_in("host.c", "(kernel, 1, sizeof shift, &shift)")
        self.expect_in("host.cpp", "<cl::Buffer, cl_long, Mix, int>", "out, shift, how, 6")
        self.expect_in("host.py", "out, np.int64(100), how,", "set_arg(2, how)")

        self.go("mix.cl", "offset| + shift")
        self.editor.type("; //")
        self.expect_in("mix.cl", "; // + shift")
        self.go("mix.cl", "long sh|ift")
        self.editor.act("Remove the unused `shift`, and update 3 host files")
        self.expect_in("host.c", "(kernel, 2, sizeof(count), &count)")
        self.expect_in("host.cpp", "<cl::Buffer, Mix, int>")
        self.expect_in("host.py", "out, how, np.int32(3)")

        before = self.texts()
        self.go("mix.cl", "Mix h|ow")
        self.editor.act("Add a parameter after `how`, and update 3 host files")
        for name in HOSTS:
            self.expect_in(name, "FILL_IN_added")
        self.expect_problems(*HOSTS)
        self.undo_to(before)

    def renames_start_from_the_hosts(self):
        self.rename_everywhere("host.c", "double fa|ctor", "factor", "level")
        self.rename_everywhere("host.cpp", '"bl|end"', "blend", "stir")
        self.rename_everywhere("host.py", '"le|vel"', "level", "gain")
        self.rename_everywhere("host.py", "program.st|ir", "stir", "whisk")

    def a_host_that_cannot_be_edited_is_named_first(self):
        self.go("strings.py", "void fi|ll")
        self.editor.rename("fill", "paint")
        assert "'fill' may also be meant in main.rs" in self.editor.refuse_question()

    def a_host_completes_the_names_of_kernels(self):
        self.go("host.c", "  float results[6];|")
        self.editor.type(' clCreateKernel(program, "wh", NULL);')
        self.expect_in("host.c", '"wh"')
        self.go("host.c", '"wh|"')
        self.editor.complete("whisk")
        self.saved(lambda: self.text("host.c").count('"whisk"') == 2)

    def a_wrong_size_is_fixed(self):
        self.go("host.c", "sizeof count|, &count")
        self.editor.type(" * 2")
        self.expect_problems("host.c")
        self.editor.act("Give the size of `count` (unsafe)")
        self.expect_in("host.c", "sizeof(count), &count")

    def a_kernel_in_a_string_is_edited(self):
        self.go("strings.py", "2 * limit|;")
        self.editor.type(" * clamp(lim, 0.f, 1.f)")
        self.expect_in("strings.py", "clamp(lim,")
        self.go("strings.py", "clamp(lim|,")
        self.editor.complete("limit")
        self.expect_in("strings.py", "clamp(limit,")
        self.go("strings.py", "clamp(limit, |")
        assert re.search(r"\bmin", self.editor.marked_parameter())
        self.go("strings.py", "float lim|it")
        self.editor.rename("limit", "most")
        self.expect_in("strings.py", "void fill", "float most", "clamp(most,")
