--- Reads several inputs as one flow, with their columns matched by name.
local Flow = require "lm.flow"
local errors = require "lm.errors"
local inputs = require "lm.core.input"
local names = require "lm.names"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local union = {}

local HIDDEN = { "line", "raw", "file" }

--- Where each of one file's columns stands among all. An exact spelling wins.
---@param all { name: string }[]
---@param own { name: string }[]
---@return table<integer, integer> positions With holes for the columns that are new.
local function positions_in(all, own)
  local positions, taken = {}, {}
  for _, fold in ipairs { tostring, names.caseless } do
    local free = {}
    for position = #all, 1, -1 do
      if not taken[position] then
        free[fold(all[position].name)] = position
      end
    end
    for i, column in ipairs(own) do
      local position = not positions[i] and free[fold(column.name)]
      if position and not taken[position] then
        positions[i], taken[position] = position, true
      end
    end
  end
  return positions
end

--- Adds one file's columns to all, and widens their types to fit.
---@param all { name: string, type: lm.Type, blank: boolean?, met: lm.Met? }[]
---@param own { name: string, type: lm.Type, blank: boolean?, met: lm.Met? }[]
local function merge(all, own)
  local positions = positions_in(all, own)
  for i, column in ipairs(own) do
    local known = all[positions[i]] or column
    local type = column.blank and known.type
      or known.blank and column.type
      or values.common_type(known.type, column.type)
    local met = column.met and require("lm.parse.mixed").add(known.met or {}, column.met)
    all[positions[i] or #all + 1] =
      { name = known.name, type = type, blank = known.blank and column.blank, met = met or known.met }
  end
end

--- Gives a delivery's flow exactly these columns, then the hidden slots of a file.
---@param flow lm.Flow
---@param delivery lm.Delivery
---@param columns { name: string, type: lm.Type, met: lm.Met? }[]
---@param context lm.LandContext
function union.conform(flow, delivery, columns, context)
  local positions, slots, origins, lacking = positions_in(columns, flow.columns), {}, {}, {}
  local zones = require "lm.land.zones"(context.connector)
  for i, column in ipairs(flow.columns) do
    local wanted = columns[positions[i]] or delivery:changed()
    origins[positions[i]] = column.slot
    slots[positions[i]] = column.type == wanted.type and column.slot
      or flow:add(steps.cast(column.slot, wanted.type, zones(column.name)))
  end
  flow.columns = {}
  for i, column in ipairs(columns) do
    lacking[#lacking + 1] = not slots[i] and errors.show(column.name) or nil
    slots[i] = slots[i] or flow:add(steps.constant(column.type, nil))
    origins[i] = origins[i] or slots[i]
    flow.columns[i] = { name = column.name, type = column.type, slot = i, met = column.met }
  end
  if #lacking > 0 then
    context.notify(("%s lacks %s; its rows are null there"):format(delivery.name, table.concat(lacking, ", ")))
  end
  local file = utf8.len(delivery.key) and delivery.key or delivery.key:gsub("[\128-\255]", "?")
  local hidden = {
    line = flow.hidden.line or flow:add(steps.constant("bigint", nil)),
    raw = flow.hidden.raw or flow:add(steps.constant("text", nil)),
    file = flow:add(steps.constant("text", file)),
  }
  flow.hidden = {}
  for _, role in ipairs(HIDDEN) do
    slots[#slots + 1] = hidden[role]
    flow.hidden[role] = #slots
  end
  flow:step(inputs.arrange(slots, 0, origins))
  flow.width = #slots
end

--- Drops the rows that an earlier run landed.
---@param flow lm.Flow
---@param count integer
local function drop_first(flow, count)
  local slots = {}
  for slot = 1, flow.width do
    slots[slot] = slot
  end
  flow:each(function(batch)
    local dropped = math.min(count, (batch:size()))
    batch:run(inputs.arrange(slots, dropped))
    count = count - dropped
  end)
end

--- The columns of what earlier runs landed and of the deliveries, in the order met.
---@param deliveries lm.Delivery[]
---@param first? lm.Flow Of the first delivery, which may be a stream that cannot be opened twice.
---@param context lm.LandContext
---@return { name: string, type: lm.Type }[]
---@return { name: string }[][] layouts Each one's own.
local function all_columns(deliveries, first, context)
  local columns, layouts = {}, {}
  for i, key in ipairs(names.sorted(context.saw)) do
    layouts[i] = context.saw[key].columns
  end
  layouts[#layouts + 1] = first and first.columns
  local aside = setmetatable({ saw = {}, notify = function() end }, { __index = context })
  for i = 2, #deliveries do
    local flow <close> = deliveries[i]:open(aside)
    layouts[#layouts + 1] = flow.columns
  end
  for _, layout in ipairs(layouts) do
    merge(columns, layout)
  end
  return columns, layouts
end

--- The rows of the deliveries, one after another. Only one is open at a time.
---@param name string
---@param deliveries lm.Delivery[]
---@param context lm.LandContext
---@return lm.Flow
function union.open(name, deliveries, context)
  local at, current = 1, deliveries[1] and deliveries[1]:open(context)
  local columns, layouts = all_columns(deliveries, current, context)
  ---@type lm.Pull?
  local pull

  local function start()
    if context.is_masked and #current.columns < #columns then
      require "lm.land.unmasked"(deliveries[at].name, current.columns, columns, layouts, context)
    end
    union.conform(current, deliveries[at], columns, context)
    -- With a taker set, the faults that are not settled stay on their batch for the connector.
    function current.on_faults() end
    if deliveries[at].earlier then
      drop_first(current, deliveries[at].earlier.rows)
    end
    return current:pull()
  end

  local flow = Flow.new(name, columns, function()
    while current do
      pull = pull or start()
      local batch = pull()
      if not batch then
        current:close()
        context.skipped = math.max(0, context.skipped - (deliveries[at].earlier or { skipped = 0 }).skipped)
        at, pull = at + 1, nil
        current = deliveries[at] and deliveries[at]:open(context)
      elseif batch:size() > 0 then
        return batch
      else
        batch:close()
      end
    end
  end, HIDDEN)
  flow:own {
    close = function()
      return current and current:close()
    end,
  }
  return flow
end

return union
