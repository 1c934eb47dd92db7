--- Shows the budget above each kernel, which Neovim does not do by default.
local M = {}

local function is_wanted()
  return vim.g.cl_lsp_codelens ~= false and vim.g.cl_lsp_codelens ~= 0
end

function M.enable(buffer)
  if is_wanted() and vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
end

--- Neovim 0.11 has no `enable`, and asks for lenses only when told to.
function M.refresh(uri)
  if is_wanted() and not vim.lsp.codelens.enable then
    vim.lsp.codelens.refresh({ bufnr = vim.uri_to_bufnr(uri) })
  end
end

return M
