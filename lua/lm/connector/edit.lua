--- Upserts and removals from Lua.
local declare = require "lm.manifest.declare"
local families = require "lm.land.families"
local errors = require "lm.errors"
local keyed = require "lm.connector.keyed"
local land = require "lm.land.land"
local landing = require "lm.connector.landing"
local moves = require "lm.land.moves"
local names = require "lm.names"
local segments = require "lm.store.segments"
local steps = require "lm.core.step"
local subset = require "lm.change.subset"

local edit = {}

--- Whether a column's values are all typed already, as lm.decimal or lm.date are.
---@param rows table[]
---@param name string
---@return boolean
local function is_typed(rows, name)
  local typed = false
  for _, row in ipairs(rows) do
    local value = type(row) == "table" and row[name]
    if type(value) == "string" then
      return false
    end
    typed = typed or value ~= nil
  end
  return typed
end

--- Lands rows as if the connector's source had given them. A typed value is not spelled as text
--- first, because the hook that reads its column may expect another spelling.
---@param job lm.Job
---@param verb string
---@param rows table[]
---@param hooks lm.Declaration[]?
---@param given? lm.StoredColumn[] The rows' columns. Default: the source's.
---@return lm.Flow
---@return fun(): lm.Account
local function landed(job, verb, rows, hooks, given)
  local columns = {}
  for i, column in ipairs(given or job.state.source_columns) do
    local stored = names.find(job.state.table.columns, column.name)
    local keeps_type = stored and stored.type ~= "text" and is_typed(rows, column.name)
    columns[i] = { name = column.name, type = not keeps_type and column.type or nil }
  end
  local from = { _as = "source", _kind = "hub:" .. verb, _where = "", columns = columns }
  function from.fn()
    return ipairs(rows)
  end
  local connector = { hooks = hooks or {}, on_error = verb == "remove" and "stop" or nil }
  local context = landing.context(job, setmetatable(connector, { __index = job.declaration }), {})
  return land(context, require("lm.connectors.rows").open(from, context))
end

---@param job lm.Job
---@param rows table[]
---@return lm.Account
function edit.upsert(job, rows)
  local flow <close>, account = landed(job, "upsert", rows, job.declaration.hooks)
  require("lm.connector.merge").bring(job, flow)
  return account()
end

--- The hooks that have a part in making the key. Others, such as a filter on another column, would
--- be misled by rows that hold nothing else.
---@param connector lm.Declaration
---@param with_rows boolean Also those that see whole rows, of which this cannot be told.
---@return lm.Declaration[]
local function key_hooks(connector, with_rows)
  local family, of_key, hooks = families(connector.hooks or {}), {}, {}
  for _, name in ipairs(connector.key) do
    of_key[family(name)] = true
  end
  for _, hook in ipairs(connector.hooks or {}) do
    local definition = declare.definition("hook", hook._kind)
    local involved = with_rows and not hook.column and definition.opaque ~= nil and definition.opaque(hook)
    for _, group in ipairs { moves.listed(hook.column), table.unpack(moves.of(hook)) } do
      for _, name in ipairs(group) do
        involved = involved or of_key[family(name)] and not definition.whole_rows
      end
    end
    hooks[#hooks + 1] = involved and setmetatable({ on_error = "stop" }, { __index = hook }) or nil
  end
  return hooks
end

--- Whether rows are the table's rather than the source's: they name a column that only hooks make.
---@param job lm.Job
---@param rows table[]
---@return boolean
local function are_as_stored(job, rows)
  for name in pairs(type(rows[1]) == "table" and rows[1] or {}) do
    local made = type(name) == "string" and not names.find(job.state.source_columns, name)
    if made and names.find(job.state.table.columns, name) then
      return true
    end
  end
  return false
end

--- Stages the rows to remove. A row hook may shape the key, so it is asked; but one that cannot take
--- a row which holds only a key, or drops it, is passed by.
---@param job lm.Job
---@param rows table[]
---@return lm.StoredTable
---@return lm.Account
local function stage_keys(job, rows)
  local staged, account
  local function stage(hooks, columns)
    local flow <close>, count = landed(job, "remove", rows, hooks, columns)
    staged, account = landing.stage(job, flow), count()
  end
  local function stage_with_row_hooks()
    stage(key_hooks(job.declaration, true))
    assert(account.filtered == 0)
  end
  if are_as_stored(job, rows) then
    stage({}, job.state.table.columns)
    return staged, account
  end
  local taken, failure = pcall(job.session.store.write, job.session.store, stage_with_row_hooks)
  if failure == "not enough memory" or errors.parts(failure) == 500 then
    error(failure, 0)
  elseif not taken then
    stage(key_hooks(job.declaration, false))
  end
  return staged, account
end

---@param job lm.Job
---@param rows table[]
---@return lm.Account
function edit.remove(job, rows)
  local staged, account = stage_keys(job, rows)
  keyed.check(job, staged)
  local keys = job:read(staged)
  for _, name in ipairs(job.declaration.key) do
    local own, stored = keys:column(name), names.find(job.state.table.columns, name) --[[@as lm.StoredColumn]]
    keys:put(name, stored.type, keys:add(steps.cast(own.slot, stored.type, staged.zone)))
  end
  account.removed = job:patch(keyed.index(job):fetch(subset.values(keys, keyed.key(job, keys)))).size
  segments.drop(job.session, staged.segment)
  return account
end

return edit
