--- A query that has no plan often has its bulk in subqueries that group rows. Those that have a plan are run ahead of
--- it, into temporary tables, and SQLite is left with their few rows.
local Tokens = require "lm.sql.tokens"
local all_of = require "lm.sql.plan.all_of"
local core = require "lm.core.sql"
local empty = require "lm.sql.plan.empty"
local errors = require "lm.errors"
local typed = require "lm.sql.typed"

---@alias lm.Planner fun(tokens: lm.Token[], columns: lm.Typed[], given: { kept: lm.KeptColumn[] }): lm.Flow?

--- Each try reads the whole WITH again.
local MOST_TRIED = 16

--- These would tell of the temporary tables.
local TELLING = Tokens.set [[sqlite_temp_schema sqlite_temp_master sqlite_schema sqlite_master changes total_changes
  last_insert_rowid]]

---@param token lm.Token
---@return boolean?
local function is_telling(token)
  return TELLING[(token.value or ""):lower()]
end

--- Whether SQLite would read all of a subquery's rows, and a table can stand for it. None keeps the mark of JSON.
---@param select lm.Select
---@return boolean
local function is_suited(select)
  local groups = false
  for _, arm in ipairs(select.arms) do
    groups = groups or arm.groups ~= nil or arm.scope.aggregates == true
  end
  local has_json = select.sql:find "json" or select.sql:find "%->[^>]"
  for _, column in ipairs(select.columns) do
    if not column.type or column.type == "null" or column.type == "text" and has_json then
      return false
    end
  end
  return groups and not (select.outer[1] or select.outer.is_open)
end

--- A statement that gives a subquery's rows, inside each WITH that is around it.
---@param select lm.Select
---@return lm.Token[]
local function by_itself(select)
  local function around(list, with)
    local text = "(" .. Tokens.of(list):take_all() .. ")"
    local group = table.move(list, 1, #list, 1, { kind = "group", text = text, space = " " })
    return all_of(with or {}, Tokens.split " SELECT * FROM", { group })
  end
  local tokens, scope = around(select.tokens), select.scope.parent
  while scope do
    tokens, scope = scope.with_tokens and around(tokens, scope.with_tokens) or tokens, scope.parent
  end
  return tokens
end

--- The subqueries and the tables of a WITH that a SELECT reads itself.
---@param select lm.Select
---@return lm.Select[]
local function read_by(select)
  local list = all_of(select.scope.subqueries)
  for _, arm in ipairs(select.arms) do
    list = all_of(list, arm.scope.subqueries)
    for _, source in ipairs(arm.scope.sources) do
      list[#list + 1] = source.select
    end
  end
  return list
end

--- Gives the SELECT that reads the rows again; or nil if one has a mistake, which SQLite may never come to.
---@param engine lm.Engine
---@param name string
---@param flow lm.Flow
---@param kept lm.KeptColumn[]
---@return string?
local function store(engine, name, flow, kept)
  local columns, results = {}, {}
  for i, column in ipairs(flow.columns) do
    local value, zone = { sql = typed.name(column.name) }, kept[i].declared_in
    columns[i] = value.sql .. " " .. (zone and core.declared(column.type, zone) or "")
    results[i] = kept[i].is_dotted and empty.undotted(value) or value
  end
  local insert = ("INSERT INTO %s VALUES (%s)"):format(name, ("?"):rep(#columns, ", "))
  local done, failure = xpcall(function()
    engine:execute(("SAVEPOINT ahead; CREATE TABLE %s (%s)"):format(name, table.concat(columns, ", ")))
    for batch in flow:batches() do
      engine:execute(insert, batch)
    end
    engine:execute "RELEASE ahead"
  end, errors.traced)
  flow:close()
  if not done and errors.parts(failure) ~= 400 then
    error(failure, 0)
  end
  return done and ("SELECT %s FROM %s"):format(typed.results(results, flow.columns --[[@as lm.Typed[] ]]), name) or nil
end

--- By the tokens of each subquery that was run, the SELECT that stands for it.
---@param engine lm.Engine
---@param statement lm.Select
---@param plan lm.Planner
---@return table<lm.Token[], string>? stand_ins Nil if it has tried none, and so has left the engine alone.
return function(engine, statement, plan)
  local stand_ins, seen, tried = {}, {}, 0
  ---@param select lm.Select
  local function run(select)
    tried = tried + 1
    local kept = {}
    local flow = plan(by_itself(select), select.columns, { kept = kept })
    stand_ins[select.tokens] = flow and store(engine, ('temp."lm ahead %d"'):format(tried), flow, kept)
    return stand_ins[select.tokens] ~= nil
  end
  local function visit(outer)
    for _, select in ipairs(read_by(outer)) do
      if not seen[select.tokens] then
        seen[select.tokens] = true
        if not (tried < MOST_TRIED and is_suited(select) and run(select)) then
          visit(select)
        end
      end
    end
  end
  if not Tokens.any(statement.tokens, is_telling) then
    visit(statement)
  end
  return tried > 0 and stand_ins or nil
end
