--- Fits the rules in an entity's `columns` to its plan, and finds those that cannot apply.
local errors = require "lm.errors"
local names = require "lm.names"

local rules = {}

--- A column's rules as the fusing step takes them.
---@class lm.ColumnRule
---@field path? string Where it is declared, such as "columns.amount".
---@field prefer? string A source's table.
---@field pick? "majority"|"longest"|"min"|"max"|"newest"|"follow"|"function"
---@field other? integer The column that `newest` or `follow` names.
---@field picker? function
---@field same? function
---@field tolerance? string
---@field ignore? string[]
---@field is_quiet? boolean
---@field is_followed? boolean

local MEASURED = { bigint = true, numeric = true, date = true, timestamp = true }
local COMPARING = { "conflicts", "tolerance", "ignore", "same", "pick", "follow" }

--- The tables that hold a column, each once.
---@param column lm.FusedColumn
---@return string[]
function rules.holders(column)
  local holders, seen = {}, {}
  for _, held in ipairs(column.held) do
    local name = held.source.table.name
    holders[#holders + 1], seen[name] = not seen[name] and name or nil, true
  end
  return holders
end

--- Says that a column is no number, date or time, and what would make it one.
---@param column lm.FusedColumn
---@return string
local function unmeasured(column)
  local message = ("needs numbers, dates or times, and %s is %s"):format(column.name, column.type)
  for _, held in ipairs(column.held) do
    if held.column.type == "text" then
      local advice = "%s; type %s in %s with lm.hooks.parse_number or lm.hooks.parse_date"
      return advice:format(message, held.column.name, held.source.table.name)
    end
  end
  return message .. "; leave the rule out"
end

---@param column lm.FusedColumn
---@param declared table
---@param report lm.Report
local function check_type(column, declared, report)
  local for_text = "is for text, and %s is %s; use %s"
  if declared.tolerance and not MEASURED[column.type] then
    report("tolerance", unmeasured(column))
  end
  if declared.ignore and column.type ~= "text" then
    report("ignore", for_text:format(column.name, column.type, "`tolerance` or `same`"))
  end
  if declared.pick == "longest" and column.type ~= "text" then
    report("pick", '"longest" ' .. for_text:format(column.name, column.type, '"max"'))
  elseif (declared.pick == "min" or declared.pick == "max") and column.type:find "%]$" then
    report("pick", ("%s holds lists, which have no order; use a function"):format(column.name))
  end
end

---@param plan lm.EntityPlan
---@param rule lm.ColumnRule
---@param declared table
---@param report lm.Report
local function add_pick(plan, rule, declared, report)
  local pick = declared.pick
  local other = declared.follow or type(pick) == "table" and pick.newest
  if not other then
    -- A stored declaration has `true` where it had a function.
    rule.pick, rule.picker = type(pick) == "string" and pick or pick and "function", pick
    return
  end
  local path, column, position = declared.follow and "follow" or "pick.newest", names.find(plan.columns, other)
  if not column then
    report(path, names.no_column(plan.columns, other, "the fused entity " .. plan.declaration.name))
  elseif not declared.follow and not MEASURED[column.type] then
    report(path, unmeasured(column))
  else
    rule.pick, rule.other = declared.follow and "follow" or "newest", position
  end
end

---@param plan lm.EntityPlan
---@param column lm.FusedColumn
---@param declared table
---@param report lm.Report
---@return lm.ColumnRule?
local function rule_of(plan, column, declared, report)
  local rule = { same = declared.same, tolerance = declared.tolerance, ignore = declared.ignore }
  rule.is_quiet = declared.conflicts == false or nil
  check_type(column, declared, report)
  add_pick(plan, rule, declared, report)
  if declared.prefer then
    local holders = rules.holders(column)
    rule.prefer = holders[names.which_table(holders, declared.prefer)]
    if not rule.prefer then
      local message = "%s is not a source of %s; %s"
      report(
        "prefer",
        message:format(errors.show(declared.prefer), column.name, names.advice(declared.prefer, holders))
      )
    end
  end
  return next(rule) and rule
end

--- Reports the rules of a column that takes only a few.
---@param declared table
---@param is_key boolean?
---@param report lm.Report
local function refuse_rules(declared, is_key, report)
  local why = is_key and "a match column is never a conflict; it takes only `label`, `description` and `prefer`"
    or "a lookup's column has one source; it takes only `label` and `description`"
  for _, name in ipairs { "prefer", table.unpack(COMPARING) } do
    if declared[name] ~= nil and not (is_key and name == "prefer") then
      report(name, why)
    end
  end
end

--- Puts the ruled columns first, each after the one that it follows.
---@param plan lm.EntityPlan
---@param report lm.Report
local function order_columns(plan, report)
  local order, placed = {}, {}
  local function place(position, chain)
    local column = plan.columns[position]
    local rule = column.rule or {}
    chain = chain and chain .. " follows " .. column.name or column.name
    if placed[position] == false then
      report(rule.path .. ".follow", ("goes in a circle (%s); let one of them choose for itself"):format(chain))
    elseif not placed[position] then
      placed[position] = false
      if rule.pick == "follow" then
        local leader = plan.columns[rule.other]
        leader.rule = leader.rule or {}
        leader.rule.is_followed = true
        place(rule.other, chain)
      end
      order[#order + 1], placed[position] = position, true
    end
  end
  for _, ruled in ipairs { true, false } do
    for position, column in ipairs(plan.columns) do
      if (column.rule ~= nil) == ruled then
        place(position)
      end
    end
  end
  plan.order, plan.is_ruled = order, plan.columns[order[1]].rule ~= nil
end

--- Sets each column's `rule`, and the plan's `order`, `is_ruled` and `described`.
---@param plan lm.EntityPlan
---@param report lm.Report
function rules.plan(plan, report)
  local all, declared_all = plan.all, plan.declaration.columns
  for _, name in ipairs(names.sorted(declared_all)) do
    local declared, path, column = declared_all[name], "columns." .. name, names.find(all, name)
    local function report_field(field, message)
      report(path .. "." .. field, message)
    end
    if not column then
      report(path, names.no_column(all, name, plan.declaration.name))
    elseif plan.described[column.name] then
      report(path, ("names %s a second time; give all its rules in one place"):format(column.name))
    else
      ---@cast column lm.FusedColumn
      plan.described[column.name] = declared
      if column.is_key or not column.held then
        refuse_rules(declared, column.is_key, report_field)
        declared = { prefer = column.is_key and declared.prefer or nil }
      end
      column.rule = column.held and rule_of(plan, column, declared, report_field)
      if column.rule then
        column.rule.path = path
      end
    end
  end
  order_columns(plan, report)
end

return rules
