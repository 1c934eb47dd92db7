"""Real Neovim, driven by the keys that a user would press."""

from pathlib import Path

from tests.editors.support import wait_for

# The user's two lines, and stand-ins for the prompts that would wait for a key.
INIT = """
vim.opt.runtimepath:append([[%s]])
vim.lsp.enable("cl_lsp")

notices = {}
vim.notify = function(message) table.insert(notices, message) end
vim.ui.input = function(options, confirm)
  proposed = options.default
  confirm(answer)
end
vim.ui.select = function(items, options, choose)
  asked, offered = options.prompt, vim.tbl_map(options.format_item, items)
  for index, label in ipairs(offered) do
    if label:find(vim.g.choice, 1, true) then return choose(items[index]) end
  end
  choose(nil)
end
"""

MARKED_PARAMETER = """
    local float = vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)
    local mark = vim.iter(vim.api.nvim_buf_get_extmarks(float, -1, 0, -1, { details = true }))
      :find(function(mark) return mark[4].hl_group == "LspSignatureActiveParameter" end)
    return vim.api.nvim_buf_get_text(float, mark[2], mark[3], mark[4].end_row, mark[4].end_col, {})[1]
"""


def wait_for_window(nvim, text):
    """The lines of the window, other than the source's, that comes to hold `text`."""
    read = """
        return vim.iter(vim.api.nvim_list_wins()):map(vim.api.nvim_win_get_buf)
          :filter(function(buffer) return vim.bo[buffer].buftype == "nofile" end)
          :map(function(buffer) return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\\n") end)
          :join("\\n")
    """
    return wait_for(lambda: nvim.exec_lua(read), lambda shown: text in shown)


def on_screen(nvim):
    """The words that the current window shows."""
    read = """
        vim.cmd.redraw()
        local top, left = unpack(vim.fn.win_screenpos(0))
        local cells = {}
        for row = top, top + vim.fn.winheight(0) - 1 do
          for column = left, left + vim.fn.winwidth(0) - 1 do
            table.insert(cells, vim.fn.screenstring(row, column))
          end
          table.insert(cells, " ")
        end
        return table.concat(cells)
    """
    return " ".join(nvim.exec_lua(read).split())


class Session:
    def __init__(self, nvim):
        self.nvim = nvim
        nvim.command("set completeopt=menuone")

    def put_cursor(self, name, line, column):
        self.nvim.command(f"buffer {name}" if self.nvim.funcs.bufloaded(name) else f"edit {name}")
        wait_for(lambda: self.nvim.exec_lua("return #vim.lsp.get_clients({ bufnr = 0 })"))
        self.nvim.command("set virtualedit=onemore")
        self.nvim.funcs.cursor(line, column)

    def type(self, text):
        self.nvim.command(f"normal! i{text}")

    def revert(self):
        self.nvim.command("undo")

    def undo_everywhere(self):
        self.nvim.command("ClLspUndo")

    def close_others(self):
        others = [str(buffer.number) for buffer in self.nvim.buffers if buffer != self.nvim.current.buffer]
        self.nvim.command(f"bwipeout {' '.join(others)}")

    def lines_with_problems(self, name):
        read = "return vim.tbl_map(function(found) return found.lnum + 1 end, vim.diagnostic.get(vim.fn.bufnr(...)))"
        return self.nvim.exec_lua(read, name)

    def save(self):
        self.nvim.command("silent wall")

    def files_with_problems(self):
        read = "return vim.tbl_map(function(found) return vim.fn.bufname(found.bufnr) end, vim.diagnostic.get())"
        return {Path(name).name for name in self.nvim.exec_lua(read)}

    def rename(self, old, new):
        self.nvim.vars["choice"] = "no answer"
        self.nvim.exec_lua("asked, proposed, answer = nil, nil, ...", new)
        self.nvim.input("grn")
        assert wait_for(lambda: self.nvim.exec_lua("return proposed")) == old

    def act(self, title):
        self.nvim.vars["choice"] = title
        self.nvim.exec_lua("offered = nil")
        self.nvim.input("gra")
        assert title in wait_for(lambda: self.nvim.exec_lua("return offered"))

    def complete(self, word):
        self.nvim.input("i<C-x><C-o>")
        listed = wait_for(lambda: self.nvim.funcs.complete_info()["items"])
        assert listed[0]["word"] == word
        self.nvim.input("<C-y><Esc>")

    def marked_parameter(self):
        self.nvim.input("i<C-s>")
        wait_for_window(self.nvim, "(")
        marked = self.nvim.exec_lua(MARKED_PARAMETER)
        self.nvim.input("<Esc>")
        return marked

    def refuse_question(self):
        return wait_for(lambda: self.nvim.exec_lua("return asked"))
