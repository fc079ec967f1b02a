--- Reads a SELECT that SQLite has accepted, and spells it again so that all in it goes by type.
local Tokens = require "lm.sql.tokens"
local expression = require "lm.sql.expression"
local from = require "lm.sql.from"
local lookup = require "lm.sql.lookup"
local typed = require "lm.sql.typed"

---@class lm.Select
---@field sql string
---@field tokens lm.Token[]
---@field scope lm.Scope
---@field columns lm.Typed[] Each with a name.
---@field arms lm.Arm[]
---@field order? lm.OrderTerm[]
---@field limit? lm.Typed
---@field offset? lm.Typed
---@field outer? lm.OuterReads Absent in one that a plan has put together.
---@field uses? integer How many sources it is.

--- One SELECT of a compound, or one row of a VALUES.
---@class lm.Arm
---@field operator? string Such as UNION, before it.
---@field head string
---@field columns lm.Typed[]
---@field results lm.Typed[] Its columns in the types of the whole.
---@field tail string
---@field scope lm.Scope
---@field unnamed? boolean
---@field distinct? boolean
---@field where? lm.Typed
---@field outer_in_where? integer How many of its reads from outside are in that.
---@field groups? lm.Typed[]
---@field having? lm.Typed
---@field bounds? table<lm.PlanInput, integer> From a plan: no row is wanted in which one of these is higher.

local CLAUSES = Tokens.set "SELECT VALUES FROM WHERE GROUP HAVING WINDOW ORDER LIMIT UNION INTERSECT EXCEPT"
local COMPOUNDS = Tokens.set "UNION INTERSECT EXCEPT"
local HINTS = Tokens.set "AS NOT MATERIALIZED"

--- How often a recursive table is read, as its types widen from null to bigint, numeric and text.
local WIDENINGS = 4

