--- Requests to the server that a buffer is attached to.
local M = {}

function M.complain(message)
  vim.notify("cl-lsp: " .. message, vim.log.levels.WARN)
end

---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = "cl_lsp", bufnr = buffer })[1]
end

function M.params(buffer)
  return { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
end

--- Calls `on_result(result, client)`, or tells the user why it cannot.
function M.request(buffer, method, on_result)
  local client = M.client(buffer)
  if not client then
    return M.complain("no server is attached to this buffer. See :checkhealth cl_lsp")
  end
  client:request(method, M.params(buffer), function(err, result)
    if err then
      M.complain(err.message)
    else
      on_result(result, client)
    end
  end, buffer)
end

return M
