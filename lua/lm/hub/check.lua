--- Verifies a whole store, as it is at one moment.
local Index = require "lm.change.index"
local Job = require "lm.hub.job"
local Run = require "lm.hub.run"
local audit = require "lm.store.audit"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local names = require "lm.names"
local refresh = require "lm.hub.refresh"
local traces = require "lm.store.traces"

---@class lm.Checked
---@field tables integer
---@field rows integer

--- Every stored table in a node's state: its own, its indexes, its last state and so on.
---@param state table
---@param label string
---@param found { label: string, stored: lm.StoredTable }[]
---@return { label: string, stored: lm.StoredTable }[] found
local function tables_in(state, label, found)
  if math.type(state.segment) == "integer" and state.columns then
    found[#found + 1] = { label = label, stored = state }
    return found
  end
  for _, key in ipairs(names.sorted(state)) do
    if type(state[key]) == "table" then
      tables_in(state[key], key == "table" and label or ("%s %s"):format(label, key), found)
    end
  end
  return found
end

--- Compares a node's indexes with their tables, unless that would take running stored Lua, or the
--- node waits to be computed.
---@param run lm.Run
---@param node lm.Node
---@param problems string[]
local function check_indexes(run, node, problems)
  local state, is_connector = node.state, node.kind == "connector"
  local current = state.fingerprint == node.fingerprint and (is_connector or state.basis == refresh.basis(run, node))
  if not (current and next(state.indexes or {}) and (is_connector or node.needs_code == 0)) then
    return
  end
  node.needs_code = 0 -- A connector's key is made of stored columns.
  local job = Job.new(run, node, false)
  rawset(job, "index", function(_, name, stored, keyer)
    local index = Index.open(run.session, stored, keyer, state.indexes[name])
    if index.entries and not audit.index(run.session, index) then
      problems[#problems + 1] = ("%s: its index %s does not match %s"):format(node.place, name, stored.name)
    end
    return index
  end)
  declare.definition("node", node.kind).indexes(job)
end

---@param session lm.Session
---@param stored lm.StoredTable
---@return string?
local function problem_of(session, stored)
  local read, outcome = pcall(audit.table, session, stored)
  if read then
    return outcome
  end
  local _, message = errors.parts(outcome)
  return message and message:find " is damaged" and "a chunk fails its check" or error(outcome, 0)
end

---@param run lm.Run
---@param problems string[]
local function check_nodes(run, problems)
  local owners = {}
  for _, node in ipairs(run.catalog.nodes) do
    for _, input in pairs(node.inputs) do
      problems[#problems + 1] = not run.catalog:at(input) and ("%s reads %s, which is missing"):format(node.name, input)
        or nil
    end
    for _, one in ipairs(tables_in(node.state, node.place, {})) do
      local problem = problem_of(run.session, one.stored)
      problems[#problems + 1] = problem and ("%s: %s"):format(one.label, problem) or nil
      owners[one.stored.segment] = node.place
    end
  end
  for _, segment in ipairs(run.session.database:run "SELECT id, place FROM segments") do
    if owners[segment.id] ~= segment.place then
      problems[#problems + 1] = ("%s: segment %d belongs to nothing"):format(segment.place, segment.id)
    end
  end
end

---@param run lm.Run
---@return lm.Checked
local function count(run)
  local checked = { tables = 0, rows = 0 }
  for _, node in ipairs(run.catalog.nodes) do
    if node.state.table then
      checked.tables, checked.rows = checked.tables + 1, checked.rows + node.state.table.rows
    end
  end
  return checked
end

---@param hub lm.Hub
---@return lm.Checked
return function(hub)
  local name, checked = hub.store.name, nil
  if not hub.store:exists() then
    errors.raise(404, "there is no store at %s; name one with --store", name)
  end
  Run.rehearse(hub, function(run)
    local problems = audit.file(run.session.database)
    if not problems[1] then
      check_nodes(run, problems)
    end
    for _, node in ipairs(problems[1] and {} or run.catalog.nodes) do
      check_indexes(run, node, problems)
    end
    if problems[1] then
      errors.raise(500, "%s is damaged; restore a copy\n  %s", name, table.concat(problems, "\n  "))
    elseif traces.remaining(run.session) and not hub.store.memory then
      hub.notify(("Traces of removed rows remain in %s until its next run."):format(name))
    end
    checked = count(run)
  end)
  return checked --[[@as lm.Checked]]
end
