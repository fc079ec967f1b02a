--- What names mean at one place in a query.
local errors = require "lm.errors"
local typed = require "lm.sql.typed"
local values = require "lm.core.value"

--- What is the same throughout a query.
---@class lm.Translation
---@field select fun(tokens: lm.Token[], scope: lm.Scope): lm.Select
---@field table fun(name: string): lm.Typed[], string? A table's columns, and its place if it is the store's.
---@field parameters table<string|integer, any>
---@field used? table<string, table<string, true>> Asks for the rows used to be marked; gets the columns, by place.

--- Something in a FROM.
---@class lm.Named
---@field alias string
---@field columns lm.Typed[]
---@field merged table<string, true> The columns that USING has made one with earlier ones.
---@field place? string

---@class lm.Scope
---@field translation lm.Translation
---@field parent? lm.Scope
---@field sources lm.Named[]
---@field results table<string, lm.Typed> By their aliases.
---@field common table<string, fun(): lm.Typed[]> The columns of each table of its WITH.
local Scope = {}
Scope.__index = Scope

local IMPLIED = { ["true"] = "boolean", ["false"] = "boolean", rowid = "bigint", _rowid_ = "bigint", oid = "bigint" }

---@param translation lm.Translation
---@param parent? lm.Scope
---@return lm.Scope
function Scope.new(translation, parent)
  return setmetatable({ translation = translation, parent = parent, sources = {}, results = {}, common = {} }, Scope)
end

---@return lm.Scope
function Scope:inner()
  return Scope.new(self.translation, self)
end

---@param tokens lm.Token[]
---@return lm.Select
function Scope:select(tokens)
  return self.translation.select(tokens, self)
end

---@param name string
---@return lm.Typed[] columns
---@return string? place
function Scope:table(name)
  local common = self.common[name:lower()]
  if common then
    return common()
  elseif self.parent then
    return self.parent:table(name)
  end
  return self.translation.table(name)
end

---@param source lm.Named
---@param column lm.Typed
---@param sql string
---@return lm.Typed
function Scope:use(source, column, sql)
  local used = source.place and self.translation.used
  if used then
    used[source.place] = used[source.place] or {}
    used[source.place][column.name] = true
  end
  return { sql = sql, type = column.type, zone = column.zone, name = column.name, stored = source.place ~= nil }
end

--- The first column of that name in this scope's own sources.
---@param name string
---@param owner? string
---@return lm.Named?
---@return lm.Typed?
function Scope:find(name, owner)
  name = name:lower()
  for _, source in ipairs(self.sources) do
    for _, column in ipairs((not owner or owner:lower() == source.alias:lower()) and source.columns or {}) do
      if column.name:lower() == name then
        return source, column
      end
    end
  end
end

---@param sql string
---@param name string
---@param owner? string
---@return lm.Typed
function Scope:column(sql, name, owner)
  local source, column = self:find(name, owner)
  local result = not owner and self.results[name:lower()]
  if source and column then
    return self:use(source, column, sql)
  elseif result then
    return { sql = sql, type = result.type, zone = result.zone, name = name }
  end
  return self.parent and self.parent:column(sql, name, owner)
    or { sql = sql, type = IMPLIED[name:lower()], name = name }
end

--- The columns that `*` or `owner.*` stands for.
---@param owner? string
---@return lm.Typed[]
function Scope:star(owner)
  local columns = {}
  for _, source in ipairs(self.sources) do
    for _, column in ipairs(source.columns) do
      if owner and owner:lower() == source.alias:lower() or not owner and not source.merged[column.name:lower()] then
        columns[#columns + 1] = self:use(source, column, "")
      end
    end
  end
  return columns
end

---@param token lm.Token
---@return lm.Typed
function Scope:parameter(token)
  local value = self.translation.parameters[token.number or token.text:sub(2)]
  local text, reason = values.printed(value)
  if value == nil then
    errors.raise(400, "sql: the parameter %s has no value; give it in parameters", token.number or token.text)
  elseif reason or (text or ""):find "%z" then
    errors.raise(400, "sql: the parameter %s %s", token.number or token.text, reason or "holds a NUL")
  end
  return text and typed.constant(value) or { sql = "NULL", type = "null" }
end

return Scope
