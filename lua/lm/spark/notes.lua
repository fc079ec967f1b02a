--- The JSON files through which the driver and the tasks speak: the job, and each task's report.
local Store = require "lm.store.file"
local json = require "lm.store.json"
local paths = require "lm.paths"
local write = require "lm.core.write"

local notes = {}

---@param path string
---@param value table
function notes.write(path, value)
  local draft <close> = write.draft(path, paths.show(path))
  draft:write((json.encode(value)))
  draft:commit()
end

---@param path string
---@return any value Nil if there is no such file.
function notes.read(path)
  local file <close> = io.open(path, "rb")
  local session <close> = Store.open(":memory:"):read()
  return file and json.decode(session.database, file:read "a")
end

---@param job string Its path.
---@param stage integer
---@param task integer
---@return string
function notes.report_path(job, stage, task)
  return ("%s/%d-%d.json"):format(paths.folder(job), stage, task)
end

return notes
