--- Lisp opens with a comment, a form or a reader macro such as `#|` or `#+`; C opens with none of them.
local function opencl_or_lisp(_, buffer)
  local lines = buffer and buffer > 0 and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}
  local opening = table.concat(lines, "\n"):match("%S.?") or ""
  local is_lisp = opening:find("^[;('`]") or opening:find("^#[^%a%s]")
  return is_lisp and "lisp" or "opencl"
end

vim.filetype.add({
  extension = { cl = opencl_or_lisp, clcpp = "opencl", clh = "opencl", ocl = "opencl", opencl = "opencl" },
})
