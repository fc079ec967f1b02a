--- The memory budget. Rows held for sorting and looking up get three eighths of it; the rest is for
--- the batches in motion, SQLite and the program itself.
local errors = require "lm.errors"
local settings = require "lm.settings"

local budget = {}

local LEAST = 32 << 20
local CHUNK_BYTES = settings.chunk_bytes
local SHIFTS = { [""] = 0, k = 10, m = 20, g = 30, t = 40 }

--- Files that each hold a limit in bytes, and what stands before it; the last counts in KiB.
local LIMITS = {
  { "/sys/fs/cgroup/memory.max", "^" },
  { "/sys/fs/cgroup/memory/memory.limit_in_bytes", "^" },
  { "/proc/self/limits", "Max address space +" },
  { "/proc/meminfo", "MemTotal: +", 1024 },
}

---@param path string
---@return string
local function text_of(path)
  local file <close> = io.open(path)
  return file and file:read "a" or ""
end

--- What the machine, the container and the process's own group allow.
---@return integer
local function allowed()
  local least, limits = math.maxinteger, { table.unpack(LIMITS) }
  local group = text_of("/proc/self/cgroup"):match "0::(/[^\n]+)"
  while group do
    limits[#limits + 1], group = { "/sys/fs/cgroup" .. group .. "/memory.max", "^" }, group:match "^(.+)/"
  end
  for _, limit in ipairs(limits) do
    local number = math.tointeger(text_of(limit[1]):match(limit[2] .. "(%d+)"))
    least = math.min(least, number and number * (limit[3] or 1) or least)
  end
  return least
end

---@param size integer|string Bytes, or a spelling such as "512M" or "1.5 GiB".
---@return integer? bytes
---@return string? message
function budget.parse(size)
  local number, unit = tostring(size):lower():match "^(%d+%.?%d*) ?([kmgt]?)i?b?$"
  local bytes = number and math.tointeger(tonumber(number) * 2.0 ^ SHIFTS[unit] // 1)
  if not bytes or bytes < LEAST then
    return nil, ("got %s; use a size from 32M, such as 512M or 4G"):format(errors.show(size))
  end
  return bytes
end

---@param size integer|string
function budget.set(size)
  local bytes, message = budget.parse(size)
  settings.memory = bytes or errors.raise(400, "memory: %s", message) --[[@as integer]]
  require("lm.core.spill").limit(settings.memory, settings.memory * 5 // 8)
  -- Each thread has some dozens of batches in motion, at several times their bytes.
  settings.chunk_bytes = math.min(CHUNK_BYTES, settings.memory // (128 * require("lm.core.step").threads()))
end

--- How much all heaps together may take.
---@return integer
function budget.for_rows()
  if settings.memory == 0 then
    budget.set(math.max(LEAST, allowed() // 2))
  end
  return settings.memory * 3 // 8
end

--- Whether a heap should take no more rows. Each may have a share, however much the others hold.
---@param heap lm.Heap
---@param per_row? integer Bytes that each row will take beyond what the heap counts.
---@return boolean
function budget.is_full(heap, per_row)
  local rows, own, all = heap:size()
  local more = rows * (per_row or 0)
  if settings.memory == 0 and all + more < LEAST // 4 then
    return false
  end
  return all + more > budget.for_rows() and own + more > budget.for_rows() // 4
end

local EXCEEDED = {}

--- About what a row takes in a hash index.
local INDEX_ENTRY = 48

--- Whether an index of so many short rows would be paged.
---@param rows integer
---@return boolean
function budget.would_page(rows)
  local bytes = rows * 2 * INDEX_ENTRY
  return bytes > LEAST and bytes > budget.for_rows() * 8 // 3
end

--- Closes a heap that is too large to index, and ends the `within` that is loading it.
---@param heap lm.Heap
function budget.check(heap)
  if budget.is_full(heap, INDEX_ENTRY) then
    heap:close()
    error(EXCEEDED)
  end
end

---@param done boolean
---@param ... any
---@return any ...
local function unless_exceeded(done, ...)
  if done then
    return ...
  elseif ... ~= EXCEEDED then
    error(..., 0)
  end
end

--- Returns what `load` does, or nothing if it indexed more of a `bounded` flow than fits.
---@param load function
---@param ... any
---@return any ...
function budget.within(load, ...)
  return unless_exceeded(xpcall(load, errors.traced, ...))
end

return budget
