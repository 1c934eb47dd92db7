--- Lays out the answer to `cl-lsp/report`. A row is a list of `{ text, highlight }`, and may have a `location`.
local M = {}

local BAR_CELLS = 24
local HIGHLIGHTS = { fits = "DiagnosticOk", over = "DiagnosticWarn", refused = "DiagnosticError", unknown = "Comment" }

--- Nil for JSON's null, however this version of Neovim decodes it.
local function known(value)
  return value ~= vim.NIL and value or nil
end

local function padded(text, width)
  return text .. (" "):rep(width - vim.fn.strdisplaywidth(text) + 2)
end

local function widest(entries, key)
  return vim.iter(entries):fold(0, function(width, entry)
    return math.max(width, vim.fn.strdisplaywidth(entry[key]))
  end)
end

local function add_readings(rows, readings)
  local width = widest(readings, "deviceName")
  for _, reading in ipairs(readings) do
    local used, limit = known(reading.used), known(reading.limit)
    local cells = used and limit and math.min(BAR_CELLS, math.ceil(BAR_CELLS * used / math.max(limit, 1))) or 0
    local highlight = HIGHLIGHTS[reading.status]
    table.insert(rows, {
      { "    " .. padded(reading.deviceName, width) },
      { ("█"):rep(cells), highlight },
      { ("░"):rep(BAR_CELLS - cells), "NonText" },
      { "  " .. reading.summary, highlight },
    })
  end
end

local function add_parts(rows, parts)
  local width = widest(parts, "name")
  for _, part in ipairs(parts) do
    table.insert(rows, {
      { ("    %9s B  "):format(known(part.bytes) or "?"), "Number" },
      { padded(part.name, width), part.padding and "Comment" or "Identifier" },
      { part.detail, "Comment" },
      location = known(part.location),
    })
  end
end

local function add_compiled(rows, entries)
  if #entries > 0 then
    table.insert(rows, { { "  Registers and occupancy", "Statement" } })
  end
  local width = widest(entries, "deviceName")
  for _, entry in ipairs(entries) do
    local summary = entry.stale and { entry.summary .. " (out of date)", "Comment" } or { entry.summary, "Number" }
    table.insert(rows, { { "    " .. padded(entry.deviceName, width) }, summary })
    for _, note in ipairs(entry.notes) do
      table.insert(rows, { { "      " .. note, "Comment" } })
    end
  end
end

local function add_kernel(rows, kernel)
  table.insert(
    rows,
    { { kernel.name, "Title" }, { "  " .. kernel.detail, "Comment" }, location = kernel.location, kernel = kernel }
  )
  for _, note in ipairs(kernel.notes) do
    table.insert(rows, { { "  " .. note, "Comment" } })
  end
  for _, meter in ipairs(kernel.meters) do
    table.insert(rows, { { "  " .. meter.label, "Statement" } })
    add_readings(rows, meter.readings)
    add_parts(rows, meter.readings[meter.tightest + 1].parts)
  end
  add_compiled(rows, kernel.compiled)
  for _, record in ipairs(kernel.records) do
    table.insert(
      rows,
      { { "  " .. record.name, "Type" }, { "  " .. record.summary, "Comment" }, location = known(record.location) }
    )
    add_parts(rows, record.parts)
  end
end

function M.rows(report)
  local rows = {}
  for _, kernel in ipairs(report.kernels) do
    if #rows > 0 then
      table.insert(rows, {})
    end
    add_kernel(rows, kernel)
  end
  return #rows > 0 and rows or { { { "There is no kernel in this file.", "Comment" } } }
end

function M.text(row)
  local pieces = {}
  for index, chunk in ipairs(row) do
    pieces[index] = chunk[1]:gsub("%c", " ")
  end
  return table.concat(pieces)
end

return M
