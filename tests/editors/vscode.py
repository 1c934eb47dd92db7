"""Real VS Code: code-server on loopback, driven in Chromium as a user would drive it."""

import contextlib
import json
import os
import re
import secrets
import subprocess

import psutil

from tests.editors.support import PATIENCE_SECONDS, REPOSITORY, missing, program, wait_for

try:
    from playwright.sync_api import TimeoutError as PlaywrightTimeout
    from playwright.sync_api import expect, sync_playwright
except ImportError:
    expect = sync_playwright = None

VSIX = REPOSITORY / "editors" / "vscode" / "cl-lsp.vsix"
SCREENSHOTS = REPOSITORY / ".cache" / "screenshots"
PALETTE_MS = 3_000

# Text that leaves the view, or that wraps within less than 80 pixels.
UNREADABLE = """elements => elements.filter(element => {
  const { right, width, height } = element.getBoundingClientRect();
  const isCut = right > document.documentElement.clientWidth || element.scrollWidth > element.clientWidth + 1;
  return isCut || (width < 80 && height > 30);
}).map(element => element.textContent)"""

ROW_LABELS = "rows => rows.sort((a, b) => a.dataset.index - b.dataset.index).map(row => row.ariaLabel)"

OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
OFFLINE_SERVER = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
QUIET_SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "json.schemaDownload.enable": False,
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "files.autoSave": "off",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "security.workspace.trust.startupPrompt": "never",
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.wordBasedSuggestions": "off",
    "window.autoDetectColorScheme": True,
}
SAVE_ALL_KEY = [{"key": "f6", "command": "workbench.action.files.saveFiles"}]


@contextlib.contextmanager
def chromium():
    if sync_playwright is None:
        missing("playwright, of the `integration` extra, is not installed")
    executable = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=OFFLINE_CHROMIUM)


def install_extension(home):
    command, environment = _code_server(home)
    if not VSIX.exists():
        missing(f"{VSIX.name} is not built")
    subprocess.run([*command, "--install-extension", VSIX], env=environment, check=True)


@contextlib.contextmanager
def window(browser, home, workspace, machine_settings=None, trusted=True):
    """A window on a folder or a .code-workspace file. `home` holds the user's data and extensions/."""
    # The window is a remote one, where a path counts only among the settings of the machine that it names.
    for level, settings in [("User", QUIET_SETTINGS), ("Machine", machine_settings or {})]:
        (home / "data" / level).mkdir(parents=True, exist_ok=True)
        (home / "data" / level / "settings.json").write_text(json.dumps(settings))
    (home / "data" / "User" / "keybindings.json").write_text(json.dumps(SAVE_ALL_KEY))
    with (
        _serving(home, ["--disable-workspace-trust"] if trusted else []) as (address, password, process),
        browser.new_context(viewport={"width": 1280, "height": 800}, color_scheme="dark") as context,
    ):
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        page = context.new_page()
        page.goto(f"{address}?{'folder' if workspace.is_dir() else 'workspace'}={workspace.as_posix()}")
        page.locator("input[type=password]").fill(password)
        page.keyboard.press("Enter")
        yield Window(page, process)


