--- Reads a FROM clause into a scope.
local Tokens = require "lm.sql.tokens"
local compare = require "lm.sql.compare"
local expression = require "lm.sql.expression"
local functions = require "lm.sql.functions"
local lookup = require "lm.sql.lookup"
local typed = require "lm.sql.typed"

local from = {}

--- Sources are spelled last, since a WHERE may add to them.
---@alias lm.FromPart string|lm.Named|table

local JOINS = Tokens.set ", JOIN NATURAL LEFT RIGHT FULL OUTER INNER CROSS"
local NO_ALIAS = Tokens.set "ON USING NOT INDEXED"

---@param tokens lm.Tokens
---@return string?
local function read_alias(tokens)
  local key = tokens:peek().key
  if tokens:take "AS" or tokens:peek().kind and not (JOINS[key] or NO_ALIAS[key]) then
    return tokens:next().value
  end
end

--- Joins between parentheses. With an alias they are one source.
---@param group lm.Token
---@param alias? string
---@param scope lm.Scope
---@return lm.FromPart[]
local function read_nested(group, alias, scope)
  local is_first = not scope.sources[1]
  local inner = alias and scope.parent:inner() or scope
  local parts = from.read(Tokens.of(group), inner)
  scope.nested = scope.nested or alias ~= nil or not is_first
  if not alias then
    return { "(", parts, ")" }
  end
  local columns = typed.name_results(inner:star())
  return { scope:add(("(SELECT %s FROM %s)"):format(typed.results(columns), from.spell(parts)), alias, columns) }
end

---@param tokens lm.Tokens
---@param scope lm.Scope
---@return lm.FromPart
local function read_source(tokens, scope)
  local token = tokens:next()
  local sql, columns, place, select, query
  if token.kind == "group" and not Tokens.is_select(token) then
    return read_nested(token, read_alias(tokens), scope)
  elseif token.kind == "group" then
    select = scope.parent:select(token)
    sql, columns = "(" .. select.sql .. ")", select.columns
  else
    local first = tokens.at - 1
    token = tokens:take "." and tokens:next() or token
    sql, columns, place, select, query = tokens:since(first), scope:table(token.value)
    if tokens:peek().kind == "group" then
      sql = ("%s(%s)"):format(sql, typed.joined(expression.list(tokens:next(), scope)))
    end
  end
  local alias = read_alias(tokens) or token.value or "lm source " .. #scope.sources
  tokens:take("NOT", "INDEXED")
  local source = scope:add(sql, alias, columns, place)
  source.select, source.query, source.each = select, query, sql:lower():match "^json_each%(" and sql
  if select then
    select.uses = (select.uses or 0) + 1
  end
  return source
end

---@param columns lm.Typed[]
---@param name string
---@param first integer
---@param last integer
---@return integer?
local function place_of(columns, name, first, last)
  for place = first, last do
    if columns[place].name:lower() == name:lower() then
      return place
    end
  end
end

--- Spells a USING as an ON, which can go by type, and makes one column of each pair.
---@param scope lm.Scope
---@param join string In capitals.
---@param first integer The first of the scope's columns that is on the right.
---@param last integer The last of them that comes before the left side.
---@param names? table[] Tokens. Default: all that both sides have.
---@return lm.Typed[] tests
local function merge(scope, join, first, last, names)
  local columns, tests = scope.columns, {}
  for _, named in ipairs(names or table.move(columns, first, #columns, 1, {})) do
    local name = named.value or named.name
    local left, right = place_of(columns, name, last + 1, first - 1), place_of(columns, name, first, #columns)
    if left and right then
      local a, b = scope:use(columns[left]), scope:use(table.remove(columns, right))
      tests[#tests + 1] = compare.binary("=", a, b)
      local one = join:find "FULL" and functions.plain("coalesce", a, b) or join:find "RIGHT" and b or a
      columns[left] = {
        sql = one.sql,
        type = one.type,
        zone = one.zone,
        stored = one.stored,
        operation = one.operation,
        name = a.name,
      }
    end
  end
  return tests
end

--- The ON of an inner join that a RIGHT or FULL one may follow. If a part of it is constant and false, SQLite 3.40
--- gives no rows at all. It takes no subquery for a constant, so each part gets one, but for those that find rows.
---@param condition lm.Typed
---@param scope lm.Scope
---@return string
local function never_constant(condition, scope)
  local name, left, right = table.unpack(condition.operation or {})
  if name == "AND" then
    return never_constant(left, scope) .. " AND " .. never_constant(right, scope)
  end
  for _, read in ipairs(condition.sources or {}) do
    for _, source in ipairs(scope.sources) do
      if read == source then
        return "(" .. condition.sql .. ")"
      end
    end
  end
  return ("CASE WHEN (SELECT 1) THEN %s END"):format(condition.sql)
end

---@param tokens lm.Tokens The whole clause.
---@param scope lm.Scope
---@return lm.FromPart[]
function from.read(tokens, scope)
  local parts, before = {}, #scope.columns
  for _, token in ipairs(tokens.list) do
    scope.keeps_right = scope.keeps_right or token.key == "RIGHT" or token.key == "FULL"
  end
  while tokens:peek().kind do
    local join, natural = tokens:take_all(JOINS):upper():gsub("NATURAL", "")
    local first, lefts = #scope.columns + 1, #scope.sources
    local part = read_source(tokens, scope)
    local last, tests = scope.sources[#scope.sources], {}
    local on = tokens:take "ON" and { expression.read(tokens, scope) } or {}
    if
      on[1]
      and scope.keeps_right
      and not (scope.translation.inputs or join:find "LEFT" or join:find "RIGHT" or join:find "FULL")
    then
      on[1] = { sql = never_constant(on[1], scope), lookups = on[1].lookups }
    end
    if natural > 0 or tokens:take "USING" then
      on = merge(scope, join, first, before, natural == 0 and tokens:next() or nil)
    end
    -- Parentheses around the first joins change nothing.
    if lefts > 0 then
      last.join, last.on = join, on
    end
    for i, test in ipairs(on) do
      tests[i] = lookup.condition(test)
    end
    for place, source in ipairs(scope.sources) do
      source.optional = source.optional
        or join:find "FULL" ~= nil
        or join:find(place > lefts and "LEFT" or "RIGHT") ~= nil
    end
    parts[#parts + 1] = { join, part, tests[1] and "ON " .. table.concat(tests, " AND ") }
  end
  return parts
end

---@param part lm.FromPart
---@return string
function from.spell(part)
  if type(part) == "string" then
    return part
  elseif part.alias then
    return lookup.source(part)
  end
  local texts = {}
  for i, inner in ipairs(part) do
    texts[i] = from.spell(inner)
  end
  return table.concat(texts, " ")
end

--- Conditions that mark the rows of a scope's tables. Each is a subquery that uses every source, so
--- SQLite tests it last, on the rows that meet all the others.
---@param scope lm.Scope
---@return string[]
function from.marks(scope)
  local needed, marks = {}, {}
  for i, source in ipairs(scope.sources) do
    needed[i] = source.columns[1]
  end
  for _, source in ipairs(scope.sources) do
    local mark = "(SELECT lm_mark(%s, %s._rowid_, 1, %s))"
    marks[#marks + 1] = source.place
      and mark:format(typed.string(source.place), typed.name(source.alias), typed.joined(needed))
  end
  return marks
end

return from
