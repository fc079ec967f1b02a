--- Reads one source of a plan's FROM, and filters it: a table, a subquery or a table of a WITH.
local Stage = require "lm.sql.plan.stage"
local budget = require "lm.spill.budget"
local empty = require "lm.sql.plan.empty"
local probe = require "lm.probe"
local tables = require "lm.store.tables"
local tests = require "lm.sql.plan.tests"

local sources = {}

--- The id of a stored table's row.
---@type lm.Typed
sources.ID = { sql = "id", type = "bytes" }

--- Finding a row by its key takes SQLite about as long as a plan takes to index this many.
local ROWS_PER_SEEK = 256

--- The most rows that a recursive table may have.
local MOST_RECURRED = 1 << 16

--- A subquery is computed anew for each use of those that use it, and of their windows' totals. That doubles along a
--- chain of them, where SQLite computes each once. So it is done at most this often for each use of its own.
local MOST_REPEATS = 16

--- A condition is guessed to keep one in so many rows.
local SELECTIVITY = 2

--- One source, with the conditions that read nothing else.
---@class lm.PlanPart
---@field source lm.Named
---@field stored? lm.StoredTable
---@field own lm.Typed[]

--- What it has of lm.Selection is for the only table of a FROM.
---@class lm.PlanSelection: lm.Selection
---@field unordered? boolean
---@field is_cut? boolean Only the first rows are wanted.

--- The column of a table that a value is, in the type that it is stored in.
---@param plan lm.Plan
---@param stored lm.StoredTable
---@param value lm.Typed
---@return lm.StoredColumn?
function sources.stored_column(plan, stored, value)
  local input = plan.inputs.named[Stage.key(value)]
  local column = input and input.source and plan.tables[input.source.place] == stored and stored.columns[input.place]
  return column and column.type == value.type and column or nil
end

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

---@param plan lm.Plan
---@param part lm.PlanPart
---@param wanted table<lm.PlanInput, true>
---@param selection lm.Selection
---@return lm.PlanStage
local function scan(plan, part, wanted, selection)
  local stored = part.stored --[[@as lm.StoredTable]]
  local inputs, columns = columns_of(plan, part, wanted)
  selection.columns, selection.bundled, plan.most_rows = columns, true, math.max(plan.most_rows, stored.rows)
  local id = wanted[part.source.id] and part.source.id
  local rowid = wanted[part.source.rowid] and part.source.rowid
  selection.named = selection.named or rowid and not selection.chunks
  selection.hidden = (id or rowid and selection.chunks) and { "id" } or selection.hidden
  local stage = Stage.new(plan, tables.read(plan.session, stored, selection))
  for i, column in ipairs(stage.flow.columns) do
    stage.held[inputs[i].sql] = { slot = column.slot, type = column.type, declared_in = stored.zone or "" }
  end
  for _, name in ipairs(selection.hidden and { sources.ID, id } or {}) do
    stage.held[name.sql] = { slot = stage.flow.hidden.id, type = "bytes" }
  end
  if rowid then
    local slot = require("lm.sql.plan.rowid").add(plan.session, stored, stage.flow)
    stage.held[rowid.sql] = { slot = slot, type = "bigint", declared_in = "" }
  end
  stage.rows = stored.rows
  for _, conditions in ipairs(tests.apply(stage, part.own)) do
    if stage.flow.bundles then
      stage.flow.bundles:expect(conditions)
    end
  end
  plan:watch(stage.flow)
  return stage
end

--- The rows of a table, without the chunks in which none meets its conditions, if that spares enough columns.
---@param plan lm.Plan
---@param part lm.PlanPart
---@param wanted table<lm.PlanInput, true>
---@param selection lm.Selection
---@return lm.PlanStage
local function read_table(plan, part, wanted, selection)
  local tested = plan.inputs:columns(part.own)
  local spared = #columns_of(plan, part, wanted) - #columns_of(plan, part, tested)
  if
    not (next(tested) and part.stored.segment)
    or spared < probe.WORTH
    or selection.ids
    or selection.chunks
    or selection.named
  then
    return scan(plan, part, wanted, selection)
  end
  local probing = scan(plan, part, tested, probe.selection()).flow
  selection.chunks = probe.meeting(plan.session, part.stored, probing)
  local stage = scan(plan, part, wanted, selection)
  stage.flow:own(probing)
  return stage
end

--- The rows of a SELECT in no order, from an index that its first use fills; or nil if they exceed the budget.
---@param plan lm.Plan
---@param select lm.Select
---@return lm.PlanStage?
---@return lm.PlanSlot[] results
local function recall(plan, select)
  if plan.recalled[select] == nil then
    local stage, values = plan:rows(select, { unordered = true })
    values = empty.all_kept(plan.inputs, values)
    stage.flow.bounded = true
    local matching = require("lm.sql.plan.matching").none(plan.inputs)
    local index = budget.within(require("lm.sql.plan.index").new, stage, matching, values)
    plan.recalled[select] = index and { index = index, values = values } or false
  end
  local known, results = plan.recalled[select], {}
  if not known then
    return nil, results
  end
  local stage = Stage.new(plan, known.index:unmet())
  for place, value in ipairs(known.values) do
    results[place] = known.index:slot_of(value, 1)
  end
  stage.rows = known.index.rows
  return stage, results