--- The clause that starts with `keyword`, if it comes next.
---@param tokens lm.Tokens
---@param keyword string
---@return lm.Tokens?
local function clause(tokens, keyword)
  if not tokens:take(keyword) then
    return nil
  end
  local list = {}
  while tokens:peek().kind do
    local key = tokens:peek().key
    local is_other = key == "FROM" and tokens:peek(-1).key == "DISTINCT"
      or key == "WINDOW" and tokens:peek(2).key ~= "AS"
    if CLAUSES[key] and not is_other then
      break
    end
    list[#list + 1] = tokens:next()
  end
  return Tokens.of(list)
end

--- Reads one result, or all that a `*` stands for.
---@param tokens lm.Tokens
---@param scope lm.Scope
---@param aliases table<string, lm.Typed> Gets it, if it has one.
---@return lm.Typed[]
local function read_result(tokens, scope, aliases)
  local first = tokens.at
  local owner = tokens:peek(2).key == "*" and tokens:peek(1).key == "." and tokens:next().value or nil
  if tokens:take "*" or tokens:take(".", "*") then
    return scope:star(owner)
  end
  local column = expression.read(tokens, scope)
  column.written = tokens:since(first):lower()
  column.name = column.name or tokens:since(first, true)
  if tokens:take "AS" or tokens:peek().kind and tokens:peek().key ~= "," then
    column.name = tokens:next().value
    aliases[column.name:lower()] = aliases[column.name:lower()] or column
  end
  return { column }
end

---@param tokens lm.Tokens
---@param arm lm.Arm
local function read_results(tokens, arm)
  local aliases = {}
  for _, columns in ipairs(tokens:commas(read_result, arm.scope, aliases)) do
    table.move(columns, 1, #columns, #arm.columns + 1, arm.columns)
  end
  tokens:finish()
  arm.scope.results = aliases
  typed.name_results(arm.columns)
end

--- The clauses that follow FROM.
---@param tokens lm.Tokens
---@param arm lm.Arm
---@return string
local function read_conditions(tokens, arm)
  local scope = arm.scope
  local where, tests = clause(tokens, "WHERE"), scope.translation.used and from.marks(scope) or {}
  if where then
    local before = #scope.outer
    arm.where = expression.list(where.list, scope)[1]
    arm.outer_in_where = #scope.outer - before
    table.insert(tests, 1, lookup.condition(arm.where))
  end
  local groups, having = clause(tokens, "GROUP"), clause(tokens, "HAVING")
  arm.groups = groups and expression.list({ table.unpack(groups.list, 2) }, scope)
  for i, term in ipairs(arm.groups or {}) do
    arm.groups[i] = term.uncollated and scope.translation.inputs:without_case(scope, term) or term
  end
  arm.having = having and expression.list(having.list, scope)[1]
  local sql = (tests[1] and " WHERE " .. table.concat(tests, " AND ") or "")
    .. (arm.groups and " GROUP BY " .. typed.joined(arm.groups) or "")
    .. (arm.having and " HAVING " .. arm.having.sql or "")
  local windows = clause(tokens, "WINDOW")
  return sql
    .. (
      windows
        and " WINDOW " .. typed.joined(windows:commas(function()
          local name = windows:next().text
          windows:take "AS"
          return { sql = name .. " AS " .. expression.window(windows:next(), scope) }
        end))
      or ""
    )
end

--- Adds the arms of one SELECT or VALUES.
---@param tokens lm.Tokens
---@param scope lm.Scope
---@param arms lm.Arm[]
---@param operator string What comes before it.
local function read_arms(tokens, scope, arms, operator)
  local rows = clause(tokens, "VALUES")
  if rows then
    for i, row in ipairs(rows:commas(rows.next)) do
      local head, columns = i == 1 and operator .. "VALUES (" or ", (", expression.list(row, scope)
      for place, column in ipairs(columns) do
        column.name = "column" .. place
      end
      arms[#arms + 1] = { head = head, columns = columns, results = {}, tail = ")", scope = scope, unnamed = true }
    end
    return
  end
  local results, sources = assert(clause(tokens, "SELECT")), clause(tokens, "FROM")
  local head = "SELECT " .. (results:take "DISTINCT" or results:take "ALL" or "")
  local arm =
    { operator = operator, head = head, columns = {}, scope = scope:inner(), distinct = head == "SELECT DISTINCT " }
  local parts = sources and from.read(sources, arm.scope)
  arm.scope.windows = expression.named_windows(tokens)
  read_results(results, arm)
  local conditions = read_conditions(tokens, arm)
  arm.tail, arms[#arms + 1] = (parts and " FROM " .. from.spell(parts) or "") .. conditions, arm
end

--- Gives each column one type in all arms.
---@param arms lm.Arm[]
---@return lm.Typed[] columns
---@return string sql
local function unify(arms)
  local columns, converted, parts = {}, {}, {}
  for place, first in ipairs(arms[1].columns) do
    converted[place] = {}
    for i, arm in ipairs(arms) do
      converted[place][i] = arm.columns[place]
    end
    columns[place] = typed.unify(converted[place])
    columns[place].name = first.name
  end
  for i, arm in ipairs(arms) do
    local results = {}
    for place in ipairs(arm.columns) do
      results[place] = converted[place][i]
    end
    arm.results = results
    local listed = arm.unnamed and typed.joined(results) or typed.results(results, arm.columns)
    parts[i] = (arm.operator or "") .. arm.head .. listed .. arm.tail
  end
  return columns, table.concat(parts, " ")
end

--- The name that a term is, in lower case, unless a table's comes before it. Parentheses change nothing.
---@param term lm.Typed
---@param list lm.Token[]
---@param at integer Where the term starts.
---@return string?
local function bare_name(term, list, at)
  if list[at].kind == "group" and term.name then
    return bare_name(term, list[at], 1)
  end
  return term.name and (list[at + 1] or {}).key ~= "." and term.name:lower() or nil
end

--- The place of the result that a term of ORDER BY names, if it does.
---@param term lm.Typed
---@param name? string
---@param written string
---@param arms lm.Arm[]
---@return integer?
local function place_of(term, name, written, arms)
  if term.spelled and term.type == "bigint" then
    return math.tointeger(tonumber(term.literal))
  end
  for _, arm in ipairs(arms) do
    for place, column in ipairs(arm.columns) do
      local is_compound = arms[2] and (column.written == written or column.name:lower() == name)
      if is_compound or arm.scope.results[name] == column then
        return place
      end
    end
  end
end

---@param tokens lm.Tokens After ORDER.
---@param arms lm.Arm[]
---@param columns lm.Typed[]
---@return lm.OrderTerm[]
local function read_order(tokens, arms, columns)
  tokens:take "BY"
  local terms = expression.order(tokens, function()
    local first = tokens.at
    local term = expression.read(tokens, arms[1].scope)
    local name = bare_name(term, tokens.list, first)
    if term.uncollated and not arms[2] then
      term.uncollated = arms[1].scope.results[name] or term.uncollated
      return (arms[1].scope.translation.inputs:without_case(arms[1].scope, term))
    end
    local place = not term.collated and place_of(term, name, tokens:since(first):lower(), arms)
    local column = columns[place]
    return column and { sql = tostring(place), type = column.type, zone = column.zone, place = place } or term
  end)
  tokens:finish()
  return terms
end

local read_select

--- One table of a WITH. It is read when it is first needed, since others may come before it and use it.
---@param tokens lm.Tokens
---@param scope lm.Scope
---@return fun(): lm.Typed Gives it as SQL.
local function read_common(tokens, scope)
  local first, name = tokens.at, tokens:next().value
  local names = tokens:peek().kind == "group" and Tokens.of(tokens:next()):commas(Tokens.next) or {}
  tokens:take_all(HINTS)
  local head, body = tokens:since(first), tokens:next()
  local columns, select, reading, recurs
  local function learn(found)
    local same = columns ~= nil
    for i, column in ipairs(found) do
      same = same and columns[i].type == column.type
      found[i] = { sql = "", type = column.type, zone = column.zone, name = names[i] and names[i].value or column.name }
    end
    columns = found
    return same
  end
  local function resolve()
    recurs = recurs or reading
    for _ = 1, (reading or select) and 0 or WIDENINGS do
      reading = true
      select = read_select(body, scope, not columns and learn or nil)
      reading = false
      if learn(select.columns) or not recurs then
        break
      end
    end
    return columns or {}, not recurs and select or nil
  end
  scope.common[name:lower()] = resolve
  return function()
    resolve()
    return { sql = ("%s (%s)"):format(head, select.sql) }
  end
end

---@param list lm.Token[]
---@param outer lm.Scope
---@param on_first? fun(columns: lm.Typed[]) Gets the columns of the first arm, before the others are read.
---@return lm.Select
function read_select(list, outer, on_first)
  local tokens, scope, arms = Tokens.of(list), outer:inner(), {}
  local with = tokens:take("WITH", "RECURSIVE") or tokens:take "WITH"
  local common, spellers = {}, with and tokens:commas(read_common, scope) or {}
  scope.with = with and not outer.parent and tokens:since(1, true) or nil
  scope.with_tokens = with and table.move(list, 1, tokens.at - 1, 1, {})
  for i, spell in ipairs(spellers) do
    common[i] = spell()
  end
  read_arms(tokens, scope, arms, "")
  if on_first then
    on_first { table.unpack(arms[1].columns) }
  end
  while COMPOUNDS[tokens:peek().key] do
    read_arms(tokens, scope, arms, tokens:next().key .. " " .. (tokens:take "ALL" or ""))
  end
  local columns, sql = unify(arms)
  local order, limit = clause(tokens, "ORDER"), clause(tokens, "LIMIT")
  local select = { columns = columns, arms = arms, order = order and read_order(order, arms, columns) }
  select.tokens, select.scope, select.outer = list, scope, scope.outer
  if limit then
    local counts = limit:commas(expression.read, scope)
    select.limit = counts[#counts]
    select.offset = counts[2] and counts[1] or limit:take "OFFSET" and expression.read(limit, scope) or nil
  end
  tokens:finish()
  select.sql = ("%s%s %s"):format(with or "", typed.joined(common), sql)
    .. (select.order and " ORDER BY " .. typed.joined(select.order) or "")
    .. (select.limit and " LIMIT " .. select.limit.sql or "")
    .. (select.offset and " OFFSET " .. select.offset.sql or "")
  select.sql = (scope.translation.stand_ins or {})[list] or select.sql
  return select
end

return read_select
