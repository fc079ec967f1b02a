--- Reads JSON records as a flow.
local Loose = require "lm.read.loose"
local settings = require "lm.settings"

--- The member that holds a nested object is no column itself, unless it also holds other values.
---@param loose lm.Loose
local function drop_parents(loose)
  local parents = {}
  for _, column in ipairs(loose.columns) do
    for dot in column.name:gmatch "()%." do
      parents[column.name:sub(1, dot - 1)] = true
    end
  end
  for _, column in ipairs(loose.columns) do
    column.dropped = parents[column.name] and not column.type
  end
end

--- Only a reject shows a record as it was read, and the records would be most of what is spooled.
---@param connector lm.Declaration
---@return boolean
local function has_rejects(connector)
  for _, hook in ipairs(connector.hooks or {}) do
    if (hook.on_error or "stop") ~= "stop" then
      return true
    end
  end
  return connector.on_error ~= "stop"
end

---@param input lm.Input
---@param name string
---@param context lm.LandContext
---@param path? string[] The members that lead to an array of records. Absent: one record a line.
---@return lm.Flow
return function(input, name, context, path)
  local members, records <close> = require("lm.core.json").open(input, name, path, has_rejects(context.connector))
  local parsed <close> = require("lm.flow").new(name, {}, function()
    return records:read(settings.chunk_rows, settings.chunk_bytes)
  end)
  parsed:step(members)
  function parsed.on_faults() end -- With a taker set, faults stay on their batch.
  local loose <close> = Loose.new(name)
  loose:drain(parsed:pull())
  context.skipped = context.skipped + records:skipped()
  drop_parents(loose)
  return loose:flow(require "lm.land.zones"(context.connector), true)
end
