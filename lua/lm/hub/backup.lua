--- Copies a store as it is at one moment. It neither waits for a writer nor holds one up.
local Catalog = require "lm.store.catalog"
local Store = require "lm.store.file"
local Unfinished = require "lm.store.unfinished"
local check = require "lm.hub.check"
local errors = require "lm.errors"
local lfs = require "lfs"

--- Refuses a target that is in use, or that is not the caller's to replace.
---@param session lm.Session
---@param target lm.Store
---@param force? boolean
local function expect_free(session, target, force)
  require "lm.export.protect"(session.store, Catalog.load(session), target:file())
  if not force and (target:exists() or lfs.attributes(target.path)) then
    errors.raise(409, "%s exists; pass --force to replace it", target.name)
  elseif target:exists() and lfs.attributes(target:file() .. "-wal") then
    errors.raise(409, "%s is a store in use; choose another path", target.name)
  end
end

---@param path string
---@param name string What messages call it: any damage is the original's.
---@return lm.Checked
local function check_copy(path, name)
  local store = Store.open(path)
  local _open <close> = setmetatable({}, {
    __close = function()
      store:close()
    end,
  })
  store.name = name
  return check { store = store, notify = function() end, declarations = {} }
end

---@param hub lm.Hub
---@param to string
---@param force? boolean
---@return lm.Checked
return function(hub, to, force)
  if hub.running then
    errors.raise(409, "a store cannot be copied from inside its own transaction; copy it afterwards")
  elseif not hub.store:exists() then
    errors.raise(404, "there is no store at %s; name one with --store", hub.store.name)
  end
  local session <close>, target = hub.store:read(), Store.open(to)
  expect_free(session, target, force)
  local copy <close> = Unfinished.open(target:file(), target.name)
  -- Unlike a copy of the pages, this leaves out those that are free, and what they once held.
  session.database:execute "ROLLBACK"
  session.database:run("VACUUM INTO ?", copy.path)
  local checked = check_copy(copy.path, hub.store.name)
  copy:connect():execute "DELETE FROM traces"
  copy:place()
  return checked
end
