if vim.fn.has("nvim-0.11") == 0 then
  return
end

vim.api.nvim_create_user_command("ClLspDevice", function(command)
  local devices = require("cl_lsp.devices")
  if command.bang then
    devices.reset()
  elseif #command.fargs > 0 then
    devices.set(command.fargs)
  else
    devices.pick()
  end
end, {
  desc = "Choose the devices that kernels are checked against",
  nargs = "*",
  bang = true,
  complete = function(typed)
    return require("cl_lsp.devices").complete(typed)
  end,
})

vim.api.nvim_create_user_command("ClLspDetect", function()
  require("cl_lsp.devices").detect()
end, { desc = "Check kernels against this machine's OpenCL devices" })

vim.api.nvim_create_user_command("ClLspReport", function()
  require("cl_lsp.report").show(vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1)
end, { desc = "Show each kernel's arguments and memory against the limits" })

vim.api.nvim_create_user_command("ClLspUndo", function()
  require("cl_lsp.undo").undo()
end, { desc = "Undo the last change to a kernel and its hosts, in all its files" })

vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("cl_lsp", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "cl_lsp" then
      require("cl_lsp.lenses").enable(event.buf)
    end
  end,
})
