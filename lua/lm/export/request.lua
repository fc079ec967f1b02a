--- One export on its way: which rows go where. `lm export` and a manifest's export share it.
local deliver = require "lm.write.deliver"
local errors = require "lm.errors"
local names = require "lm.names"
local paths = require "lm.paths"
local protect = require "lm.export.protect"
local query = require "lm.query"
local target = require "lm.export.target"

---@class lm.ExportRequest
---@field session lm.Session
---@field catalog lm.Catalog
---@field stored lm.StoredTable
---@field options lm.ExportOptions
---@field title string The name of what is written.
---@field database? lm.Declaration The table to write, unless it is a file or an object.
---@field job? lm.Job For a manifest's export, which replaces what it wrote before without being told.
local Request = {}
Request.__index = Request

--- Raises if the target is something that lm reads.
---@param session lm.Session
---@param catalog lm.Catalog
---@param stored lm.StoredTable
---@param options lm.ExportOptions
---@param job? lm.Job
---@return lm.ExportRequest
function Request.new(session, catalog, stored, options, job)
  local title = assert(catalog:at(stored.name)).name
  local database = target.database(options, title)
  if not database or database.path then
    protect(session.store, catalog, database and database.path or options.to, database and "sqlite")
  end
  local request = { session = session, catalog = catalog, stored = stored, options = options, job = job }
  request.title, request.database = title, database
  return setmetatable(request, Request)
end

--- The chosen rows, anew at each call.
---@param changes? lm.Query What to ask differently.
---@return lm.Flow
function Request:read(changes)
  return query.run(self.session, self.stored, setmetatable(changes or {}, { __index = self.options }))
end

--- The rows to write, with their progress shown.
---@param marked? boolean With the hidden slot `conflicts`, if the columns leave that out.
---@return lm.Flow
function Request:rows(marked)
  local chosen, conflicts = self.options.columns or {}, names.find(self.stored.columns, "_conflicts")
  local adds = marked and chosen[1] and conflicts and conflicts.type == "conflicts"
  for _, name in ipairs(chosen) do
    adds = adds and names.find(self.stored.columns, name) ~= conflicts
  end
  local flow = self:read(adds and { columns = table.move(chosen, 1, #chosen, 2, { "_conflicts" }) } or nil)
  if adds then
    flow.hidden.conflicts = table.remove(flow.columns, 1).slot
  end
  if self.job then
    self.job:track(flow)
  end
  return flow
end

--- Refuses more rows than a format holds, before any is written.
---@param most integer
---@private
function Request:expect_at_most(most)
  if self.stored.rows <= most then
    return
  end
  local rows = 0
  for batch in self:read({ columns = { self.stored.columns[1].name }, sort = {} }):batches() do
    rows = rows + batch:size()
  end
  if rows > most then
    local message = "cannot write %s to %s: a sheet holds %s under its header; choose fewer, or export CSV"
    errors.raise(400, message, names.count(rows, "row"), self:name(), names.count(most, "row"))
  end
end

--- What messages call the target.
---@return string
function Request:name()
  return paths.show(target.place(self.options, self.title))
end

--- Writes all that can be written without changing what others see.
---@return lm.Pending
function Request:prepare()
  if self.database then
    return require("lm.export.table").prepare(self)
  end
  local options, job = self.options, self.job
  local to = options.to --[[@as string]]
  local format = assert(deliver.format(options --[[@as lm.Target]]))
  local upload = paths.is_url(to) and require("lm.export.upload").new(options) or nil
  if not (job or options.force) and (upload and upload:exists() or require("lfs").attributes(to, "mode") == "file") then
    errors.raise(409, "%s exists; pass --force to replace it", self:name())
  end
  self:expect_at_most(format.most_rows or math.maxinteger)
  local verbatim = options.verbatim or job and job.options.verbatim
  local file = { to = to, format = options.format, verbatim = verbatim, title = self.title }
  return deliver.prepare(self:rows(format.marks_conflicts), file, upload)
end

return Request
