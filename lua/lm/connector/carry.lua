--- Sends the rows that a connector has gathered through the hooks that were added since they landed.
local declare = require "lm.manifest.declare"
local earlier_names = require "lm.connector.earlier_names"
local errors = require "lm.errors"
local fate = require "lm.connector.fate"
local land = require "lm.land.land"
local landing = require "lm.connector.landing"
local late_mask = require "lm.connector.late_mask"
local lineage = require "lm.connector.lineage"
local moves = require "lm.land.moves"
local names = require "lm.names"
local passed = require "lm.connector.passed"
local shared = require "lm.land.hook"
local steps = require "lm.core.step"
local under_names = require "lm.connector.under_names"

--- A hook for rows that lack some columns; nil if it has only those to work on, and so would just write nulls.
---@param hook lm.Declaration
---@param absent table<string, lm.Type> By name without case.
---@return lm.Declaration?
local function without(hook, absent)
  local kept = passed.on_columns(hook, hook.column, hook.into)
  if hook._kind == "rename" then
    kept.map = {}
    for old, new in pairs(hook.map) do
      kept.map[old] = not absent[names.caseless(old)] and new or nil
    end
    return kept
  end
  local has_work = not hook.column or hook._kind == "default"
  for _, name in ipairs(moves.listed(hook.column)) do
    has_work = has_work or not absent[names.caseless(name)]
  end
  return has_work and kept or nil
end

--- Tells the names under which an added hook writes in vain, since the rows have had the hook that drops or overwrites
--- them. Such a column stays for an added hook in between to read, unless the rows need its name.
---@param added lm.AddedHook[]
---@param i integer That hook's position among them.
---@param map table<string, string> From the rows' names to those that it sees.
---@return fun(name: string): boolean
local function lost_names(added, i, map)
  local reader, needed = math.huge, {}
  for j = #added, i + 1, -1 do
    local hook = added[j].hook
    reader = (hook.into or not declare.definition("hook", hook._kind).hides) and added[j].place or reader
  end
  for name in pairs(map) do
    needed[names.caseless(name)] = true
  end
  return function(name)
    local place = fate.ending(name, added[i])
    return place ~= nil and (place <= reader or needed[names.caseless(name)] == true)
  end
end

--- Applies a hook that hides, if the rows turn out to have its column.
---@param flow lm.Flow
---@param hook lm.Declaration
---@param context lm.LandContext
local function apply_if_there(flow, hook, context)
  if names.find(flow.columns, hook.column[1]) then
    declare.definition("hook", hook._kind).apply(flow, hook, context)
  end
end

--- Whether only a function of rows can have made the column of a new hook, whose name may as well be a slip.
---@param added lm.AddedHook
---@param source_columns lm.StoredColumn[]
---@return boolean
local function is_unconfirmed(added, source_columns)
  local name, before = added.hook.column[1], { table.unpack(added.all, 1, added.place - 1) }
  local is_open = false
  for _, hook in ipairs(before) do
    is_open = is_open or shared.is_open(hook)
  end
  return is_open and not (added.again or names.find(source_columns, name) or moves.arrive_at(name, before))
end

