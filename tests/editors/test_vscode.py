"""The built .vsix in real VS Code, against the real server. Screenshots go to .cache/screenshots/."""

import contextlib
import json
import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from benchmarks.compilers import ENVIRONMENT
from tests.backends.support import MEDIAN, needs
from tests.editors import vscode
from tests.editors.support import TWO_SMALL_DEVICES, crash_server, wait_for
from tests.editors.together import Steps
from tests.editors.vscode import expect

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="code-server does not run on Windows")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    home = tmp_path_factory.mktemp("installed")
    vscode.install_extension(home)
    return home / "extensions"


@pytest.fixture(scope="module")
def browser(installed):
    with vscode.chromium() as launched:
        yield launched


@pytest.fixture
def home(installed, tmp_path):
    shutil.copytree(installed, tmp_path / "home" / "extensions", ignore=shutil.ignore_patterns("extensions.json"))
    return tmp_path / "home"


@pytest.fixture
def start(browser, home, workspace, editor_environment, request):
    with contextlib.ExitStack() as stack:

        def start(opened=workspace, **options):
            window = stack.enter_context(vscode.window(browser, home, opened, **options))
            stack.callback(window.screenshot, f"end-of-{request.node.name}")
            return window

        yield start


@pytest.fixture
def server_off_path(editor_environment, tmp_path, monkeypatch):
    """Takes cl-lsp off PATH, and leaves the programs that stand beside it."""
    folders = []
    for index, folder in enumerate(map(Path, os.get_exec_path())):
        if (folder / "cl-lsp").exists():
            stand_in = tmp_path / f"bin{index}"
            stand_in.mkdir()
            for entry in folder.iterdir():
                if entry.name != "cl-lsp":
                    (stand_in / entry.name).symlink_to(entry)
            folder = stand_in
        folders.append(str(folder))
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def write_workspace_settings(workspace, settings):
    (workspace / ".vscode").mkdir(exist_ok=True)
    (workspace / ".vscode" / "settings.json").write_text(json.dumps(settings))


def open_oversized(window, name):
    window.open(name)
    expect(window.squiggles.first).to_be_attached()


def test_diagnostic_hover_device_and_fix_in_opencl_and_sycl(start):
    window = start()
    for name, size in [("shade.cl", "1140"), ("scale.cpp", "1608")]:
        open_oversized(window, name)
        expect(window.status).to_have_text("portable")

        window.toggle_devices("portable", "intel-arc-a770")
        expect(window.status).to_have_text("intel-arc-a770")
        expect(window.problems).to_have_attribute("aria-label", re.compile("^No Problems"))
        window.status.click()
        window.quick_item("Use the project's devices").click()
        expect(window.squiggles.first).to_be_attached()

        window.run("Go to Next Problem (Error, Warning, Info)")
        expect(window.editor.locator(".marker-widget")).to_contain_text(size)
        window.page.keyboard.press("Escape")
        window.run("Show or Focus Hover")
        expect(window.editor.locator(".monaco-hover .rendered-markdown").first).to_contain_text(size)
        window.page.keyboard.press("Escape")

        window.page.keyboard.press("Control+.")
        expect(window.page.locator(".action-widget .monaco-list-row.focused")).to_contain_text("fits")
        window.page.keyboard.press("Enter")
        expect(window.problems).to_have_attribute("aria-label", re.compile("^No Problems"))
        window.page.keyboard.press("Home")  # a fix may push the kernel out of sight, where its lens is not redrawn
        expect(window.editor.locator(".codelens-decoration").first).not_to_contain_text(size)


def test_the_budget_view_follows_theme_devices_and_edits_and_leads_to_the_source(start, workspace):
    (workspace / "cl-lsp.toml").write_text(
        'devices = ["portable", "intel-arc-a770"]\n[device.marked]\nbase = "portable"\nname = "<b>bold</b>"\n'
    )
    window = start()
    open_oversized(window, "shade.cl")
    # The extension's defaults have not replaced the file's choice.
    expect(window.status).to_have_text("portable, intel-arc-a770")
    window.run("View: Toggle Primary Side Bar Visibility")
    window.editor.locator(".codelens-decoration a", has_text="1140").click()

    arguments = window.budget.locator("[data-meter=arguments]")
    expect(arguments.locator(".summary")).to_contain_text(["1140 of 1024 B", "1140 of 2048 B"])
    expect(arguments.locator(".excess")).to_have_count(1)
    expect(window.budget.locator("[data-meter=local]")).to_contain_text("4096 of 32768 B")
    palette = window.budget.locator(".record", has_text="Palette")
    expect(palette.locator("tr", has_text="padding").locator(".bytes")).to_have_text(["15 B", "12 B"])
    window.screenshots_in_both_themes("budget")

    palette.get_by_role("button", name="colours").click()
    expect(window.page.locator("[id='status.editor.selection']")).to_contain_text("Ln 3, Col 17 (7 selected)")
    for key in ("ArrowRight", "ArrowRight", "Delete"):  # colours[48] becomes colours[8]
        window.page.keyboard.press(key)
    expect(arguments.locator(".summary").first).to_contain_text("500 of 1024 B")
    expect(arguments.locator(".excess")).to_have_count(0)

    window.toggle_devices("marked")
    expect(arguments).to_contain_text("<b>bold</b>")

    window.budget.get_by_label("Kernel").select_option(index=1)
    expect(window.budget.locator("h1")).to_have_text("clear")


