--- Tasks write exports in a hidden folder beside their target, which changes only once all have succeeded.
local deliver = require "lm.write.deliver"
local errors = require "lm.errors"
local lfs = require "lfs"
local paths = require "lm.paths"
local spark = require "lm.core.spark"
local system = require "lm.core.system"
local write = require "lm.core.write"

local exports = {}

local PART = "^part%-%d%d%d%d%d%.%l+$"

--- The name of a task's file.
---@param node lm.Node
---@param task integer
---@return string
function exports.part(node, task)
  local format = assert(deliver.format(node.declaration --[[@as lm.Target]]))
  return ("part-%05d.%s"):format(task, format.extensions[1] or "txt")
end

---@param folder string
---@return string[]
local function entries(folder)
  local list = {}
  for name in lfs.dir(folder) do
    list[#list + 1] = name ~= "." and name ~= ".." and name or nil
  end
  table.sort(list)
  return list
end

---@param path string
local function remove(path)
  for _, name in ipairs(lfs.symlinkattributes(path, "mode") == "directory" and entries(path) or {}) do
    remove(path .. "/" .. name)
  end
  os.remove(path)
end

---@class lm.SparkExport
---@field work string The hidden folder.
---@field package stage lm.SparkStage
---@field package target string With no links in it.
---@field package draft? lm.Output Of a single file.
local Export = {}
Export.__index = Export

---@generic T
---@param result T?
---@param message? string
---@return T
---@package
function Export:expect(result, message)
  return result or errors.raise(500, "cannot write %s: %s", self.stage.name, message)
end

--- A folder is replaced whole, so it must hold nothing but parts.
---@package
function Export:check_folder()
  for _, name in ipairs(entries(self.target)) do
    if not name:find(PART) or lfs.symlinkattributes(self.target .. "/" .. name, "mode") ~= "file" then
      local message = "cannot export to the folder %s: it holds %s, which is not a part; choose an empty folder"
      errors.raise(409, message, self.stage.name, errors.show(name))
    end
  end
end

--- Refuses a target that cannot be written, and sets the stage's `drafts`.
---@param stage lm.SparkStage
---@return lm.SparkExport
function exports.begin(stage)
  local self = setmetatable({ stage = stage, target = system.real_path(stage.place) or stage.place }, Export)
  if stage.is_folder then
    self:check_folder()
  else
    self.draft = write.draft(self.target, stage.name)
  end
  self.work = self:expect(spark.folder(paths.folder(self.target) .. "/.lm-spark-"))
  stage.drafts = self.work .. "/new"
  self:expect(lfs.mkdir(stage.drafts))
  return self
end

--- Whether there are rows of an earlier build to lose.
---@return boolean
function Export:exists()
  return self.stage.is_folder and #entries(self.target) > 0 or lfs.attributes(self.target, "mode") == "file"
end

--- Does all that can be done without changing the target.
function Export:prepare()
  local drafts, parts = self.work .. "/new", {}
  for _, name in ipairs(entries(drafts)) do
    if name:find(PART) then
      parts[#parts + 1] = drafts .. "/" .. name
    else
      remove(drafts .. "/" .. name) -- The draft of a task that was killed and run again.
    end
  end
  self:expect(#parts == self.stage.tasks, "a task's file is missing; every machine must share its folder")
  if self.draft then
    local file <close> = self:expect(io.open(parts[1], "rb"))
    for bytes in file:lines(1 << 20) do
      self.draft:write(bytes)
    end
    self.draft:finish()
  else
    self:check_folder()
    self:expect(spark.copy_rights(self.target, drafts))
  end
end

function Export:commit()
  if self.draft then
    return self.draft:commit()
  end
  self:expect(os.rename(self.target, self.work .. "/old"))
  self:expect(os.rename(self.stage.drafts, self.target))
end

--- Removes the hidden folder, having put the old parts back if the new ones did not take their place.
function Export:close()
  local _draft <close> = self.draft
  local old = self.work .. "/old"
  if lfs.attributes(self.target) or not lfs.attributes(old) or os.rename(old, self.target) then
    remove(self.work)
  end
end

return exports
