---@meta lm.core.system

local system = {}

--- A function that calls `fn` with its caller's file and line before its arguments.
---@param fn fun(file: string?, line: integer, ...): any
---@return function
function system.located(fn) end

--- The name of the process's account.
---@return string?
function system.user() end

--- Gives this Lua state a quicker allocator, which never returns small pieces to the system. It is for
--- the program's own state alone.
function system.recycle_memory() end

--- Seconds since some moment.
---@return number
function system.clock() end

--- Nil unless `file` is a terminal.
---@param file file*
---@return integer?
function system.terminal_width(file) end

---@param path string
---@return string? path With no links in it.
---@return string? message
function system.real_path(path) end

--- Makes an empty file that only its owner may read, unless there is one.
---@param path string
---@return true?
---@return string? message
function system.touch_private(path) end

--- Whether this process may write a file, or in a folder.
---@param path string
---@return boolean
function system.writable(path) end

--- Changes whenever the file does, even if its size and its time of modification are put back.
---@param path string
---@return string?
function system.stamp(path) end

--- A signal ends it early.
---@param milliseconds integer
function system.sleep(milliseconds) end

---@param bytes string
---@return string hex
function system.hash(bytes) end

--- Unicode case folding.
---@param name string
---@return string
function system.caseless(name) end

return system