def test_two_folders_keep_their_devices_and_the_view_follows_cursor_tabs_a_crash_and_a_reload(start, workspace):
    name = "coefficients_of_the_separable_low_pass"
    other = workspace.with_name("other")
    other.mkdir()
    (workspace / "scale.cpp").rename(other / "scale.cpp")
    (workspace / "shade.cl").write_text((workspace / "shade.cl").read_text().replace("blur", name))
    (workspace / "cl-lsp.toml").write_text(TWO_SMALL_DEVICES)
    (other / "cl-lsp.toml").write_text('devices = ["intel-arc-a770"]\n')
    both = workspace.with_name("both.code-workspace")
    both.write_text(json.dumps({"folders": [{"path": workspace.name}, {"path": other.name}]}))
    window = start(both)
    keyboard, title = window.page.keyboard, window.budget.locator("h1")

    window.open("scale.cpp")
    expect(window.status).to_have_text("intel-arc-a770")
    expect(window.editor.locator(".view-line", has_text="[=]")).to_contain_text(re.compile(r"\[=\]\W*table:\s1600\sB"))
    expect(window.editor.locator(".view-line", has_text="factors[i]")).to_have_text("out[i] = 2.0f * table.factors[i];")
    open_oversized(window, "shade.cl")
    expect(window.status).to_have_text("portable, lab")
    expect(window.problems).to_have_attribute("aria-label", "Warnings: 1")  # for both devices
    window.go_to(20, 18)
    keyboard.press("Control+k")
    keyboard.press("Control+i")
    expect(window.editor.locator(".monaco-hover").first).to_contain_text("palette: 800 B")
    keyboard.press("Escape")

    window.type_device("")
    window.type_device("rtx")
    expect(window.page.locator(".quick-input-title")).to_contain_text("several have that name")
    assert "devices" not in both.read_text()
    window.quick_input().fill("rtx 4090")
    keyboard.press("Enter")
    expect(window.status).to_have_text("nvidia-rtx-4090 (override)")
    window.type_device("project's")
    expect(window.status).to_have_text("portable, lab")

    window.run("cl-lsp: Show Kernel Budget")
    expect(title).to_have_text("shade")
    expect(window.budget.locator("td.name", has_text=name)).to_be_visible()
    window.screenshot("long-name")
    assert window.narrow_budget(256) == []
    window.screenshots_in_both_themes("narrow")
    window.editor.click()
    window.go_to(31, 3)
    expect(title).to_have_text("clear")

    crash_server(window.process)
    window.go_to(20, 1)
    expect(title).to_have_text("shade")
    expect(window.budget.locator(".problem")).to_have_count(0)

    window.close("shade.cl")
    expect(window.budget.locator("header")).to_contain_text("scale.cpp:11")
    window.reload()
    expect(window.budget.locator("header")).to_contain_text("scale.cpp:11")
    window.close("scale.cpp")
    expect(window.budget.locator("main")).to_have_text("Open a file with a kernel to see its budget.")


def test_a_kernel_and_its_hosts_change_together(start, workspace, hosts):
    window = start()
    window.open("mix.cl")
    expect(window.editor.locator(".codelens-decoration").first).to_be_attached()
    Steps(window, workspace).all()
    window.screenshot("together")


