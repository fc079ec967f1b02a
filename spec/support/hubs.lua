--- Hubs in memory, fed from Lua, and their tables as text.
local deliver = require "lm.write.deliver"
local lm = require "lm"
local settings = require "lm.settings"
local steps = require "lm.core.step"

local hubs = { refusal = require "spec.support.refusal" }

--- A hub whose notes go to its `notes`.
function hubs.open(path)
  local notes = {}
  local hub = lm.open(path or ":memory:", {
    notify = function(note)
      notes[#notes + 1] = note
    end,
  })
  hub.notes = notes
  return hub
end

--- A connector that lands `rows`. `fields` are more of its own.
function hubs.feed(name, columns, rows, fields)
  fields = fields or {}
  fields.name = name
  fields.from = lm.rows {
    columns = columns,
    fn = function()
      return ipairs(rows)
    end,
  }
  return lm.connector(fields)
end

function hubs.text(flow)
  local file <close> = assert(io.tmpfile())
  deliver.stream(flow, "csv", file, { verbatim = true })
  file:seek "set"
  return file:read "a"
end

function hubs.csv(hub, name, query)
  return hubs.text(hub:flow(name, query))
end

--- `local _ <close> = hubs.tuned { chunk_rows = 3, threads = 2 }` holds until the block ends.
function hubs.tuned(values)
  local before = {}
  steps.threads(values.threads or 0)
  for name, value in pairs(settings) do
    before[name], settings[name] = value, values[name] or value
  end
  return setmetatable({}, {
    __close = function()
      steps.threads(0)
      for name, value in pairs(before) do
        settings[name] = value
      end
    end,
  })
end

return hubs
