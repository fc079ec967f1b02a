--- What the definitions in lm/hooks/ share.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local paths = require "lm.paths"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local shared = {}

---@type lm.Field
shared.on_error = { "on_error", field.on_error, "What a bad cell or row does. Default: as the connector says." }

---@type lm.Field
shared.pure =
  { "pure", field.boolean, "The result depends on the arguments alone: lm may reuse it, and use all threads." }

--- Text that is compared with cells, or written into them. Its normal form is NFC, like theirs.
shared.text = field.shape("text", function(value)
  return type(value) == "string" and utf8.len(value) ~= nil
end, function(text)
  return values.printed(text) or ""
end)

shared.separator = field.shape("text that is not empty", function(value)
  return value ~= "" and shared.text.fits(value)
end, shared.text.refine)

--- Reports a column that is named twice.
---@param list string[]
---@param path string
---@param report fun(path: string, message: string)
function shared.check_distinct(list, path, report)
  local seen = {}
  for _, name in ipairs(list) do
    if seen[names.caseless(name)] then
      report(path, ("has %s twice; name each column once"):format(errors.show(name)))
    end
    seen[names.caseless(name)] = true
  end
end

---@param flow lm.Flow
---@param hook lm.Declaration
---@param wanted string[]
---@return lm.Column[]
function shared.columns(flow, hook, wanted)
  local columns = {}
  for i, name in ipairs(wanted) do
    columns[i] = flow:column(name, declare.where(hook))
  end
  return columns
end

--- A slot that holds the column in that type.
---@param flow lm.Flow
---@param column lm.Column
---@param type lm.Type
---@return integer
function shared.slot_as(flow, column, type)
  return column.type == type and column.slot or flow:add(steps.cast(column.slot, type, flow.zone))
end

--- Whether only its rows tell which columns a hook leaves.
---@param hook lm.Declaration
---@return boolean
function shared.is_open(hook)
  return hook._kind == "row" and not hook.columns
end

--- Prepares a call of a hook's own function.
---@param hook lm.Declaration
---@param context lm.LandContext
---@param fn function
---@return lm.Call
function shared.call(hook, context, fn)
  local label = hook._where ~= "" and "the hook at " .. paths.show(hook._where) or "the hook"
  return { fn = fn, pure = hook.pure, label = label, settle = context.settle }
end

--- A hook that makes one column of each that it is given.
---@class lm.ColumnHook
---@field summary string
---@field example string
---@field fields? lm.Field[] Besides `column` and `into`.
---@field check? fun(hook: lm.Declaration, report: fun(path: string, message: string))
---@field masks? boolean
---@field rewrite? lm.Rewrite The kernel, if it takes no options; otherwise there is a `step`.
---@field step? fun(column: lm.Column, hook: lm.Declaration, flow: lm.Flow): lm.Step, lm.Type? Default type: text.

---@param given lm.ColumnHook
---@param flow lm.Flow
---@param hook lm.Declaration
local function apply_to_each(given, flow, hook)
  for i, column in ipairs(shared.columns(flow, hook, hook.column)) do
    local step, type
    if given.step then
      step, type = given.step(column, hook, flow)
    else
      step = require("lm.core.hook").rewrite(column.slot, given.rewrite)
    end
    flow:put(hook.into and hook.into[i] or column.name, type or "text", flow:add(step))
  end
end

---@param given lm.ColumnHook
---@return lm.HookDefinition
function shared.for_each_column(given)
  return {
    summary = given.summary,
    example = given.example,
    shorthand = "column",
    fields = {
      { "column", field.columns, "The column to read, or a list of them.", required = true },
      { "into", field.columns, "The column to write, for each that is read. Default: the one read." },
      table.unpack(given.fields or {}),
    },
    masks = given.masks,
    hides = given.masks,
    by_column = true,
    check = function(hook, report)
      if hook.into and #hook.into ~= #hook.column then
        local given_names, columns = names.count(#hook.into, "name"), names.count(#hook.column, "column")
        report("into", ("has %s for %s; give one for each"):format(given_names, columns))
      end
      shared.check_distinct(hook.into or {}, "into", report)
      if given.check then
        given.check(hook, report)
      end
    end,
    apply = function(flow, hook)
      apply_to_each(given, flow, hook)
    end,
  }
end

return shared
