--- The hub's methods that change a few rows.
local Catalog = require "lm.store.catalog"
local Run = require "lm.hub.run"
local errors = require "lm.errors"
local refresh = require "lm.hub.refresh"

local editing = {}

---@param verb string
---@param node lm.Node
local function expect_editable(verb, node)
  if not node.declaration.key then
    local message = 'hub:%s: connector %s has no key; declare it with mode = "upsert" and key = { ... }'
    errors.raise(400, message, verb, node.name)
  elseif not node.state.table or node.state.fingerprint ~= node.fingerprint then
    local message = "hub:%s: %s has not run as it is now declared; run it first: lm connector run %s"
    errors.raise(409, message, verb, node.name, node.name)
  end
end

---@param rows any
---@return boolean
local function is_list(rows)
  if type(rows) ~= "table" then
    return false
  end
  local position = 0
  for _ in pairs(rows) do
    position = position + 1
    if rows[position] == nil then
      return false
    end
  end
  return true
end

---@param hub lm.Hub
---@param verb "upsert"|"remove"
---@param name string
---@param rows table[]
---@return lm.Summary
function editing.edit(hub, verb, name, rows)
  if not is_list(rows) then
    errors.raise(400, 'hub:%s: got %s; use a list of rows, such as { { id = "1" } }', verb, errors.show(rows))
  elseif not hub.store:exists() then
    hub:find(name, "connector")
  end
  return Run.perform(hub, nil, function(run)
    local node = run.catalog:find(name, "connector")
    expect_editable(verb, node)
    refresh.work_on(run, node, function(job)
      local state, account = job.state, require("lm.connector.edit")[verb](job, rows)
      if #rows > 0 then
        state.read_in_all, state.edited, state.asks_database = state.read_in_all + #rows, true, nil
      end
      return account
    end)
    run.defers = run.outer ~= nil
    run:refresh()
  end)
end

---@param hub lm.Hub
---@param work fun(hub: lm.Hub): any
---@return any ...
function editing.transaction(hub, work)
  if type(work) ~= "function" then
    errors.raise(400, "hub:transaction: got %s; use a function that makes the changes", errors.show(work))
  end
  local results
  Run.perform(hub, nil, function(run)
    run.open = true
    results = table.pack(work(hub))
    run.open, run.defers, run.catalog = false, run.outer ~= nil, Catalog.load(run.session)
    run:refresh()
  end)
  return table.unpack(results, 1, results.n)
end

return editing
