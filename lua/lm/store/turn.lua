--- Writers take turns. One that cannot have its own says who is writing.
local errors = require "lm.errors"
local lfs = require "lfs"
local settings = require "lm.settings"
local system = require "lm.core.system"

local turn = {}

local PAUSE_MS = 10

---@param path string
---@return string
local function content(path)
  local file <close> = io.open(path)
  return file and file:read "a" or ""
end

--- The process that has SQLite's write lock on a store, in words.
---@param file string
---@return string
local function holder(file)
  local locks = content "/proc/locks"
  for _, suffix in ipairs { "-unfinished", "-shm", "" } do
    local inode = lfs.attributes(file .. suffix, "ino")
    local process = inode and locks:match(("WRITE (%%d+) %%x+:%%x+:%d "):format(inode))
    if process then
      -- The system runs a script such as lm by putting an interpreter before it.
      local command = content("/proc/" .. process .. "/cmdline"):gsub("^[^\0]*\0[^\0]*/lm\0", "lm\0")
      return ("process %s (%s)"):format(process, errors.escaped((command:gsub("\0$", ""):gsub("%c", " "))))
    end
  end
  return "another process"
end

--- Calls `attempt` until it no longer finds the store taken, or until the wait is over.
---@param name string Of the store.
---@param file string
---@param attempt fun(): any
---@return any
function turn.await(name, file, attempt)
  local deadline = system.clock() + settings.writer_wait
  while true do
    local done, result = pcall(attempt)
    if done then
      return result
    elseif not (errors.is(result) and result.message:find "being written by another run") then
      error(result, 0)
    elseif system.clock() > deadline then
      errors.raise(409, "%s is being written by %s; try again when it ends", name, holder(file))
    end
    system.sleep(PAUSE_MS)
  end
end

return turn
