--- Paths are stored absolute. When a project is moved or copied together with its store, those within
--- it must follow: else a copy would read the original's files, and write over its exports.
local checksums = require "lm.store.checksums"
local json = require "lm.store.json"
local lfs = require "lfs"
local paths = require "lm.paths"

local home = {}

--- A project's folder as it was and as it is, each ending in "/".
---@class lm.Move
---@field from string
---@field to string

--- The nearest folder that held both the store and a manifest, if the manifest has come along.
---@param was string The store's folder.
---@param now string
---@param manifest string As stored.
---@return lm.Move?
local function move_of(was, now, manifest)
  local abandoned = not lfs.attributes(was)
  while was ~= "/" and manifest:sub(1, #was + 1) ~= was .. "/" do
    was, now = paths.folder(was), paths.folder(now)
  end
  local came_along = lfs.attributes(now .. manifest:sub(#was + 1)) or abandoned and not lfs.attributes(was)
  return came_along and was ~= "/" and was ~= now and { from = was .. "/", to = now:gsub("/?$", "/") } or nil
end

--- How the stored paths differ from today's; nil if they do not.
---@param session lm.Session
---@return lm.Move?
function home.move(session)
  checksums.verify(session.database, "home")
  local was, now = (session.database:run("SELECT folder FROM home")[1] or {}).folder, paths.folder(session.store.path)
  if not was or was == now then
    return nil
  end
  checksums.verify(session.database, "manifests")
  local widest
  for _, manifest in ipairs(session.database:run "SELECT path FROM manifests") do
    local move = move_of(was, now, manifest.path)
    widest = move and (not widest or #move.from < #widest.from) and move or widest
  end
  return widest
end

---@param move? lm.Move
---@param path string
---@return string
function home.path(move, path)
  return move and path:sub(1, #move.from) == move.from and move.to .. path:sub(#move.from + 1) or path
end

--- The same for every string in some JSON.
---@param move? lm.Move
---@param text string
---@return string
function home.json(move, text)
  if not move then
    return text
  end
  local from, to = json.encode(move.from):sub(1, -2), json.encode(move.to):sub(1, -2)
  return (text:gsub(from:gsub("%p", "%%%0"), (to:gsub("%%", "%%%%"))))
end

--- Records that the stored paths are right for the folder that the store is in now.
---@param session lm.Session
function home.record(session)
  session.database:run("INSERT OR REPLACE INTO home (rowid, folder) VALUES (1, ?)", paths.folder(session.store.path))
end

return home
