--- Takes decisions and takes them back. Only the rows concerned are computed again.
local Cell = require "lm.conflicts.cell"
local Entity = require "lm.entity.opened"
local Run = require "lm.hub.run"
local decisions = require "lm.store.decisions"
local errors = require "lm.errors"
local names = require "lm.names"
local tables = require "lm.store.tables"

local deciding = {}

--- Has a row computed again when the run refreshes.
---@param run lm.Run
---@param place string
---@param id string
function deciding.touch(run, place, id)
  run.touched[place] = run.touched[place] or {}
  table.insert(run.touched[place], id)
end

--- Runs `work` in a transaction, and then refreshes the rows that it touched, or if they are many
--- their whole entity.
---@param hub lm.Hub
---@param work fun(run: lm.Run)
---@return lm.Summary
function deciding.perform(hub, work)
  return Run.perform(hub, nil, function(run)
    work(run)
    run.defers = run.outer ~= nil
    run:refresh(function(node)
      return run.touched[node.place] and #run.touched[node.place] > tables.few(node.state.table)
    end)
  end)
end

---@param hub lm.Hub
---@param name string
---@param key any
---@param column string
---@param options lm.DecideOptions
---@return lm.Decision
function deciding.decide(hub, name, key, column, options)
  if (options.source == nil) == (options.value == nil) then
    errors.raise(400, "a decision takes either a source or a value; give one")
  end
  hub:find(name, "entity")
  local decision
  deciding.perform(hub, function(run)
    local entity = Entity.open(run.session, run.catalog, name)
    decision = Cell.new(entity, entity:row(key), entity:position(column)):decide(options)
    decisions.put(run.session, entity.node.place, decision)
    deciding.touch(run, entity.node.place, decision.row)
  end)
  decision.row = nil
  return decision
end

--- The decision may have outlasted its row, or its column.
---@param hub lm.Hub
---@param name string
---@param key any
---@param column string
function deciding.undo(hub, name, key, column)
  hub:find(name, "entity")
  deciding.perform(hub, function(run)
    local entity = Entity.open(run.session, run.catalog, name)
    local place, is_key, id, text = entity.node.place, pcall(entity.id, entity, key)
    column = (names.find(entity.plan.all, column) or { name = column }).name
    if is_key and decisions.remove(run.session, place, id, column) then
      deciding.touch(run, place, id)
    elseif not (type(key) == "string" and decisions.remove_stray(run.session, place, key, column)) then
      local message = "%s has no decision on %s for the key %s; lm conflicts decisions %s lists those it has"
      error(
        is_key and errors.new(404, message:format(entity.node.name, column, errors.show(text), entity.node.name)) or id
      )
    end
  end)
end

return deciding
