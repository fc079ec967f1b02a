--- Sends the rows that a connector has gathered through the hooks that were added since they landed.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local land = require "lm.land.land"
local landing = require "lm.connector.landing"
local names = require "lm.names"
local passed = require "lm.connector.passed"
local steps = require "lm.core.step"

---@param named? string|string[]
---@return string[]
local function listed(named)
  return type(named) == "table" and named or { named }
end

--- A mask whose column the rows no longer have, as one on what became of that; nil if nothing did.
---@param hook lm.Declaration
---@param connector lm.Declaration
---@param columns { name: string }[]
---@return lm.Declaration?
local function mask_in_place(hook, connector, columns)
  local name = (hook.into or hook.column)[1]
  for _, other in ipairs(connector.hooks) do
    for old, new in pairs(other._kind == "rename" and not names.find(columns, name) and other.map or {}) do
      name = names.caseless(old) == names.caseless(name) and new or name
    end
  end
  return names.find(columns, name) and passed.on_columns(hook, { name })
end

--- The hooks that have something to work on. One that reads only what the rows never had would just write nulls.
---@param job lm.Job
---@param added lm.Declaration[]
---@param rows lm.Flow It gets nulls for such columns where a hook reads others too.
---@param source_columns lm.StoredColumn[] In this run.
---@return lm.Declaration[]
local function applicable(job, added, rows, source_columns)
  local hooks, absent = {}, {}
  local known = { table.unpack(rows.columns) } ---@type { name: string }[]
  for _, column in ipairs(source_columns) do
    local is_new = not (names.find(job.state.source_columns, column.name) or names.find(known, column.name))
    absent[names.caseless(column.name)] = is_new and column.type or nil
  end
  for _, hook in ipairs(added) do
    local definition, read, lacking = declare.definition("hook", hook._kind), listed(hook.column), {}
    for _, name in ipairs(read) do
      lacking[#lacking + 1] = absent[names.caseless(name)] and name or nil
    end
    local is_idle = read[1] and #lacking == #read
    for _, name in ipairs(is_idle and {} or lacking) do
      rows:put(name, absent[names.caseless(name)], rows:add(steps.constant(absent[names.caseless(name)], nil)))
      absent[names.caseless(name)], known[#known + 1] = nil, { name = name }
    end
    if not is_idle and definition.hides and not names.find(known, read[1]) then
      hooks[#hooks + 1] = definition.masks and mask_in_place(hook, job.declaration, known) or nil
    elseif not is_idle then
      hooks[#hooks + 1] = hook
    end
    for _, name in pairs(hook._kind == "rename" and hook.map or listed(hook.into)) do
      if not names.find(known, name) then
        absent[names.caseless(name)], known[#known + 1] =
          is_idle and "text" or nil, not is_idle and { name = name } or nil
      end
    end
  end
  return hooks
end

--- A slip in an added hook must not cost rows.
---@param job lm.Job
---@param source_columns lm.StoredColumn[] In this run.
---@return lm.StoredTable rows The table itself, or staged rows that the caller drops.
return function(job, source_columns)
  local connector, stored = job.declaration, job.state.table --[[@as lm.StoredTable]]
  local added, same = passed.lacking(connector, job.state.hooks or {})
  local count = names.count(stored.rows, "row")
  if not same then
    local note = "%s keeps %s from earlier runs, which cannot be read again: only added hooks apply to them"
    job.notify(note:format(stored.name, count))
  end
  if #added == 0 then
    return stored
  end
  local rows = job:read(stored, { hidden = { "id", "file", "line" } })
  local hooks = applicable(job, added, rows, source_columns)
  local flow <close>, account =
    land(landing.context(job, setmetatable({ hooks = hooks }, { __index = connector }), {}), rows)
  local staged = landing.stage(job, flow)
  -- An upsert keeps its rejects only until its next run.
  local lost = account().filtered + ((staged.rows == 0 or connector.mode == "upsert") and account().rejected or 0)
  if lost > 0 and not job.options.allow_empty then
    local message = "%s: the added hooks would drop %d of its %s for good; if that is meant, pass --allow-empty"
    errors.raise(409, message, stored.name, lost, count)
  end
  return staged
end
