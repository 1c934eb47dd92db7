"""The plug-in in a real, headless Neovim, against the real server."""

import contextlib
import subprocess

import psutil
import pytest

from tests.backends.support import needs
from tests.editors.neovim import INIT, Session, on_screen, wait_for_window
from tests.editors.support import REPOSITORY, TWO_SMALL_DEVICES, crash_server, missing, program, wait_for
from tests.editors.together import Steps

pynvim = pytest.importorskip("pynvim")

PLUGIN = REPOSITORY / "editors" / "neovim"


@pytest.fixture
def nvim(workspace, tmp_path, editor_environment, monkeypatch):
    executable = program("nvim")
    too_old = [executable, "--clean", "--headless", "+exe 'cquit' !has('nvim-0.11')"]
    if subprocess.run(too_old, stdin=subprocess.DEVNULL, check=False).returncode:
        missing("Neovim is older than 0.11")
    (tmp_path / "init.lua").write_text(INIT % PLUGIN)
    monkeypatch.chdir(workspace)
    session = pynvim.attach("child", argv=[executable, "--embed", "--headless", "-n", "-u", str(tmp_path / "init.lua")])
    yield session
    errors = session.vvars["errmsg"]
    with contextlib.suppress(EOFError):
        session.command("qall!")
    session.close()
    assert errors == ""


def codes(nvim):
    return nvim.exec_lua("return vim.tbl_map(function(one) return one.code end, vim.diagnostic.get(0))")


def wait_for_codes(nvim, *expected):
    wait_for(lambda: codes(nvim), lambda found: found == list(expected))


def open_oversized(nvim, name):
    nvim.command(f"edit {name}")
    wait_for_codes(nvim, "argument-size")


def wait_for_notice(nvim, text):
    wait_for(lambda: nvim.exec_lua("return notices"), lambda notices: any(text in one for one in notices))


@pytest.mark.parametrize(("name", "size"), [("shade.cl", "1140"), ("scale.cpp", "1608")])
def test_diagnostic_hover_device_and_fix(nvim, name, size):
    open_oversized(nvim, name)
    assert size in nvim.exec_lua("return vim.diagnostic.get(0)[1].message")

    nvim.command("ClLspDevice intel-arc-a770")
    wait_for_codes(nvim)
    nvim.command("ClLspDevice!")
    wait_for_codes(nvim, "argument-size")

    nvim.exec_lua("local at = vim.diagnostic.get(0)[1]; vim.fn.cursor(at.lnum + 1, at.col + 1)")
    nvim.input("K")
    wait_for_window(nvim, size)

    before = nvim.current.buffer[:]
    nvim.vars["choice"] = "fits"
    nvim.input("gra")
    wait_for(lambda: nvim.current.buffer[:] != before)
    wait_for_codes(nvim)


def test_the_lens_opens_a_report_that_follows_edits_and_leads_to_the_source(nvim):
    open_oversized(nvim, "shade.cl")
    source = nvim.current.buffer
    lens_marks = "return vim.inspect(vim.lsp.codelens.get(vim.lsp.codelens.enable and {bufnr = 0} or 0))"
    wait_for(lambda: nvim.exec_lua(lens_marks), lambda lenses: "1140" in lenses)

    nvim.funcs.search("void clear")
    nvim.exec_lua("vim.lsp.codelens.run()")
    report = wait_for_window(nvim, "1140 of 1024 B")
    assert nvim.current.line.startswith("clear")
    assert "4096 of 32768 B" in report

    nvim.command("wincmd L | vertical resize 32 | normal! ggzt")  # about 256 pixels
    assert "1140 of 1024 B" in on_screen(nvim)

    source[2] = "  float4 colours[8];"
    wait_for_window(nvim, "500 of 1024 B")

    nvim.funcs.search("324 B  blur")
    nvim.input("<CR>")
    wait_for(lambda: nvim.current.buffer == source)
    assert nvim.funcs.expand("<cword>") == "blur"


def test_the_report_follows_the_buffer_and_figures_come_back_after_a_crash(nvim, workspace):
    (workspace / "cl-lsp.toml").write_text(TWO_SMALL_DEVICES)
    open_oversized(nvim, "scale.cpp")
    nvim.command("lua vim.lsp.inlay_hint.enable()")
    hints = wait_for(lambda: nvim.exec_lua("return vim.lsp.inlay_hint.get({ bufnr = 0 })"))
    (hint,) = [entry["inlay_hint"] for entry in hints]
    assert hint["label"] == "table: 1600 B"
    assert nvim.current.buffer[hint["position"]["line"]][: hint["position"]["character"]].endswith("[=]")
    nvim.command("ClLspReport")
    assert "1600 B  table" in wait_for_window(nvim, "1608 of 1024 B")

    nvim.command("wincmd p")
    open_oversized(nvim, "shade.cl")  # one finding, for both devices
    wait_for_window(nvim, "1140 of 1024 B")
    nvim.funcs.search("palette.colours")
    nvim.input("K")
    wait_for_window(nvim, "palette: 800 B")
    nvim.command("ClLspDevice nvidia-h200")
    wait_for_notice(nvim, "not the project's portable, lab")
    wait_for_codes(nvim)

    crash_server(psutil.Process(nvim.funcs.getpid()))
    wait_for(lambda: nvim.exec_lua("return #vim.lsp.get_clients() == 0"))
    nvim.command("edit")
    wait_for_codes(nvim, "argument-size")

    nvim.command("bdelete scale.cpp | bdelete")
    wait_for_window(nvim, "no kernel")


def test_a_kernel_and_its_hosts_change_together(hosts, nvim, workspace):
    Steps(Session(nvim), workspace).all()


