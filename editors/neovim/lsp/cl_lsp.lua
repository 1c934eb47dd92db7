---@type vim.lsp.Config
return {
  cmd = { "cl-lsp" },
  filetypes = { "opencl", "c", "cpp", "python" },
  root_markers = { "cl-lsp.toml", ".git", "compile_commands.json", "compile_flags.txt", "pyproject.toml" },
  capabilities = { experimental = { clLspReportView = true, clLspEdited = true } },
  commands = {
    ["cl-lsp.showReport"] = function(command)
      local uri, line, name = unpack(command.arguments)
      require("cl_lsp.report").show(vim.uri_to_bufnr(uri), line, name)
    end,
    ["cl-lsp.edited"] = function(command)
      require("cl_lsp.undo").remember(command.arguments)
    end,
  },
  handlers = {
    ["textDocument/rename"] = function(...)
      require("cl_lsp.undo").on_rename(...)
    end,
    ["cl-lsp/analysed"] = function(_, params)
      require("cl_lsp.lenses").refresh(params.uri)
      require("cl_lsp.report").refresh(params.uri)
    end,
  },
}