def test_a_failed_start_and_a_failed_install_say_why_and_recover(server_off_path, start, home, tmp_path, monkeypatch):
    # No download: the new environment gets the wheel alone, and borrows its dependencies from this one.
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    pip_settings = home / "pip.conf"
    pip_settings.write_text("[install]\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(pip_settings))
    for option in ("PIP_NO_INDEX", "PIP_IGNORE_INSTALLED"):
        monkeypatch.setenv(option, "1")
    server = write_script(tmp_path / "broken", "echo 'No module named pygls' >&2; exit 1")
    window = start(machine_settings={"cl-lsp.server.path": server})
    window.open("shade.cl")
    expect(window.notification("could not start")).to_contain_text("cl-lsp.server.path: No module named pygls")

    hanging = tmp_path / "hanging"
    write_script(tmp_path / "broken", f'[ "$1" = --version ] || {{ touch "{hanging}"; cat >/dev/null; }}')
    window.run("cl-lsp: Restart Server")
    wait_for(hanging.exists)

    (home / "data" / "Machine" / "settings.json").write_text("{}")
    window.notification("server was not found").get_by_role("button", name="Install").click()
    expect(window.notification("could not be installed")).to_contain_text("No matching distribution")
    expect(window.notification("disposed")).to_have_count(0)

    pip_settings.write_text("[install]\nno-deps = true\n")
    window.run("cl-lsp: Install the Bundled Server")
    expect(window.squiggles.first).to_be_attached()
    assert list(home.glob("data/User/globalStorage/cl-lsp.cl-lsp/environment/lib/*/site-packages/cl_lsp"))
    window.run("cl-lsp: Show Log")
    expect(window.page.locator(".panel .view-lines")).to_contain_text("Starting")


def select_python_environment(home, prefix):
    """Microsoft's Python extension is not at hand, so this stands in for the part of its interface that is used."""
    stand_in = home / "extensions" / "ms-python.python-1.0.0"
    stand_in.mkdir()
    manifest = {"publisher": "ms-python", "name": "python", "version": "1.0.0", "engines": {"vscode": "^1.91.0"}}
    manifest["capabilities"] = {"untrustedWorkspaces": {"supported": True}}
    (stand_in / "package.json").write_text(json.dumps(manifest | {"main": "main.js", "activationEvents": []}))
    (stand_in / "main.js").write_text(f"""
        exports.activate = () => ({{ environments: {{
          getActiveEnvironmentPath: () => ({{}}),
          resolveEnvironment: async () => ({{ executable: {{ sysPrefix: {json.dumps(str(prefix))} }} }}),
          onDidChangeActiveEnvironmentPath: () => ({{ dispose() {{}} }}),
        }} }});
    """)


def test_once_trusted_a_workspaces_setting_and_then_its_python_environment_come_before_path(start, home, workspace):
    from_setting, from_environment = home / "from-setting", home / "from-environment"
    server = write_script(workspace / "tools" / "server", f'touch "{from_setting}"; exec cl-lsp "$@"')
    write_workspace_settings(workspace, {"cl-lsp.server.path": server})
    write_script(workspace / "environment" / "bin" / "cl-lsp", f'touch "{from_environment}"; exec cl-lsp "$@"')
    select_python_environment(home, workspace / "environment")
    window = start(trusted=False)
    open_oversized(window, "shade.cl")
    assert not from_setting.exists()
    assert not from_environment.exists()

    window.page.locator("[id='status.workspaceTrust']").click()
    window.page.locator(".workspace-trust-editor").get_by_role("button", name=re.compile(r"^Trust(,|$)")).click()
    wait_for(from_setting.exists)

    from_environment.unlink(missing_ok=True)  # VS Code may grant the trust before it has read the settings again
    write_workspace_settings(workspace, {})
    wait_for(from_environment.exists)


@needs("amd", "nvidia", "intel")
def test_registers_and_occupancy_are_shown_for_three_vendors(start, workspace, monkeypatch):
    monkeypatch.delenv("CL_LSP_COMPILE")
    (workspace / "cl-lsp.toml").write_text('devices = ["amd-mi250", "nvidia-a100", "intel-arc-a770"]\n')
    (workspace / "median.cl").write_text(MEDIAN)
    write_workspace_settings(workspace, {"cl-lsp.compilers.paths": {"ocloc": "/bin/false"}})
    paths = {name.removeprefix("CL_LSP_").lower(): path for name, path in ENVIRONMENT.items()}
    window = start(machine_settings={"cl-lsp.compilers.paths": paths})
    window.open("median.cl")
    window.run("View: Toggle Primary Side Bar Visibility")
    window.editor.locator(".codelens-decoration a", has_text="MI250:").click()
    section = window.budget.locator("[data-meter=compiled]")
    expect(section.locator(".summary")).to_contain_text(["registers", "≈", "SIMD"])
    expect(section.locator(".plot .mark")).to_have_count(3)
    section.evaluate("section => section.scrollIntoView()")
    window.screenshots_in_both_themes("registers")
    assert window.narrow_budget(256) == []
    section.evaluate("section => section.scrollIntoView()")
    window.screenshots_in_both_themes("registers-narrow")
