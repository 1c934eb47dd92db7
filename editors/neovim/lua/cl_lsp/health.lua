--- :checkhealth cl_lsp
local M = {}

local TIMEOUT_MS = 20000

local function check_executable(command)
  if type(command) ~= "table" then
    return vim.health.info("`cmd` is a function, so the executable is not checked")
  end
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(("`%s` is not an executable on PATH"):format(command[1]), {
      "Install it from a checkout of cl-lsp: `pipx install .`",
      'Or name it: `vim.lsp.config("cl_lsp", { cmd = { "/path/to/cl-lsp" } })`',
    })
  end
  local program = vim.tbl_filter(function(word)
    return word ~= "serve" and word ~= "--stdio"
  end, command)
  local started, process = pcall(vim.system, vim.list_extend(program, { "--version" }), { text = true })
  local result = started and process:wait(TIMEOUT_MS) or { code = -1, stderr = tostring(process) }
  if result.code == 0 then
    vim.health.ok(("%s at %s"):format(vim.trim(result.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(("`%s` does not run: %s"):format(vim.fn.exepath(command[1]), vim.trim(result.stderr)))
  end
end

local function check_enabled()
  -- `is_enabled` came with Neovim 0.11.2.
  if not vim.lsp.is_enabled then
    return
  elseif vim.lsp.is_enabled("cl_lsp") then
    vim.health.ok("enabled")
  else
    vim.health.warn("not enabled", 'Add `vim.lsp.enable("cl_lsp")` to init.lua')
  end
end

local function check_client(client)
  for buffer in pairs(client.attached_buffers) do
    local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":~:.")
    local response = client:request_sync("cl-lsp/devices", require("cl_lsp.server").params(buffer), TIMEOUT_MS, buffer)
    if response and response.result then
      vim.health.ok(("%s is checked against %s"):format(name, table.concat(response.result.active, ", ")))
    else
      vim.health.error("the server does not answer for " .. name, "Read its log: " .. vim.lsp.log.get_filename())
    end
  end
end

function M.check()
  vim.health.start("cl-lsp")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  check_executable(vim.lsp.config.cl_lsp.cmd)
  check_enabled()
  local clients = vim.lsp.get_clients({ name = "cl_lsp" })
  if #clients == 0 then
    vim.health.info("no server is running: open a kernel to start one")
  end
  for _, client in ipairs(clients) do
    check_client(client)
  end
end

return M