end

--- The rows of a subquery. Unless its rows depend on them, it reads no column only to pass it on unwanted.
---@param plan lm.Plan
---@param part lm.PlanPart
---@param wanted table<lm.PlanInput, true>
---@param unordered? boolean
---@return lm.PlanStage
---@return lm.PlanSlot[] results With holes for those that it has not read.
local function compute(plan, part, wanted, unordered)
  local source = part.source
  local select, named = assert(source.select), plan.inputs.named
  plan.computed[select] = (plan.computed[select] or 0) + 1
  Stage.need(plan.computed[select] <= MOST_REPEATS * select.uses)
  local arm, places, results, held = select.arms[1], {}, {}, {}
  local is_plain = not (select.arms[2] or select.order or arm.groups or arm.distinct)
  for place, column in ipairs(source.columns) do
    local result = arm.results[place]
    local is_passed = result.literal or result.type == "null" or (named[result.sql] or {}).source
    if not (is_plain and is_passed) or wanted[named[column.sql]] then
      places[#places + 1], results[#results + 1] = place, result
    end
  end
  local own =
    { results = results, bounds = part.own[1] and require("lm.sql.plan.ranked").bounds(plan, source, part.own) }
  local arms = table.move(select.arms, 2, #select.arms, 2, { setmetatable(own, { __index = arm }) })
  local stage, values = plan:rows(setmetatable({ arms = arms }, { __index = select }), { unordered = unordered })
  for i, place in ipairs(places) do
    held[place] = stage:operand(empty.kept(plan.inputs, values[i]))
  end
  return stage, held
end

--- The rows of a recursive table, from SQLite. It may have no end, and may hold text that no cell does.
---@param plan lm.Plan
---@param source lm.Named
---@return lm.PlanStage
---@return lm.PlanSlot[] results
local function ask_sqlite(plan, source)
  for _, column in ipairs(source.columns) do
    Stage.need(column.type and column.type ~= "text" and column.type ~= "null")
  end
  local stage = Stage.new(plan, plan.run(("%s LIMIT %d"):format(Stage.need(source.query), MOST_RECURRED + 1)))
  stage.rows = 0
  stage.flow:survey(function(batch)
    stage.rows = stage.rows + batch:size()
  end)
  Stage.need(stage.rows <= MOST_RECURRED)
  return stage, stage.flow.columns
end

--- The rows of a source that is no stored table. One that is grouped and used again is computed once.
---@param plan lm.Plan
---@param part lm.PlanPart
---@param wanted table<lm.PlanInput, true>
---@param unordered? boolean
---@return lm.PlanStage
local function read_select(plan, part, wanted, unordered)
  local source = part.source
  local select, stage, results = source.select, nil, nil
  if not select then
    stage, results = ask_sqlite(plan, source)
  elseif unordered and select.uses > 1 and (select.arms[1].groups or select.arms[1].distinct) then
    stage, results = recall(plan, select)
  end
  if not (stage and results) then
    stage, results = compute(plan, part, wanted, unordered)
  end
  stage.held = {}
  for place, own in pairs(results) do
    stage.held[source.columns[place].sql] = { slot = own.slot, type = own.type, declared_in = own.declared_in }
  end
  return stage
end

--- The rows of one source that meet its own conditions.
---@param plan lm.Plan
---@param part lm.PlanPart
---@param wanted table<lm.PlanInput, true>
---@param selection lm.PlanSelection
---@return lm.PlanStage
function sources.read(plan, part, wanted, selection)
  local stage
  if part.stored then
    stage = read_table(
      plan,
      part,
      wanted,
      { ids = selection.ids, hidden = selection.hidden, chunks = selection.chunks, named = selection.named }
    )
  else
    stage = read_select(plan, part, wanted, selection.unordered)
    tests.apply(stage, part.own)
  end
  stage.rows = part.own[1] and stage.rows // SELECTIVITY or stage.rows
  return stage
end

--- Whether SQLite can find a table's rows by whole key or rowid.
---@param plan lm.Plan
---@param part lm.PlanPart
---@param keys? lm.Typed[] Beside what its conditions fix, these are known.
---@return boolean
function sources.has_key(plan, part, keys)
  local fixed, key = {}, part.stored and part.stored.key or {}
  local function fix(input)
    local column = input and input.source == part.source and part.stored and part.stored.columns[input.place]
    fixed[column and column.name or input or ""] = true
  end
  for _, test in ipairs(part.own) do
    fix(tests.fixed(test, plan.inputs))
  end
  for _, value in ipairs(keys or {}) do
    fix(plan.inputs.named[value.sql])
  end
  local has_key = key[1] ~= nil
  for _, one in ipairs(key) do
    has_key = has_key and fixed[one.column] == true
  end
  return has_key or fixed[part.source.rowid] == true
end

--- Whether it would do better so, for the few rows that a plan has read.
---@param plan lm.Plan
---@param part lm.PlanPart
---@param keys? lm.Typed[]
---@return boolean
function sources.is_sought(plan, part, keys)
  local is_large = part.stored ~= nil and plan.most_rows * ROWS_PER_SEEK <= part.stored.rows
  plan.is_sought = is_large and sources.has_key(plan, part, keys)
  return plan.is_sought
end

return sources