def test_an_undo_of_several_files_waits_until_a_later_edit_is_undone(hosts, nvim, workspace):
    for name in ("host.c", "host.cpp"):
        (workspace / name).unlink()
    steps = Steps(Session(nvim), workspace)
    before = steps.text("host.py")
    for old, new in (("mix_in", "blend"), ("blend", "stir")):
        steps.go("mix.cl", f"void |{old}")
        steps.editor.rename(old, new)
        steps.expect_in("host.py", new)
    steps.editor.type("x")
    nvim.command("ClLspUndo")
    wait_for_notice(nvim, "mix.cl has changed since")
    nvim.command("undo")
    nvim.command("ClLspUndo")
    steps.expect_in("host.py", "program.blend")
    nvim.command("ClLspUndo")
    steps.saved(lambda: steps.text("host.py") == before)


def test_each_project_has_its_own_devices(nvim, workspace):
    other = workspace.with_name("other")
    other.mkdir()
    (other / "shade.cl").write_text((workspace / "shade.cl").read_text())
    (other / "cl-lsp.toml").write_text(TWO_SMALL_DEVICES)
    (workspace / "cl-lsp.toml").touch()
    open_oversized(nvim, "shade.cl")
    nvim.command("ClLspDevice intel-arc-a770")
    wait_for_codes(nvim)
    open_oversized(nvim, other / "shade.cl")
    assert "1100" in nvim.exec_lua("return vim.diagnostic.get(0)[1].message")
    nvim.command("buffer #")
    assert codes(nvim) == []


def test_devices_are_completed_picked_and_checked_by_name(nvim, workspace):
    (workspace / "cl-lsp.toml").write_text('[device.lab-board]\nname = "Lab board"\nmax_parameter_size = 4096\n')
    open_oversized(nvim, "shade.cl")
    assert nvim.funcs.getcompletion("ClLspDevice portable lab-", "cmdline") == ["lab-board"]

    nvim.command("ClLspDevice lab")
    wait_for_notice(nvim, "there is no device 'lab'")
    nvim.input(":ClLspDevice 4090<Tab><CR>")
    wait_for_notice(nvim, "checking against nvidia-rtx-4090")
    nvim.command("ClLspDevice!")
    wait_for_codes(nvim, "argument-size")

    nvim.vars["choice"] = "Lab board"
    nvim.command("ClLspDevice")
    wait_for_codes(nvim)


def test_without_a_server_the_commands_and_the_health_check_say_what_to_do(nvim):
    nvim.exec_lua("vim.lsp.config('cl_lsp', { cmd = { 'no-such-server' } })")
    nvim.command("edit shade.cl")
    nvim.command("ClLspReport")
    wait_for_notice(nvim, "no server is attached")
    assert nvim.funcs.getcompletion("ClLspDevice ", "cmdline") == []
    nvim.command("checkhealth cl_lsp")
    assert "pipx install" in wait_for_window(nvim, "`no-such-server` is not an executable")
    nvim.command("bwipeout")

    nvim.exec_lua("vim.lsp.config('cl_lsp', { cmd = { 'cl-lsp' } })")
    nvim.command("edit")
    wait_for_codes(nvim, "argument-size")
    nvim.command("checkhealth cl_lsp")
    assert "ERROR" not in wait_for_window(nvim, "shade.cl is checked against portable")


FILE_TYPES = [
    ("a.cl", "__kernel void k() {}", "opencl"),
    ("a.cl", "\n\n// (a comment)\n", "opencl"),
    ("a.cl", "#pragma once\n", "opencl"),
    ("a.cl", "# define N 4\n", "opencl"),
    ("a.cl", "", "opencl"),
    ("a.cl", ";;; Reads src/*.cl\n(in-package :demo)\n", "lisp"),
    ("a.cl", "\n  (defun kernel (x) x)\n", "lisp"),
    ("a.cl", "#| A comment |#\n", "lisp"),
    ("a.cl", "#+sbcl (require :sb-posix)\n", "lisp"),
    ("a.cl", "#!/usr/bin/env sbcl --script\n", "lisp"),
    ("a.clcpp", "", "opencl"),
    ("a.ocl", "", "opencl"),
    ("a.opencl", 'R"(\n', "opencl"),
]


def test_opencl_is_told_from_lisp(nvim, workspace):
    nvim.exec_lua("vim.lsp.enable('cl_lsp', false)")
    detected = []
    for name, text, _ in FILE_TYPES:
        (workspace / name).write_text(text)
        nvim.command(f"edit {name}")
        detected.append((name, text, nvim.current.buffer.options["filetype"]))
        nvim.command("bwipeout")
    assert detected == FILE_TYPES


def test_every_command_has_help(nvim):
    commands = nvim.funcs.getcompletion("ClLsp", "command")
    assert commands == ["ClLspDetect", "ClLspDevice", "ClLspReport", "ClLspUndo"]
    for command in commands:
        nvim.command(f"help :{command}")
        assert f"*:{command}*" in nvim.current.line


@needs("intel")
def test_the_report_shows_a_compilers_figures(workspace, monkeypatch, request):
    monkeypatch.delenv("CL_LSP_COMPILE")
    (workspace / "cl-lsp.toml").write_text('devices = ["intel-arc-a770"]\n')
    nvim = request.getfixturevalue("nvim")
    nvim.command("edit shade.cl")
    wait_for(lambda: nvim.exec_lua("return vim.tbl_get(vim.lsp.get_clients(), 1, 'initialized')"))
    nvim.command("ClLspReport")
    assert "From ocloc" in wait_for_window(nvim, "Registers and occupancy")