--- The added hooks as they apply to the rows, whose lineage it brings up to date.
---@param job lm.Job
---@param added lm.AddedHook[]
---@param rows lm.Flow It gets nulls for the columns that it never had and that those read.
---@param source_columns lm.StoredColumn[] In this run.
---@param is_cut? boolean As in lm.LandContext, of this run's rows.
---@return lm.Declaration[]
local function applicable(job, added, rows, source_columns, is_cut)
  local hooks, absent, masks, state = {}, {}, {}, job.state
  local known = { table.unpack(rows.columns) } ---@type { name: string }[]
  local stored = state.table.columns
  state.lineage = state.lineage or {}
  local held = {} -- The source's columns of which the rows have anything.
  for _, column in ipairs(known) do
    held[names.caseless(column.name)] = true
    for origin in pairs(lineage.origins(state.lineage, column.name)) do
      held[origin] = true
    end
  end
  for _, column in ipairs(source_columns) do
    absent[names.caseless(column.name)] = not held[names.caseless(column.name)] and column.type or nil
  end
  for i, one in ipairs(added) do
    local hook = without(one.hook, absent)
    for _, name in ipairs(hook and moves.listed(hook.column) or {}) do
      local type = absent[names.caseless(name)]
      if type then
        rows:put(name, type, rows:add(steps.constant(type, nil)))
        absent[names.caseless(name)], known[#known + 1] = nil, { name = name }
      end
    end
    local map, own, is_lost = {}, nil, nil
    if hook and hook._kind == "drop" then
      -- The column may be gone, or another may have taken its name.
      local is_taken = moves.arrive_at(hook.column[1], one.later) or one.again and names.find(stored, hook.column[1])
      hook = names.find(known, hook.column[1]) and not is_taken and hook or nil
    elseif hook and hook._kind == "mask" then
      hook = late_mask.hook(one, known, state.lineage)
      if one.again ~= "perhaps" then
        masks[#masks + 1] = { added = one, is_applied = hook ~= nil }
      end
      if hook and (one.again == "perhaps" or one.again and fate.ending(one.hook.column[1], one)) then
        hook._apply = late_mask.apply_to_changed
      end
    elseif hook and hook._kind == "rename" then
      fate.check_rename(hook, one.later)
    elseif hook then
      local aside
      map, aside = earlier_names(one, known, state.lineage, source_columns, stored)
      is_lost = lost_names(added, i, map)
      own = fate.is_in_vain(one) and {} or under_names(hook, map, aside, is_lost)
    end
    own = own or { hook }
    table.move(own, 1, #own, #hooks + 1, hooks)
    state.lineage = lineage.after(state.lineage, own)
    -- An added lookup or function of rows may have made the column. If no new row had it, one of these must.
    if declare.definition("hook", one.hook._kind).hides and not names.find(known, one.hook.column[1]) then
      local is_needed = is_cut and not hook and is_unconfirmed(one, source_columns)
      hooks[#hooks + 1] = setmetatable({ _apply = not is_needed and apply_if_there }, { __index = one.hook })
    end
    local seen = {}
    for _, name in pairs(map) do
      seen[names.caseless(name)] = true
    end
    for _, move in ipairs(moves.of(one.hook)) do
      local is_made = not absent[names.caseless(move[1])]
      local is_known = names.find(known, move[2]) or seen[names.caseless(move[2])]
      if not is_known and is_lost and is_lost(move[2]) then
        state.lineage[names.caseless(move[2])] = {}
      elseif not is_known then
        absent[names.caseless(move[2])], known[#known + 1] =
          not is_made and "text" or nil, is_made and { name = move[2] } or nil
      end
    end
  end
  for _, mask in ipairs(masks) do
    late_mask.check(job, mask.added, state.lineage, mask.is_applied)
  end
  return hooks
end

--- Says why the rows may lack a column that new ones have.
---@param failure any
---@param stored lm.StoredTable
---@return any
local function explained(failure, stored)
  local status, message = errors.parts(failure)
  local start = message and message:match(("^(.-%s has no column .-); "):format(stored.name:gsub("%p", "%%%0")))
  if not (status and start) then
    return failure
  end
  local shown, is_replaced = {}, false
  for i, column in ipairs(stored.columns) do
    shown[i] = errors.show(column.name)
    is_replaced = is_replaced or names.caseless(start:match "has no column (.*)") == names.caseless(shown[i])
  end
  local way = is_replaced and "a later hook has put other values under that name: put the added hook after that one"
    or ("have only %s: put the added hook where the column has one of those names"):format(table.concat(shown, ", "))
  local advice = "%s; its rows from earlier runs cannot be read again, and %s, "
    .. 'or drop those rows by running once with mode = "replace"'
  return errors.new(status, advice:format(start, way))
end

--- A slip in an added hook must not cost rows.
---@param job lm.Job
---@param source_columns lm.StoredColumn[] In this run.
---@param is_cut? boolean As in lm.LandContext, of this run's rows.
---@return lm.StoredTable rows The table itself, or staged rows that the caller drops.
return function(job, source_columns, is_cut)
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
  local hooks = applicable(job, added, rows, source_columns, is_cut)
  local context = landing.context(job, setmetatable({ hooks = hooks }, { __index = connector }), {})
  local landed, result, account = pcall(land, context, rows)
  local flow <close> = landed and result or error(explained(result, stored), 0)
  local staged = landing.stage(job, flow)
  -- An upsert keeps its rejects only until its next run.
  local lost = account().filtered + ((staged.rows == 0 or connector.mode == "upsert") and account().rejected or 0)
  if lost > 0 and not job.options.allow_empty then
    local message = "%s: the added hooks would drop %d of its %s for good; if that is meant, pass --allow-empty"
    errors.raise(409, message, stored.name, lost, count)
  end
  return staged
end
