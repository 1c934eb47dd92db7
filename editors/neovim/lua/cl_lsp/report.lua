--- The report window: one for the whole editor, following the last buffer with kernels that was entered.
local render = require("cl_lsp.render")
local server = require("cl_lsp.server")

local M = {}

-- Rows wrap, so that a narrow window hides no figure.
local WINDOW_OPTIONS = {
  wrap = true,
  linebreak = true,
  breakindent = true,
  number = false,
  relativenumber = false,
  list = false,
  spell = false,
}

local namespace = vim.api.nvim_create_namespace("cl_lsp.report")
local view = { buffer = -1, source = -1, source_window = -1, rows = {}, encoding = "utf-16" }

local function go_to_source()
  local row = view.rows[vim.fn.line(".")]
  if not (row and row.location) then
    return
  end
  if vim.api.nvim_win_is_valid(view.source_window) then
    vim.api.nvim_set_current_win(view.source_window)
  else
    vim.cmd("aboveleft new")
  end
  vim.lsp.util.show_document(row.location, view.encoding, { focus = true })
end

local function create_buffer()
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, "cl-lsp://report")
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modeline = false -- its lines hold names from the source
  vim.bo[buffer].filetype = "cl-lsp-report"
  vim.keymap.set("n", "<CR>", go_to_source, { buffer = buffer, desc = "Go to the source" })
  vim.keymap.set("n", "q", "<Cmd>bwipeout<CR>", { buffer = buffer, desc = "Close the report" })
  local group = vim.api.nvim_create_augroup("cl_lsp.report", {})
  for events, react in pairs({ [{ "BufEnter", "LspAttach" }] = M.follow, BufDelete = M.forget }) do
    vim.api.nvim_create_autocmd(events, {
      group = group,
      callback = function(event)
        vim.schedule_wrap(react)(event.buf)
      end,
    })
  end
  return buffer
end

local function enter_window()
  if not vim.api.nvim_buf_is_valid(view.buffer) then
    view.buffer = create_buffer()
  end
  local window = vim.fn.bufwinid(view.buffer)
  if window == -1 then
    window = vim.api.nvim_open_win(view.buffer, false, { split = "below", win = -1 })
    for option, value in pairs(WINDOW_OPTIONS) do
      vim.wo[window][0][option] = value
    end
  end
  vim.api.nvim_set_current_win(window)
end

local function draw(report, client)
  view.rows, view.encoding = render.rows(report), client.offset_encoding
  vim.bo[view.buffer].modifiable = true
  vim.api.nvim_buf_clear_namespace(view.buffer, namespace, 0, -1)
  vim.api.nvim_buf_set_lines(view.buffer, 0, -1, false, vim.tbl_map(render.text, view.rows))
  vim.bo[view.buffer].modifiable = false
  for number, row in ipairs(view.rows) do
    local column = 0
    for _, chunk in ipairs(row) do
      local mark = { end_col = column + #chunk[1], hl_group = chunk[2] }
      vim.api.nvim_buf_set_extmark(view.buffer, namespace, number - 1, column, mark)
      column = mark.end_col
    end
  end
end

--- The row of the last kernel that starts at or above `line`; of the first such, among a template's instances.
local function row_of_kernel(line, name)
  local found, found_line = 1, -1
  for number, row in ipairs(view.rows) do
    local start = row.kernel and row.kernel.line
    if type(start) == "number" and start <= line and start > found_line and (not name or name == row.kernel.name) then
      found, found_line = number, start
    end
  end
  return found
end

--- Opens the report on `buffer` at the kernel around `line`, which counts from 0.
function M.show(buffer, line, name)
  if buffer == view.buffer then
    return
  end
  local window = vim.api.nvim_get_current_win()
  server.request(buffer, "cl-lsp/report", function(report, client)
    view.source, view.source_window = buffer, window
    enter_window()
    draw(report, client)
    vim.api.nvim_win_set_cursor(0, { row_of_kernel(line, name), 0 })
    vim.cmd("normal! zt")
  end)
end

--- Turns an open report to `buffer`, if that has kernels.
function M.follow(buffer)
  local function is_wanted()
    return vim.api.nvim_buf_is_valid(view.buffer) and vim.api.nvim_get_current_buf() == buffer
  end
  local client = is_wanted() and buffer ~= view.source and server.client(buffer)
  if not client then
    return
  end
  client:request("cl-lsp/report", server.params(buffer), function(_, report)
    if report and is_wanted() and #report.kernels > 0 then
      view.source, view.source_window = buffer, vim.api.nvim_get_current_win()
      draw(report, client)
    end
  end, buffer)
end

--- Empties the report when its source is closed.
function M.forget(buffer)
  if buffer == view.source and vim.api.nvim_buf_is_valid(view.buffer) then
    view.source = -1
    draw({ kernels = {} }, { offset_encoding = view.encoding })
  end
end

function M.refresh(uri)
  local source = view.source
  local function is_showing()
    return view.source == source and vim.api.nvim_buf_is_valid(view.buffer) and vim.api.nvim_buf_is_valid(source)
  end
  local client = is_showing() and vim.uri_from_bufnr(source) == uri and server.client(source)
  if not client then
    return
  end
  -- A failure here is not worth a message on every keystroke: the diagnostics name it.
  client:request("cl-lsp/report", server.params(source), function(_, report)
    if report and is_showing() then
      draw(report, client)
    end
  end, source)
end

return M
