--- One undo for a change to several files. Neovim's own undo covers one buffer.
local server = require("cl_lsp.server")

local M = {}

--- For each change, oldest first: the state in which it left each buffer, as a number in that buffer's undo tree.
---@type table<integer, integer>[]
local changes = {}

local function state(buffer)
  return vim.fn.undotree(buffer).seq_cur
end

--- Notes that these files have just been changed together.
function M.remember(uris)
  if #uris < 2 then
    return
  end
  local change = {}
  for _, uri in ipairs(uris) do
    local buffer = vim.uri_to_bufnr(uri)
    -- Setting this option closes the undo block, which in a hidden buffer would also take in the next change.
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("let &l:undolevels = &l:undolevels")
    end)
    change[buffer] = state(buffer)
  end
  table.insert(changes, change)
end

--- Applies the answer to a rename as Neovim does, and remembers it.
function M.on_rename(err, edit, context)
  vim.lsp.handlers["textDocument/rename"](err, edit, context)
  local uris = vim.tbl_keys(edit and edit.changes or {})
  for _, change in ipairs(edit and edit.documentChanges or {}) do
    table.insert(uris, change.textDocument.uri)
  end
  M.remember(uris)
end

function M.undo()
  local change = changes[#changes]
  if not change then
    return server.complain("there is no change of several files to undo")
  end
  for buffer, after in pairs(change) do
    if not vim.api.nvim_buf_is_loaded(buffer) then
      table.remove(changes)
      return server.complain("a file of that change has been closed. Undo the others with u")
    elseif state(buffer) ~= after then
      return server.complain(vim.fn.bufname(buffer) .. " has changed since. Undo or redo that first")
    end
  end
  for buffer in pairs(table.remove(changes)) do
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("silent undo")
    end)
  end
end

return M
