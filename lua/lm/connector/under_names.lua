--- Puts an added hook between the steps that show it gathered rows under other names, and take those back.
local copy = require "lm.copy"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local names = require "lm.names"

--- By kind of hook: the field that may have a function of rows, and which of its arguments is the row.
local ROW_FUNCTIONS = {
  cell = { key = "fn", place = 2 },
  filter = { key = "where", place = 1 },
  row = { key = "fn", place = 1 },
}

--- A rename of those columns that turn out to be there. Which ones a function of rows leaves is not known beforehand.
---@param flow lm.Flow
---@param hook lm.Declaration
---@param context lm.LandContext
local function rename_if_there(flow, hook, context)
  for old, new in pairs(hook.map) do
    hook.map[old] = names.find(flow.columns, old) and new
  end
  declare.definition("hook", "rename").apply(flow, hook, context)
end

--- Stops the run if a hook's function asks its row for a column that is kept from it, and would take that for null.
---@param hook lm.Declaration
---@param aside table<string, string>
---@return lm.Declaration
local function watched(hook, aside)
  local at = ROW_FUNCTIONS[hook._kind]
  local fn = at and hook[at.key]
  if not next(aside) or type(fn) ~= "function" or require("lm.call").arity(fn) < at.place then
    return hook
  end
  local own, asked = copy(hook), nil
  local function check()
    if asked then
      local message = "%s: its function reads %s, but in the rows from earlier runs a later hook has put other values "
        .. "under that name; put the added hook after that one"
      errors.raise(409, message, declare.where(hook), errors.show(asked))
    end
  end
  local plain
  local watching = {
    __index = function(row, name)
      local value = plain.__index(row, name)
      asked = asked or value == nil and type(name) == "string" and aside[names.caseless(name)] and name
      return value
    end,
  }
  own[at.key], own.pure =
    function(...)
      local row = select(at.place, ...)
      plain = getmetatable(row)
      watching.__newindex = plain.__newindex
      setmetatable(row, watching)
      return fn(...)
    end, false
  function own._apply(flow, _, context)
    local tally = declare.definition("hook", hook._kind).apply(flow, own, context)
    check()
    flow:each(check)
    return tally
  end
  return own
end

---@param hook lm.Declaration
---@param map table<string, string> From the rows' names to those that it is to see.
---@param aside table<string, string> As `earlier_names` gives it. The hook has to pass these columns on.
---@param is_lost fun(name: string): boolean Whether what it leaves under a name is not to be kept.
---@return lm.Declaration[]
return function(hook, map, aside, is_lost)
  local back = {}
  for old, new in pairs(map) do
    back[new] = old
  end
  local function take_back(flow, rename, context)
    for _, key in ipairs(names.sorted(aside)) do
      local name = aside[key]
      if map[name] and not names.find(flow.columns, map[name]) then
        local message = "%s: the rows from earlier runs would lose %s, which a later hook made; "
          .. 'put the added hook after that one, or have it return the row that it is given, without "columns"'
        errors.raise(409, message, declare.where(hook), errors.show(name))
      end
    end
    local kept = {}
    for _, column in ipairs(flow.columns) do
      kept[#kept + 1] = not is_lost(column.name) and column or nil
    end
    flow.columns = kept
    rename_if_there(flow, rename, context)
  end
  return {
    { _kind = "rename", _where = hook._where, _apply = rename_if_there, map = map },
    watched(hook, aside),
    { _kind = "rename", _where = hook._where, _apply = take_back, map = back },
  }
end
