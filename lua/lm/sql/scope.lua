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
---@field inputs? lm.PlanInputs It is for a plan, which has its own names for columns and aggregates.
---@field stand_ins? table<lm.Token[], string> By a subquery's tokens, a SELECT to spell in its place.
---@field collates? boolean The query has named a collation so far.
---@field recalls? integer How many subqueries remember their results so far.
---@field reads lm.Named[] The source of each column that has been read so far. An empty one is not known.

--- Something in a FROM.
---@class lm.Named
---@field alias string
---@field sql string With its alias.
---@field columns lm.SourceColumn[]
---@field place? string
---@field select? lm.Select
---@field query? string It is a table of the statement's own WITH, and this statement gives its rows.
---@field each? string It is this call of json_each.
---@field join string The words before it, in capitals.
---@field on lm.Typed[] Its conditions.
---@field keys { sql: string }[] More results for its SELECT, by which it is looked up.
---@field id? lm.PlanInput The ids of its rows, if a plan needs them.
---@field rowid? lm.PlanInput Likewise their places.
---@field optional? boolean An outer join may leave its row empty.

---@class lm.SourceColumn: lm.Typed
---@field source? lm.Named Absent if USING has made it of two, so that its name alone would be ambiguous.

--- The columns from outside a scope that are read in it. If it is open, it may read more than these.
---@alias lm.OuterReads { [integer]: lm.Typed, is_open: boolean? }

---@class lm.Scope
---@field translation lm.Translation
---@field parent? lm.Scope
---@field sources lm.Named[]
---@field columns lm.SourceColumn[] Those that `*` stands for.
---@field nested? boolean Some of its sources are joined between parentheses, other than the first.
---@field keeps_right? boolean Its FROM has a RIGHT or a FULL join.
---@field outer lm.OuterReads
---@field results table<string, lm.Typed> By their aliases.
---@field windows? table<string, lm.Token[]> Those that its SELECT names.
---@field with? string Its WITH as it was written, if it is the whole statement's.
---@field with_tokens? lm.Token[] Its WITH, wherever it stands.
---@field subqueries lm.Select[] Those that were read in it.
---@field aggregates? boolean An aggregate was called in it.
---@field lacks_plan? boolean One was called that no plan computes.
---@field common table<string, fun(): lm.Typed[], lm.Select?> Reads each table of its WITH.
local Scope = {}
Scope.__index = Scope

local IMPLIED = { ["true"] = "boolean", ["false"] = "boolean", rowid = "bigint", _rowid_ = "bigint", oid = "bigint" }

---@param translation lm.Translation
---@param parent? lm.Scope
---@return lm.Scope
function Scope.new(translation, parent)
  local scope = { translation = translation, parent = parent, sources = {}, columns = {}, results = {}, common = {} }
  scope.outer, scope.subqueries = {}, {}
  return setmetatable(scope, Scope)
end

---@return lm.Scope
function Scope:inner()
  return Scope.new(self.translation, self)
end

---@param tokens lm.Token[]
---@return lm.Select
function Scope:select(tokens)
  local select = self.translation.select(tokens, self)
  table.insert(self.subqueries, select)
  return select
end

--- Whether a subquery here could read the row of a query around it.
---@return boolean
function Scope:sees_row()
  return self.sources[1] ~= nil or self.parent ~= nil and self.parent:sees_row()
end

---@param name string
---@return lm.Typed[] columns
---@return string? place
---@return lm.Select? select
---@return string? query
function Scope:table(name)
  local common = self.common[name:lower()]
  if common then
    local columns, select = common()
    return columns, nil, select, self.with and ("%s SELECT * FROM %s"):format(self.with, typed.name(name))
  elseif not self.parent then
    return self.translation.table(name)
  end
  local owner = self.parent
  while owner and not owner.common[name:lower()] do
    owner = owner.parent
  end
  self.outer.is_open = self.outer.is_open or owner and owner:sees_row()
  return self.parent:table(name)
end

---@param sql string
---@param alias string
---@param columns lm.Typed[]
---@param place? string
---@return lm.Named
function Scope:add(sql, alias, columns, place)
  local source = {
    sql = sql .. " AS " .. typed.name(alias),
    alias = alias,
    columns = {},
    place = place,
    join = "",
    on = {},
    keys = {},
  }
  local inputs = self.translation.inputs
  for i, column in ipairs(columns) do
    local own = { type = column.type, zone = column.zone, name = column.name, stored = place ~= nil, source = source }
    own.sql = inputs
        and inputs:add({ sql = "", type = column.type, zone = column.zone, source = source, place = i }).sql
      or typed.name(alias) .. "." .. typed.name(column.name)
    source.columns[i], self.columns[#self.columns + 1] = own, own
  end
  table.insert(self.sources, source)
  return source
end

---@param column lm.SourceColumn
---@param written? string
---@return lm.Typed
function Scope:use(column, written)
  local place, used = column.source and column.source.place, self.translation.used
  if place and used then
    used[place] = used[place] or {}
    used[place][column.name] = true
  end
  table.insert(self.translation.reads, column.source or {})
  local sql = column.source and not self.translation.inputs and written or column.sql
  local value = { sql = sql, type = column.type, zone = column.zone, name = column.name, stored = column.stored }
  value.operation = column.operation
  local inputs = self.translation.inputs
  return inputs and inputs:read(column, value) or value
end

--- The columns that `*` or `owner.*` stands for.
---@param owner? string
---@return lm.SourceColumn[]
function Scope:columns_of(owner)
  local columns = owner and {} or self.columns
  for _, source in ipairs(owner and self.sources or {}) do
    if source.alias:lower() == (owner or ""):lower() then
      table.move(source.columns, 1, #source.columns, #columns + 1, columns)
    end
  end
  return columns
end

---@param sql string
---@param name string
---@param owner? string
---@param nested? boolean It is written in a subquery, where other names hold.
---@return lm.Typed
---@return boolean? is_column It is known to be a column of a source.
function Scope:column(sql, name, owner, nested)
  for _, column in ipairs(self:columns_of(owner)) do
    if column.name:lower() == name:lower() then
      return self:use(column, sql), true
    end
  end
  local result, inputs = not owner and self.results[name:lower()], self.translation.inputs
  local is_rowid = not result and IMPLIED[name:lower()] == "bigint"
  local rowid = is_rowid and inputs and require("lm.sql.plan.rowid").input(inputs, self, owner)
  if rowid then
    return self:use({ sql = rowid.sql, type = "bigint", name = name, source = rowid.source }, sql), true
  end
  if self.parent and not result then
    local value, is_column = self.parent:column(sql, name, owner, true)
    self.outer[#self.outer + 1] = is_column and { sql = value.sql } or nil
    self.outer.is_open = self.outer.is_open or not is_column and IMPLIED[name:lower()] ~= "boolean"
    return value, is_column
  end
  table.insert(self.translation.reads, {})
  if not result then
    return { sql = sql, type = IMPLIED[name:lower()], name = name }
  end
  -- The result may yet be renamed or converted. A bare constant would be taken for a result's place.
  sql = nested and sql or (result.literal and "ifnull(%s, NULL)" or "(%s)"):format(result.sql)
  return { sql = sql, type = result.type, zone = result.zone, name = name, collated = result.collated }
end

--- The results that `*` or `owner.*` stands for.
---@param owner? string
---@return lm.Typed[]
function Scope:star(owner)
  local results = {}
  for i, column in ipairs(self:columns_of(owner)) do
    results[i] = self:use(column)
  end
  return results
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
