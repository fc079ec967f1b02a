--- An export keeps a file, an object or a database's table in step with a table.
local field = require "lm.manifest.field"
local lfs = require "lfs"
local target = require "lm.export.target"

---@type lm.NodeDefinition
local export = {
  summary = "Writes a table to a file, to S3 or to a database whenever the table changes.",
  example = 'lm.export { table = "Order", to = "orders.csv" }',
  outside = true,
  fields = { { "table", field.table, "What to write.", required = true }, table.unpack(target.fields) },
  check = target.check,
}

function export.place(declaration)
  local written = declaration.table
  return target.place(declaration --[[@as lm.ExportOptions]], type(written) == "table" and written.name or written)
end

function export.inputs(declaration)
  return { declaration.table }
end

--- An export is committed after the store is. If that never happened, the file is not the one that
--- was written, as after an edit, and for any other target the store has no note of it.
--- `--verbatim`, or the lack of it, also calls for writing it again.
function export.outdated(node, asked)
  local options = node.declaration --[[@as lm.ExportOptions]]
  if not target.database(options, "") and not node.state.verbatim ~= not asked.verbatim then
    return true
  elseif target.kind(options) == "file" then
    local now = require("lm.core.write").version(node.place)
    return now == nil or now ~= node.state.written
  end
  local path = (target.database(options, "") or {}).path
  return node.state.unconfirmed ~= nil or path ~= nil and not lfs.attributes(path)
end

--- Notes that the export is in place, unless a later run has taken it over.
---@param job lm.Job
local function confirm(job)
  job.run.hub.store:write(function(session)
    local catalog = require("lm.store.catalog").load(session)
    local node = catalog:at(job.node.place)
    if node and node.state.unconfirmed == job.run.transaction then
      local state = node.state
      state.inserted = state.inserting and state.inserting.checksum or state.inserted
      state.unconfirmed, state.inserting = nil, nil
      catalog:save(node)
    end
    return nil
  end)
end

function export.compute(job)
  local options = job.declaration --[[@as lm.ExportOptions]]
  local request =
    require("lm.export.request").new(job.session, job.run.catalog, job:input(job.declaration.table), options, job)
  if job.dry then
    request:read():close()
    return nil
  end
  local pending = request:prepare()
  job:on_commit(pending)
  job.state.verbatim = job.options.verbatim or nil
  if target.kind(options) == "file" then
    job.state.written = pending.version
  else
    job.state.unconfirmed = job.run.transaction
    job:on_commit {
      commit = function()
        confirm(job)
      end,
      close = function() end,
    }
  end
  return { rows = pending.rows, guarded = pending.guarded }
end

function export.facts()
  return {}
end

return export
