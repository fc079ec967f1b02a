--- Works out a join's columns from its declaration and its tables, and finds what is wrong.
local errors = require "lm.errors"
local map = require "lm.manifest.map"
local match = require "lm.match"
local names = require "lm.names"
local ranges = require "lm.join.ranges"

---@class lm.JoinKind
---@field reads "one"|"all"|"each" Of a left row's matches.
---@field only? "matched"|"unmatched" The left rows that it keeps. Default: all.
---@field right_only? boolean Whether it gives the right rows that nothing matched.

---@type table<string, lm.JoinKind>
local KINDS = {
  left = { reads = "each" },
  inner = { reads = "each", only = "matched" },
  right = { reads = "each", only = "matched", right_only = true },
  outer = { reads = "each", right_only = true },
  first = { reads = "one" },
  list = { reads = "all" },
  unmatched = { reads = "one", only = "unmatched" },
}

---@class lm.JoinColumn: lm.Mapped
---@field part? integer On the left: the part of the key that it holds in a right-only row.

---@class lm.JoinSide
---@field role "left"|"right"
---@field table lm.StoredTable
---@field declared table
---@field key? lm.StoredColumn[] Absent when a function gives the key.
---@field mapped lm.JoinColumn[]

--- What counts against `max_rows`, in the rows paired so far.
---@class lm.JoinGrowth
---@field rows integer At most so many come of many-to-many matches.
---@field repeats? boolean Whether a left row can have several matches.

---@class lm.JoinPlan
---@field declaration lm.Declaration
---@field where string What messages call the join.
---@field kind lm.JoinKind
---@field left lm.JoinSide
---@field right lm.JoinSide
---@field ranges lm.Range[]
---@field zone? string
---@field is_direct? boolean Messages name a command's options.
---@field exact boolean Plain numbers match as written.
---@field growth lm.JoinGrowth
---@field in_parts? boolean Its keys are paired a range at a time.

---@param role "left"|"right"
---@param declared table
---@param stored lm.StoredTable
---@param report lm.Report
---@return lm.JoinSide
local function plan_side(role, declared, stored, report)
  local side = { role = role, table = stored, declared = declared }
  side.mapped = map.resolve(declared.map, stored, function(message)
    report(role .. ".map", message)
  end)
  for i, one in ipairs(side.mapped) do
    if select(2, names.find(side.mapped, one.name)) ~= i then
      report(role .. ".map", ("gives two columns the name %s; keep one"):format(errors.show(one.name)))
    end
  end
  if type(declared.key) ~= "function" then
    side.key = {}
    for _, name in ipairs(declared.key or {}) do
      side.key[#side.key + 1] = names.find(stored.columns, name)
        or (names.find(side.mapped, name) or {}).column
        or report(role .. ".key", names.no_column(stored.columns, name, stored.name))
    end
  end
  return side
end

--- Notes the left columns that hold a part of the key in a right-only row.
---@param plan lm.JoinPlan
---@return table<lm.StoredColumn, boolean> lost The right's key columns that would then be nowhere.
local function carry_key(plan)
  local left, lost = plan.left, {}
  for part, column in ipairs(left.key or {}) do
    for _, one in ipairs(left.mapped) do
      one.part = one.column == column and part or one.part
    end
  end
  for part, column in ipairs(not left.key and plan.right.key or {}) do
    local namesake = names.find(left.mapped, column.name)
    if namesake then
      namesake.part = part
    end
    lost[column] = not namesake
  end
  return lost
end

--- Leaves out the right's key, unless a map brings it under a name of its own, and refuses a name on both sides.
---@param plan lm.JoinPlan
---@param report lm.Report
local function choose_columns(plan, report)
  local left, right, kept, is_key, shared = plan.left, plan.right, {}, {}, {}
  local lost = plan.kind.right_only and carry_key(plan) or {}
  for _, column in ipairs(right.key or {}) do
    is_key[column] = not lost[column]
  end
  for _, one in ipairs(right.mapped) do
    local taken = names.find(left.mapped, one.name)
    if not (is_key[one.column] and (taken or not right.declared.map)) then
      kept[#kept + 1], shared[#shared + 1] = one, taken and errors.show(one.name) or nil
    end
  end
  right.mapped = kept
  if #shared > 0 then
    local message = "%s and %s both have %s; rename or leave out "
      .. (plan.is_direct and "the second file's with --map COL=NAME,..." or "one side's in `map`")
    report("right.map", message:format(left.table.name, right.table.name, table.concat(shared, ", ")))
  end
end

---@param plan lm.JoinPlan
---@param report lm.Report
local function check_key_types(plan, report)
  local left, right = plan.left, plan.right
  for i, column in ipairs(left.key and right.key and #left.key == #right.key and left.key or {}) do
    local mismatch = match.mismatch(column, left.table.name, right.key[i], right.table.name)
    if mismatch then
      report("key", mismatch)
    end
  end
end

--- The options of `lm join` that stand for fields.
local OPTIONS = { ["left.key"] = "--on", ["right.key"] = "--on", ["right.map"] = "--map" }

---@class lm.JoinSetting
---@field where string What messages call the join.
---@field left lm.StoredTable
---@field right lm.StoredTable
---@field is_direct? boolean They are a command's files, with no manifest, so text may meet other types.

--- Raises all the mistakes at once.
---@param declaration lm.Declaration
---@param setting lm.JoinSetting
---@return lm.JoinPlan
return function(declaration, setting)
  local plan, mistakes = { declaration = declaration, where = setting.where, kind = KINDS[declaration.kind] }, {}
  local function report(path, message)
    local subject = plan.is_direct and OPTIONS[path] or ("%s: %s"):format(plan.where, path)
    mistakes[#mistakes + 1] = ("%s: %s"):format(subject, message)
  end
  plan.is_direct = setting.is_direct
  plan.exact = declaration.fold == "exact"
  plan.growth = { rows = 0 }
  plan.zone = declaration.zone or setting.left.zone or setting.right.zone
  plan.left = plan_side("left", declaration.left, setting.left, report)
  plan.right = plan_side("right", declaration.right, setting.right, report)
  plan.ranges = ranges.plan(declaration.range, setting.left, setting.right, report)
  local all_found = #mistakes == 0
  if not setting.is_direct then
    check_key_types(plan, report)
  end
  if plan.kind.only == "unmatched" then
    plan.left.mapped, plan.right.mapped = {}, {}
    for i, column in ipairs(setting.left.columns) do
      plan.left.mapped[i] = { column = column, name = column.name }
    end
  elseif all_found and not declaration.into then
    choose_columns(plan, report)
  end
  errors.raise_all(mistakes)
  return plan
end
