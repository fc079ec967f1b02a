--- A plan's FROM and WHERE: tables are read and filtered, and each after the first is looked up by hash.
local Stage = require "lm.sql.plan.stage"
local query = require "lm.query"
local tables = require "lm.store.tables"
local tests = require "lm.sql.plan.tests"

local sources = {}

--- The id of a stored table's row.
---@type lm.Typed
sources.ID = { sql = "id", type = "bytes" }

--- One source, with the conditions that read nothing else, and those that join it to the ones before.
---@class lm.PlanPart
---@field source lm.Named
---@field stored? lm.StoredTable
---@field own lm.Typed[]
---@field keys lm.Typed[] Its own sides of equalities...
---@field sought lm.Typed[] ...and the earlier ones.
---@field after lm.Typed[]

--- The inputs among `wanted` that are a source's columns, and the columns of its table.
---@param plan lm.Plan
---@param part lm.PlanPart
---@param wanted table<lm.PlanInput, true>
---@return lm.PlanInput[]
---@return lm.StoredColumn[]
local function columns_of(plan, part, wanted)
  local inputs, columns = {}, {}
  for place, column in ipairs(part.source.columns) do
    local input = plan.inputs.named[column.sql]
    if wanted[input] then
      inputs[#inputs + 1], columns[#inputs + 1] = input, part.stored and part.stored.columns[place]
    end
  end
  return inputs, columns
end

--- Has a flow end at the time limit, if there is one.
---@param stage lm.PlanStage
local function watch(stage)
  local engine = stage.plan.timed_by
  if engine then
    stage.flow:each(function()
      engine:check_time()
    end)
  end
end

---@param plan lm.Plan
---@param part lm.PlanPart
---@param wanted table<lm.PlanInput, true>
---@param selection lm.Selection
---@return lm.PlanStage
local function scan(plan, part, wanted, selection)
  local stored = part.stored --[[@as lm.StoredTable]]
  local inputs, columns = columns_of(plan, part, wanted)
  selection.columns, plan.most_rows = columns, math.max(plan.most_rows, stored.rows)
  local stage = Stage.new(plan, tables.read(plan.session, stored, selection))
  for i, column in ipairs(stage.flow.columns) do
    stage.held[inputs[i].sql] = { slot = column.slot, type = column.type, declared_in = stored.zone or "" }
  end
  stage.held[sources.ID.sql] = selection.hidden and { slot = stage.flow.hidden.id, type = "bytes" }
  tests.apply(stage, part.own)
  watch(stage)
  return stage
end

--- The rows of a subquery. Unless its rows depend on them, it reads no column only to pass it on unwanted.
---@param plan lm.Plan
---@param source lm.Named
---@param wanted table<lm.PlanInput, true>
---@return lm.PlanStage
local function read_select(plan, source, wanted)
  local select, named, held = Stage.need(source.select), plan.inputs.named, {}
  local arm, columns, results = select.arms[1], {}, {}
  local is_plain = not (select.arms[2] or select.order or arm.groups or arm.distinct)
  for place, column in ipairs(source.columns) do
    if not is_plain or wanted[named[column.sql]] or not (named[arm.results[place].sql] or {}).source then
      columns[#columns + 1], results[#results + 1] = column, arm.results[place]
    end
  end
  local arms = { setmetatable({ results = results }, { __index = arm }), table.unpack(select.arms, 2) }
  local stage, values = plan.rows(plan, setmetatable({ arms = arms }, { __index = select }))
  for i, column in ipairs(columns) do
    local own = stage:operand(values[i])
    held[column.sql] = { slot = own.slot, type = own.type, declared_in = own.declared_in }
  end
  stage.held = held
  return stage
end

--- The rows of one source that meet its own conditions.
---@param plan lm.Plan
---@param part lm.PlanPart
---@param wanted table<lm.PlanInput, true>
---@param selection lm.Selection
---@return lm.PlanStage
local function read(plan, part, wanted, selection)
  if not part.stored then
    local stage = read_select(plan, part.source, wanted)
    tests.apply(stage, part.own)
    return stage
  end
  local tested = plan.inputs:columns(part.own)
  local spared = #columns_of(plan, part, wanted) - #columns_of(plan, part, tested)
  if not (next(tested) and part.stored.segment) or spared < query.WORTH_PROBING or selection.ids then
    return scan(plan, part, wanted, selection)
  end
  local probe
  selection.chunks, probe = query.chunks_meeting(plan.session, part.stored, function(chunks)
    return scan(plan, part, tested, { chunks = chunks }).flow
  end)
  local stage = scan(plan, part, wanted, selection)
  stage.flow:own(probe)
  return stage
end

--- The places of the first and the last source that a value reads.
---@param plan lm.Plan
---@param places table<lm.Named, integer>
---@param value lm.Typed
---@return integer? first
---@return integer last
local function span(plan, places, value)
  local first, last = nil, 1
  for input in pairs(plan.inputs:columns { value }) do
    local place = Stage.need(places[input.source])
    first, last = math.min(first or place, place), math.max(last, place)
  end
  return first, last
end

--- Gives a condition to the first part at which it can be tested.
---@param plan lm.Plan
---@param parts lm.PlanPart[]
---@param places table<lm.Named, integer>
---@param test lm.Typed
---@param outer? integer It is of the ON of this part, which is a LEFT JOIN.
local function assign(plan, parts, places, test, outer)
  local first, last = span(plan, places, test)
  local part = parts[last]
  Stage.need(last == (outer or last))
  if part.source.optional and not outer then
    return table.insert(part.after, test)
  elseif (first or last) == last then
    return table.insert(part.own, test)
  end
  for i, side in ipairs(test.sides or {}) do
    local other = test.sides[3 - i]
    if side.type == other.type and span(plan, places, side) == last and select(2, span(plan, places, other)) < last then
      table.insert(part.sought, other)
      return table.insert(part.keys, side)
    end
  end
  Stage.need(not outer)
  table.insert(part.after, test)
end

--- Whether a part's conditions give its table's whole key, by which SQLite's tables find rows.
---@param plan lm.Plan
---@param part lm.PlanPart
---@return boolean
local function is_sought(plan, part)
  local fixed, key = {}, part.stored and part.stored.key or {}
  for _, test in ipairs(key[1] and part.own or {}) do
    local input = tests.fixed(test, plan.inputs)
    fixed[input and input.place and part.stored.columns[input.place].name or ""] = true
  end
  for _, one in ipairs(key) do
    if not fixed[one.column] then
      return false
    end
  end
  return key[1] ~= nil
end

--- The sources in the order in which they are joined. Of the first two the smaller is looked up, if it may be.
---@param plan lm.Plan
---@param arm lm.Arm
---@return lm.PlanPart[]
---@return lm.Typed[] conditions All of them.
local function parts_of(plan, arm)
  local parts, places, conditions = {}, {}, {}
  for i, source in ipairs(arm.scope.sources) do
    Stage.need(not arm.scope.nested and not source.join:find "RIGHT" and not source.join:find "FULL")
    parts[i] = { source = source, stored = plan.tables[source.place], own = {}, keys = {}, sought = {}, after = {} }
  end
  local first, second = Stage.need(parts[1]).stored, parts[2] and not parts[2].source.optional and parts[2].stored
  if first and second and second.rows > first.rows then
    parts[1], parts[2] = parts[2], parts[1]
  end
  for place, part in ipairs(parts) do
    places[part.source] = place
  end
  local function distribute(condition, outer)
    for _, test in ipairs(tests.split(condition, "AND", {})) do
      assign(plan, parts, places, test, outer)
      conditions[#conditions + 1] = test
    end
  end
  for place, part in ipairs(parts) do
    for _, condition in ipairs(part.source.on) do
      distribute(condition, part.source.optional and place or nil)
    end
  end
  distribute(arm.where)
  for place, part in ipairs(parts) do
    Stage.need((place == 1 or part.keys[1]) and not is_sought(plan, part))
  end
  return parts, conditions
end

---@param stage lm.PlanStage
---@param other lm.PlanStage
---@param part lm.PlanPart
---@param brought lm.Typed[]
local function join(stage, other, part, brought)
  local flow, key = stage.flow, other:fold(part.keys, "exact")
  for _, value in ipairs(part.source.optional and brought or {}) do
    -- Else the _conflicts of no row would read as those of a row that has none.
    other:operand(value)
  end
  local held = other:keep(brought)
  local index = flow:own((require("lm.match").index(other.flow, key, held)))
  local matches = require "lm.join.find"(flow, index, { key = stage:fold(part.sought, "exact"), values = {} }, "each")
  if not part.source.optional then
    flow:step(require("lm.core.filter").new { { slot = matches, operator = "!=", type = "text" } })
  end
  local first = flow:step(flow:own(require("lm.core.join").gather(index, matches)), #held)
  for i, one in ipairs(held) do
    one.slot, stage.held[other.flow.columns[i].name] = first + i - 1, one
  end
  tests.apply(stage, part.after)
  watch(stage)
end

--- The rows that a SELECT goes on to group or to sort.
---@param plan lm.Plan
---@param arm lm.Arm
---@param values lm.Typed[] What will be computed from them.
---@param selection lm.Selection Of its table, if it has only one.
---@return lm.PlanStage
function sources.read(plan, arm, values, selection)
  local parts, conditions = parts_of(plan, arm)
  local wanted = plan.inputs:columns(conditions, plan.inputs:columns(values))
  local stage = read(plan, parts[1], wanted, selection)
  for place = 2, #parts do
    local later = plan.inputs:columns(parts[place].after, plan.inputs:columns(values))
    for _, part in ipairs { table.unpack(parts, place + 1) } do
      plan.inputs:columns(part.after, plan.inputs:columns(part.sought, later))
    end
    join(stage, read(plan, parts[place], wanted, {}), parts[place], (columns_of(plan, parts[place], later)))
  end
  return stage
end

return sources
