--- Reads an expression that SQLite has accepted, and spells it again by type.
local Tokens = require "lm.sql.tokens"
local compare = require "lm.sql.compare"
local errors = require "lm.errors"
local functions = require "lm.sql.functions"
local lookup = require "lm.sql.lookup"
local recall = require "lm.sql.recall"
local typed = require "lm.sql.typed"
local values = require "lm.core.value"

local expression = {}

--- How tightly each operator binds.
local LEVELS = {}
for level, keys in ipairs {
  "OR",
  "AND",
  "",
  "= == != <> IS IN NOT LIKE GLOB REGEXP MATCH BETWEEN ISNULL NOTNULL",
  "< <= > >=",
  "ESCAPE",
  "& | << >>",
  "+ -",
  "* / %",
  "|| -> ->>",
  "COLLATE",
} do
  for key in keys:gmatch "%S+" do
    LEVELS[key] = level
  end
end

local MOST_CASES = 12

local COMPARISONS = Tokens.set "= == != <> < <= > >="
local DIRECTIONS = Tokens.set "ASC DESC NULLS FIRST LAST"
local WINDOW_WORDS = Tokens.set "PARTITION ORDER ROWS RANGE GROUPS"
local NOW = { CURRENT_DATE = "date", CURRENT_TIME = "time", CURRENT_TIMESTAMP = "datetime" }
local RESULTS = { ["||"] = "text", ["->"] = "text", ["->>"] = false }
for key in pairs(Tokens.set "& | << >>") do
  RESULTS[key] = "bigint"
end

--- All of a group, as expressions.
---@param group lm.Token[]
---@param scope lm.Scope
---@return lm.Typed[]
function expression.list(group, scope)
  local tokens = Tokens.of(group)
  local list = tokens:commas(expression.read, scope)
  tokens:finish()
  return list
end

---@class lm.OrderTerm
---@field value lm.Typed
---@field direction string In capitals.
---@field sql? string With its collation and its direction.

--- The terms of an ORDER BY.
---@param tokens lm.Tokens
---@param read fun(): lm.Typed Takes one, without its direction.
---@return lm.OrderTerm[]
function expression.order(tokens, read)
  return tokens:commas(function()
    local value = read()
    local direction = tokens:take_all(DIRECTIONS):upper()
    return { sql = typed.ordered(value).sql .. " " .. direction, value = value, direction = direction }
  end)
end

---@class lm.SqlWindow
---@field partition lm.Typed[]
---@field order lm.OrderTerm[]
---@field frame string
---@field is_based boolean It names another window, of which it does not know the terms.

