--- :ClLspDevice and :ClLspDetect.
local server = require("cl_lsp.server")

local M = {}

local COMPLETION_TIMEOUT_MS = 3000

local function ids_of(devices)
  return vim.tbl_map(function(device)
    return device.id
  end, devices)
end

--- With no `ids`, the devices of cl-lsp.toml apply. `project` lists those, where they are known.
local function target(client, ids, project)
  if vim.deep_equal(ids, project) then
    ids = nil -- a copy would go on overriding the project's choice after that has changed
  end
  -- A copy, since the clients of other projects share the table that they were started with.
  local settings = vim.deepcopy(client.settings)
  settings["cl-lsp"] = settings["cl-lsp"] or vim.empty_dict()
  settings["cl-lsp"].devices = ids
  client.settings = settings
  client:notify("workspace/didChangeConfiguration", { settings = settings })
  local message = "cl-lsp: checking against " .. (ids and table.concat(ids, ", ") or "the project's devices")
  if ids and project and #project > 0 then
    message = ("%s, not the project's %s. :ClLspDevice! goes back"):format(message, table.concat(project, ", "))
  end
  vim.notify(message)
end

function M.set(ids)
  server.request(0, "cl-lsp/devices", function(result, client)
    local known = ids_of(result.devices)
    for _, id in ipairs(ids) do
      if not vim.list_contains(known, id) then
        return server.complain(("there is no device '%s'. Known: %s"):format(id, table.concat(known, ", ")))
      end
    end
    target(client, ids, result.project)
  end)
end

function M.reset()
  server.request(0, "cl-lsp/devices", function(_, client)
    target(client, nil)
  end)
end

function M.pick()
  server.request(0, "cl-lsp/devices", function(result, client)
    local function describe(device)
      local mark = vim.list_contains(result.active, device.id) and "*" or " "
      return ("%s %s (%s): %s"):format(mark, device.name, device.id, device.summary)
    end
    vim.ui.select(result.devices, { prompt = "Target device", format_item = describe }, function(device)
      if device then
        target(client, { device.id }, result.project)
      end
    end)
  end)
end

function M.detect()
  server.request(0, "cl-lsp/detectDevices", function(result, client)
    target(client, ids_of(result.devices))
  end)
end

function M.complete(typed)
  local client = server.client(0)
  local response = client and client:request_sync("cl-lsp/devices", server.params(0), COMPLETION_TIMEOUT_MS, 0)
  local ids = response and response.result and ids_of(response.result.devices) or {}
  return vim.tbl_filter(function(id)
    return id:find(typed, 1, true) ~= nil
  end, ids)
end

return M