class Window:
    def __init__(self, page, process):
        self.page = page
        self.process = process
        self.editor = page.locator(".editor-group-container .monaco-editor[data-uri]").first
        self.status = page.locator("[id='cl-lsp.cl-lsp.devices']")
        self.problems = page.locator("[id='status.problems']")
        self.unsaved = page.locator(".activitybar [aria-label*=unsaved]")  # it also counts files that have no tab
        self.budget = page.frame_locator("iframe.webview").frame_locator("#active-frame")
        self.squiggles = self.editor.locator(".squiggly-warning, .squiggly-error")

    def open(self, name):
        self.page.locator(".explorer-folders-view").get_by_role("treeitem", name=name, exact=True).dblclick()
        expect(self.editor).to_have_attribute("data-uri", re.compile(f"/{re.escape(name)}$"))

    def run(self, command):
        wait_for(lambda: self._offers(command))
        self.quick_item(command).click()

    def _offers(self, command):
        """The palette closes when anything takes the focus, and lacks commands that were enabled after it opened."""
        self.page.keyboard.press("F1")
        try:
            self.quick_input().fill(f">{command}", timeout=PALETTE_MS)
            self.quick_item(command).wait_for(timeout=PALETTE_MS)
        except PlaywrightTimeout:
            self.page.keyboard.press("Escape")
            return False
        return True

    def quick_input(self):
        return self.page.locator(".quick-input-box input")

    def quick_item(self, text):
        return self.page.locator(".quick-input-list .monaco-list-row", has_text=text).first

    def notification(self, text):
        return self.page.locator(".notification-toast", has_text=text)

    def word(self, text):
        return self.editor.locator(".view-line span span", has_text=text).first

    def close(self, name):
        self.page.get_by_role("tab", name=name).get_by_role("button", name="Close").click()

    def reload(self):
        """The browser's own reload would lose the last seconds of the window's state."""
        with self.page.expect_event("load"):
            self.run("Developer: Reload Window")

    def put_cursor(self, name, line, column):
        if not (self.editor.count() and self.editor.get_attribute("data-uri").endswith(f"/{name}")):
            self.open(name)
        self.go_to(line, column)

    def type(self, text):
        self.page.keyboard.insert_text(text)

    def revert(self):
        self.run("File: Revert File")

    def undo_everywhere(self):
        expect(self.unsaved).to_have_count(0)  # VS Code loses an undo that comes while it saves
        self.page.keyboard.press("Control+z")

    def close_others(self):
        self.run("View: Close Other Editors in Group")

    def save(self):
        if self.unsaved.count():
            self.page.keyboard.press("F6")

    def files_with_problems(self):
        if not self.page.locator(".markers-panel").count():
            self.problems.click()
            self.page.keyboard.press("Control+1")
        rows = self.page.locator(".markers-panel .monaco-list-row[aria-level='1'] .label-name")
        return set(rows.all_inner_texts())

    def lines_with_problems(self, name):
        """For a file whose rows are all in sight in the open panel."""
        labels = self.page.locator(".markers-panel .monaco-list-row").evaluate_all(ROW_LABELS)
        own = "\n".join(labels).partition(f"in file {name} of")[2].partition("problems in file")[0]
        return [int(line) for line in re.findall(r"(?m)^(?:Error|Warning)\b.* at line (\d+) and character", own)]

    def act(self, title):
        row = self.page.locator(".action-widget .monaco-list-row", has=self.page.get_by_text(title, exact=True))
        none = self.editor.locator(".monaco-editor-overlaymessage", has_text="No code actions available")

        def is_offered():
            """VS Code drops the request if it looks for actions by itself meanwhile, as it does after a move."""
            self.page.keyboard.press("Escape")
            expect(none).to_have_count(0)
            self.page.keyboard.press("Control+.")
            self.page.locator(".action-widget .monaco-list-row").or_(none).first.wait_for()
            return row.count()

        wait_for(is_offered)
        row.hover(force=True)  # the list ignores the mouse until it has moved
        row.click()

    def complete(self, word):
        self.page.keyboard.press("Control+Space")
        expect(self.editor.locator(".suggest-widget .monaco-list-row.focused")).to_contain_text(word)
        self.page.keyboard.press("Enter")

    def marked_parameter(self):
        self.page.keyboard.press("Control+Shift+Space")
        marked = self.editor.locator(".parameter-hints-widget .parameter.active").inner_text()
        self.page.keyboard.press("Escape")
        return marked

    def refuse_question(self):
        question = self.notification("by hand")
        text = question.inner_text()
        self.screenshot("question")
        question.hover()
        question.get_by_role("button", name="Clear Notification").click()
        return text

    def rename(self, old, new):
        self.page.keyboard.press("F2")
        box = self.page.locator("input.rename-input")
        expect(box).to_have_value(old)
        box.fill(new)
        box.press("Enter")

    def go_to(self, line, column):
        self.page.keyboard.press("Control+g")
        self.quick_input().fill(f":{line}:{column}")
        self.page.keyboard.press("Enter")
        expect(self.page.locator("[id='status.editor.selection']")).to_contain_text(f"Ln {line}, Col {column}")

    def type_device(self, name):
        self.status.click()
        self.quick_input().fill(name)
        self.page.keyboard.press("Enter")

    def screenshots_in_both_themes(self, name):
        for scheme in ("dark", "light"):
            self.page.emulate_media(color_scheme=scheme)
            expect(self.budget.locator(f"body.vscode-{scheme}")).to_be_visible()
            self.screenshot(f"{name}-{scheme}")

    def narrow_budget(self, width):
        """Drags the edge of the budget view, and returns the texts in it that are cut off or squeezed."""
        frame = self.page.locator("iframe.webview")
        box = frame.bounding_box()
        self.page.mouse.move(box["x"] - 1, box["y"] + 100)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"] - width - 1, box["y"] + 100, steps=2)
        self.page.mouse.up()
        wait_for(lambda: self.budget.locator("body").evaluate("() => innerWidth"), lambda now: abs(now - width) < 3)
        return self.budget.locator("h1, h2, p, td, select, .caption > *").evaluate_all(UNREADABLE)

    def toggle_devices(self, *ids):
        self.status.click()
        for device in ids:
            self.quick_input().fill(device)
            self.quick_item(device).get_by_role("checkbox").click()
        self.page.locator(".quick-input-widget").get_by_role("button", name="OK").click()

    def screenshot(self, name):
        self.page.mouse.move(0, 0)
        self.page.screenshot(path=SCREENSHOTS / f"{name}.png")


def _code_server(home):
    folders = ["--config", home / "config.yaml", "--user-data-dir", home / "data"]
    command = [program("code-server"), *folders, "--extensions-dir", home / "extensions", *OFFLINE_SERVER]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("VSCODE_") and name != "PORT"}
    # With VSCODE_CLI it keeps this PATH, rather than taking a login shell's.
    return command, inherited | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}


@contextlib.contextmanager
def _serving(home, options):
    command, environment = _code_server(home)
    password, log = secrets.token_hex(), home / "code-server.log"
    with log.open("w") as output:
        process = psutil.Popen(
            [*command, "--bind-addr", "127.0.0.1:0", *options],
            env=environment | {"PASSWORD": password},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        listening = re.compile(r"listening on (http://127\.0\.0\.1:\d+/)")
        text = wait_for(log.read_text, lambda text: listening.search(text) or process.poll() is not None)
        assert listening.search(text), text
        yield listening.search(text)[1], password, process
    finally:
        _end_with_children(process)


def _end_with_children(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()