--- The tokens of a window, with those of the one that it names in place of the name.
---@param group lm.Token[]
---@param named table<string, lm.Token[]>
---@return lm.Token[]
local function written_out(group, named)
  local base = group[1] and not WINDOW_WORDS[group[1].key] and named[(group[1].value or ""):lower()]
  return base and table.move(group, 2, #group, #base + 1, { table.unpack(base) }) or group
end

--- The windows that a SELECT names, in lower case.
---@param tokens lm.Tokens After its results. None is taken.
---@return table<string, lm.Token[]>
function expression.named_windows(tokens)
  local named, ahead = {}, 0
  while tokens:peek(ahead).kind and tokens:peek(ahead).key ~= "SELECT" do
    local key = tokens:peek(ahead).key
    if (key == "WINDOW" or key == "," and next(named)) and tokens:peek(ahead + 2).key == "AS" then
      named[tokens:peek(ahead + 1).value:lower()] = written_out(tokens:peek(ahead + 3), named)
    end
    ahead = ahead + 1
  end
  return named
end

---@param group lm.Token[]
---@param scope lm.Scope
---@return string sql
---@return lm.SqlWindow
function expression.window(group, scope)
  local tokens = Tokens.of(group)
  local is_based = tokens:peek(1).key == "ORDER" or tokens:peek(1).key == "PARTITION"
  local sql, partition, order = is_based and tokens:next().text .. " " or "", {}, {}
  if tokens:take("PARTITION", "BY") then
    partition = tokens:commas(expression.read, scope)
    sql = sql .. "PARTITION BY " .. typed.joined(partition)
  end
  if tokens:take("ORDER", "BY") then
    order = expression.order(tokens, function()
      return expression.read(tokens, scope)
    end)
    sql = sql .. " ORDER BY " .. typed.joined(order)
  end
  local frame = tokens:take_all()
  if frame:upper():find "%f[%a]RANGE .*%d" and not (order[1] and order[1].value.type == "bigint") then
    errors.raise(400, "sql: a RANGE with a distance needs ORDER BY a bigint; use ROWS, or a cast")
  end
  return ("(%s %s)"):format(sql, frame), { partition = partition, order = order, frame = frame, is_based = is_based }
end

---@param name lm.Token
---@param tokens lm.Tokens At its arguments.
---@param scope lm.Scope
---@return lm.Typed
local function read_call(name, tokens, scope)
  local inside = Tokens.of(tokens:next())
  if name.key == "CAST" then
    local value = expression.read(inside, scope)
    inside:take "AS"
    return functions.cast(value, inside:take_all():upper())
  end
  local call =
    { name = name.value:lower(), before = inside:take "DISTINCT" or inside:take "ALL" or inside:take "*" or "" }
  call.arguments, call.after = inside:commas(expression.read, scope), ""
  inside:finish()
  if tokens:peek(1).kind == "group" and tokens:take "FILTER" then
    call.filter = expression.list({ table.unpack(tokens:next(), 2) }, scope)[1]
    call.after = (" FILTER (WHERE %s)"):format(call.filter.sql)
  end
  if tokens:peek(1).kind and tokens:peek(1).kind ~= "symbol" and tokens:take "OVER" then
    local window, named = tokens:next(), scope.windows or {}
    local group = window.kind == "group" and written_out(window, named) or named[window.value:lower()] or { window }
    local sql, terms = expression.window(group, scope)
    call.after, call.window, call.may_collate = call.after .. " OVER " .. sql, terms, scope.translation.collates
  end
  local function make(one)
    scope.aggregates = scope.aggregates or not one.window and functions.is_aggregate(one)
    local inputs = scope.translation.inputs
    return inputs and inputs:call(one, scope) or functions.call(one)
  end
  return functions.made_of_parts(call, make)
end

--- The conditions of a CASE on a column, if they are few. One that gives only constants has none, since a formula
--- remembers its result for each value.
---@param tests lm.Typed[] The column, and then what it is compared with.
---@param results lm.Typed[]
---@return lm.Typed[]?
local function equalities(tests, results)
  local conditions, varies = {}, false
  for i = 2, tests[1].name and #tests <= MOST_CASES and #tests or 0 do
    conditions[#conditions + 1] = typed.equals_constant(tests[1], tests[i])
  end
  for _, result in ipairs(results) do
    varies = varies or not (result.literal or result.type == "null")
  end
  return varies and #conditions == #tests - 1 and conditions or nil
end

---@param tokens lm.Tokens After CASE.
---@param scope lm.Scope
---@return lm.Typed
local function read_case(tokens, scope)
  local tests, results = { tokens:peek().key ~= "WHEN" and expression.read(tokens, scope) or { sql = "" } }, {}
  while tokens:take "WHEN" do
    tests[#tests + 1] = expression.read(tokens, scope)
    tokens:take "THEN"
    results[#results + 1] = expression.read(tokens, scope)
  end
  results[#results + 1] = tokens:take "ELSE" and expression.read(tokens, scope) or { sql = "NULL", type = "null" }
  tokens:take "END"
  if tests[1].sql ~= "" then
    compare.align(tests)
  end
  local case, arms = typed.unify(results), {}
  local conditions = tests[1].sql == "" and { table.unpack(tests, 2) } or equalities(tests, results)
  case.operation = conditions and { "CASE", conditions, results }
  for i = 2, #tests do
    arms[i - 1] = ("WHEN %s THEN %s"):format(tests[i].sql, results[i - 1].sql)
  end
  case.sql = ("CASE %s %s ELSE %s END"):format(tests[1].sql, table.concat(arms, " "), results[#results].sql)
  return case
end

---@param group lm.Token
---@param scope lm.Scope
---@return lm.Typed
local function read_group(group, scope)
  if Tokens.is_select(group) then
    local select = scope:select(group)
    local first, inputs = select.columns[1], scope.translation.inputs
    return inputs and inputs:subquery("scalar", select)
      or select.columns[2] and compare.row_of(select)
      or { sql = recall(select), type = first.type, zone = first.zone }
  end
  local items = expression.list(group, scope)
  local value = items[2] and { items = items } or items[1]
  value.sql, value.chain = "(" .. typed.joined(items) .. ")", nil
  return value
end

---@param text string
---@return lm.Typed
local function read_number(text)
  local whole = (text:find "^%-?%d+$" or text:find "[xX]") and tonumber(text)
  local value = math.type(whole) == "integer" and whole or values.convert(text, "numeric")
  local number = value and typed.constant(value) or typed.call("lm_decimal", "numeric", typed.constant(text))
  number.spelled = text
  return number
end

---@param token lm.Token A prefix operator.
---@param tokens lm.Tokens
---@param scope lm.Scope
---@return lm.Typed
local function read_prefixed(token, tokens, scope)
  if token.key == "-" and tokens:peek().kind == "number" then
    return read_number("-" .. tokens:next().text)
  end
  local value = expression.read(tokens, scope, token.key == "NOT" and LEVELS.AND or LEVELS.COLLATE)
  if token.key == "-" then
    local operand = { sql = "(" .. value.sql .. ")", type = value.type, operation = value.operation }
    return typed.arithmetic("-", typed.constant(0), operand)
  elseif token.key == "+" and value.spelled and value.type == "bigint" then
    -- In ORDER BY and GROUP BY it still names a result.
    return value
  end
  local type = token.key == "NOT" and "boolean" or token.key == "~" and "bigint" or value.type
  return {
    sql = token.key .. " " .. value.sql,
    type = type,
    zone = value.zone,
    operation = token.key == "NOT" and { "NOT", value } or nil,
  }
end

---@param tokens lm.Tokens
---@param scope lm.Scope
---@return lm.Typed
local function read_operand(tokens, scope)
  local token = tokens:next()
  if token.kind == "group" then
    return read_group(token, scope)
  elseif token.kind == "number" then
    return read_number(token.text)
  elseif token.kind == "parameter" then
    return scope:parameter(token)
  elseif token.kind == "string" and tokens:peek().key ~= "." then
    return typed.constant(token.value)
  elseif token.kind == "blob" or token.key == "NULL" then
    return { sql = token.text, type = token.key and "null" }
  elseif token.kind == "symbol" or token.key == "NOT" then
    return read_prefixed(token, tokens, scope)
  elseif token.key == "CASE" then
    return read_case(tokens, scope)
  elseif token.key == "EXISTS" then
    local select, inputs = scope:select(tokens:next()), scope.translation.inputs
    return inputs and inputs:subquery("exists", select, inputs)
      or { sql = "EXISTS (" .. select.sql .. ")", type = "boolean" }
  elseif NOW[token.key] then
    return functions.plain(NOW[token.key])
  elseif tokens:peek().kind == "group" then
    return read_call(token, tokens, scope)
  end
  local first, owner = tokens.at - 1, nil
  while tokens:take "." do
    owner, token = token, tokens:next()
  end
  return scope:column(tokens:since(first), token.value, owner and owner.value)
end

---@param operator string
---@param left lm.Typed
---@param tokens lm.Tokens
---@param scope lm.Scope
---@return lm.Typed
local function read_among(operator, left, tokens, scope)
  local group = tokens:next()
  if group.kind ~= "group" then
    group = Tokens.split("SELECT * FROM " .. group.text .. (tokens:peek().kind == "group" and tokens:next().text or ""))
  end
  local is_select, inputs = Tokens.is_select(group), scope.translation.inputs
  if is_select and inputs then
    local found = inputs:subquery("among", left, scope:select(group))
    return operator == "IN" and found or typed.negated(found)
  end
  local among = is_select and { compare.row_of(scope:select(group)) } or expression.list(group, scope)
  return compare.among(operator, left, among, is_select)
end

---@param left lm.Typed
---@param tokens lm.Tokens At an operator.
---@param scope lm.Scope
---@param first integer The first of the translation's reads that belongs to `left`.
---@return lm.Typed
local function read_operation(left, tokens, scope, first)
  local negation = tokens:take "NOT" or ""
  local key = tokens:next().key --[[@as string]]
  local operator, level = negation .. key, LEVELS[key]
  if key == "COLLATE" then
    scope.translation.collates = true
    local collation, inputs = tokens:next(), scope.translation.inputs
    local sql = left.sql .. " COLLATE " .. collation.text
    local value = { sql = sql, type = left.type, zone = left.zone, name = left.name, collated = true }
    return inputs and inputs:collated(value, left, collation.value) or value
  elseif key:find "NULL$" then
    return compare.binary(operator == "ISNULL" and "IS " or "IS NOT ", left, { sql = "NULL", type = "null" })
  elseif key == "IN" then
    return read_among(operator, left, tokens, scope)
  elseif key == "IS" then
    local is_negated, is_distinct = tokens:take "NOT" ~= nil, tokens:take("DISTINCT", "FROM") ~= nil
    operator = is_negated == is_distinct and "IS " or "IS NOT "
  end
  local reads = scope.translation.reads
  local middle, right = #reads, expression.read(tokens, scope, level)
  if key == "BETWEEN" and tokens:take "AND" then
    return compare.between(operator, { left, right, expression.read(tokens, scope, level) })
  elseif COMPARISONS[key] or key == "IS" and right.type ~= "boolean" then
    if left.uncollated or right.uncollated then
      left, right = scope.translation.inputs:without_case(scope, left, right)
    end
    local test = compare.binary(operator, left, right)
    local by_side = test.sides
      and { table.move(reads, first, middle, 1, {}), table.move(reads, middle + 1, #reads, 1, {}) }
    test.sources = by_side and { left.name and by_side[1][1] or {}, right.name and by_side[2][1] or {} }
    test.lookups = by_side and lookup.of(test.sides, by_side, scope) or nil
    return test
  elseif level == LEVELS["+"] or level == LEVELS["*"] then
    return typed.arithmetic(key, left, right)
  elseif key == "LIKE" or key == "GLOB" then
    return compare.by_pattern(key, left, right, negation ~= "")
  end
  local type = RESULTS[key] == nil and "boolean" or RESULTS[key] or nil
  local lookups, more = left.lookups or {}, right.lookups or {}
  table.move(more, 1, #more, #lookups + 1, lookups)
  return {
    sql = ("%s %s %s"):format(left.sql, operator, right.sql),
    type = type,
    lookups = key == "AND" and lookups or nil,
    operation = { operator, left, right },
  }
end

--- Keeps the collation of a decimal or a time from ordering and grouping text that is computed from it.
---@param value lm.Typed
---@return lm.Typed
local function sealed(value)
  local leaks = value.type == "text" and not (value.literal or value.collated) and value.sql:find 'COLLATE "?lm_'
  return leaks and not value.sql:find "%) COLLATE BINARY%)*$" and typed.bytewise(value.sql) or value
end

---@param tokens lm.Tokens
---@param scope lm.Scope
---@param above? integer Stop at an operator that binds no more tightly than this.
---@return lm.Typed
function expression.read(tokens, scope, above)
  local first, inputs = #scope.translation.reads + 1, scope.translation.inputs
  local folded = inputs and inputs.folded
  local function finished(value)
    if inputs and inputs.folded > folded then
      inputs:note_around_folded(value)
    end
    return sealed(value)
  end
  local value = finished(read_operand(tokens, scope))
  while (LEVELS[tokens:peek().key] or 0) > (above or 0) do
    value = finished(read_operation(value, tokens, scope, first))
  end
  return value
end

return expression
