--- A lookup table for Lua. Used while a node is computed, it shows its table as that run has it, and
--- makes it an input of the node.
local current = require "lm.current"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local fields = require "lm.join.fields"

---@class lm.IndexOptions
---@field table? any A name, or the declaration of a node or a database.
---@field key? string[]
---@field range? table[]
---@field cache? integer
---@field zone? string

--- What answers for an index.
---@class lm.Finder
---@field printing table The metatable of a list of its rows.
---@field get fun(self: lm.Finder, ...): table[]
---@field get_many? fun(self: lm.Finder, probes: any[][]): table[][]
---@field close fun(self: lm.Finder)

---@class lm.IndexState
---@field options lm.IndexOptions
---@field count integer How many values a search takes.
---@field hub? lm.Hub
---@field own? lm.Finder What it has outside a job.
---@field stamp? string Tells which rows those are.
---@field job? lm.Job The one for which...
---@field finder? lm.Finder ...this was last chosen.
---@field released? boolean

--- Its fields are only what was declared, since they count in the fingerprint of a function that uses it.
---@class lm.Index
local Index = {}
Index.__index = Index

---@type table<lm.Index, lm.IndexState>
local states = setmetatable({}, {
  __mode = "k",
  __index = function()
    errors.raise(400, "an index's methods take a colon, as in index:get(...)")
  end,
})

local OPTIONS = field.record {
  { "table", fields.table, "", required = true },
  { "key", field.columns, "" },
  { "range", fields.bounds, "" },
  fields.cache,
  { "zone", field.zone, "" },
}

---@param caller string
---@param given any
---@return lm.IndexOptions
local function checked(caller, given)
  local mistakes = {}
  local function report(path, message)
    mistakes[#mistakes + 1] = ("%s: %s%s"):format(caller, path == "" and "" or path .. ": ", message)
  end
  local options = field.check(OPTIONS, given, "", { report = report })
  if #mistakes == 0 then
    fields.check_table(options.table, "table", options, report)
    if not (options.key or options.range) then
      report("key", "is missing; give a list of columns, or a `range`")
    end
  end
  errors.raise_all(mistakes)
  return options
end

--- The table's name, for one that is stored.
---@param options lm.IndexOptions
---@return string?
local function name_of(options)
  local table = options.table
  if type(table) == "string" then
    return table
  end
  return not fields.is_database(table) and require("lm.manifest.declare").definition("node", table._kind).place(table)
    or nil
end

---@param node lm.Node
---@return string
local function stamp_of(node)
  return ("%s %s %s %s"):format(node.place, node.state.table.segment, node.state.version, node.state.basis)
end

--- What answers outside a job.
---@param state lm.IndexState
---@return lm.Finder
local function own_finder(state)
  local name, hub = name_of(state.options), state.hub
  if state.own then
    return state.own
  elseif not name then
    state.own = require("lm.join.cache").new(state.options)
  elseif hub then
    local flow <close> = hub:reading(function(session, catalog)
      local stored = catalog:table(name)
      -- What a transaction shows may yet be undone, and its version given to other rows.
      state.stamp = not hub.running and stamp_of(catalog:find(name)) or nil
      return require("lm.store.tables").read(session, stored)
    end)
    state.own = require("lm.join.memory").new(flow, state.options)
  else
    errors.raise(
      409,
      "lm.index reads %s only in a hook or other function that a build calls; here, use hub:index",
      name
    )
  end
  return state.own
end

--- Indexes that are alike share one finder in a job, so one may be made for every row.
---@param state lm.IndexState
---@param job lm.Job
---@return lm.Finder
local function job_finder(state, job)
  local options, name, hub = state.options, name_of(state.options), state.hub
  if
    name
    and hub
    and hub ~= job.run.hub
    and (hub.store.path == ":memory:" or hub.store.path ~= job.run.hub.store.path)
  then
    return own_finder(state)
  end
  local node = name and current.depend(job, name)
  if node and state.own and state.stamp == stamp_of(node) then
    return state.own
  end
  local likeness = require "lm.manifest.fingerprint" { name or options.table, options.key, options.range, options.zone }
  if not job.lookups[likeness] and node then
    local flow <close> = job:read(node.state.table)
    job.lookups[likeness] = require("lm.join.memory").new(flow, options)
  elseif not job.lookups[likeness] then
    current.depend_on_database(job)
    job.lookups[likeness] = require("lm.join.cache").new(options)
  end
  return job.lookups[likeness] --[[@as lm.Finder]]
end

---@param state lm.IndexState
---@return lm.Finder
local function choose(state)
  local job = current.job
  if state.released then
    errors.raise(409, "this index was released; make another")
  end
  state.finder, state.job = current.essential(job and job_finder or own_finder, state, job), job
  return state.finder
end

--- The values of a search, which may have been given as one list.
---@param state lm.IndexState
---@param ... any
---@return any ...
local function spread(state, ...)
  local count, first = select("#", ...), ...
  if count == 1 and type(first) == "table" and #first <= state.count and math.type((next(first))) then
    return table.unpack(first, 1, state.count)
  elseif count ~= state.count then
    local message = "index:get: got %s; give %d, one for each column of the key and then each range"
    errors.raise(400, message, require("lm.names").count(count, "value"), state.count)
  end
  return ...
end

--- The matching rows, in their table's order.
---@param ... any One value for each column of the key, and then one for each range.
---@return table[]
function Index:get(...)
  local state = states[self]
  local finder = state.job == current.job and state.finder or choose(state)
  return setmetatable(finder:get(spread(state, ...)), finder.printing)
end

--- The matching rows for each of several searches. A database is asked for them together.
---@param searches any[] Each a value, or a list of them.
---@return table[][]
function Index:get_many(searches)
  if type(searches) ~= "table" then
    errors.raise(400, "index:get_many: got %s; use a list of keys", errors.show(searches))
  end
  local state, probes = states[self], {}
  local finder = choose(state)
  for i = 1, #searches do
    probes[i] = { spread(state, searches[i]) }
  end
  local found = finder.get_many and finder:get_many(probes) or {}
  for i, probe in ipairs(probes) do
    found[i] = setmetatable(found[i] or finder:get(table.unpack(probe, 1, state.count)), finder.printing)
  end
  return found
end

--- The stored table that it reads, as it was given.
---@return string|lm.Declaration
function Index:source()
  return states[self].options.table
end

--- Frees its memory, and its connection.
function Index:close()
  local state = states[self]
  state.own, state.finder, state.released = state.own and state.own:close(), nil, true
end
Index.__close = Index.close

---@return string
function Index:__tostring()
  return "index of " .. (name_of(states[self].options) or "a database")
end

---@param options lm.IndexOptions
---@param hub? lm.Hub
---@return lm.Index
local function new(options, hub)
  local name = name_of(options)
  local index = { table = name or options.table, key = options.key, range = options.range, zone = options.zone }
  index._as = name and not hub and "index" or nil
  states[index] = { options = options, hub = hub, count = #(options.key or {}) + #(options.range or {}) }
  return setmetatable(index, Index)
end

local indexes = {}

---@param given lm.IndexOptions
---@return lm.Index
function indexes.declare(given)
  return new(checked("lm.index", given))
end

---@param hub lm.Hub
---@param table string|lm.Declaration
---@param given lm.IndexOptions
---@return lm.Index
function indexes.of_hub(hub, table, given)
  local options = {}
  for name, value in pairs(type(given) == "table" and given or { key = given }) do
    options[name] = value
  end
  options.table = table
  local index = new(checked("hub:index", options), hub)
  choose(states[index])
  return index
end

return indexes
