--- An export keeps a file in step with a table.
local deliver = require "lm.write.deliver"
local field = require "lm.manifest.field"
local lfs = require "lfs"
local query = require "lm.query"

---@type lm.NodeDefinition
local export = {
  summary = "Writes a table to a file whenever the table changes.",
  example = 'lm.export { table = "Order", to = "orders.csv" }',
  outside = true,
  fields = {
    { "table", field.table, "What to write.", required = true },
    { "to", field.path, "Where. The extension names the format.", required = true },
    { "format", field.name, "The format, if the extension does not name it." },
    { "verbatim", field.boolean, "Do not guard text that a spreadsheet would run." },
    table.unpack(query.fields),
  },
}

function export.check(declaration, report)
  local message = deliver.check(declaration)
  if message then
    report("to", message)
  end
end

function export.place(declaration)
  return declaration.to
end

function export.inputs(declaration)
  return { declaration.table }
end

--- Tells one file from the next of the same name.
---@param path string
---@return string?
local function identity(path)
  local file = lfs.attributes(path)
  return file and ("%d:%d:%d"):format(file.ino, file.size, file.modification)
end

--- The file is put in place after the store commits. If that never happened, the old one is there.
function export.outdated(node)
  local now = identity(node.place)
  return now == nil or now == node.state.replaced
end

function export.compute(job)
  local declaration = job.declaration
  job:protect(declaration.to)
  local flow <close> = query.run(job.session, job:input(declaration.table), declaration)
  if job.dry then
    return nil
  end
  job.state.replaced = identity(declaration.to)
  job:track(flow)
  local verbatim = declaration.verbatim or job.options.verbatim
  local pending = deliver.prepare(flow, { to = declaration.to, format = declaration.format, verbatim = verbatim })
  job:on_commit(pending)
  return { rows = pending.rows, guarded = pending.guarded }
end

function export.facts()
  return {}
end

return export
