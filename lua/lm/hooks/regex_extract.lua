local declare = require "lm.manifest.declare"
local field = require "lm.manifest.field"
local pattern = require "lm.land.pattern"
local regex = require "lm.core.regex"
local shared = require "lm.land.hook"

--- The group for each column written: the one of its name, else of its position, else the whole match.
---@param hook lm.Declaration
---@return integer[] groups Fewer than the columns, if the pattern lacks some.
local function groups_of(hook)
  local count, named = regex.groups(hook.pattern)
  local groups = {}
  for i, name in ipairs(hook.into or { hook.column }) do
    groups[#groups + 1] = named[name] or i <= count and i or i == 1 and 0 or nil
  end
  return groups
end

---@type lm.HookDefinition
return {
  summary = "Takes what a regular expression's groups match.",
  example = [=[lm.hooks.regex_extract { column = "ref", pattern = [[(\w+)-(\d+)]], into = { "desk", "number" } }]=],
  fields = {
    { "column", field.column, "The column to read.", required = true },
    { "into", field.columns, "A column for each group, in order or by name. Default: the one read." },
    pattern.field,
    { "optional", field.boolean, "Whether a cell that does not match gives nulls. Otherwise it is a bad cell." },
    pattern.ignore_case,
    shared.on_error,
  },
  check = function(hook, report)
    shared.check_distinct(hook.into or {}, "into", report)
    if hook.into and #groups_of(hook) < #hook.into then
      report("into", ("has %d names; give the pattern a group in ( ) for each"):format(#hook.into))
    end
  end,
  apply = function(flow, hook)
    local column, groups = flow:column(hook.column, declare.where(hook)), groups_of(hook)
    local options = { optional = hook.optional, ignore_case = hook.ignore_case }
    local first = flow:step(regex.extract(shared.slot_as(flow, column, "text"), hook.pattern, groups, options), #groups)
    for i, name in ipairs(hook.into or { column.name }) do
      flow:put(name, "text", first + i - 1)
    end
  end,
}
