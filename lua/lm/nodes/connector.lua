--- A connector lands one source in one table.
local declare = require "lm.manifest.declare"
local field = require "lm.manifest.field"
local names = require "lm.names"

---@type lm.NodeDefinition
local connector = {
  summary = "Lands a file or a table, and types it with hooks.",
  example = 'lm.connector { name = "erp", from = lm.csv "erp.csv" }',
  fields = {
    { "name", field.node_name, "Connector `due-partner` fills table `t_due_partner`.", required = true },
    field.description,
    { "from", field.declared("source", 'a source such as lm.csv "file.csv"'), "What it reads.", required = true },
    { "hooks", field.list(field.declared("hook", "a hook from lm.hooks"), 0), "Run in order on every row." },
    { "zone", field.zone, "Where times without an offset were written. Default: UTC." },
    field.scopes,
    { "on_error", field.on_error, "What a bad cell or row does.", default = "stop" },
    {
      "mode",
      field.choice { "replace", "append", "upsert" },
      "Whether a run's rows replace the table's, follow them, or replace those with the same `key`.",
      default = "replace",
    },
    { "key", field.columns, "The columns that tell its rows apart, after the hooks. No key may be null or repeated." },
  },
}

function connector.check(declaration, report)
  if declaration.mode == "upsert" and not declaration.key then
    report("key", 'is missing; mode = "upsert" needs the columns that tell rows apart, such as key = { "id" }')
  elseif declaration.mode == "append" and declaration.key then
    report("key", 'does not go with mode = "append", which keeps every row; use mode = "upsert"')
  end
end

function connector.piecemeal(declaration)
  return declaration.key ~= nil or declaration.mode == "append"
end

function connector.indexes(job)
  return job.declaration.key and require("lm.connector.keyed").index(job)
end

function connector.place(declaration)
  return names.table("t_", declaration.name)
end

function connector.inputs(declaration)
  local inputs = {}
  for _, hook in ipairs(declaration.hooks or {}) do
    inputs[#inputs + 1] = hook._kind == "lookup" and type(hook.table) == "string" and hook.table or nil
  end
  return inputs
end

--- A connector runs again when a table that its hooks look up has changed, unless that would lose
--- rows or edits which its source does not hold.
function connector.follows(run, node, basis)
  local state = node.state
  if not state.table or state.fingerprint ~= node.fingerprint then
    return false
  elseif node.declaration.mode == "replace" and not state.edited then
    return true
  end
  local note = "%s looks up a table that has changed; the rows already in %s keep what they found"
  if node.declaration.mode == "replace" then
    note = note .. ", since a run would drop their edits (lm connector run %s)"
  end
  run.hub.notify(note:format(node.name, node.place, node.name))
  state.basis = basis
  run.catalog:save(node)
  return false
end

function connector.outdated(node)
  local from, appends = node.declaration.from, node.declaration.mode == "append"
  local source = declare.definition("source", from._kind) --[[@as lm.SourceDefinition]]
  return not (source.unchanged and source.unchanged(from, node.state.seen or {}, appends))
end

function connector.compute(job)
  return require("lm.connector.compute")(job)
end

---@param account lm.Account
function connector.facts(account)
  if account.removed then
    return { names.count(account.removed, "row") .. " removed" }
  end
  local facts = { names.count(account.read, "row") .. " read" }
  for _, what in ipairs { "added", "filtered", "rejected" } do
    facts[#facts + 1] = account[what] > 0 and names.count(account[what], what, what) or nil
  end
  facts[#facts + 1] = account.emptied > 0 and names.count(account.emptied, "cell") .. " emptied" or nil
  facts[#facts + 1] = account.skipped > 0 and names.count(account.skipped, "line") .. " skipped" or nil
  return facts
end

return connector
