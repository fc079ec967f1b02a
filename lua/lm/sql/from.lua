--- Reads a FROM clause into a scope.
local Tokens = require "lm.sql.tokens"
local expression = require "lm.sql.expression"
local typed = require "lm.sql.typed"

local from = {}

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
---@return string
local function read_nested(group, alias, scope)
  local inner = alias and scope.parent:inner() or scope
  local sql = "(" .. from.read(Tokens.of(group), inner) .. ")"
  if alias then
    table.insert(scope.sources, { alias = alias, columns = inner:star(), merged = {} })
  end
  return sql .. (alias and " AS " .. typed.name(alias) or "")
end

---@param tokens lm.Tokens
---@param scope lm.Scope
---@return string
local function read_source(tokens, scope)
  local token, source = tokens:next(), { merged = {} }
  local sql
  if token.kind == "group" and not Tokens.is_select(token) then
    return read_nested(token, read_alias(tokens), scope)
  elseif token.kind == "group" then
    local select = scope.parent:select(token)
    sql, source.columns = "(" .. select.sql .. ")", select.columns
  else
    local first = tokens.at - 1
    token = tokens:take "." and tokens:next() or token
    sql, source.columns, source.place = tokens:since(first), scope:table(token.value)
    if tokens:peek().kind == "group" then
      sql = ("%s(%s)"):format(sql, typed.joined(expression.list(tokens:next(), scope)))
    end
  end
  source.alias = read_alias(tokens) or token.value or "lm source " .. #scope.sources
  tokens:take("NOT", "INDEXED")
  table.insert(scope.sources, source)
  return sql .. " AS " .. typed.name(source.alias)
end

--- Notes which columns of the last source are one with those of an earlier source.
---@param scope lm.Scope
---@param names lm.Token[]|nil Default: all that an earlier source has.
local function merge(scope, names)
  local last = scope.sources[#scope.sources]
  for _, named in ipairs(names or last.columns) do
    local name = (named.value or named.name):lower()
    local first, column = scope:find(name)
    if first and column and first ~= last then
      last.merged[name] = true
      scope:use(first, column, "")
      scope:column("", name, last.alias)
    end
  end
end

---@param tokens lm.Tokens The whole clause.
---@param scope lm.Scope
---@return string
function from.read(tokens, scope)
  local parts = {}
  while tokens:peek().kind do
    local join = tokens:take_all(JOINS)
    parts[#parts + 1] = join .. " " .. read_source(tokens, scope)
    if tokens:take "ON" then
      parts[#parts + 1] = "ON " .. expression.read(tokens, scope).sql
    elseif tokens:take "USING" then
      parts[#parts + 1] = "USING " .. tokens:peek().text
      merge(scope, tokens:next())
    elseif join:upper():find "NATURAL" then
      merge(scope)
    end
  end
  return table.concat(parts, " ")
end

--- Conditions that mark the rows of a scope's tables. Each is a subquery that uses every source, so
--- SQLite tests it last, on the rows that meet all the others.
---@param scope lm.Scope
---@return string[]
function from.marks(scope)
  local needed, marks = {}, {}
  for i, source in ipairs(scope.sources) do
    needed[i] = { sql = typed.name(source.alias) .. "." .. typed.name(source.columns[1].name) }
  end
  for _, source in ipairs(scope.sources) do
    local mark = "(SELECT lm_mark(%s, %s._rowid_, 1, %s))"
    marks[#marks + 1] = source.place
      and mark:format(typed.string(source.place), typed.name(source.alias), typed.joined(needed))
  end
  return marks
end

return from
